package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	// mostTuningFigures has room for the params of about eight methods on five datasets.
	mostTuningFigures = 240
	mostPoints        = 400
)

func (b *builder) tuning() chapter {
	c := chapter{
		ID: "tuning", Title: "Tuning",
		Lead: "A budget of 1 is one full training. A curve that still rises at its end asks for more trials." + b.omission(),
	}
	for _, s := range b.detailed() {
		tuned := slices.DeleteFunc(slices.Clone(shown(s)), func(e *compare.Entry) bool { return !isTuned(e) })
		if len(tuned) == 0 {
			continue
		}
		tuned = slices.DeleteFunc(tuned, func(e *compare.Entry) bool { return e.Select != tuned[0].Select })
		figures := slices.Concat(b.progress(tuned), b.trialCosts(tuned), b.methodCosts(s))
		c.Blocks = append(c.Blocks, block{Title: s.Title(), Figures: figures})
	}
	return c
}

func isTuned(e *compare.Entry) bool { return e.Tuned() && !e.Baseline }

// searches has the trials of each repeat that tried several.
func searches(e *compare.Entry) [][]record.Trial {
	var byRepeat [][]record.Trial
	for _, t := range e.AllTrials() {
		if last := len(byRepeat) - 1; last >= 0 && byRepeat[last][0].Repeat == t.Repeat {
			byRepeat[last] = append(byRepeat[last], t)
		} else {
			byRepeat = append(byRepeat, []record.Trial{t})
		}
	}
	return slices.DeleteFunc(byRepeat, func(trials []record.Trial) bool { return len(trials) < 2 })
}

// valueOf is a trial's validation figure, or NaN.
func valueOf(t record.Trial, metric string) float64 {
	if value, ok := t.Valid[metric]; ok {
		return float64(value)
	}
	return math.NaN()
}

// progress draws the best validation figure so far against the budget spent, both as means over the repeats.
func (b *builder) progress(tuned []*compare.Entry) []figure {
	metric := tuned[0].Select
	c := chart{
		title: "Best " + nameOf(metric) + " against the budget", x: "budget, in full trainings",
		y: "best validation " + nameOf(metric),
	}
	for _, e := range tuned {
		line := b.seriesOf(e)
		line.steps = plotter.PostStep
		spent, best := bestSoFar(searches(e), metric)
		for i := range spent {
			if i == 0 || i == len(spent)-1 || best[i] != best[i-1] {
				line.add(spent[i], best[i])
			}
		}
		c.series = append(c.series, line)
	}
	return c.figures()
}

// bestSoFar has a budget and a value after each trial. The value is NaN until every repeat has a complete trial.
func bestSoFar(repeats [][]record.Trial, metric string) (spent, best []float64) {
	length := 0
	for _, trials := range repeats {
		length = max(length, len(trials))
	}
	spent, best = make([]float64, length), make([]float64, length)
	for _, trials := range repeats {
		budget, leading := 0.0, metrics.Undefined()
		for i := range length {
			if i < len(trials) {
				budget += trials[i].Budget
				value := metrics.Number(valueOf(trials[i], metric))
				if trials[i].State == record.Complete && metrics.Better(metric, value, leading) {
					leading = value
				}
			}
			spent[i] += budget / float64(len(repeats))
			best[i] += float64(leading) / float64(len(repeats))
		}
	}
	return spent, best
}

func (b *builder) trialCosts(tuned []*compare.Entry) []figure {
	metric := tuned[0].Select
	c := timeChart("Time against quality: trials", "seconds of a complete trial", "validation "+nameOf(metric))
	for _, e := range tuned {
		points := b.seriesOf(e).asPoints(2)
		for _, t := range thin(slices.Concat(searches(e)...), mostPoints/len(tuned)) {
			if t.State == record.Complete && t.Seconds > 0 {
				points.add(t.Seconds, valueOf(t, metric))
			}
		}
		c.series = append(c.series, points)
	}
	return c.figures()
}

func (b *builder) methodCosts(s *compare.Section) []figure {
	c := timeChart("Time against quality: methods", "seconds, tuning included", "test "+nameOf(s.Metric))
	for _, e := range shown(s) {
		point := b.seriesOf(e).asPoints(3)
		if e.Seconds.Total() > 0 {
			point.addEstimate(e.Seconds.Total(), e.Metrics.Get(s.Metric))
		}
		c.series = append(c.series, point)
	}
	return c.figures()
}

func timeChart(title, x, y string) chart {
	return chart{title: title, x: x, y: y, marked: true, adjust: func(p *plot.Plot) { makeLogarithmic(&p.X) }}
}

// thin keeps the winners, and about so many of the other trials, evenly spaced.
func thin(trials []record.Trial, most int) (kept []record.Trial) {
	stride := len(trials)/most + 1
	for i, t := range trials {
		if i%stride == 0 || t.Won {
			kept = append(kept, t)
		}
	}
	return kept
}

