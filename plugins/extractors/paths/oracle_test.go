package paths

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// denseGraph is a small dense graph with type sets, parallel edges, cycles and self-loops.
// r0 is symmetric, and r1 and r2 are each other's inverse.
func denseGraph(seed uint64) *sdk.Graph {
	random := rand.New(rand.NewPCG(seed, 1))
	drawn := sdktest.Random(seed, sdktest.Shape{
		Nodes: 8, Edges: 8 + random.IntN(24), Relations: 4, Symmetric: 1, Types: 3,
	})
	drawn.Relations[1].Inverse, drawn.Relations[2].Inverse = "r2", "r1"
	var edges []sdk.Triple
	for i := range drawn.Edges.Len() {
		edge := drawn.Edges.At(i)
		edges = append(edges, edge)
		switch random.IntN(6) {
		case 0:
			edges = append(edges, sdk.Triple{Head: edge.Head, Relation: edge.Relation, Tail: edge.Head})
		case 1, 2:
			edges = append(edges,
				drawn.Canonical(sdk.Triple{Head: edge.Tail, Relation: 3 - edge.Relation, Tail: edge.Head}))
		}
	}
	slices.SortFunc(edges, sdk.Triple.Compare)
	return &sdk.Graph{Schema: drawn.Schema, Edges: sdk.TriplesOf(slices.Compact(edges)...)}
}

// bruteForce deletes the pair's own edges from the graph, and then tries every sequence of edges.
func bruteForce(g *sdk.Graph, p Params, pair sdk.Triple) map[string]float64 {
	pair = g.Canonical(pair)
	crossings := crossingsWithout(g, pair)
	degree := func(node int32, arrow string) (n float64) {
		for _, c := range crossings[node] {
			if c.arrow == arrow {
				n++
			}
		}
		return n
	}
	values := map[string]float64{}
	var visit func(nodes []int32, name string, weight float64)
	visit = func(nodes []int32, name string, weight float64) {
		from := nodes[len(nodes)-1]
		for _, c := range crossings[from] {
			if slices.Contains(nodes, c.to) {
				continue
			}
			weight := weight
			if p.Weighted {
				weight *= c.weight
			}
			if p.Value == dwpc {
				weight *= math.Pow(degree(from, c.arrow)*degree(c.to, c.back), -0.4)
			}
			if c.to == pair.Tail {
				values[name+c.arrow] += weight
			} else if len(nodes) < p.MaxLength {
				for _, className := range nounsOf(g, p.Patterns, c.to) {
					visit(append(slices.Clip(nodes), c.to), name+c.arrow+" "+className+" ", weight)
				}
			}
		}
	}
	visit([]int32{pair.Head}, "", 1)
	for name, count := range values {
		values[name] = map[string]float64{logCount: math.Log1p(count), rawCount: count, binary: 1, dwpc: count}[p.Value]
	}
	return values
}

type crossing struct {
	to          int32
	arrow, back string
	weight      float64
}

func crossingsWithout(g *sdk.Graph, pair sdk.Triple) [][]crossing {
	crossings := make([][]crossing, g.NumNodes())
	for i := range g.Edges.Len() {
		edge := g.Edges.At(i)
		relation := g.Relations[edge.Relation]
		isReverse := edge.Head == pair.Tail &&
			edge.Tail == pair.Head && relation.Name == g.Relations[pair.Relation].Inverse
		if edge == pair || isReverse || edge.Head == edge.Tail {
			continue
		}
		there, back := "-"+relation.Name+"-", "-"+relation.Name+"-"
		if !relation.Symmetric {
			there, back = there+">", "<"+back
		}
		weight := float64(g.Weight(i))
		crossings[edge.Head] = append(crossings[edge.Head], crossing{edge.Tail, there, back, weight})
		crossings[edge.Tail] = append(crossings[edge.Tail], crossing{edge.Head, back, there, weight})
	}
	return crossings
}

func nounsOf(g *sdk.Graph, kind string, node int32) []string {
	var types []string
	for _, t := range g.TypesOf(node) {
		types = append(types, g.Types[t])
	}
	switch {
	case kind == predicates:
		return []string{"*"}
	case kind == compound && len(types) > 1:
		return []string{"{" + strings.Join(types, ",") + "}"}
	}
	return types
}
