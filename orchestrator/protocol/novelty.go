package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Novelty is a way in which the nodes of a pair can be new to a final model. The zero value is that of known nodes.
type Novelty struct {
	// Kind is the cold split that makes such pairs.
	Kind SplitKind
	// Isolated says that the new nodes have no edge of any relation, and not just no positive.
	Isolated bool
	// Estimated says that the spec does not call the nodes new, so that their number of links is estimated.
	// Otherwise they are taken to have as many as the others.
	Estimated bool
}

// ColdPlan is a novelty with each target's prior.
type ColdPlan struct {
	Novelty
	Priors map[int32]ColdPrior
	// ByMain says that a cold ensemble may be spared. No node at this end is taken to be new, and the main ensemble
	// learns from, and is calibrated on, many rows whose node has lost its last link.
	ByMain bool
}

// ColdPrior says how many links the nodes without one have.
type ColdPrior struct {
	// Ratio is the number of false pairs for each true one, if they have as many as the others.
	Ratio float64
	// New is the share of them that have. Lost adds the links that chance took from the rest, as such a share too.
	New, Lost float64
	// Sample has some of their pairs, if Lost is not 0.
	Sample graph.Triples
}

// Share is the factor for a cold ensemble's probabilities, whose mean over the sample is given. The ensemble takes
// every node to be new. Nodes that lack a link by chance often lack evidence too, and their probabilities are then
// low already, so the factor for their links comes from that mean.
func (p ColdPrior) Share(meanProbability float64) float64 {
	return min(p.New+p.Lost/(1+p.Ratio)/meanProbability, 1)
}

// coldSides are the ends, 0 for the head and 1 for the tail, that a kind of split holds out.
var coldSides = map[SplitKind][]int{ColdHead: {0}, ColdTail: {1}, ColdBoth: {0, 1}}

// endWithoutLinks describes the nodes without a link at one end of the targets.
type endWithoutLinks struct {
	Unlinked
	// Which ensembles the end needs: for nodes without any edge, and for all others.
	isolated, other bool
	// Which nodes the spec calls new: those that a table adds, and all if the split holds out this end.
	added, heldOut bool
}

func (c Config) endWithoutLinks(d *datasets.Dataset, links Links, kind SplitKind) (endWithoutLinks, error) {
	u, err := FindUnlinked(d, c, Novelty{Kind: kind})
	if err != nil {
		return endWithoutLinks{}, err
	}
	e := endWithoutLinks{Unlinked: u, heldOut: c.Split.Kind == kind || c.Split.Kind == ColdBoth}
	e.heldOut = e.heldOut || c.Split.Kind.IsCold() && u.endsAreAlike()
	var bare, connected bool
	for _, relation := range u.source.targets {
		nodes := u.nodesAt(relation, coldSides[kind][0])
		e.added = e.added || len(withoutAdded(d, nodes)) < len(nodes)
		for _, node := range nodes {
			bare = bare || !u.source.whole.hasEdge(node)
			connected = connected || links[node] == 0 && u.source.whole.hasEdge(node)
		}
	}
	// A few nodes without any edge do not get an ensemble beside that of the others, unless a table adds them.
	e.other = e.heldOut || connected
	e.isolated = u.haveOtherEdges() && (e.added || bare && !e.other)
	e.other = e.other || bare && !e.isolated
	return e, nil
}

// endsAreAlike reports whether holding out heads is the same as holding out tails, as without a direction.
func (u Unlinked) endsAreAlike() bool {
	return !slices.ContainsFunc(u.source.targets, func(relation int32) bool { return !u.cold.eitherEnd(relation) })
}

// haveOtherEdges reports whether some node keeps an edge when its positives are held out.
func (u Unlinked) haveOtherEdges() bool {
	for node, pairs := range u.cold.pairsOf {
		if int(u.source.whole.degree[node]) > len(pairs) {
			return true
		}
	}
	return false
}

func (u Unlinked) nodesAt(relation int32, side int) []int32 {
	heads, tails := u.source.Fitting(relation).Ends()
	return [2][]int32{heads, tails}[side]
}

// ColdPlans lists the cold ensembles that a final model needs, the most specific first: for the nodes that have no
// link, and for those that the split holds out.
func (c Config) ColdPlans(d *datasets.Dataset) ([]ColdPlan, error) {
	links, err := CountLinks(d, c)
	if err != nil {
		return nil, err
	}
	var ends [2]endWithoutLinks
	for side, kind := range []SplitKind{ColdHead, ColdTail} {
		ends[side], err = c.endWithoutLinks(d, links, kind)
		if err != nil {
			return nil, err
		}
	}
	var plans []ColdPlan
	for _, kind := range []SplitKind{ColdBoth, ColdHead, ColdTail} {
		if kind == ColdTail && ends[0].endsAreAlike() {
			continue
		}
		sides := coldSides[kind]
		first, last := ends[sides[0]], ends[sides[len(sides)-1]]
		if first.isolated && last.isolated {
			plans = append(plans, planOf(Novelty{Kind: kind, Isolated: true}, ends, links))
		}
		if first.other && (last.other || last.isolated) || first.isolated && last.other {
			plans = append(plans, planOf(Novelty{Kind: kind}, ends, links))
		}
	}
	return plans, nil
}

