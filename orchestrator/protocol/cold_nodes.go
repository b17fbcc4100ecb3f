package protocol

import (
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// nodeGroup is the nodes that a cold split holds out together: those of a group of `split.groups`, or else one alone.
// The first is the lowest.
type nodeGroup []int32

// newColdSplit has every node in the graph still, and the groups that have a positive in random order.
func (b *foldBuilder) newColdSplit(positives []graph.Triple) *coldSplit {
	c := &coldSplit{
		schema: b.Schema, coldEnds: b.coldEnds(), both: b.config.Split.Kind == ColdBoth,
		levels: make([]level, b.NumNodes()), pairsOf: map[int32][]graph.Triple{},
	}
	if b.config.Split.Kind == Inductive {
		c.inductive, c.source, c.salt = true, b.source, b.streamOfSplit("asked").Int32()
	}
	var nodes []int32
	for _, t := range positives {
		for _, node := range c.ends(t) {
			if c.pairsOf[node] == nil {
				nodes = append(nodes, node)
			}
			c.pairsOf[node] = append(c.pairsOf[node], t)
		}
	}
	c.rest = b.groupsOf(nodes)
	if b.config.Split.TestNodes != "" && slices.ContainsFunc(b.groupsOf(b.listedNodes(c)), c.lacksPositives) {
		// The test then has negatives of nodes without any positive, so validation and a learner's rows have them too.
		c.rest = b.groupsOf(slices.Concat(nodes, b.coldSide(c)))
	}
	if b.config.Split.Folds == 0 {
		c.rest = shuffled(c.rest, b.stream("split"))
	}
	return c
}

// groupsOf lists the groups of some nodes, each once, in the order of these.
func (b *foldBuilder) groupsOf(nodes []int32) (groups []nodeGroup) {
	lowest := func(node int32) int32 { return node }
	members := map[int32]nodeGroup{}
	if b.config.Split.Groups != "" {
		lowest = func(node int32) int32 { return b.Groups[node] }
		for node, first := range b.Groups {
			if int32(node) != first {
				members[first] = append(members[first], int32(node))
			}
		}
	}
	listed := make([]bool, b.NumNodes())
	for _, node := range nodes {
		if first := lowest(node); !listed[first] {
			listed[first] = true
			groups = append(groups, append(nodeGroup{first}, members[first]...))
		}
	}
	return groups
}

func (c *coldSplit) lacksPositives(group nodeGroup) bool {
	return !slices.ContainsFunc(group, func(node int32) bool { return c.pairsOf[node] != nil })
}

// coldSide lists, in ascending order, the nodes whose types let them be a cold end of a target.
func (b *foldBuilder) coldSide(c *coldSplit) (nodes []int32) {
	for _, relation := range b.targets {
		heads, tails := b.Fitting(relation).Ends()
		for side, ends := range [2][]int32{heads, tails} {
			if c.coldEnds[relation][side] {
				nodes = append(nodes, ends...)
			}
		}
	}
	return distinct(nodes)
}

// listedNodes are those of `split.test_nodes` that can be cold.
func (b *foldBuilder) listedNodes(c *coldSplit) []int32 {
	side := b.coldSide(c)
	return filter(b.TestNodes, func(node int32) bool {
		_, found := slices.BinarySearch(side, node)
		return found
	})
}

// takeListedNodes makes test nodes of those of `split.test_nodes`, each with its whole group.
func (b *foldBuilder) takeListedNodes() ([]graph.Triple, error) {
	kind, listed := b.config.Split.Kind, b.listedNodes(b.cold)
	if len(listed) == 0 {
		node := b.TestNodes[0]
		return nil, atKey("split.test_nodes", "a %s split can hold out none of these nodes, such as %q of the type %s: "+
			"check split.kind and protocol.relations", kind, b.IDs.At(int(node)), b.Types[b.TypesOf(node)[0]])
	}
	if others := len(b.TestNodes) - len(listed); others > 0 {
		b.notef("split.test_nodes has %s whose type a %s split does not hold out", text.Count(others, "node"), kind)
	}
	isListed, nodes := make([]bool, b.NumNodes()), 0
	for _, group := range b.groupsOf(listed) {
		isListed[group[0]] = true
		nodes += len(group)
	}
	if more := nodes - len(listed); more > 0 {
		b.notef("the groups of the %s add %d to them", text.Count(len(listed), "test node"), more)
	}
	pairs := b.cold.takeAll(testLevel, func(group nodeGroup) bool { return isListed[group[0]] })
	if len(pairs) == 0 {
		return nil, atKey("split.test_nodes", "none of these nodes has a positive to test: list others, "+
			"or check protocol.relations")
	}
	return pairs, nil
}

// takeFoldOfNodes makes test nodes of this repeat's one of `split.folds`, which have about as many positives each.
func (b *foldBuilder) takeFoldOfNodes() ([]graph.Triple, error) {
	c, folds := b.cold, b.config.Split.Folds
	if len(c.rest) < folds {
		return nil, atKey("split.folds", "%d nodes or groups with a positive cannot fill %d folds: lower the number",
			len(c.rest), folds)
	}
	foldOf := c.deal(folds, stream(b.request.Seed, everyRepeat, "folds"))
	c.rest = shuffled(c.rest, b.stream("split"))
	return c.takeAll(testLevel, func(group nodeGroup) bool { return foldOf[group[0]] == b.request.Repeat }), nil
}

// deal divides the remaining groups among some sets, and gives each node its set or -1. In random order, each group
// goes to the set that has the fewest positives on its sides.
func (c *coldSplit) deal(sets int, rng *rand.Rand) (setOf []int) {
	setOf = slices.Repeat([]int{-1}, len(c.levels))
	loads := make([][2]int, sets)
	for _, group := range shuffled(c.rest, rng) {
		weight, best := c.weightOf(group), rng.IntN(sets)
		cost := func(k int) int { return loads[k][0]*weight[0] + loads[k][1]*weight[1] }
		for k := range loads {
			if cost(k) < cost(best) {
				best = k
			}
		}
		loads[best] = [2]int{loads[best][0] + weight[0], loads[best][1] + weight[1]}
		for _, node := range group {
			setOf[node] = best
		}
	}
	return setOf
}

// weightOf counts the positives of which a group has the head, and those of which it has the tail. It takes the two as
// one where a single cold end is enough.
func (c *coldSplit) weightOf(group nodeGroup) (weight [2]int) {
	for _, node := range group {
		for _, t := range c.pairsOf[node] {
			if c.both && c.schema.Oriented(t).Tail == node {
				weight[1]++
			} else {
				weight[0]++
			}
		}
	}
	return weight
}
