package export

import (
	"maps"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

const trialsFile = "trials.tsv"

// WriteTrials lists each candidate of some results in each repeat.
func (f *Folder) WriteTrials(results []*record.Result) error {
	conditions, params, measured := map[string]any{}, map[string]any{}, map[string]metrics.Number{}
	for _, result := range results {
		maps.Copy(conditions, result.Condition)
		for _, t := range result.AllTrials() {
			maps.Copy(params, t.Params)
			maps.Copy(measured, t.Valid)
		}
	}
	// A key may be a condition of one method and be chosen for another.
	maps.DeleteFunc(params, func(key string, _ any) bool { return conditions[key] != nil })
	axes, keys := slices.Sorted(maps.Keys(conditions)), slices.Sorted(maps.Keys(params))
	names := slices.Sorted(maps.Keys(measured))
	header := slices.Concat([]string{"method"}, axes,
		[]string{"repeat", "trial", "state", "won", "budget", "seconds"}, keys)
	for _, name := range names {
		header = append(header, "valid_"+name)
	}
	rows := [][]string{append(header, "error")}
	for _, result := range results {
		for _, t := range result.AllTrials() {
			setting := map[string]any{}
			maps.Copy(setting, result.Condition)
			maps.Copy(setting, t.Params)
			row := slices.Concat([]string{result.Method}, compare.ValuesOf(setting, axes), outcomeOf(result, t),
				compare.ValuesOf(setting, keys), figuresOf(t, names), []string{t.Error})
			rows = append(rows, row)
		}
	}
	return f.writeRows(trialsFile, rows)
}

func outcomeOf(result *record.Result, t record.Trial) []string {
	seconds := record.FormatNumber(metrics.Number(t.Seconds))
	if result.Trials == nil {
		seconds = "" // an older record has only their sum
	}
	return []string{
		strconv.Itoa(t.Repeat), strconv.Itoa(t.Number), t.State, strconv.FormatBool(t.Won),
		record.FormatNumber(metrics.Number(t.Budget)), seconds,
	}
}

func figuresOf(t record.Trial, names []string) []string {
	cells := make([]string, len(names))
	for i, name := range names {
		if value, ok := t.Valid[name]; ok {
			cells[i] = record.FormatNumber(value)
		}
	}
	return cells
}
