package compare

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/record"
)

// Data is a document as `compare --json` prints it.
type Data struct {
	Runs        []string            `json:"runs"`
	Partial     bool                `json:"partial,omitempty"`
	Paired      bool                `json:"paired"`
	Notes       []string            `json:"notes"`
	Results     []RunResult         `json:"results"`
	Comparisons []record.Comparison `json:"comparisons"`
	Benchmarks  []*Benchmark        `json:"benchmarks,omitempty"`
}

// RunResult is a result and its run.
type RunResult struct {
	Run string `json:"run"`
	record.StoredResult
}

// Unpaired says why some results are not paired, or is empty if all that belong together are.
func (d Document) Unpaired() string {
	switch {
	case slices.ContainsFunc(d.Sections, func(s *Section) bool { return !s.Paired }):
		return NotPaired
	case d.Benchmarks == nil && len(d.Records) > 1 &&
		!slices.ContainsFunc(d.Sections, func(s *Section) bool { return s.joinsRuns }):
		return runsApart
	}
	return ""
}

// Data lists the document's results and comparisons.
func (d Document) Data() Data {
	data := Data{Paired: d.Unpaired() == "", Notes: []string{}, Comparisons: []record.Comparison{}}
	data.Benchmarks = d.Benchmarks
	if !data.Paired {
		data.Notes = append(data.Notes, d.Unpaired())
	}
	for _, r := range d.Records {
		data.Runs = append(data.Runs, r.Run)
		if r.Partial != nil {
			data.Partial, data.Notes = true, append(data.Notes, runLine(r))
		}
		for i := range r.Results {
			data.Results = append(data.Results, RunResult{r.Run, r.Results[i].Stored()})
		}
	}
	for _, s := range d.Sections {
		data.Comparisons = append(data.Comparisons, s.Comparisons...)
	}
	return data
}
