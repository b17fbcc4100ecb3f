package report

import (
	"slices"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/record"
)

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
		default:
			part.Notes = appendNew(part.Notes, "Further types of node are left out.")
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
