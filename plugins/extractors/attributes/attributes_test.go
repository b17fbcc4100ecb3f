package attributes

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func fitOn(t testing.TB, g *sdk.Graph, params string, tables ...*sdk.Table) *sdktest.Extractor {
	t.Helper()
	fit := sdk.ExtractorFit{
		Call: sdk.Call{Threads: 2}, Graph: g, Tables: tables, Train: sdk.Labelled(g.Edges.Unpack(), nil),
	}
	return sdktest.FitExtractor(t, sdktest.Params(t, Plugin, params), fit)
}

// bruteForce looks at every node for one pair's likenesses.
func bruteForce(g *sdk.Graph, table *sdk.Table, all sdk.Matrix, pair sdk.Triple) []float32 {
	var sides [2][]float32
	for i, own := range []int32{pair.Head, pair.Tail} {
		var values []float32
		var sum float32
		for _, node := range table.Nodes {
			link := []sdk.Triple{pair, pair}
			link[0].Head, link[1].Tail = node, node
			if _, known := g.Find(link[i]); known && node != own {
				values = append(values, all.Row(int(own))[node])
				sum += all.Row(int(own))[node]
			}
		}
		sides[i] = []float32{0, 0}
		if values != nil {
			sides[i] = []float32{slices.Max(values), sum / float32(len(values))}
		}
	}
	if g.Relations[pair.Relation].Symmetric && slices.Compare(sides[1], sides[0]) > 0 {
		slices.Reverse(sides[:])
	}
	ends := (all.Row(int(pair.Head))[pair.Tail] + all.Row(int(pair.Tail))[pair.Head]) / 2
	return append(slices.Concat(sides[:]...), ends)
}

func isClose(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }

func TestLikenessesEqualBruteForceOnListsAndGrids(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 100, Edges: 500, Relations: 2, Symmetric: 1})
	everyNode := sdktest.Grid(g, 0, false).Grid.Anchors
	some := slices.DeleteFunc(slices.Clone(everyNode), func(node int32) bool { return node%7 == 3 })
	skewed := sdktest.RandomSimilarity(1, "skewed", some)
	for i := range skewed.Similarity.Dense.Data {
		skewed.Similarity.Dense.Data[i] *= float32(i%5 - 1) // some are 0, some negative, and few symmetric
	}
	for _, table := range []*sdk.Table{skewed, sdktest.Sparse(skewed), sdktest.RandomAttributes(1, "x", some, 3)} {
		all, _ := likeness.Of(table, likeness.Linked(g)).Between(t.Context(), 1, everyNode, everyNode)
		e := fitOn(t, g, "", table)
		for _, grid := range []sdk.Pairs{sdktest.Grid(g, 0, false), sdktest.Grid(g, 1, false), sdktest.Grid(g, 1, true)} {
			got, scores := sdktest.Dense(e.Transform(grid)), e.Score(grid)
			if !slices.Equal(got.Data, sdktest.Dense(e.Transform(grid.AsList())).Data) {
				t.Fatalf("%s: a grid and its list differ", table.Name)
			}
			for i := 0; i < grid.Len(); i += 3 {
				want := bruteForce(g, table, all, grid.At(i))
				if !slices.EqualFunc(got.Row(i)[:width], want, isClose) || !isClose(scores[i], want[0]+want[2]) {
					t.Fatalf("%s, %v: got %v and %v, want %v", table.Name, grid.At(i), got.Row(i), scores[i], want)
				}
			}
		}
	}
}

func TestAnEdgeHasTheFeaturesThatItWouldHaveAsANewPair(t *testing.T) {
	g := sdktest.Random(2, sdktest.Shape{Nodes: 20, Edges: 80, Relations: 2, Symmetric: 1})
	table := sdktest.RandomSimilarity(1, "s", sdktest.Grid(g, 0, false).Grid.Anchors)
	whole := fitOn(t, g, "", table)
	for i := 0; i < g.Edges.Len(); i += 5 {
		without := &sdk.Graph{Schema: g.Schema, Edges: g.Edges.Filter(func(row int) bool { return row != i })}
		pair := sdktest.List(g.Edges.At(i))
		got, want := whole.Transform(pair), fitOn(t, without, "", table).Transform(pair)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%v has %v, and without its edge %v", pair, got[0].Dense, want[0].Dense)
		}
	}
}

func named(features sdk.Features) map[string]float32 {
	values := map[string]float32{}
	for _, b := range features[1:] {
		row := make([]float32, b.Width())
		b.Row(0, row)
		for j, value := range row {
			values[b.ColumnName(j)] = value
		}
	}
	return values
}

func TestVectorsAreThoseOfTheEndsThatHaveRows(t *testing.T) {
	nan := float32(math.NaN())
	rows := map[string][]float32{"a": {2, 1}, "b": {4, nan}, "new": {6, 0}}
	for _, c := range []struct {
		edges, head, tail string
		want              map[string]float32
	}{
		{"a r p\nb r q\nnew", "new", "p", map[string]float32{
			"head x.c0": 3, "head x.c1": 0, "head x.c1 missing": 0, "head x missing": 0,
		}},
		{"p r a\nq r b\nnew", "q", "p", map[string]float32{
			"tail x.c0": 0, "tail x.c1": 0, "tail x.c1 missing": 1, "tail x missing": 1,
		}},
		{"a r b\nnew", "a", "b", map[string]float32{
			"head x.c0": -1, "head x.c1": 1, "head x.c1 missing": 0, "head x missing": 0,
			"tail x.c0": 1, "tail x.c1": 0, "tail x.c1 missing": 1, "tail x missing": 0,
			"product x.c0": -1, "product x.c1": 0,
		}},
		{"a b\nnew", "new", "a", map[string]float32{
			"head x.c0": 2, "head x.c1": 1, "head x.c1 missing": 0, "head x missing": 0,
			"product x.c0": -3, "product x.c1": 0,
		}},
	} {
		g := sdktest.Graph(c.edges)
		pair := sdktest.List(sdktest.Triple(g, c.head, g.Relations[0].Name, c.tail))
		if got := named(fitOn(t, g, "", sdktest.Attributes(g, "x", rows)).Transform(pair)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.edges, got, c.want)
		}
	}
}

func TestAPairIsExplainedByTheNearestKnownLinks(t *testing.T) {
	g := sdktest.Graph("a binds p\nb binds p\nc binds p\nd binds p")
	table := sdktest.Attributes(g, "bits", map[string][]float32{
		"a": {1, 1, 0, 0}, "b": {1, 0, 1, 0}, "c": {1, 1, 1, 0}, "d": {0, 0, 0, 1},
	})
	link := func(head string, weight float32) sdk.Path {
		return sdk.Path{Edges: []sdk.Triple{sdktest.Triple(g, head, "binds", "p")}, Weight: float64(weight)}
	}
	query := fitOn(t, g, "", table).Query(sdktest.List(link("a", 1).Edges...))
	query.Limit = 5
	got, err := new(Params).Explain(t.Context(), query)
	want := []sdk.Evidence{{
		Column: "head like the tail's partners by bits, largest", Count: 2,
		Paths: []sdk.Path{link("c", 2.0/3), link("b", 1.0/3)},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

// BenchmarkGrid scores 4 million pairs of a graph with 20,000 edges.
func BenchmarkGrid(b *testing.B) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 2000, Edges: 20_000})
	grid := sdktest.Grid(g, 0, false)
	e := fitOn(b, g, "", sdktest.RandomAttributes(1, "x", grid.Grid.Anchors, 128))
	e.Call.Threads = 1
	for b.Loop() {
		e.Score(grid)
	}
}
