package nodetypes

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// prefixOf is what an identifier has before its first digit or colon, such as DB or DOID.
func prefixOf(id string) string {
	if end := strings.IndexFunc(id, func(r rune) bool { return r == ':' || unicode.IsDigit(r) }); end >= 0 {
		return id[:end]
	}
	return id
}

// proves reports whether a relation's two colours are more than chance. Any tree has two, so without enough cycles,
// the identifiers or the types from other relations must show them too. So they must where most nodes are in trees
// of their own, as in a hierarchy of families of which a few share members.
func (in *Inference) proves(c *colouring, idOf func(int32) string) bool {
	return c.cycles() >= fewestCycles && 2*c.nodesAmongCycles() >= len(c.nodes) ||
		joinsTwoClasses(c, func(node int32) (string, bool) { return prefixOf(idOf(node)), true }) ||
		joinsTwoClasses(c, func(node int32) (int32, bool) { return in.typeOf(node), in.typeOf(node) != noSide })
}

// joinsTwoClasses reports whether the nodes that have a class have one of two, and the links join these.
func joinsTwoClasses[Class comparable](c *colouring, classOf func(node int32) (Class, bool)) bool {
	numbers := map[Class]int{}
	numberOf := make([]int, len(c.nodes))
	for i, node := range c.nodes {
		if class, has := classOf(node); has {
			numbers[class] = cmp.Or(numbers[class], len(numbers)+1)
			numberOf[i] = numbers[class]
		}
	}
	if len(numbers) != 2 {
		return false
	}
	across, within := 0, 0
	for node, others := range c.neighbours {
		for _, other := range others {
			switch {
			case other < int32(node) || numberOf[node] == 0 || numberOf[other] == 0:
			case numberOf[node] == numberOf[other]:
				within++
			default:
				across++
			}
		}
	}
	return across >= fewestCycles/2 && float64(within) <= strayShare*float64(across)
}

// align gives sides to a relation's smaller components, once the largest has its own. No link says which way round
// they go. The types from other relations or the identifiers may; failing that it guesses by the columns, or else
// takes the more numerous side for the more numerous side. It counts the nodes for which it guessed.
func (in *Inference) align(c *colouring, idOf func(int32) string) (guessed int) {
	largest, leanings := c.components[0], c.leanings()
	heads, tails := in.find(2*c.relation), in.find(2*c.relation+1)
	byType := func(node int32) int { return map[int32]int{heads: 1, tails: -1}[in.typeOf(c.nodes[node])] }
	byPrefix := prefixHint(c, idOf)
	byColumn := func(node int32) int { return leanings[node] }
	byNumber := func(int32) int { return 1 }
	ends := 0
	for _, node := range largest {
		ends += len(c.neighbours[node])
	}
	// columnOrder is 0 unless three rows in four have one order.
	columnOrder := int(colourOf(2 * c.vote(largest, byColumn) / ends))
	numberOrder := int(colourOf(c.vote(largest, byNumber)))
	for _, component := range c.components[1:] {
		vote := cmp.Or(c.vote(component, byType), c.vote(component, byPrefix))
		if vote == 0 {
			vote = cmp.Or(columnOrder*c.vote(component, byColumn), numberOrder*c.vote(component, byNumber))
			guessed += len(component)
		}
		c.turnIf(component, vote)
		// No types are merged for these, as one wrong guess would make one type of the two sides.
		for _, node := range component {
			if in.sideOf[c.nodes[node]] == noSide {
				in.sideOf[c.nodes[node]] = c.side(node)
			}
		}
	}
	return guessed
}

// prefixHint gives a node the colour that its prefix has in the largest component, or 0 if that has no clear one.
func prefixHint(c *colouring, idOf func(int32) string) func(node int32) int {
	const fewestNodes, likelier = 3, 10
	var sizes [2]int
	counts := map[string][2]int{}
	for _, node := range c.components[0] {
		prefix, side := prefixOf(idOf(c.nodes[node])), c.side(node)%2
		count := counts[prefix]
		count[side]++
		counts[prefix] = count
		sizes[side]++
	}
	return func(node int32) int {
		count := counts[prefixOf(idOf(c.nodes[node]))]
		for side, colour := range [2]int8{headColour, tailColour} {
			if count[side] >= fewestNodes && count[side]*sizes[1-side] > likelier*count[1-side]*sizes[side] {
				return int(colour)
			}
		}
		return 0
	}
}

// AddMixed adds the edges of two-sided relations whose rows came in either order. Of all that isHead knows, it uses
// only which side of each largest component is the head: the other components are aligned anew, from these edges.
func (in *Inference) AddMixed(
	relations []graph.Triples, isHead func(relation, node int32) bool, idOf func(int32) string,
) {
	var all []*colouring
	for _, edges := range relations {
		c := newColouring(edges)
		if c.links == 0 {
			continue
		}
		for i, node := range c.nodes {
			c.colours[i] = tailColour
			if isHead(c.relation, node) {
				c.colours[i] = headColour
			}
		}
		in.addSides(c, c.components[0])
		all = append(all, c)
	}
	for _, c := range all {
		in.align(c, idOf)
	}
}
