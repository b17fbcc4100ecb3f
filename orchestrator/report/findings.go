package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

// These bound what a page shows of the findings of several runs, and of a file that it did not make.
const (
	mostFindings    = 4
	mostListed      = 8000
	mostPredictions = 25
)

// findings are the chapters that need more than scores.
type findings struct{ degrees, patterns, predictions chapter }

func (b *builder) findings() (findings, error) {
	f := findings{
		degrees: chapter{
			ID: "degrees", Title: "Degrees", Lead: "How edges are spread over nodes. The more uneven, " +
				"the more a method gains from popularity alone.",
		},
		patterns: chapter{ID: "patterns", Title: "Patterns", Lead: "What the final models have learned."},
		predictions: chapter{ID: "predictions", Title: "Predictions",
			Lead: "The likeliest new links, by the final model. They are hypotheses to test."},
	}
	byResult := map[*record.Result]record.ResultFindings{}
	var degrees []record.Histogram
	for _, r := range b.records {
		stored, err := r.Findings()
		if err != nil {
			return f, err
		}
		if stored == nil {
			continue
		}
		for _, found := range stored.Results {
			if found.Result >= 0 && found.Result < len(r.Results) {
				byResult[&r.Results[found.Result]] = found
			}
		}
		degrees = append(degrees, stored.Degrees...)
	}
	f.degrees.Blocks = []block{histograms(degrees)}
	for _, s := range b.sections {
		for _, e := range s.Scored() {
			f.add(e, byResult[e.Result])
			delete(byResult, e.Result)
		}
	}
	return f, nil
}

func (f *findings) add(e *compare.Entry, found record.ResultFindings) {
	title := e.Label
	if len(e.Condition) > 0 {
		title += ", " + compare.Setting(e.Condition)
	}
	var origin prose
	origin.say(found.ChosenBy != "", "%s has the best %s on validation data.", e.Label, nameOf(found.ChosenBy))
	origin.say(found.NewFit != "", "%s", found.NewFit)
	origin.say(len(e.Condition) > 0, "Only the run's first condition is covered.")
	if found.Relations == nil {
		origin.say(true, "An earlier linklab stored this. It covers only the target relation with the most edges and, "+
			"if that is large, only its best-connected heads. Delete %s from the run's folder to have it made anew.",
			record.FindingsFile)
		unescape(found)
	}
	for _, c := range []struct {
		*chapter
		part block
	}{{&f.patterns, learned(found)}, {&f.predictions, predicted(found)}} {
		switch {
		case len(c.part.Tables)+len(c.part.Predictions) == 0:
		case len(c.Blocks) < mostFindings:
			c.part.Title, c.part.Paragraphs = title, slices.Concat(origin.paragraph(), c.part.Paragraphs)
			c.Blocks = append(c.Blocks, c.part)
		default:
			last := &c.Blocks[mostFindings-1]
			last.Notes = appendNew(last.Notes, "Further runs are left out. The report of each has its own.")
		}
	}
}

func unescape(found record.ResultFindings) {
	for i, p := range found.Patterns {
		found.Patterns[i].Name = datasets.Unescaped(p.Name)
	}
	for _, p := range found.Predictions {
		for i, c := range p.Contributions {
			p.Contributions[i].Feature = datasets.Unescaped(c.Feature)
		}
	}
}

func significant(n metrics.Number) string {
	if !n.Defined() {
		return compare.Missing
	}
	if size := math.Abs(float64(n)); size >= 100 && size < 1e9 {
		return whole(n)
	}
	return strconv.FormatFloat(float64(n), 'g', 3, 64)
}

// relationCell is empty where there is one target, which the text names, so that its column is dropped.
func relationCell(found record.ResultFindings, relation string) string {
	if found.Targets == 1 {
		return ""
	}
	return relation
}

// covered names the target relations that have findings.
func covered(found record.ResultFindings, count int) string {
	switch {
	case found.Targets == 1:
		return found.Relations[0].Name
	case count == found.Targets:
		return fmt.Sprintf("all %d target relations", count)
	}
	return fmt.Sprintf("the %d of the %d target relations that have the most edges", count, found.Targets)
}
