package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	chartWidth  = 320
	chartHeight = 230
	margin      = 8
)

// pen is how one method is drawn in all charts.
type pen struct {
	line  draw.LineStyle
	glyph draw.GlyphStyle
}

var glyphs = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}

func newPen(c color.Color, shape int, dashes ...vg.Length) pen {
	return pen{
		draw.LineStyle{Color: c, Width: 1.8, Dashes: dashes},
		draw.GlyphStyle{Color: c, Radius: 3, Shape: glyphs[shape%len(glyphs)]},
	}
}

// penOf gives the nth pen. Once the hues run out, they come again dotted.
func penOf(n int) pen {
	if n/len(hues)%2 == 1 {
		return newPen(hues[n%len(hues)], n, 2, 2)
	}
	return newPen(hues[n%len(hues)], n)
}

// series is one line of a chart. One with a name is in the legend.
type series struct {
	name string
	pen
	points plotter.XYs
	// whiskers are the ends of each interval.
	whiskers []plotter.XYs
	steps    plotter.StepKind
}

func (s *series) add(x, y float64) {
	if !math.IsNaN(y) {
		s.points = append(s.points, plotter.XY{X: x, Y: y})
	}
}

func (s *series) addEstimate(x float64, e metrics.Estimate) {
	s.add(x, float64(e.Mean))
	if e.CI95 != nil && e.CI95[0].Defined() && e.CI95[1].Defined() {
		s.whiskers = append(s.whiskers, plotter.XYs{{X: x, Y: float64(e.CI95[0])}, {X: x, Y: float64(e.CI95[1])}})
	}
}

// asPoints is the series without its line.
func (s series) asPoints(radius vg.Length) series {
	s.line.Width, s.glyph.Radius = 0, radius
	return s
}

// interval has the ends of the interval at a position as cells, which are empty if there is none.
func (s series) interval(x float64) []string {
	if i := slices.IndexFunc(s.whiskers, func(ends plotter.XYs) bool { return ends[0].X == x }); i >= 0 {
		return []string{exact(s.whiskers[i][0].Y), exact(s.whiskers[i][1].Y)}
	}
	return []string{"", ""}
}

func exact(x float64) string { return record.FormatNumber(metrics.Number(x)) }

func (s series) plotters(marked bool) []plot.Plotter {
	var all []plot.Plotter
	for _, ends := range s.whiskers {
		all = append(all, &plotter.Line{XYs: ends, LineStyle: draw.LineStyle{Color: s.line.Color, Width: 1}})
	}
	if s.line.Width > 0 {
		all = append(all, &plotter.Line{XYs: s.points, LineStyle: s.line, StepStyle: s.steps})
	}
	if marked || len(s.points) == 1 {
		all = append(all, &plotter.Scatter{XYs: s.points, GlyphStyle: s.glyph})
	}
	return all
}

// chart is lines over two axes.
type chart struct {
	title, x, y string
	series      []series
	// categories, if set, name the positions 0, 1, … of the x axis.
	categories []string
	// marked puts a glyph on each point.
	marked bool
	// unit fixes both axes from 0 to 1, and diagonal draws the line between those corners.
	unit, diagonal bool
	// adjust, if set, has the last word on the plot.
	adjust func(*plot.Plot)
}

// figures draws the chart, unless it has no point.
func (c chart) figures() []figure {
	p := newPlot(c.x, c.y)
	if c.diagonal {
		p.Add(&plotter.Line{XYs: plotter.XYs{{}, {X: 1, Y: 1}}, LineStyle: draw.LineStyle{Color: rule, Width: 1.5}})
	}
	lines := slices.DeleteFunc(c.series, func(s series) bool { return len(s.points) == 0 })
	if len(lines) == 0 {
		return nil
	}
	// The first is the best, and goes on top.
	for _, s := range slices.Backward(lines) {
		p.Add(s.plotters(c.marked)...)
	}
	pad(&p.Y)
	if c.unit {
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	}
	if c.categories != nil {
		nameTicks(&p.X, c.categories, chartWidth-60)
	}
	if c.adjust != nil {
		c.adjust(p)
	}
	key := layLegend(lines, c.marked)
	return []figure{paint(c.title, c.data(lines), chartWidth, chartHeight+key.height, func(canvas draw.Canvas) {
		p.Draw(draw.Crop(canvas, 0, -margin, key.height, -margin))
		key.draw(canvas)
	})}
}

