package report

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const swatchWidth = 18

// legend flows under a chart, where it hides no data and is saved with it.
type legend struct {
	entries []legendEntry
	height  vg.Length
	marked  bool
}

type legendEntry struct {
	series
	left, depth vg.Length
}

func layLegend(lines []series, marked bool) legend {
	l := legend{marked: marked}
	style, left := lettering(ink, textSize), vg.Length(chartWidth)
	var names []string
	for _, s := range lines {
		names = append(names, s.name)
	}
	labels := newLabeller(names)
	for _, s := range lines {
		if s.name == "" {
			continue
		}
		s.name = labels.fit(s.name, style, chartWidth-swatchWidth-3*margin)
		width := swatchWidth + style.Width(s.name) + 2*margin
		if left+width > chartWidth {
			left, l.height = margin, max(l.height, margin)+lineHeight
		}
		l.entries = append(l.entries, legendEntry{s, left, l.height - lineHeight*0.6})
		left += width
	}
	return l
}

func (l legend) draw(c draw.Canvas) {
	for _, e := range l.entries {
		y := l.height - e.depth
		c.StrokeLine2(e.line, e.left, y, e.left+swatchWidth, y)
		if l.marked {
			c.DrawGlyphNoClip(e.glyph, vg.Point{X: e.left + swatchWidth/2, Y: y})
		}
		c.FillText(lettering(ink, textSize), vg.Point{X: e.left + swatchWidth + margin/2, Y: y}, e.name)
	}
}
