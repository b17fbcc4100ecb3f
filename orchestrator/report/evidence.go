package report

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/orchestrator/record"
)

const (
	mostContributions = 8
	mostPaths         = 8
)

// prediction is a new link that opens to its evidence.
type prediction struct {
	Head, Relation, Tail string
	Probability, Support string
	Drawing              *figure
	// Paths spells out the drawing, whose names may be cut short.
	Paths  []string
	Tables []table
}

func predictionOf(p record.Prediction) prediction {
	shown := prediction{
		Head: p.Head.Label(), Relation: p.Relation, Tail: p.Tail.Label(), Probability: significant(p.Probability),
	}
	if p.Members > 1 {
		shown.Support = fmt.Sprintf("±%s, %d of %d votes", significant(p.Spread), p.Votes, p.Members)
	}
	contributions := first(p.Contributions, mostContributions)
	if len(contributions) > 0 {
		t := newTable("", "lrrr", "feature", "value", "contribution", "paths")
		for _, c := range contributions {
			t.add(c.Feature, significant(c.Value), significant(c.Weight), humanize.Comma(c.Count))
		}
		shown.Tables = []table{t.withoutEmptyColumns()}
	}
	chains := chainsOf(p.Link, contributions)
	for _, c := range chains {
		shown.Paths = append(shown.Paths, c.String())
	}
	if len(chains) > 0 {
		shown.Drawing = new(drawChains(p.Link, chains))
	}
	return shown
}

// chain is a path as it is walked. Edge i joins nodes i and i+1.
type chain struct {
	nodes []record.Entity
	edges []record.Link
	// joins says that it leads from the prediction's head to its tail.
	joins bool
	// ofRule says that a rule rests on it, so that it is no similar link even if it does not join them.
	ofRule bool
}

// chainsOf takes each feature's most specific path first, and then the next of each.
func chainsOf(link record.Link, contributions []record.Contribution) []chain {
	var chains []chain
	for depth := range mostPaths {
		for _, c := range contributions {
			if depth < len(c.Paths) && len(c.Paths[depth]) > 0 {
				walked := walk(link, c.Paths[depth])
				walked.ofRule = c.Rule
				chains = append(chains, walked)
			}
		}
	}
	return first(chains, mostPaths)
}

func walk(link record.Link, edges []record.Link) chain {
	at := edges[0].Head
	if edges[0].Tail.ID == link.Head.ID {
		at = edges[0].Tail
	}
	c := chain{nodes: []record.Entity{at}, edges: edges}
	for _, edge := range edges {
		if edge.Head.ID == at.ID {
			at = edge.Tail
		} else {
			at = edge.Head
		}
		c.nodes = append(c.nodes, at)
	}
	c.joins = c.nodes[0].ID == link.Head.ID && at.ID == link.Tail.ID
	return c
}

func (c chain) forward(i int) bool { return c.edges[i].Head.ID == c.nodes[i].ID }

func (c chain) String() string {
	var out strings.Builder
	switch {
	case c.joins:
	case c.ofRule:
		out.WriteString("A rule rests on: ")
	default:
		out.WriteString("A similar known link: ")
	}
	for i, edge := range c.edges {
		arrow := "←%s—"
		if edge.Symmetric {
			arrow = "—%s—"
		} else if c.forward(i) {
			arrow = "—%s→"
		}
		fmt.Fprintf(&out, "%s "+arrow+" ", c.nodes[i].Label(), edge.Relation)
	}
	return out.String() + c.nodes[len(c.edges)].Label()
}

const (
	drawingWidth = 800
	endWidth     = 120
	laneHeight   = 44
	nodeHeight   = 32
)

// drawChains gives each chain a lane between two pillars, the head and the tail, so that no edges cross.
func drawChains(link record.Link, chains []chain) figure {
	height := vg.Length(laneHeight * len(chains))
	title := fmt.Sprintf("Evidence for %s %s %s", link.Head.Label(), link.Relation, link.Tail.Label())
	data := [][]string{{"path"}}
	names := []string{link.Head.Label(), link.Tail.Label()}
	for _, c := range chains {
		data = append(data, []string{c.String()})
		for _, edge := range c.edges {
			names = appendNew(names, edge.Head.Label(), edge.Head.Type, edge.Relation, edge.Tail.Label(), edge.Tail.Type)
		}
	}
	return paint(title, data, drawingWidth, height, func(canvas draw.Canvas) {
		c := sketch{canvas, newLabeller(names)}
		drawNode(c, link.Head, box(1, height/2, endWidth-1, height-4), true)
		drawNode(c, link.Tail, box(drawingWidth-endWidth, height/2, endWidth-1, height-4), true)
		for lane, chain := range chains {
			chain.draw(c, height-laneHeight*(vg.Length(lane)+0.5))
		}
	})
}

// sketch is a canvas with the names that are written on it.
type sketch struct {
	draw.Canvas
	labels labeller
}

func box(left, middle, width, height vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: middle - height/2}, Max: vg.Point{X: left + width, Y: middle + height/2}}
}

func (c chain) draw(canvas sketch, y vg.Length) {
	inner := c.nodes
	if c.joins {
		inner = c.nodes[1 : len(c.nodes)-1]
	}
	const room = drawingWidth - 2*endWidth
	count := vg.Length(len(inner))
	width := min(170, room*0.58/max(count, 1))
	gap := (room - count*width) / (count + 1)
	start := func(i int) vg.Length { return endWidth + vg.Length(i)*(gap+width) }
	for i, node := range inner {
		drawNode(canvas, node, box(start(i)+gap, y, width, nodeHeight), false)
	}
	for i, edge := range c.edges {
		from := start(i)
		if !c.joins {
			from = start(i + 1)
		}
		if c.forward(i) {
			drawEdge(canvas, edge, from, from+gap, y)
		} else {
			drawEdge(canvas, edge, from+gap, from, y)
		}
	}
}

func drawNode(c sketch, node record.Entity, area vg.Rectangle, isEnd bool) {
	c.SetColor(panel)
	c.Fill(area.Path())
	if isEnd {
		c.SetLineStyle(draw.LineStyle{Color: hues[0], Width: 1.5})
		c.Stroke(area.Path())
	}
	centre, width := area.Min.Add(area.Max).Scale(0.5), area.Size().X-margin
	if node.Type != "" {
		writeCentred(c, node.Type, lettering(muted, 9), centre.Add(vg.Point{Y: -7}), width)
		centre.Y += 6
	}
	writeCentred(c, node.Label(), lettering(ink, textSize), centre, width)
}

func drawEdge(c sketch, edge record.Link, from, to, y vg.Length) {
	c.StrokeLine2(draw.LineStyle{Color: muted, Width: 1}, from, y, to, y)
	length, barb := to-from, to-7
	if length < 0 {
		length, barb = -length, to+7
	}
	if !edge.Symmetric {
		c.FillPolygon(muted, []vg.Point{{X: to, Y: y}, {X: barb, Y: y + 3}, {X: barb, Y: y - 3}})
	}
	writeCentred(c, edge.Relation, lettering(muted, 10), vg.Point{X: (from + to) / 2, Y: y + 9}, length-4)
}

func writeCentred(c sketch, words string, style draw.TextStyle, at vg.Point, width vg.Length) {
	style.XAlign = draw.XCenter
	c.FillText(style, at, c.labels.fit(words, style, width))
}
