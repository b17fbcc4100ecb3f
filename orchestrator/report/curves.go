package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// mostCurveRepeats bounds the files that are read for one line.
const mostCurveRepeats = 10

func (b *builder) curves() (chapter, error) {
	c := chapter{
		ID: "curves", Title: "Curves",
		Lead: fmt.Sprintf("Test rows, averaged over up to %d repeats.", mostCurveRepeats) + b.omission(),
	}
	for _, s := range b.detailed() {
		charts := b.classCurves
		if s.First().IsRanking() {
			charts = b.rankCurve
		}
		figures, err := charts(s)
		if err != nil {
			return c, err
		}
		c.Blocks = append(c.Blocks, block{Title: s.Title(), Figures: figures})
	}
	return c, nil
}

func (b *builder) classCurves(s *compare.Section) ([]figure, error) {
	roc := chart{title: "ROC", x: "false positive rate", y: "true positive rate", unit: true, diagonal: true}
	precision := chart{title: "Precision and recall", x: "recall", y: "precision", unit: true}
	calibration := chart{
		title: "Calibration", x: "predicted probability", y: "share that is true", unit: true, diagonal: true, marked: true,
	}
	for _, e := range shown(s) {
		var rocs, precisions [][]float64
		var bins reliability
		for _, repeat := range first(e.Repeats, mostCurveRepeats) {
			test, err := e.Record.NewReader().Scores(repeat)
			if err != nil {
				return nil, err
			}
			if r, p := metrics.Curves(test); r != nil {
				rocs = append(rocs, r)
				precisions = append(precisions, p)
			}
			bins.add(test, repeat.Decision)
		}
		fromCorner := b.seriesOf(e)
		fromCorner.add(0, 0)
		roc.series = append(roc.series, meanCurve(fromCorner, rocs))
		precision.series = append(precision.series, meanCurve(b.seriesOf(e), precisions))
		calibration.series = append(calibration.series, bins.curve(b.seriesOf(e)))
	}
	level := chance
	level.add(0, float64(chanceOf(s, metrics.AUPRC)))
	level.add(1, float64(chanceOf(s, metrics.AUPRC)))
	precision.series = append(precision.series, level)
	return slices.Concat(roc.figures(), precision.figures(), calibration.figures()), nil
}

func meanCurve(line series, curves [][]float64) series {
	if len(curves) == 0 {
		return series{}
	}
	sums := make([]float64, metrics.CurveSteps+1)
	for _, curve := range curves {
		floats.Add(sums, curve)
	}
	for step, sum := range sums {
		line.add(float64(step)/metrics.CurveSteps, sum/float64(len(curves)))
	}
	return line
}

// reliability counts rows by their predicted probability.
type reliability [10]struct{ rows, predicted, positives float64 }

func (r *reliability) add(test metrics.Scored, d metrics.Decision) {
	add := func(p, rows, positives float64) {
		if !math.IsNaN(p) {
			bin := &r[min(int(p*float64(len(r))), len(r)-1)]
			bin.rows += rows
			bin.predicted += rows * p
			bin.positives += positives
		}
	}
	for i, score := range test.Scores {
		add(d.Probability(test.Relation[i], score), 1, float64(test.Labels[i]))
	}
	for _, bin := range test.Unlisted {
		add(d.Probability(bin.Relation, bin.Score), float64(bin.Count), 0)
	}
}

func (r *reliability) curve(line series) series {
	const fewestRows = 10
	for _, bin := range r {
		if bin.rows >= fewestRows {
			line.add(bin.predicted/bin.rows, bin.positives/bin.rows)
		}
	}
	return line
}

func (b *builder) rankCurve(s *compare.Section) ([]figure, error) {
	cuts := []float64{1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000}
	hits := chart{title: "Hits within rank k", x: "k", y: "hits@k", marked: true, adjust: func(p *plot.Plot) {
		p.X.Scale = plot.LogScale{}
		p.Y.Min = 0
		p.Y.Max = 1
		p.X.Tick.Marker = plot.ConstantTicks{
			{Value: 1, Label: "1"}, {Value: 10, Label: "10"}, {Value: 100, Label: "100"}, {Value: 1000, Label: "1000"},
		}
	}}
	for _, e := range shown(s) {
		ranks, err := ranksOf(e.Record, first(e.Repeats, mostCurveRepeats))
		if err != nil {
			return nil, err
		}
		line := b.seriesOf(e)
		for _, k := range cuts {
			line.add(k, float64(floats.Count(func(rank float64) bool { return rank <= k }, ranks))/float64(len(ranks)))
		}
		hits.series = append(hits.series, line)
	}
	return hits.figures(), nil
}

func ranksOf(r *record.Record, repeats []record.Repeat) ([]float64, error) {
	var ranks []float64
	for _, repeat := range repeats {
		ranked, err := r.NewReader().Ranks(repeat)
		if err != nil {
			return nil, err
		}
		ranks = append(ranks, ranked.Ranks()...)
	}
	return ranks, nil
}