func planOf(novelty Novelty, ends [2]endWithoutLinks, links Links) ColdPlan {
	plan := ColdPlan{Novelty: novelty, Priors: map[int32]ColdPrior{}}
	plan.ByMain = novelty.Kind != ColdBoth && !novelty.Isolated
	for _, relation := range ends[0].source.targets {
		prior := ColdPrior{Ratio: max(1/linkedDensity(novelty.Kind, ends, links, relation)-1, leastRatio), New: 1}
		for _, side := range coldSides[novelty.Kind] {
			e := ends[side]
			if calledNew := e.heldOut || e.added && (novelty.Isolated || !e.isolated || !e.other); calledNew {
				plan.ByMain = false
				continue
			}
			counts := e.countNodes(relation, side)
			areNew, lost := counts.sharesOfLinks()
			plan.Estimated = true
			plan.ByMain = plan.ByMain && areNew == 0 && counts.rows >= enoughUnlinkedRows
			prior.New, prior.Lost = prior.New*areNew, prior.New*lost+prior.Lost*(areNew+lost)
		}
		if prior.Lost > 0 {
			prior.Sample = ends[0].samplePairs(novelty, links, relation)
		}
		plan.Priors[relation] = prior
	}
	return plan
}

// samplePairs draws some of a relation's pairs that have a novelty: those of some heads with some tails.
func (u Unlinked) samplePairs(novelty Novelty, links Links, relation int32) graph.Triples {
	const mostPairs, mostOfFewer = 50_000, 200
	var ends [2][]int32
	for side := range ends {
		isNew := slices.Contains(coldSides[novelty.Kind], side)
		nodes := filter(u.nodesAt(relation, side), func(node int32) bool {
			if isNew && novelty.Isolated {
				return !u.source.whole.hasEdge(node)
			}
			return (links[node] == 0) == isNew
		})
		if own := withoutAdded(u.source.Dataset, nodes); len(own) > 0 {
			nodes = own
		}
		ends[side] = shuffled(nodes, stream(0, everyRepeat, "unlinked", side))
	}
	fewer := max(min(len(ends[0]), len(ends[1]), mostOfFewer), 1)
	most := [2]int{fewer, mostPairs / fewer}
	if len(ends[0]) > len(ends[1]) {
		most = [2]int{most[1], most[0]}
	}
	for side, nodes := range ends {
		ends[side] = nodes[:min(len(nodes), most[side])]
	}
	var pairs []graph.Triple
	fitting := u.source.Fitting(relation)
	for _, head := range ends[0] {
		for _, tail := range ends[1] {
			if head != tail && fitting.Has(head, tail) {
				pairs = append(pairs, u.source.Canonical(graph.Triple{Head: head, Relation: relation, Tail: tail}))
			}
		}
	}
	return graph.SortedSet(pairs)
}

// linkedDensity is the share of the pairs of nodes with links that are positives. Where one end is new, a positive
// counts only if the other end has another: had the node been new, its partner would have had no link either.
func linkedDensity(kind SplitKind, ends [2]endWithoutLinks, links Links, relation int32) float64 {
	s, sides := ends[0].source, coldSides[kind]
	pairs := countPairs(s.Dataset, relation, func(_ int, nodes []int32) []int32 {
		return filter(nodes, func(node int32) bool { return links[node] > 0 })
	})
	known := 0.0
	for _, t := range s.positives {
		if t.Relation != relation {
			continue
		}
		t = s.Oriented(t)
		if other := [2]int32{t.Tail, t.Head}[sides[0]]; kind == ColdBoth || links[other] > 1 {
			known++
		}
	}
	return max(known, 1) / max(pairs, 1)
}

// enoughUnlinkedRows are the positives without another link from which the main ensemble knows such nodes.
const enoughUnlinkedRows = 50

// nodeCensus counts the nodes at one end of a relation, the added ones apart, and their links.
type nodeCensus struct {
	linked, without, links float64
	// single counts the nodes with one link, and rows those of them whose other edges let it be held out.
	// double counts the nodes with two.
	single, rows, double float64
}

func (e endWithoutLinks) countNodes(relation int32, side int) (c nodeCensus) {
	for _, node := range withoutAdded(e.source.Dataset, e.nodesAt(relation, side)) {
		own := e.cold.pairsOf[node]
		if own == nil {
			c.without++
			continue
		}
		c.linked++
		c.links += float64(len(own))
		if len(own) == 2 {
			c.double++
		}
		if len(own) > 1 {
			continue
		}
		c.single++
		if int(e.source.whole.covering(node)) > len(e.source.whole.positions(own[0], nil)) {
			c.rows++
		}
	}
	return c
}

// sharesOfLinks estimates the links of a node without any, as a share of those of a node that has some. One part is
// that of new nodes, and the other is lost by chance.
//
// If unknownShare of all links are unknown, chance alone takes some nodes' last one. The number of links lost so
// follows from the nodes that have just one left (Good and Turing). Other nodes never had a link: where nₖ nodes have
// k links, a geometric law leaves n₁²/n₂ without any. Only further nodes are taken to be new, and only if having links
// is the rule, which it is not among compounds that might treat a disease.
func (c nodeCensus) sharesOfLinks() (areNew, lost float64) {
	if c.without == 0 || c.linked == 0 {
		return 1, 0
	}
	unknown := min(max(c.single, 1)*unknownShare/(1-unknownShare), c.without)
	if c.linked > 2*c.without {
		byChance := max(c.single*(c.single-1)/(c.double+1), unknown)
		areNew = max(1-byChance/c.without, 0)
	}
	return areNew, unknown / c.without / (c.links / c.linked)
}

// WithoutLink names in words the pairs that a cold kind of split stands for.
func (k SplitKind) WithoutLink() string {
	return map[SplitKind]string{ColdHead: "a head", ColdTail: "a tail", ColdBoth: "two ends"}[k] + " without a known link"
}
