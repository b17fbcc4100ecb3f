package report

import (
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/compare"
)

func (b *builder) comparison() chapter {
	c := chapter{
		ID: "comparison", Title: "Comparison", Lead: strings.Join(compare.Legend(b.sections), ". ") + "." + b.omission(),
	}
	own, _ := compare.SplitNotes(b.sections)
	for i, s := range b.sections {
		results := table{Caption: strings.Join(s.Caption(), "; "), Table: s.Table(s.Tested())}
		part := block{Title: s.Title(), Tables: []table{withNames(results)}, Failures: s.Failures(), Notes: own[i]}
		if !s.Paired && !slices.Contains(part.Notes, compare.NotPaired) {
			part.Notes = append(part.Notes, compare.NotPaired)
		}
		if external := s.External(); len(external.Rows) > 0 {
			part.Tables = append(part.Tables, withNames(table{Caption: "External sets", Table: external}))
		}
		if i < mostConditions {
			for _, metric := range first(s.Headline(), 3) {
				part.Figures = append(part.Figures, b.intervals(s, metric)...)
			}
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

// withNames heads the columns of metrics as papers do.
func withNames(t table) table {
	for i, header := range t.Header {
		if metric, isGap := strings.CutPrefix(header, "Δ "); isGap {
			t.Header[i] = "Δ " + nameOf(metric)
		} else {
			t.Header[i] = nameOf(header)
		}
	}
	return t
}

// intervals draws each method's mean and interval on a line of its own, the best on top.
func (b *builder) intervals(s *compare.Section, metric string) []figure {
	p := newPlot("mean and 95% interval", "")
	var names []string
	for _, e := range shown(s) {
		line := b.seriesOf(e)
		line.addEstimate(float64(len(names)), e.Metrics.Get(metric))
		if len(line.points) == 0 {
			continue
		}
		for _, points := range append([]plotter.XYs{line.points}, line.whiskers...) {
			for i, point := range points {
				points[i] = plotter.XY{X: point.Y, Y: point.X}
			}
		}
		p.Add(line.plotters(true)...)
		names = append(names, e.Label)
	}
	if len(names) == 0 {
		return nil
	}
	pad(&p.X)
	nameRows(&p.Y, names)
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	return []figure{paint(nameOf(metric), chartWidth, vg.Length(58+24*len(names)), func(c draw.Canvas) {
		p.Draw(draw.Crop(c, 2, -margin, 0, -margin))
	})}
}
