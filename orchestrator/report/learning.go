package report

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	mostCurves = 6
	mostSteps  = 150
)

func (b *builder) learning() chapter {
	return b.perEntry(chapter{ID: "learning", Title: "Learning curves",
		Lead: "One line for each repeat, with the params that it chose."}, b.learningFigures)
}

func (b *builder) learningFigures(e *compare.Entry) []figure {
	var charts []chart
	for _, repeat := range first(e.Repeats, mostCurveRepeats) {
		for _, curve := range repeat.Curves {
			i := slices.IndexFunc(charts, func(c chart) bool { return c.y == curve.Name })
			if i < 0 {
				i = len(charts)
				charts = append(charts, chart{title: e.Label + ": " + curve.Name, x: "step", y: curve.Name})
			}
			charts[i].series = append(charts[i].series, thinned(b.seriesOf(e).pen, curve))
		}
	}
	var figures []figure
	for _, c := range first(charts, mostCurves) {
		figures = append(figures, c.figures()...)
	}
	return figures
}

// thinned keeps evenly spaced points of a curve, and its last.
func thinned(p pen, curve record.Curve) series {
	line := series{pen: p}
	line.line.Width = 1
	n := min(len(curve.Steps), len(curve.Values))
	stride := n/mostSteps + 1
	for i := range n {
		if i%stride == 0 || i == n-1 {
			line.add(float64(curve.Steps[i]), float64(curve.Values[i]))
		}
	}
	return line
}
