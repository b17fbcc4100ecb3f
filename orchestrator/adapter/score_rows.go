package adapter

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/table"
)

// scoreRow is a line of a file of scores.
type scoreRow struct {
	graph.Triple
	side, line int
	score      float64
}

// layout has the position of each column, or -1.
type layout struct{ head, relation, tail, score, side, width, firstLine int }

func openTable(ctx context.Context, file table.File) (*table.Table, error) {
	if start, _ := file.Start(4); string(start) == "PAR1" {
		return table.Parquet(ctx, file)
	}
	return table.Text(ctx, file, table.Dialect{})
}

// findLayout goes by a header. Without one, the columns must be in the order of pairs.tsv, with the score last.
func findLayout(t *table.Table) (layout, error) {
	const mostTitleRows = 10
	for _, row := range append([]table.Row{t.Caption}, t.Sample[:min(len(t.Sample), mostTitleRows)]...) {
		repeated := ""
		at := func(name string) int {
			isNamed := func(cell string) bool { return strings.EqualFold(cell, name) }
			column := slices.IndexFunc(row.Cells, isNamed)
			if slices.ContainsFunc(row.Cells[column+1:], isNamed) {
				repeated = name
			}
			return column
		}
		l := layout{at("head"), at("relation"), at("tail"), at("score"), at("side"), row.Width(), row.Line + 1}
		switch {
		case l.head < 0 || l.tail < 0:
		case repeated != "":
			return l, t.Problem(row.Line, "has two columns called %s; keep one", repeated)
		case l.score < 0:
			return l, t.Problem(row.Line, "has no column `score`; give that name to the one in which higher is likelier")
		default:
			return l, nil
		}
	}
	first := t.Sample[0]
	if _, err := strconv.ParseFloat(first.Cell(3), 64); err != nil || first.Width() != 4 {
		return layout{}, t.Problem(first.Line, "needs a header that names the columns head, relation, tail and score")
	}
	return layout{0, 1, 2, 3, -1, 4, first.Line}, nil
}

// names finds nodes and relations.
type names struct{ nodes, relations map[string]int32 }

func namesOf(schema *graph.Schema) names {
	n := names{make(map[string]int32, schema.NumNodes()), map[string]int32{}}
	for node := range schema.NumNodes() {
		n.nodes[schema.IDs.At(node)] = int32(node)
	}
	for number, relation := range schema.Relations {
		n.relations[relation.Name] = int32(number)
	}
	addTrimmed(n.nodes)
	addTrimmed(n.relations)
	return n
}

// addTrimmed lets a name be found without the blanks around it, if no other is then the same. Programs write such a
// name without quotes, and an unquoted cell is read without them.
func addTrimmed(numbers map[string]int32) {
	padded := map[string][]int32{}
	for name, number := range numbers {
		trimmed := strings.Trim(name, " ")
		if _, taken := numbers[trimmed]; !taken {
			padded[trimmed] = append(padded[trimmed], number)
		}
	}
	for trimmed, all := range padded {
		if len(all) == 1 {
			numbers[trimmed] = all[0]
		}
	}
}

func (n names) node(id string) (int32, error) {
	node, known := n.nodes[id]
	if !known {
		return 0, fmt.Errorf("the dataset has no node %q; keep identifiers as text, just as they were given", id)
	}
	return node, nil
}

// eachScore visits the rows of a file. The column `relation` may be left out if only one is asked about.
func eachScore(
	ctx context.Context, file table.File, schema *graph.Schema, asked Asked, visit func(scoreRow) error,
) error {
	t, err := openTable(ctx, file)
	if err != nil {
		return err
	}
	l, err := findLayout(t)
	if err != nil {
		return err
	}
	n, relations := namesOf(schema), asked.Pairs.Relation
	switch {
	case l.relation < 0 && relations[0] != relations[len(relations)-1]:
		return t.Problem(l.firstLine-1, "needs a column `relation`, since the pairs are of several")
	case l.side < 0 && asked.Queries:
		return t.Problem(max(l.firstLine-1, 1), "needs a column `side`, which says as in queries.tsv which end was sought")
	case !asked.Ranked:
		l.side = -1
	}
	return t.Rows(ctx, func(cells table.Row) error {
		if cells.Line < l.firstLine {
			return nil
		}
		row, err := l.parse(cells, schema, n, relations[0])
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return t.Problem(cells.Line, "%v", err)
		}
		return nil
	})
}

func (l layout) parse(cells table.Row, schema *graph.Schema, n names, relation int32) (row scoreRow, err error) {
	if cells.Width() > l.width {
		return row, fmt.Errorf("has %d cells for %d columns", cells.Width(), l.width)
	}
	row.line, row.Relation = cells.Line, relation
	if row.Head, err = n.node(cells.Cell(l.head)); err != nil {
		return row, err
	}
	if row.Tail, err = n.node(cells.Cell(l.tail)); err != nil {
		return row, err
	}
	var known bool
	if l.relation >= 0 {
		row.Relation, known = n.relations[cells.Cell(l.relation)]
		if !known {
			return row, fmt.Errorf("the dataset has no relation %q", cells.Cell(l.relation))
		}
	}
	if l.side >= 0 {
		row.side = slices.Index([]string{"", "tail", "head"}, cells.Cell(l.side))
		if row.side <= eitherSide {
			return row, fmt.Errorf("the side is %q, where head or tail is due", cells.Cell(l.side))
		}
	}
	row.score, err = parseScore(cells.Cell(l.score))
	if err != nil {
		return row, fmt.Errorf("the score of %s is %q, which %w", spell(schema, row.Triple), cells.Cell(l.score), err)
	}
	return row, nil
}

// largestScore leaves room for the floor in a float32.
const largestScore = 1e38

func parseScore(cell string) (float64, error) {
	score, err := strconv.ParseFloat(cell, 64)
	switch {
	case strings.Contains(cell, ","):
		return 0, errors.New("has a comma; write numbers with a decimal point, and without grouping")
	case err != nil || math.IsNaN(score) || math.IsInf(score, 0):
		return 0, errors.New("is not a finite number")
	case math.Abs(score) > largestScore:
		return 0, errors.New("is too large for single precision; write its logarithm")
	}
	return score, nil
}
