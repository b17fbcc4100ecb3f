package heuristics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// sample is a graph with leaves, bridges, parallel edges, inverse edges and a self-loop, and with weights if
// the seed is odd. r0 is symmetric, and r1 and r2 are each other's inverse.
func sample(seed uint64) *sdk.Graph {
	random := rand.New(rand.NewPCG(seed, 1))
	drawn := sdktest.Random(seed, sdktest.Shape{Nodes: 12, Edges: 8 + 4*int(seed), Relations: 3, Symmetric: 1})
	drawn.Relations[1].Inverse, drawn.Relations[2].Inverse = "r2", "r1"
	edges := []sdk.Triple{{Head: 3, Tail: 3}}
	for i := range drawn.Edges.Len() {
		edge := drawn.Edges.At(i)
		edges = append(edges, edge)
		if edge.Relation == 1 && random.IntN(2) == 0 {
			edges = append(edges, sdk.Triple{Head: edge.Tail, Relation: 2, Tail: edge.Head})
		}
	}
	slices.SortFunc(edges, sdk.Triple.Compare)
	g := &sdk.Graph{Schema: drawn.Schema, Edges: sdk.TriplesOf(slices.Compact(edges)...)}
	for range g.Edges.Len() * int(seed%2) {
		g.Weights = append(g.Weights, 0.5+4*random.Float32())
	}
	return g
}

// without is the graph without a pair and its reverse.
func without(g *sdk.Graph, pair sdk.Triple) *sdk.Graph {
	rest := &sdk.Graph{Schema: g.Schema}
	for i := range g.Edges.Len() {
		edge := g.Edges.At(i)
		isReverse := edge.Head == pair.Tail &&
			edge.Tail == pair.Head && g.Relations[edge.Relation].Name == g.Relations[pair.Relation].Inverse
		if edge != g.Canonical(pair) && !isReverse {
			rest.Edges.Append(edge)
			rest.Weights = append(rest.Weights, g.Weight(i))
		}
	}
	return rest
}

func adjacencyMatrix(g *sdk.Graph) *mat.SymDense {
	a := mat.NewSymDense(g.NumNodes(), nil)
	for i := range g.Edges.Len() {
		if u, v := int(g.Edges.Head[i]), int(g.Edges.Tail[i]); u != v {
			a.SetSym(u, v, a.At(u, v)+float64(g.Weight(i)))
		}
	}
	return a
}

// checkScores compares every pair's score, in lists and both kinds of grid, with the oracle's on the graph without
// that pair.
func checkScores(
	t *testing.T, plugin sdk.Plugin, params string, tolerance float64, oracle func(*sdk.Graph, sdk.Triple) float64,
) {
	t.Helper()
	for seed := range uint64(6) {
		g := sample(seed)
		e := sdktest.FitExtractor(t, sdktest.Params(t, plugin, params), sdk.ExtractorFit{Graph: g})
		for relation := range int32(2) {
			grid := sdktest.Grid(g, relation, false)
			want := map[sdk.Triple]float64{}
			for row := range grid.Len() {
				want[grid.At(row)] = oracle(without(g, grid.At(row)), grid.At(row))
			}
			tile := sdktest.Grid(g, relation, true)
			tile.Grid.Anchors, tile.Grid.Candidates = []int32{7, 2, 7}, tile.Grid.Candidates[3:]
			for _, pairs := range []sdk.Pairs{tile, sdktest.AsList(grid), grid} {
				for row, got := range e.Score(pairs) {
					if want := want[pairs.At(row)]; math.Abs(float64(got)-want) > tolerance || want == 0 && got != 0 {
						t.Fatalf("graph %d, %v: got %v, want %v", seed, pairs.At(row), got, want)
					}
				}
			}
		}
	}
}

func TestDegreeEqualsCounting(t *testing.T) {
	checkScores(t, Degree, `{}`, 0, func(g *sdk.Graph, pair sdk.Triple) float64 {
		head, tail, symmetric := 1.0, 1.0, g.Relations[pair.Relation].Symmetric
		for i := range g.Edges.Len() {
			edge := g.Edges.At(i)
			if edge.Relation == pair.Relation && (edge.Head == pair.Head || symmetric && edge.Tail == pair.Head) {
				head++
			}
			if edge.Relation == pair.Relation && (edge.Tail == pair.Tail || symmetric && edge.Head == pair.Tail) {
				tail++
			}
		}
		return head * tail
	})
}

func TestFewEdgesAmongManyNodesAreCounted(t *testing.T) {
	c := countNodes([]int32{1 << 20, 5, 1 << 20})
	if c.table != nil || c.at(1<<20) != 2 || c.at(6) != 0 || c.distinct != 2 {
		t.Errorf("got %+v", c)
	}
}

