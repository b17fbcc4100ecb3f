package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	// mostLevels is the number of an axis's values from which neighbours share a cell.
	mostLevels = 10
	// mostMaps bounds the pairs of axes that are drawn for one method.
	mostMaps = 6
)

func (b *builder) sweeps() chapter {
	lead := "The mean on validation rows, on which each repeat chose its params. " +
		"Where several candidates share a cell or a point, it shows the best. A map frames its best cell, " +
		"and its shades follow the order of the cells."
	return b.perEntry(chapter{ID: "sweeps", Title: "Sweeps", Lead: lead}, b.sweepFigures)
}

// perEntry fills a chapter with figures of single results, until it holds mostFigures.
func (b *builder) perEntry(c chapter, figuresOf func(*compare.Entry) []figure) chapter {
	count := 0
	for _, s := range b.sections {
		part := block{Title: s.Title()}
		for _, e := range s.Scored() {
			figures := figuresOf(e)
			count += len(figures)
			if count > mostFigures {
				c.Lead += " Later results are left out; the run record has them all."
				c.Blocks = append(c.Blocks, part)
				return c
			}
			part.Figures = append(part.Figures, figures...)
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

// isGrid reports whether an entry's candidates fill most combinations of their values, so that maps of them have few
// empty cells.
func isGrid(e *compare.Entry) bool {
	const leastFilled = 0.75
	combinations := 1.0
	for _, axis := range axesOf(e.Candidates) {
		combinations *= float64(len(axis.levelOf))
	}
	return e.Search == nil && e.Ranges == nil && float64(len(e.Candidates)) >= leastFilled*combinations
}

func (b *builder) sweepFigures(e *compare.Entry) []figure {
	if !isGrid(e) {
		return nil // it has slices instead
	}
	axes := axesOf(e.Candidates)
	title := fmt.Sprintf("%s: validation %s", e.Label, nameOf(e.Select))
	if len(axes) == 1 {
		line := b.seriesOf(e)
		line.name = ""
		for x, value := range bestCells(e, axes[0], sweepAxis{levels: []string{""}})[0] {
			line.add(float64(x), float64(value))
		}
		return chart{title: title, x: axes[0].key, y: nameOf(e.Select), categories: axes[0].levels, series: []series{line},
			marked: true}.figures()
	}
	var figures []figure
	for i, x := range axes {
		for _, y := range axes[i+1:] {
			if len(figures) < mostMaps {
				figures = append(figures, heatMap{x: x, y: y, metric: e.Select, cells: bestCells(e, x, y)}.figure(title))
			}
		}
	}
	return figures
}

// sweepAxis is a param that varies among candidates.
type sweepAxis struct {
	key    string
	levels []string
	// levelOf has a position in levels for each value, as compare.Value writes it.
	levelOf map[string]int
}

func axesOf(candidates []record.Candidate) []sweepAxis {
	keys := map[string]any{}
	var settings []map[string]any
	for _, c := range candidates {
		maps.Copy(keys, c.Params)
		settings = append(settings, c.Params)
	}
	var axes []sweepAxis
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if axis := axisOf(settings, key); len(axis.levels) > 1 {
			axes = append(axes, axis)
		}
	}
	return axes
}

func axisOf(settings []map[string]any, key string) sweepAxis {
	axis := sweepAxis{key: key, levelOf: map[string]int{}}
	var values []any
	for _, setting := range settings {
		value, ok := setting[key]
		if _, seen := axis.levelOf[compare.Value(value)]; ok && !seen {
			axis.levelOf[compare.Value(value)] = 0
			values = append(values, value)
		}
	}
	slices.SortStableFunc(values, byNumber)
	for level := range slices.Chunk(values, max(len(values)+mostLevels-1, mostLevels)/mostLevels) {
		for _, value := range level {
			axis.levelOf[compare.Value(value)] = len(axis.levels)
		}
		name := brief(level[0])
		if len(level) > 1 {
			name = "≥" + name
		}
		axis.levels = append(axis.levels, name)
	}
	return axis
}

// byNumber orders numbers, and ratios from 4:1 to 1:4. It leaves other values after them in the spec's order.
func byNumber(a, b any) int {
	number := func(value any) float64 {
		if x, ok := value.(float64); ok {
			return x
		}
		if written, ok := value.(string); ok && strings.Contains(written, ":") {
			if odds, err := protocol.Ratio(written).Odds(); err == nil {
				return odds
			}
		}
		return math.Inf(1)
	}
	return cmp.Compare(number(a), number(b))
}

// brief shortens the long fractions of a random search.
func brief(value any) string {
	x, ok := value.(float64)
	switch {
	case !ok:
		return withoutFolder(value)
	case math.Abs(x) >= 100:
		return compare.Value(math.Round(x))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// bestCells has the best validation mean for each level of y and then of x.
func bestCells(e *compare.Entry, x, y sweepAxis) [][]metrics.Number {
	cells := make([][]metrics.Number, len(y.levels))
	for row := range cells {
		cells[row] = slices.Repeat([]metrics.Number{metrics.Undefined()}, len(x.levels))
	}
	for _, c := range e.Candidates {
		cell := &cells[y.levelOf[compare.Value(c.Params[y.key])]][x.levelOf[compare.Value(c.Params[x.key])]]
		if mean := c.Valid.Get(e.Select).Mean; metrics.Better(e.Select, mean, *cell) {
			*cell = mean
		}
	}
	return cells
}
