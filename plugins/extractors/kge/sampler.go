package kge

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

// The samplers, as a spec names them.
const (
	sharedSampler    = "shared"
	uniformSampler   = "uniform"
	bernoulliSampler = "bernoulli"
	typedSampler     = "typed"
)

// none stands for a negative that could not be found.
const none = -1

// A sample is the nodes of one chunk of examples, each with a position. The anchors come first, then
// the negatives that all examples share, then the rest.
type sample struct {
	nodes  []int32
	shared int
	// bias has, for each shared negative, the log of the number of nodes that it stands for.
	bias []float32
	// own has a row for each example: the positions of its own negatives, then that of its answer.
	own     []int32
	ownEach int
	// masked lists the shared negatives that are none for an example, as (example, column).
	masked [][2]int32
}

func (s *sample) examples() int { return len(s.own) / s.ownEach }

// answer is the position of an example's answer.
func (s *sample) answer(example int) int { return int(s.ownOf(example)[s.ownEach-1]) }

func (s *sample) ownOf(example int) []int32 { return s.own[example*s.ownEach:][:s.ownEach] }

// A sampler draws negatives. It knows only the graph's edges.
type sampler struct {
	*settings
	sample
	numNodes int
	// columnOf is, for each node, 1 + its column among the shared negatives, or 0.
	columnOf []int32
}

func (s *sampler) draw(r *parallel.Rand, group *queryGroup, examples []example, ownAnchor bool) *sample {
	s.sample = sample{nodes: s.nodes[:0], own: s.own[:0], bias: s.bias[:0], masked: s.masked[:0]}
	for _, e := range examples {
		s.nodes = append(s.nodes, e.anchor)
	}
	if s.sampler == sharedSampler {
		s.drawShared(r, group, examples, ownAnchor)
	} else {
		s.drawOwn(r, group, examples)
	}
	return &s.sample
}

// drawOwn corrupts each example on its own.
func (s *sampler) drawOwn(r *parallel.Rand, group *queryGroup, examples []example) {
	s.ownEach = s.negatives + 1
	for _, e := range examples {
		for range s.negatives {
			s.addOwn(s.corrupt(r, group, e))
		}
		s.addOwn(e.answer)
	}
}

func (s *sampler) addOwn(node int32) {
	if node == none {
		s.own = append(s.own, none)
		return
	}
	s.own = append(s.own, int32(len(s.nodes)))
	s.nodes = append(s.nodes, node)
}

func (s *sampler) corrupt(r *parallel.Rand, group *queryGroup, e example) int32 {
	// In a small, dense graph every node can be a true answer.
	const tries = 16
	for range tries {
		node := int32(r.IntN(s.numNodes))
		if s.sampler == typedSampler {
			node = pick(r, group.typed)
		}
		if !contains(group.answers[e.from:e.to], node) {
			return node
		}
	}
	return none
}

func pick(r *parallel.Rand, nodes []int32) int32 { return nodes[r.IntN(len(nodes))] }

func contains(sorted []int32, node int32) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}

// drawShared gives all examples the same negatives. With ownAnchor each also has its anchor as
// one: that is a hard negative under many relations, and a draw would seldom bring it.
func (s *sampler) drawShared(r *parallel.Rand, group *queryGroup, examples []example, ownAnchor bool) {
	if s.columnOf == nil {
		s.columnOf = make([]int32, s.numNodes)
	}
	s.fillColumns(r, group, examples)
	columns := s.nodes[len(examples):]
	s.ownEach = 2
	for i, e := range examples {
		anchor := int32(none)
		if ownAnchor && !contains(group.answers[e.from:e.to], e.anchor) {
			anchor = int32(i)
		}
		s.own = append(s.own, anchor, int32(len(examples))+s.columnOf[e.answer]-1)
		s.mask(i, e.anchor)
		s.mask(i, e.answer)
		// A softmax shares an anchor's probability among its answers. Other losses would call them false.
		if s.loss != softmaxLoss {
			s.maskKnown(i, group.answers[e.from:e.to], columns)
		}
	}
	for _, node := range columns {
		s.columnOf[node] = 0
	}
}

func (s *sampler) mask(example int, node int32) {
	if column := s.columnOf[node]; column > 0 {
		s.masked = append(s.masked, [2]int32{int32(example), column - 1})
	}
}

// maskKnown goes through the shorter list, so that a hub's examples cost no more than others.
func (s *sampler) maskKnown(example int, known, columns []int32) {
	const searchCost = 16
	if len(known) <= searchCost*len(columns) {
		for _, node := range known {
			s.mask(example, node)
		}
		return
	}
	for _, node := range columns {
		if contains(known, node) {
			s.mask(example, node)
		}
	}
}

func (s *sampler) addColumn(node int32) {
	if s.columnOf[node] == 0 {
		s.nodes = append(s.nodes, node)
		s.shared++
		s.columnOf[node] = int32(s.shared)
	}
}

// fillColumns takes the examples' answers, and then draws in turn from all nodes, those of the
// right types, and those seen on the predicted side. The latter are the hard negatives that a softmax over all
// nodes would spend its weight on; the bias undoes the preference for them.
func (s *sampler) fillColumns(r *parallel.Rand, group *queryGroup, examples []example) {
	wanted := len(examples) + s.negatives
	if s.negatives >= tileWidth {
		wanted = roundUp(wanted, tileWidth)
	}
	if wanted >= s.numNodes {
		for node := range s.numNodes {
			s.addColumn(int32(node))
			s.bias = append(s.bias, 0)
		}
		return
	}
	for _, e := range examples {
		s.addColumn(e.answer)
	}
	rounds := 0.0
	for i := 0; s.shared < wanted; i++ {
		switch i % 3 {
		case 0:
			rounds++
			s.addColumn(int32(r.IntN(s.numNodes)))
		case 1:
			s.addColumn(pick(r, group.typed))
		default:
			s.addColumn(pick(r, group.seen))
		}
	}
	for _, node := range s.nodes[len(examples):] {
		expected := rounds / float64(s.numNodes)
		if len(group.typed) == s.numNodes || contains(group.typed, node) {
			expected += rounds / float64(len(group.typed))
		}
		if i, found := slices.BinarySearch(group.seen, node); found {
			expected += rounds/float64(len(group.seen)) +
				float64(len(examples))*float64(group.counts[i])/float64(len(group.answers))
		}
		chance := -math.Expm1(-expected)
		s.bias = append(s.bias, -float32(math.Log(chance)))
	}
}

func roundUp(n, multiple int) int { return parallel.Count(n, multiple) * multiple }

// tileWidth is a multiple of the columns that the kernels compute at once.
const tileWidth = 32
