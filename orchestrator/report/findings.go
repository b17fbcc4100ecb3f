package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	mostFindings    = 4
	mostPatterns    = 500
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
		patterns: chapter{ID: "patterns", Title: "Patterns", Search: "Search patterns",
			Lead: "What the models weigh most. Stability is the share of the final models that have a pattern among their top " +
				"ones, and coverage the share of the known links that have it."},
		predictions: chapter{ID: "predictions", Title: "Predictions",
			Lead: "The likeliest new links, by the final model. They are hypotheses to test. " +
				"Open one for its evidence."},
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
	var origin []string
	if found.ChosenBy != "" {
		origin = append(origin, fmt.Sprintf("%s has the best %s on validation data.", e.Label, nameOf(found.ChosenBy)))
	}
	if found.NewFit != "" {
		origin = append(origin, found.NewFit)
	}
	if len(found.Patterns) > 0 && len(f.patterns.Blocks) < mostFindings {
		part := block{Title: title, Paragraphs: origin, Tables: []table{patternTable(found)}}
		f.patterns.Blocks = append(f.patterns.Blocks, part)
	}
	if len(found.Predictions) == 0 || len(f.predictions.Blocks) >= mostFindings {
		return
	}
	part := block{Title: title, Paragraphs: slices.Clone(origin)}
	if found.Ratio > 0 {
		part.Paragraphs = append(part.Paragraphs, "Probabilities hold where 1 pair in "+
			humanize.Commaf(math.Round(10*found.Ratio+10)/10)+" is a link. "+
			"Where links are rarer, the true chance is lower.")
	}
	for _, p := range first(found.Predictions, mostPredictions) {
		part.Predictions = append(part.Predictions, predictionOf(p))
	}
	f.predictions.Blocks = append(f.predictions.Blocks, part)
}

func patternTable(found record.ResultFindings) table {
	t := newTable("", "lrrrr", "pattern", "weight", "odds ratio", "stability", "coverage")
	if found.Coverage.Defined() {
		t.Caption = fmt.Sprintf("The top %d cover %s of the known links",
			len(found.Patterns), compare.Percent(found.Coverage))
	}
	for _, p := range first(found.Patterns, mostPatterns) {
		name := p.Name
		if p.Relation != "" {
			name = p.Relation + ": " + name
		}
		t.add(name, significant(p.Weight), significant(p.OddsRatio), compare.Percent(p.Stability),
			compare.Percent(p.Coverage))
	}
	return t
}

func significant(n metrics.Number) string {
	if !n.Defined() {
		return compare.Missing
	}
	return strconv.FormatFloat(float64(n), 'g', 3, 64)
}

func histograms(all []record.Histogram) block {
	var part block
	for i, h := range all {
		repeated := slices.ContainsFunc(all[:i], func(other record.Histogram) bool {
			return other.Name == h.Name && slices.Equal(other.Counts, h.Counts)
		})
		switch {
		case repeated:
		case len(h.Counts) < 2:
			part.Notes = append(part.Notes, h.Name+": no node has an edge.")
		case len(part.Figures) < mostFigures:
			part.Figures = append(part.Figures, histogram(h))
		}
	}
	return part
}

func histogram(h record.Histogram) figure {
	bars := &plotter.Histogram{FillColor: hues[0]}
	var names []string
	data := [][]string{{"degree, from", "nodes"}}
	for bin, count := range h.Counts {
		bars.Bins = append(bars.Bins, plotter.HistogramBin{
			Min: float64(bin) - 0.44, Max: float64(bin) + 0.44, Weight: float64(count),
		})
		names = append(names, strconv.Itoa(1<<bin/2))
		data = append(data, []string{names[bin], strconv.Itoa(count)})
	}
	p := newPlot("degree, from", "nodes")
	p.Add(bars)
	p.Y.Min, p.Y.Max = 0, max(p.Y.Max, 5)
	nameTicks(&p.X, names, chartWidth-60)
	return paint(h.Name, data, chartWidth, chartHeight*0.75, func(c draw.Canvas) {
		p.Draw(draw.Crop(c, 0, -margin, 0, -margin))
	})
}
