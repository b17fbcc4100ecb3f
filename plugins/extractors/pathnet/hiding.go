package pathnet

import (
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
)

// The values of the param `hide`.
const (
	hideAuto = "auto"
	hideEdge = "edge"
	hidePair = "pair"
)

// A training link must lack what a held-out link lacks, or the network learns to read answers off edges that will be
// gone. It must also keep what a held-out link keeps, or the network learns that such edges rule an answer out.

// parallels counts, for a label of a query and another label, the links whose ends the other joins too.
type parallels struct {
	links  map[label]int
	joined map[[2]label]int
}

func (a *adjacency) countParallels(links []link) parallels {
	p := parallels{map[label]int{}, map[[2]label]int{}}
	for _, l := range links {
		p.links[l.label]++
		a.eachBetween(l.from, l.to, func(other label) {
			if other != l.label {
				p.joined[[2]label{l.label, other}]++
			}
		})
	}
	return p
}

const (
	// enoughExpected is how many validation links must be expected to have an edge, for its absence to tell.
	enoughExpected = 4
	// keptShare of that number shows that held-out links keep the edge.
	keptShare = 0.25
)

// hiddenLabels lists, for each label of a query, the other labels whose arcs between a link's ends are hidden with it.
func (a *adjacency) hiddenLabels(mode string, train, valid []link) [][]label {
	trained, held := a.countParallels(train), a.countParallels(valid)
	expected := func(pair [2]label) float64 {
		return float64(trained.joined[pair]) * float64(held.links[pair[0]]) / float64(trained.links[pair[0]])
	}
	pairs := sortedPairs(trained.joined)
	var rareExpected, rareSeen float64
	for _, pair := range pairs {
		if e := expected(pair); e < enoughExpected {
			rareExpected += e
			rareSeen += float64(held.joined[pair])
		}
	}
	hides := func(pair [2]label) bool {
		switch seen := float64(held.joined[pair]); {
		case mode != hideAuto:
			return mode == hidePair
		case expected(pair) >= enoughExpected || seen > 0:
			return seen < keptShare*expected(pair)
		// Each link counts from both ends.
		case rareExpected >= 2*enoughExpected && rareSeen < keptShare*rareExpected:
			return true
		default:
			return a.restates(pair, trained) && !(rareSeen > 0 && rareSeen >= mostKept*rareExpected)
		}
	}
	hidden := make([][]label, a.numLabels())
	for _, pair := range pairs {
		if hides(pair) {
			hidden[pair[0]] = append(hidden[pair[0]], pair[1])
		}
	}
	return hidden
}

// mostKept of the expected edges shows that held-out links keep even what restates them.
const mostKept = 0.7

func sortedPairs(counts map[[2]label]int) (pairs [][2]label) {
	for pair := range counts {
		pairs = append(pairs, pair)
	}
	slices.SortFunc(pairs, func(a, b [2]label) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// restates decides where validation links cannot, much as a protocol does: the other label is the inverse, or covers
// a twentieth of the links, or has few arcs but these.
func (a *adjacency) restates(pair [2]label, trained parallels) bool {
	const covers, implies = 0.05, 0.8
	inverse, has := relations.Inverse(a.Schema, pair[0]/2)
	from, to := a.Edges.Span(pair[1] / 2)
	joined := float64(trained.joined[pair])
	return has && pair[1] == (2*inverse+1)^(pair[0]%2) ||
		joined >= covers*float64(trained.links[pair[0]]) || joined >= implies*float64(to-from)
}

// coldness says which ends of a relation's held-out links have no other link of that relation.
type coldness struct {
	From   bool `json:"from"`
	Either bool `json:"either"`
}

// coldLabels finds the coldness of each label from the validation links.
func (a *adjacency) coldLabels(valid []link) []coldness {
	const enoughLinks, nearlyAll = 5, 0.95
	links, from, either := make([]float64, a.numLabels()), make([]float64, a.numLabels()), make([]float64, a.numLabels())
	isCold := func(l link) bool { return !arcs.Holds(a.LabelsOf(l.from), l.label) }
	for _, l := range valid {
		links[l.label]++
		if isCold(l) {
			from[l.label]++
		}
		if back := a.reverse(l); back.label == l.label && (isCold(l) || isCold(back)) {
			either[l.label]++
		}
	}
	cold := make([]coldness, a.numLabels())
	for l, n := range links {
		if n >= enoughLinks {
			cold[l] = coldness{from[l] >= nearlyAll*n, either[l] >= nearlyAll*n}
		}
	}
	return cold
}

// hiddenArcs is a sorted set of arcs.
type hiddenArcs []int32

// within is those with the numbers from first up to end.
func (h hiddenArcs) within(first, end int32) hiddenArcs {
	if len(h) == 0 || h[0] >= end || h[len(h)-1] < first {
		return nil
	}
	from, _ := slices.BinarySearch(h, first)
	to, _ := slices.BinarySearch(h, end)
	return h[from:to]
}

// hide takes some links, and what goes with them, out of the graph of the next query.
func (p *pass) hide(links ...link) {
	p.hidden, p.hiddenAt = p.hidden[:0], p.hiddenAt[:0]
	for _, l := range links {
		p.hideEdge(l)
		for _, other := range p.Hidden[l.label] {
			p.hideEdge(link{l.from, other, l.to})
		}
	}
	slices.Sort(p.hiddenAt)
	slices.Sort(p.hidden)
	p.hidden = slices.Compact(p.hidden)
}

func (p *pass) hideEdge(l link) {
	if arc, found := p.find(l); found {
		back, _ := p.find(p.reverse(l))
		p.hidden = append(p.hidden, arc, back)
		p.hiddenAt = append(p.hiddenAt, l.from, l.to)
	}
}

// heldOutWith lists the links that leave the graph with a training link: all those of a cold end. Where either end may
// be the cold one, turn picks it.
func (a *adjacency) heldOutWith(l link, cold []coldness, turn bool) []link {
	links := []link{l}
	for i, end := range []link{l, a.reverse(l)} {
		if c := cold[end.label]; c.From || c.Either && turn == (i == 1) {
			partners := a.Partners(end.from, end.label)
			for _, end.to = range partners {
				links = append(links, end)
			}
		}
	}
	return links
}
