package record

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The files of a repeat whose protocol has `metrics`.
const (
	AnswersFile = "answers.tsv"
	QueriesFile = "queries.tsv"
)

// eitherSide is what a query of a relation without a direction seeks.
const eitherSide = "either"

var (
	answersHeader = slices.Concat(ranksHeader, []string{"tied", "others", "query"})
	// QueriesHeader names the columns that come before a query's metrics.
	QueriesHeader = []string{"node", "name", "relation", "side", "answers", "candidates"}
)

// WriteQueries stores in dir where each answer stands, and each query's figures for the named metrics.
func WriteQueries(dir string, schema *graph.Schema, r metrics.Ranked, names []string) error {
	err := writeRanks(filepath.Join(dir, AnswersFile), answersHeader, schema, r)
	if err != nil {
		return err
	}
	table, err := NewTable(filepath.Join(dir, QueriesFile), slices.Concat(QueriesHeader, names)...)
	if err != nil {
		return err
	}
	for _, q := range metrics.Queries(r, names) {
		relation := schema.Relations[q.Relation]
		if relation.Symmetric && !relation.TwoSided() {
			q.Side = eitherSide
		}
		cells := []string{
			schema.IDs.At(int(q.Node)), schema.Names.At(int(q.Node)), relation.Name, q.Side,
			strconv.Itoa(q.Answers), strconv.Itoa(q.Candidates),
		}
		for _, name := range names {
			cells = append(cells, FormatNumber(q.Values[name]))
		}
		table.Row(cells...)
	}
	return table.Close()
}

// FormatNumber writes a number in full, and an undefined one as an empty cell.
func FormatNumber(n metrics.Number) string {
	if !n.Defined() {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'g', -1, 64)
}

// Answers reads the ranks behind a repeat's `metrics`.
func (r *Reader) Answers(repeat Repeat) (metrics.Ranked, error) {
	return r.ranks(r.record.beside(repeat, AnswersFile), answersHeader)
}

func parseStanding(cells []string) (metrics.Standing, error) {
	var numbers [3]uint64
	var errs [3]error
	for i, cell := range cells {
		numbers[i], errs[i] = strconv.ParseUint(cell, 10, 31)
	}
	return metrics.Standing{Tied: int32(numbers[0]), Others: int32(numbers[1]), Query: int32(numbers[2])},
		errors.Join(errs[:]...)
}

// QueryKey tells a query from the others, in any result.
type QueryKey struct{ Node, Relation, Side string }

// Query is a query over the repeats that tested it. Its figures are means over these.
type Query struct {
	QueryKey
	Name                string
	Repeats             int
	Answers, Candidates metrics.Number
	Values              metrics.Values
}

// Label is the name of the query's node, or else its identifier.
func (q Query) Label() string { return cmp.Or(q.Name, q.Node) }

// ByQuery lists a result's queries, those with the most answers first. It has none without `metrics`.
func (r *Record) ByQuery(result *Result) ([]Query, error) {
	names := result.Protocol.Metrics
	if len(names) == 0 {
		return nil, nil
	}
	var queries []Query
	// figures has, for each query and each of its columns of numbers, the value of each repeat.
	figures, header := map[QueryKey][][]metrics.Number{}, slices.Concat(QueriesHeader, names)
	const firstNumber = 4
	for _, repeat := range result.Repeats {
		err := readTable(r.beside(repeat, QueriesFile), header, func(cells []string) error {
			key := QueryKey{cells[0], cells[2], cells[3]}
			if figures[key] == nil {
				figures[key] = make([][]metrics.Number, len(cells)-firstNumber)
				queries = append(queries, Query{QueryKey: key, Name: cells[1], Values: metrics.Values{}})
			}
			for i, cell := range cells[firstNumber:] {
				x, err := strconv.ParseFloat(cmp.Or(cell, "NaN"), 64)
				if err != nil {
					return err
				}
				figures[key][i] = append(figures[key][i], metrics.Number(x))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for i := range queries {
		q, own := &queries[i], figures[queries[i].QueryKey]
		q.Repeats, q.Answers, q.Candidates = len(own[0]), metrics.Mean(own[0]), metrics.Mean(own[1])
		for k, name := range names {
			q.Values[name] = metrics.Mean(own[2+k])
		}
	}
	slices.SortStableFunc(queries, func(a, b Query) int { return cmp.Compare(b.Answers, a.Answers) })
	return queries, nil
}

// ValuesByKey finds the figures of each of some queries.
func ValuesByKey(queries []Query) map[QueryKey]metrics.Values {
	values := make(map[QueryKey]metrics.Values, len(queries))
	for _, q := range queries {
		values[q.QueryKey] = q.Values
	}
	return values
}
