package report

import (
	"image/color"
	"math"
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
	// slanted is for rows and columns whose names are long and need no heading.
	slanted bool
}

func (h heatMap) figure(title string) figure {
	p := newPlot(h.x.key, h.y.key)
	p.Add(h)
	nameTicks(&p.X, h.x.levels, chartWidth-70)
	nameRows(&p.Y, h.y.levels)
	if h.slanted {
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

func (h heatMap) extremes() (worst, best metrics.Number) {
	worst, best = metrics.Undefined(), metrics.Undefined()
	for _, row := range h.cells {
		for _, value := range row {
			if metrics.Better(h.metric, value, best) {
				best = value
			}
			if !worst.Defined() || (value.Defined() && metrics.Better(h.metric, worst, value)) {
				worst = value
			}
		}
	}
	return worst, best
}

// Plot implements plot.Plotter.
func (h heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	worst, best := h.extremes()
	for y, row := range h.cells {
		for x, value := range row {
			if !value.Defined() {
				continue
			}
			merit := 1.0
			if best != worst {
				merit = float64((value - worst) / (best - worst))
			}
			cell := vg.Rectangle{
				Min: vg.Point{X: toX(float64(x)-0.5) + 0.5, Y: toY(float64(y)-0.5) + 0.5},
				Max: vg.Point{X: toX(float64(x)+0.5) - 0.5, Y: toY(float64(y)+0.5) - 0.5},
			}
			paintCell(c, cell, merit, compare.Figure(h.metric, value))
		}
	}
}

func paintCell(c draw.Canvas, cell vg.Rectangle, merit float64, label string) {
	mix := func(pale, deep float64) uint8 { return uint8(pale + merit*(deep-pale)) }
	c.SetColor(color.RGBA{mix(226, 16), mix(238, 72), mix(250, 140), 255})
	c.Fill(cell.Path())
	style := lettering(rgb(0x0b1522), min(textSize, cell.Size().X/2.3))
	style.XAlign = draw.XCenter
	if merit > 0.6 {
		style.Color = color.White
	}
	if style.Width(label) > cell.Size().X-4 {
		label = strings.TrimPrefix(label, "0")
	}
	c.FillText(style, cell.Min.Add(cell.Max).Scale(0.5), label)
}
