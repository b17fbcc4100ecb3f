package report

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// heatMap writes each value in its cell, so it needs no colour bar. Better is darker.
type heatMap struct {
	x, y   sweepAxis
	metric string
	cells  [][]metrics.Number
	// byDataset is for columns that each have a best cell, and whose names are long and need no heading.
	byDataset bool
}

var bestFrame = rgb(0xffb000)

func (h heatMap) figure(title string) figure {
	p := newPlot(h.x.key, h.y.key)
	p.Add(h)
	nameTicks(&p.X, h.x.levels, chartWidth-70)
	nameRows(&p.Y, h.y.levels)
	if h.byDataset {
		p.X.Label.Text, p.Y.Label.Text = "", ""
		nameRows(&p.X, h.x.levels)
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YCenter
	}
	data := [][]string{{h.y.key, h.x.key, "value"}}
	for y, row := range h.cells {
		for x, value := range row {
			data = append(data, []string{h.y.levels[y], h.x.levels[x], exact(float64(value))})
		}
	}
	return paint(title, data, chartWidth, chartHeight, func(c draw.Canvas) {
		p.Draw(draw.Crop(c, 0, -margin, 0, -margin))
	})
}

// ranked lists the distinct values of some cells, the worst first.
func (h heatMap) ranked(cells []metrics.Number) []metrics.Number {
	values := slices.DeleteFunc(cells, func(n metrics.Number) bool { return !n.Defined() })
	slices.Sort(values)
	if metrics.Better(h.metric, 1, 2) {
		slices.Reverse(values)
	}
	return slices.Compact(values)
}

// merit places a cell from 0 to 1 by its rank, so that one bad cell does not make all others look alike.
func (h heatMap) merit(x, y int) (merit float64, isBest bool) {
	value, compared := h.cells[y][x], slices.Concat(h.cells...)
	if h.byDataset {
		compared = nil
		for _, row := range h.cells {
			compared = append(compared, row[x])
		}
	}
	ranked := h.ranked(compared)
	if len(ranked) < 2 {
		return 0.5, false
	}
	place := slices.Index(ranked, value)
	return float64(place) / float64(len(ranked)-1), place == len(ranked)-1
}

// Plot implements plot.Plotter.
func (h heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	for y, row := range h.cells {
		for x, value := range row {
			if !value.Defined() {
				continue
			}
			merit, isBest := h.merit(x, y)
			cell := vg.Rectangle{
				Min: vg.Point{X: toX(float64(x)-0.5) + 0.5, Y: toY(float64(y)-0.5) + 0.5},
				Max: vg.Point{X: toX(float64(x)+0.5) - 0.5, Y: toY(float64(y)+0.5) - 0.5},
			}
			paintCell(c, cell, merit, compare.Figure(h.metric, value))
			if isBest {
				inset := vg.Point{X: 1, Y: 1}
				c.SetLineStyle(draw.LineStyle{Color: bestFrame, Width: 2})
				c.Stroke(vg.Rectangle{Min: cell.Min.Add(inset), Max: cell.Max.Sub(inset)}.Path())
			}
		}
	}
}

func paintCell(c draw.Canvas, cell vg.Rectangle, merit float64, label string) {
	mix := func(pale, deep float64) uint8 { return uint8(pale + merit*(deep-pale)) }
	c.SetColor(color.RGBA{mix(226, 16), mix(238, 72), mix(250, 140), 255})
	c.Fill(cell.Path())
	style := lettering(rgb(0x0b1522), min(textSize, cell.Size().X/2.3, cell.Size().Y))
	style.XAlign = draw.XCenter
	if merit > 0.6 {
		style.Color = color.White
	}
	if style.Width(label) > cell.Size().X-4 {
		label = strings.TrimPrefix(label, "0")
	}
	c.FillText(style, cell.Min.Add(cell.Max).Scale(0.5), label)
}
