package protocol

import "slices"

// otherEdgesOfSelected counts the edges that are no links, for each node at an end that was selected for having links.
// Those cannot cover it: left with them alone, it still gives its held-out link away. It is nil if there are none.
func (s *source) otherEdgesOfSelected(g *workingGraph) []int32 {
	if s.untied || len(s.targets) == len(s.Relations) {
		return nil
	}
	links := s.countLinks()
	var selected []int32
	for _, relation := range s.targets {
		heads, tails := s.Fitting(relation).Ends()
		for _, nodes := range [][]int32{heads, tails} {
			nodes = slices.DeleteFunc(slices.Clone(withoutAdded(s.Dataset, nodes)), g.onlyInContext)
			if links.selected(nodes) {
				selected = append(selected, nodes...)
			}
		}
	}
	if selected == nil {
		return nil
	}
	rest := g.clone()
	rest.remove(s.positives...)
	rest.removeEdges(func(i int) bool { return s.isTarget(s.Edges.At(i)) })
	other := make([]int32, s.NumNodes())
	for _, node := range selected {
		other[node] = rest.degree[node]
	}
	return other
}

// selected reports whether some nodes are in the data because they have a link. Chance would leave at least n₁²/2n₂ of
// them without one, where nₖ have k links (Chao's bound), and these have at most two thirds of that.
//
// Where most links are a node's only one, as with a relation that gives each node its class, a cover would leave
// little to test. Such an end does not count, nor does one where a split can hardly take a node's last link.
func (l Links) selected(nodes []int32) bool {
	var with [3]float64
	total := 0.0
	for _, node := range nodes {
		total += float64(l[node])
		if int(l[node]) < len(with) {
			with[l[node]]++
		}
	}
	byChance := with[1] * (with[1] - 1) / (2 * (with[2] + 1))
	exposed := with[1] + with[2]/2 // about the links whose loss would leave their node without any
	return 3*with[0] <= 2*byChance && 2*with[1] <= total && 100*exposed >= total
}
