package nodetypes

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

const (
	// fewestCycles is how many even cycles prove two sides: a graph of one type has that with a chance of 1 in 65,000.
	fewestCycles = 16
	// cyclesPerStray and repeatsPerStray say how much evidence for two sides outweighs one row against them.
	cyclesPerStray  = 10
	repeatsPerStray = 10
)

// Findings are what an inference has found about relations whose rows mix their two sides.
type Findings struct {
	// Mixed lists the two-sided relations whose rows come in either order.
	Mixed []int32
	// Guessed counts their nodes whose side nothing proves, as no link joins them to the rest.
	Guessed int
	// hasTwoSides says that some relation may have two sides. A graph of one type needs no search for strays.
	hasTwoSides bool
}

// Infer infers the types from true rows, as they were written. A relation has two sides if its columns share no node
// but for a few stray rows, or if its links prove two sides although its rows come in either order.
// A stray row does not merge its side with a type from other relations either.
func Infer(nodes int, relations []string, parts []graph.Triples, idOf func(node int32) string) (*Inference, Findings) {
	in, f := inferSides(nodes, relations, parts, idOf)
	if !f.hasTwoSides || in.merges == 0 || len(relations) == 1 {
		return in, f
	}
	if found := findBridges(nodes, relations, parts); len(found) > 0 {
		sound, strays := splitAt(parts, found)
		in, f = inferSides(nodes, relations, sound, idOf)
		in.AddFalse(strays)
	}
	return in, f
}

func inferSides(nodes int, relations []string, parts []graph.Triples, idOf func(int32) string) (*Inference, Findings) {
	plain := NewInference(nodes, relations)
	for _, part := range parts {
		plain.Add(part)
	}
	if !plain.hasRelationOfOneType() {
		return plain, Findings{hasTwoSides: true}
	}
	in, rows := NewInference(nodes, relations), newRowSource(parts, len(relations))
	columns := make([][2]int32, nodes)
	var ofOneType []int32
	var open []*colouring
	var f Findings
	hasStrays := false
	// In a graph of one type the largest relation mostly settles all others, whose rows then need no copy.
	for left, batch := rows.largestFirst(), 1; len(left) > 0; batch *= 4 {
		batch = min(batch, len(left))
		for _, own := range rows.of(left[:batch]) {
			c, found := examine(own, columns)
			f.hasTwoSides = f.hasTwoSides || found != oneType
			switch found {
			case oneType, asWritten:
				in.Add(own)
			case inColumns:
				in.addSides(c, slices.Concat(c.components...))
				hasStrays = true
			case inEitherOrder:
				open = append(open, c)
			}
		}
		var settled []int32
		settled, left = in.linkingOneType(rows, left[batch:])
		ofOneType = append(ofOneType, settled...)
	}
	var mixed []*colouring
	for _, c := range open {
		if !in.proves(c, idOf) {
			ofOneType = append(ofOneType, c.relation)
			continue
		}
		leanings := c.leanings()
		c.turnIf(c.components[0], c.vote(c.components[0], func(node int32) int { return leanings[node] }))
		in.addSides(c, c.components[0])
		mixed = append(mixed, c)
	}
	if mixed == nil && !hasStrays {
		return plain, f
	}
	for _, own := range rows.of(ofOneType) {
		in.Add(own)
	}
	for _, c := range mixed {
		if guessed := in.align(c, idOf); in.find(2*c.relation) != in.find(2*c.relation+1) {
			f.Mixed = append(f.Mixed, c.relation)
			f.Guessed += guessed
		}
	}
	slices.Sort(f.Mixed)
	return in, f
}

func (in *Inference) hasRelationOfOneType() bool {
	for r := range int32(len(in.relations)) {
		if in.find(2*r) == in.find(2*r+1) {
			return true
		}
	}
	return false
}

func mostStrays(rows int) int { return int(strayShare * float64(rows)) }

// typeOf is the side that stands for a node's type so far, or noSide.
func (in *Inference) typeOf(node int32) int32 {
	if in.sideOf[node] == noSide {
		return noSide
	}
	return in.find(in.sideOf[node])
}

