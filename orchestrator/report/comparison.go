package report

import (
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

func (b *builder) comparison() chapter {
	c := chapter{
		ID: "comparison", Title: "Comparison", Lead: strings.Join(compare.Legend(b.sections), ". ") + "." + b.omission(),
	}
	own, _ := compare.SplitNotes(b.sections)
	for i, s := range b.sections {
		results := table{Caption: strings.Join(s.Caption(), "; "), Table: s.Table(columnsOf(s))}.withoutEmptyColumns()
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

// columnsOf leaves the differences room: metrics that the protocol adds take the place of the last tested ones.
func columnsOf(s *compare.Section) []string {
	if len(s.First().Protocol.Metrics) > 0 {
		return s.Headline()
	}
	return s.Tested()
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

// intervals draws each method's mean and interval, the best on top.
func (b *builder) intervals(s *compare.Section, metric string) []figure {
	var rows []intervalRow
	for _, e := range shown(s) {
		rows = append(rows, intervalRow{e.Label, b.seriesOf(e).pen, e.Metrics.Get(metric)})
	}
	const axis = "mean and 95% interval"
	level := chanceOf(s, metric)
	if !level.Defined() {
		return intervalPlot(nameOf(metric), axis, rows)
	}
	rows = append(rows, intervalRow{chance.name, chance.pen, metrics.Estimate{Mean: level}})
	return intervalPlot(nameOf(metric), axis, rows, upright(float64(level), rows))
}

// chance is the line of what random scores would get.
var chance = series{name: "chance", pen: newPen(muted, 1, 1, 3)}

// chanceOf is the AUPRC of random scores, which is the share of positives among the test rows. It is undefined for
// other metrics, and where the results had different rows.
func chanceOf(s *compare.Section, metric string) metrics.Number {
	e := s.First()
	if metric != metrics.AUPRC || !s.Paired || !e.Scored() {
		return metrics.Undefined()
	}
	return metrics.Number(e.MeanAudit(func(a protocol.Audit) float64 {
		return float64(a.Test.Positives) / float64(a.Test.Positives+a.Test.Negatives)
	}))
}

// upright is a line across the rows of an interval plot.
func upright(x float64, rows []intervalRow) plot.Plotter {
	drawn := 0.0
	for _, row := range rows {
		if row.Mean.Defined() {
			drawn++
		}
	}
	return &plotter.Line{XYs: plotter.XYs{{X: x, Y: -0.5}, {X: x, Y: drawn - 0.5}}, LineStyle: chance.line}
}

type intervalRow struct {
	name string
	pen
	metrics.Estimate
}

// intervalPlot draws each estimate on a line of its own, over a background.
func intervalPlot(title, axis string, rows []intervalRow, background ...plot.Plotter) []figure {
	p := newPlot(axis, "")
	p.Add(background...)
	var names []string
	data := [][]string{{"name", axis, "low", "high"}}
	for _, row := range rows {
		line := series{pen: row.pen}
		line.addEstimate(float64(len(names)), row.Estimate)
		if len(line.points) == 0 {
			continue
		}
		data = append(data, append([]string{row.name, exact(float64(row.Mean))}, line.interval(float64(len(names)))...))
		for _, points := range append([]plotter.XYs{line.points}, line.whiskers...) {
			for i, point := range points {
				points[i] = plotter.XY{X: point.Y, Y: point.X}
			}
		}
		p.Add(line.plotters(true)...)
		names = append(names, row.name)
	}
	if len(names) == 0 {
		return nil
	}
	pad(&p.X)
	nameRows(&p.Y, names)
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	return []figure{paint(title, data, chartWidth, vg.Length(58+24*len(names)), func(c draw.Canvas) {
		p.Draw(draw.Crop(c, 2, -margin, 0, -margin))
	})}
}