// data lists the points of some lines. A line without a name has its number.
func (c chart) data(lines []series) [][]string {
	rows := [][]string{{"series", c.x, c.y, "low", "high"}}
	for number, s := range lines {
		for _, point := range s.points {
			x := exact(point.X)
			if c.categories != nil {
				x = c.categories[int(point.X)]
			}
			row := []string{cmp.Or(s.name, strconv.Itoa(number)), x, exact(point.Y)}
			rows = append(rows, append(row, s.interval(point.X)...))
		}
	}
	return rows
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	names := []string{x, y}
	labels := newLabeller(names)
	for i, axis := range []*plot.Axis{&p.X, &p.Y} {
		style := lettering(muted, textSize)
		axis.Label.Text = labels.fit(names[i], style, chartHeight-30)
		axis.Label.TextStyle.Font = style.Font
		axis.Label.TextStyle.Color = muted
		axis.Label.Padding = 3
		axis.Tick.Label.Font, axis.Tick.Label.Color = style.Font, muted
		axis.Color = rule
		axis.Tick.Color = rule
		axis.Tick.Length = 3
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: rule, Width: 0.6}})
	return p
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
func roundTicks(low, high float64) []plot.Tick {
	const most = 6
	step := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > most {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for n := int(math.Ceil(low / step)); float64(n)*step <= high+step/1e6 && len(ticks) <= most; n++ {
		value := float64(n) * step
		ticks = append(ticks, plot.Tick{Value: min(value, high), Label: strconv.FormatFloat(value, 'g', 6, 64)})
	}
	return ticks
}

// makeLogarithmic takes an axis whose data are positive.
func makeLogarithmic(axis *plot.Axis) {
	room := max(math.Pow(axis.Max/axis.Min, 0.06), 1.1)
	axis.Min, axis.Max = axis.Min/room, axis.Max*room
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
}

// logTicks marks powers of ten, with 2 and 5 times each where those are few.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades, factors := math.Log10(high/low), []float64{1}
	switch {
	case decades < 0.8:
		return roundTicks(low, high)
	case decades < 2.3:
		factors = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 7) {
		for _, factor := range factors {
			if value := factor * math.Pow(10, power); low <= value && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)})
			}
		}
	}
	return ticks
}

// pad leaves room around an axis's data, even if it is all one value.
func pad(axis *plot.Axis) {
	room := max((axis.Max-axis.Min)*0.06, math.Abs(axis.Max)*1e-3)
	if room == 0 {
		room = 0.05
	}
	axis.Min, axis.Max = axis.Min-room, axis.Max+room
}

// nameTicks names the positions of a horizontal axis, and skips some if they do not all fit.
func nameTicks(axis *plot.Axis, names []string, width vg.Length) {
	widest := vg.Length(0)
	for _, name := range names {
		widest = max(widest, axis.Tick.Label.Width(name))
	}
	const gap, least = 6, 34
	each := width / vg.Length(len(names))
	stride := int(math.Ceil(float64((min(widest, least) + gap) / each)))
	var ticks plot.ConstantTicks
	labels := newLabeller(names)
	for i := 0; i < len(names); i += stride {
		ticks = append(ticks, plot.Tick{
			Value: float64(i), Label: labels.fit(names[i], axis.Tick.Label, each*vg.Length(stride)-gap/2),
		})
	}
	axis.Min = -0.5
	axis.Max = float64(len(names)) - 0.5
	axis.Tick.Marker = ticks
}

// nameRows names the positions of a vertical axis.
func nameRows(axis *plot.Axis, names []string) {
	var ticks plot.ConstantTicks
	labels := newLabeller(names)
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: labels.fit(name, axis.Tick.Label, chartWidth*0.42)})
	}
	axis.Min = -0.5
	axis.Max = float64(len(names)) - 0.5
	axis.Tick.Marker = ticks
}
