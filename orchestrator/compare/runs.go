package compare

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// Run is a record in one line.
type Run struct {
	Run      string    `json:"run"`
	Name     string    `json:"name"`
	Dir      string    `json:"dir"`
	Started  time.Time `json:"started"`
	Seconds  float64   `json:"seconds"`
	Datasets []string  `json:"datasets"`
	Results  int       `json:"results"`
	// Partial says that the run has not ended.
	Partial bool `json:"partial,omitempty"`
	Failed  int  `json:"failed"`
	// Conditions counts the run's tables. Only a run with one has a Best.
	Conditions int     `json:"conditions"`
	Best       *Leader `json:"best"`
}

// Leader is the method with the best mean.
type Leader struct {
	Method string         `json:"method"`
	Metric string         `json:"metric"`
	Mean   metrics.Number `json:"mean"`
}

// Summarize gives each record its line.
func Summarize(records []*record.Record) []Run {
	runs := []Run{}
	for _, r := range records {
		sections := group(entriesOf(r))
		run := Run{
			Run: r.Run, Name: r.Name, Dir: r.Dir, Started: r.Started, Seconds: r.Seconds, Results: len(r.Results),
			Conditions: len(sections), Partial: r.Partial != nil,
		}
		for _, dataset := range r.Datasets {
			if !slices.Contains(run.Datasets, dataset.Name) {
				run.Datasets = append(run.Datasets, dataset.Name)
			}
		}
		for _, result := range r.Results {
			if result.Error != nil && result.Unfinished == nil {
				run.Failed++
			}
		}
		if !run.Partial && len(sections) == 1 && sections[0].Best() != nil {
			s := sections[0]
			run.Best = &Leader{s.Best().Method, s.Metric, s.Best().Mean(s.Metric)}
		}
		runs = append(runs, run)
	}
	return runs
}

// PrintRuns writes a table of runs for a terminal.
func PrintRuns(w io.Writer, runs []Run) error {
	if len(runs) == 0 {
		return nil
	}
	rows := [][]string{{"run", "dataset", "results", "time", "best"}}
	for _, run := range runs {
		results, best := strconv.Itoa(run.Results), Missing
		if run.Failed > 0 {
			results += fmt.Sprintf(" (%d failed)", run.Failed)
		}
		if run.Partial {
			results += " (partial)"
		}
		if b := run.Best; b != nil {
			best = fmt.Sprintf("%s, %s %s", b.Method, b.Metric, Figure(b.Metric, b.Mean))
		} else if run.Conditions > 1 {
			best = text.Count(run.Conditions, "condition")
		}
		rows = append(rows, []string{run.Run, strings.Join(run.Datasets, ", "), results, Duration(run.Seconds), best})
	}
	return text.Columns(w, "llrrl", rows)
}