// linkingOneType divides some relations into those of which too many rows to be strays have two ends that are of one
// type already, and the others.
func (in *Inference) linkingOneType(rows rowSource, relations []int32) (linking, others []int32) {
	needed := make([]int, len(rows.sizes))
	for _, r := range relations {
		needed[r] = mostStrays(rows.sizes[r]) + 1
	}
	for p := 0; p < len(rows.parts) && len(relations) > 0; p++ {
		part := rows.parts[p]
		for i, r := range part.Relation {
			if needed[r] == 0 {
				continue
			}
			if t := in.typeOf(part.Head[i]); t != noSide && t == in.typeOf(part.Tail[i]) {
				needed[r]--
			}
		}
	}
	for _, r := range relations {
		if needed[r] == 0 {
			linking = append(linking, r)
		} else {
			others = append(others, r)
		}
	}
	return linking, others
}

// layout is how a relation's rows bear on the types.
type layout int

const (
	// oneType rows show no two sides.
	oneType layout = iota
	// asWritten rows have two sides that share no node.
	asWritten
	// inColumns rows have a side in each column, but for a few.
	inColumns
	// inEitherOrder rows may have two sides, which the columns do not show.
	inEitherOrder
)

// examine finds the layout of a relation's rows. It borrows columns, which has a zero entry for each node.
func examine(rows graph.Triples, columns [][2]int32) (*colouring, layout) {
	crossed := crossedRows(rows, columns)
	if crossed == 0 {
		return nil, asWritten
	}
	if crossed > mostStrays(rows.Len()) && hasOddCycles(rows, len(columns)) {
		return nil, oneType
	}
	c := newColouring(rows)
	// Where hardly a node has two rows, the columns share few by chance.
	if repeats := 2*len(c.rows) - len(c.nodes); crossed <= min(mostStrays(rows.Len()), repeats/repeatsPerStray) {
		if c.colourByColumns(); c.tally().twoSided() {
			return c, inColumns
		}
	}
	c.colourByLinks()
	if t := c.tally(); t.twoSided() && t.strays() <= c.cycles()/cyclesPerStray {
		return c, inEitherOrder
	}
	return nil, oneType
}

// crossedRows counts how often a node stands in the column in which it is rarer. It stops when these are too many
// to be strays.
func crossedRows(rows graph.Triples, columns [][2]int32) (crossed int) {
	seen := 0
	for most := mostStrays(rows.Len()); seen < rows.Len() && crossed <= most; seen++ {
		for end, node := range [2]int32{rows.Head[seen], rows.Tail[seen]} {
			if columns[node][end] < columns[node][1-end] {
				crossed++
			}
			columns[node][end]++
		}
	}
	for i := range seen {
		columns[rows.Head[i]], columns[rows.Tail[i]] = [2]int32{}, [2]int32{}
	}
	return crossed
}

// hasOddCycles tells from one neighbourhood that a large relation has no two sides, which spares colouring all of it.
func hasOddCycles(rows graph.Triples, nodes int) bool {
	const fewestRows, mostNodes, mostHops, plentyOfCycles = 100_000, 10_000, 8, 100
	if rows.Len() < fewestRows {
		return false
	}
	near := make([]bool, nodes)
	near[slices.Min(rows.Head)] = true
	for hop, room := 0, mostNodes; hop < mostHops && room > 0; hop++ {
		next := make([]bool, nodes)
		for i, head := range rows.Head {
			if tail := rows.Tail[i]; near[head] != near[tail] {
				next[head], next[tail] = true, true
			}
		}
		for node := 0; node < nodes && room > 0; node++ {
			if next[node] && !near[node] {
				near[node] = true
				room--
			}
		}
	}
	among := rows.Filter(func(i int) bool { return near[rows.Head[i]] && near[rows.Tail[i]] })
	if among.Len() == 0 {
		return false
	}
	c := newColouring(among)
	c.colourByLinks()
	return c.cycles() >= plentyOfCycles && c.tally().strays() > 2*c.cycles()/cyclesPerStray
}

// addSides adds some nodes of a relation, each on the side of its colour.
func (in *Inference) addSides(c *colouring, nodes []int32) {
	for _, node := range nodes {
		in.put(c.nodes[node], c.side(node))
	}
}