func TestNeighborsEqualTheirDefinitions(t *testing.T) {
	for _, measure := range measureNames {
		checkScores(t, Neighbors, `{"measure": "`+measure+`"}`, 1e-6, func(g *sdk.Graph, pair sdk.Triple) float64 {
			a := adjacencyMatrix(g)
			sums, union := map[string]float64{}, 0.0
			for node := range g.NumNodes() {
				head, tail := a.At(int(pair.Head), node) > 0, a.At(int(pair.Tail), node) > 0
				if head || tail {
					union++
				}
				if head && tail && pair.Head != pair.Tail {
					degree := float64(len(slices.DeleteFunc(mat.Row(nil, node, a), func(w float64) bool {
						return w == 0
					})))
					sums["common"]++
					sums["adamic-adar"] += 1 / math.Log(degree)
					sums["resource"] += 1 / degree
				}
			}
			sums["jaccard"] = sums["common"] / max(union, 1)
			return sums[measure]
		})
	}
}

// powerIteration is the probability that the walk from one node is at another.
func powerIteration(a *mat.SymDense, restart float64, from, to int32) float64 {
	n := a.SymmetricDim()
	strength, at, leaving := mat.NewVecDense(n, nil), mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	strength.MulVec(a, mat.NewVecDense(n, slices.Repeat([]float64{1}, n)))
	for range 120 {
		for node := range n {
			leaving.SetVec(node, (1-restart)*at.AtVec(node)/max(strength.AtVec(node), 1e-9))
		}
		at.MulVec(a, leaving)
		at.SetVec(int(from), at.AtVec(int(from))+restart)
	}
	return at.AtVec(int(to))
}

func TestRWREqualsPowerIteration(t *testing.T) {
	for params, restart := range map[string]float64{`{}`: 0.15, `{"restart": 0.3}`: 0.3} {
		checkScores(t, RWR, params, 1e-5, func(g *sdk.Graph, pair sdk.Triple) float64 {
			if pair.Head == pair.Tail {
				return 0
			}
			a := adjacencyMatrix(g)
			return powerIteration(a, restart, pair.Head, pair.Tail) + powerIteration(a, restart, pair.Tail, pair.Head)
		})
	}
}

func features(t *testing.T, plugin sdk.Plugin, g *sdk.Graph, threads int, pairs sdk.Pairs) sdk.Matrix {
	fresh := &sdk.Graph{Schema: g.Schema, Edges: g.Edges, Weights: g.Weights}
	fit := sdk.ExtractorFit{Call: sdk.Call{Threads: threads}, Graph: fresh}
	return sdktest.Dense(sdktest.FitExtractor(t, plugin.New(), fit).Transform(pairs))
}

func TestFeaturesOfAnEdgeAreThoseWithoutIt(t *testing.T) {
	for _, plugin := range []sdk.Plugin{Degree, Neighbors, RWR} {
		for _, g := range []*sdk.Graph{sample(2), sample(5)} {
			all := features(t, plugin, g, 1, sdk.Pairs{List: g.Edges})
			for row := range g.Edges.Len() {
				edge := g.Edges.At(row)
				want := features(t, plugin, without(g, edge), 1, sdktest.List(edge)).Data
				if !slices.EqualFunc(all.Row(row), want, func(a, b float32) bool {
					return math.Abs(float64(a-b)) < 1e-3
				}) {
					t.Errorf("%s, %v: got %v, want %v", plugin.Name, edge, all.Row(row), want)
				}
			}
		}
	}
}

func TestRowsDependOnNeitherOrderOfEndsNorBatchNorThreads(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 150, Edges: 600, Relations: 1, Symmetric: 1})
	pairs := sdktest.AsList(sdktest.Grid(g, 0, false))
	for _, plugin := range []sdk.Plugin{Degree, Neighbors, RWR} {
		all := features(t, plugin, g, 1, pairs)
		if !slices.Equal(all.Data, features(t, plugin, g, 5, sdktest.AsList(sdktest.Grid(g, 0, true))).Data) {
			t.Errorf("%s differs with the ends swapped, on five threads", plugin.Name)
		}
		for row := 0; row < pairs.Len(); row += 331 {
			alone := features(t, plugin, g, 1, sdktest.List(pairs.At(row)))
			if !slices.Equal(alone.Data, all.Row(row)) {
				t.Errorf("%s gives %v alone and %v among others", plugin.Name, alone.Data, all.Row(row))
			}
		}
	}
}
