package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

const (
	// Each community has so many nodes. Three in five communities are dense, and the others are chains.
	community = 24
	easySize  = 5 // communities

	// The relations: the target is symmetric, the other is not.
	target, other = 0, 1
)

// problem is a synthetic task that any method should solve. Positives lie inside a dense community.
// Negatives join such a node to a chain, and so differ in degree, distance and neighbours alike.
type problem struct {
	graph              *sdk.Graph
	train, valid, test sdk.Examples
	// vectors place each node near the others of its community.
	vectors sdk.Matrix
	// numberOf, unless nil, gives each planted node the number that it has in the graph.
	numberOf func(node int32) int32
}

func isDense(node int32) bool { return node/community%5 < 3 }

func planted(communities int, seed uint64) *problem {
	random := rand.New(rand.NewPCG(seed, 0))
	nodes := int32(communities * community)
	p := &problem{graph: &sdk.Graph{Schema: schemaOf("n", int(nodes))}, vectors: sdk.NewMatrix(int(nodes), 5)}
	var edges []sdk.Triple
	examples := map[sdk.Triple]uint8{}
	for node := range nodes {
		for i := range p.vectors.Cols {
			p.vectors.Row(int(node))[i] = random.Float32() / 5
		}
		p.vectors.Row(int(node))[node/community%5]++
		edges = append(edges, sdk.Triple{Head: node, Relation: other, Tail: (node + 1) % nodes})
		if !isDense(node) && node+2 < nodes {
			edges = append(edges, sdk.Triple{Head: node, Tail: node + 2})
		}
		for later := node + 1; isDense(node) && later%community != 0; later++ {
			if t := (sdk.Triple{Head: node, Tail: later}); random.IntN(3) > 0 || later == node+1 {
				edges = append(edges, t)
			} else {
				chains := (node/community/5*5 + 3) * community
				examples[t], examples[sdk.Triple{Head: node, Tail: chains + random.Int32N(2*community)}] = 1, 0
			}
		}
	}
	p.graph.Edges = sdk.SortedSet(edges)
	for i := range p.graph.Edges.Len() {
		p.graph.Times = append(p.graph.Times, float64(2000+i%20))
	}
	splits := []*sdk.Examples{&p.train, &p.train, &p.train, &p.valid, &p.test}
	for _, t := range slices.SortedFunc(maps.Keys(examples), sdk.Triple.Compare) {
		split := splits[random.IntN(len(splits))]
		split.Append(t)
		split.Labels = append(split.Labels, examples[t])
	}
	return p
}

func schemaOf(prefix string, nodes int) *sdk.Schema {
	joins := [][2]int32{{0, 0}}
	s := &sdk.Schema{
		TypeSetOf: make([]int32, nodes), Types: []string{"node"}, TypeSets: [][]int32{{0}},
		Relations: []sdk.Relation{{Name: "link", Symmetric: true, Joins: joins}, {Name: "next", Joins: joins}},
	}
	for node := range nodes {
		s.IDs.Append(fmt.Sprintf("%s%06d", prefix, node))
		s.Names.Append("")
	}
	return s
}

// features are what two extractors might give a learner: a dense and a sparse block, and a factored one.
func (p *problem) features(pairs sdk.Pairs) [][]sdk.Block {
	dense := sdk.NewMatrix(pairs.Len(), 2)
	sparse := &sdk.CSR{Cols: 4, Start: []int64{0}}
	factored := &sdk.Factored{
		Left: p.vectors, Right: p.vectors, Operator: sdk.Product, LeftIndex: pairs.List.Head, RightIndex: pairs.List.Tail,
	}
	if g := pairs.Grid; g != nil {
		factored.LeftIndex, factored.RightIndex, factored.Grid = g.Anchors, g.Candidates, true
	}
	for i := range pairs.Len() {
		t := pairs.At(i)
		copy(dense.Row(i), []float32{p.vectors.Row(int(t.Head))[0], p.vectors.Row(int(t.Tail))[4]})
		sparse.Index = append(sparse.Index, (t.Head+t.Tail)%3)
		sparse.Value = append(sparse.Value, 1)
		if t.Head/community == t.Tail/community {
			sparse.Index = append(sparse.Index, 3)
			sparse.Value = append(sparse.Value, 1)
		}
		sparse.Start = append(sparse.Start, int64(len(sparse.Index)))
	}
	names := npy.StringsOf("noise 0", "noise 1", "noise 2", "same community")
	return [][]sdk.Block{{{Dense: &dense}, {Sparse: sparse, Columns: names}}, {{Factored: factored}}}
}