func (b *builder) params() chapter {
	c := chapter{
		ID: "params", Title: "Params",
		Lead: "A param's importance is the share of the variance in the trials' ranks that its value explains, beyond " +
			"chance. It is rough on few trials, and blind to what params do only together. Each slice has a point for " +
			"each trial, whose other params differ too. A pruned trial has its figure after a part of its training.",
	}
	count := 0
	for _, s := range b.sections {
		for _, e := range slices.DeleteFunc(s.Scored(), func(e *compare.Entry) bool { return !isTuned(e) }) {
			part := block{Title: e.Label, Figures: b.paramFigures(e)}
			if s.Title() != "" {
				part.Title = s.Title() + ": " + e.Label
			}
			if count += len(part.Figures); count > mostTuningFigures {
				c.Lead += " Later results are left out; linklab export RUN trials writes them all."
				return c
			}
			c.Blocks = append(c.Blocks, part)
		}
	}
	return c
}

// paramFigures gives a grid no slices, since the chapter on sweeps maps it.
func (b *builder) paramFigures(e *compare.Entry) []figure {
	repeats, grid := searches(e), isGrid(e)
	params := paramsOf(repeats, e.Select)
	var rows []intervalRow
	var slicePlots []figure
	for _, p := range params {
		rows = append(rows, intervalRow{p.name, b.seriesOf(e).pen, metrics.Estimate{Mean: metrics.Number(p.importance)}})
		if !grid {
			slicePlots = append(slicePlots, b.slice(e, p, thin(slices.Concat(repeats...), mostPoints))...)
		}
	}
	if len(params) < 2 {
		return slicePlots
	}
	return append(intervalPlot("Importance", "share of the variance", rows, stems(rows)...), slicePlots...)
}

// stems lead from 0 to each row's point.
func stems(rows []intervalRow) (lines []plot.Plotter) {
	for _, row := range rows {
		if y := float64(len(lines)); row.Mean.Defined() {
			ends := plotter.XYs{{Y: y}, {X: float64(row.Mean), Y: y}}
			lines = append(lines, &plotter.Line{XYs: ends, LineStyle: newPen(row.line.Color, 0).line})
		}
	}
	return lines
}

// slice draws the trials' validation figures against one param.
func (b *builder) slice(e *compare.Entry, p param, trials []record.Trial) []figure {
	c := chart{title: fmt.Sprintf("%s by %s", nameOf(e.Select), p.name), x: p.name, y: "validation " + nameOf(e.Select)}
	c.marked = true
	position := func(value any) (x float64, ok bool) {
		x, ok = value.(float64)
		return x, ok
	}
	axis := searchedAxis(e, p.key)
	if len(axis.Values) > 0 || !p.numeric {
		levels := axisOf(settingsOf(trials), p.key)
		c.categories = levels.levels
		position = func(value any) (float64, bool) {
			return float64(levels.levelOf[compare.Value(value)]), value != nil
		}
	} else {
		c.adjust = func(drawn *plot.Plot) { spanRange(&drawn.X, axis) }
	}
	winners := series{name: "winner", pen: newPen(ink, 2)}.asPoints(4)
	complete := series{name: record.Complete, pen: newPen(b.seriesOf(e).glyph.Color, 0)}.asPoints(2.5)
	pruned := series{name: record.Pruned, pen: newPen(grey, 0)}.asPoints(1.5)
	for _, t := range trials {
		switch x, ok := position(t.Params[p.key]); {
		case !ok:
		case t.Won:
			winners.add(x, valueOf(t, e.Select))
		case t.State == record.Complete:
			complete.add(x, valueOf(t, e.Select))
		default:
			pruned.add(x, valueOf(t, e.Select))
		}
	}
	c.series = []series{winners, complete, pruned}
	return c.figures()
}

// searchedAxis is empty where the record has only the values that were tried.
func searchedAxis(e *compare.Entry, key string) record.Axis {
	axes := e.Ranges
	if e.Search != nil {
		axes = e.Search.Axes
	}
	axis, _ := axisFor(axes, key)
	return axis
}

// spanRange shows the whole of a searched range, so that a winner at its edge stands out.
func spanRange(drawn *plot.Axis, searched record.Axis) {
	if searched.Min < searched.Max {
		drawn.Min, drawn.Max = min(drawn.Min, searched.Min), max(drawn.Max, searched.Max)
	}
	const widestLinear = 100
	isWide := searched.Key == "" && drawn.Max >= widestLinear*drawn.Min
	if (searched.Log || isWide) && drawn.Min > 0 {
		makeLogarithmic(drawn)
	} else {
		pad(drawn)
	}
}

func settingsOf(trials []record.Trial) (settings []map[string]any) {
	for _, t := range trials {
		settings = append(settings, t.Params)
	}
	return settings
}
