package export

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/record"
)

const byQueryFile = "by_query.tsv"

// writeByQuery lists a result's queries over all repeats, with the baseline's figure beside each of its own.
func (f *Folder) writeByQuery(run *record.Record, result *record.Result) error {
	queries, err := run.ByQuery(result)
	if err != nil || len(queries) == 0 {
		return err
	}
	var ofBaseline []record.Query
	if baseline := baselineOf(run, result); baseline != nil {
		ofBaseline, err = run.ByQuery(baseline)
		if err != nil {
			return err
		}
	}
	header := slices.Concat(record.QueriesHeader, []string{"repeats"})
	for _, name := range result.Protocol.Metrics {
		header = append(header, name)
		if ofBaseline != nil {
			header = append(header, "baseline_"+name)
		}
	}
	path, err := f.reserve(byQueryFile)
	if err != nil {
		return err
	}
	table, err := record.NewTable(path, header...)
	if err != nil {
		return err
	}
	baselineValues := record.ValuesByKey(ofBaseline)
	for _, q := range queries {
		cells := []string{
			q.Node, q.Name, q.Relation, q.Side, record.FormatNumber(q.Answers), record.FormatNumber(q.Candidates),
			strconv.Itoa(q.Repeats),
		}
		for _, name := range result.Protocol.Metrics {
			cells = append(cells, record.FormatNumber(q.Values[name]))
			if ofBaseline != nil {
				cells = append(cells, record.FormatNumber(baselineValues[q.QueryKey][name]))
			}
		}
		table.Row(cells...)
	}
	return table.Close()
}

// baselineOf finds the baseline that had a result's data, protocol and seed, and so its queries.
func baselineOf(run *record.Record, result *record.Result) *record.Result {
	for i := range run.Results {
		other := &run.Results[i]
		same := other.Dataset == result.Dataset && other.Seed == result.Seed &&
			reflect.DeepEqual(other.Protocol, result.Protocol)
		if other.Baseline && other.Scored() && other != result && same {
			return other
		}
	}
	return nil
}
