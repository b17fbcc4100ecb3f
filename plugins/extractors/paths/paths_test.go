package paths

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func transform(t *testing.T, p Params, q sdk.Query) sdk.Block {
	t.Helper()
	blocks, err := p.Transform(t.Context(), &q)
	if err != nil {
		t.Fatal(err)
	}
	return blocks[0]
}

func rowOf(t *testing.T, b sdk.Block, row int) map[string]float64 {
	t.Helper()
	columns, values := b.Sparse.Row(row)
	if !slices.IsSorted(columns) {
		t.Fatalf("row %d has the columns %v", row, columns)
	}
	named := map[string]float64{}
	for k, column := range columns {
		named[b.ColumnName(int(column))] = float64(values[k])
	}
	return named
}

func agree(got, want map[string]float64) bool {
	return maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*b })
}

// everyParams calls test with each combination of params, on a graph of its own.
func everyParams(t *testing.T, test func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand)) {
	var seed uint64
	for length := 1; length <= 4; length++ {
		for _, kind := range []string{compound, primitive, predicates} {
			for _, value := range []string{logCount, rawCount, binary, dwpc} {
				seed++
				t.Run(fmt.Sprint(length, kind, value), func(t *testing.T) {
					test(t, Params{length, kind, 3, value, false}, denseGraph(seed), rand.New(rand.NewPCG(seed, 2)))
				})
			}
		}
	}
}

func randomList(g *sdk.Graph, random *rand.Rand, n int) sdk.Pairs {
	var list sdk.Triples
	for range n {
		nodes := int32(g.NumNodes())
		list.Append(sdk.Triple{
			Head: random.Int32N(nodes), Relation: random.Int32N(int32(len(g.Relations))), Tail: random.Int32N(nodes),
		})
	}
	return sdk.Pairs{List: list}
}

func TestCountsEqualBruteForce(t *testing.T) {
	everyParams(t, func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand) {
		queries := []sdk.Pairs{{List: g.Edges}, randomList(g, random, 60)}
		for relation := range int32(3) {
			grid := sdktest.Grid(g, relation, random.IntN(2) == 0)
			grid.Grid.Anchors = randomList(g, random, 1+random.IntN(6)).List.Head
			grid.Grid.Candidates = grid.Grid.Candidates[random.IntN(7):]
			queries = append(queries, grid)
		}
		for _, pairs := range queries {
			block := transform(t, p, sdk.Query{Graph: g, Pairs: pairs})
			for row := range pairs.Len() {
				if got, want := rowOf(t, block, row), bruteForce(g, p, pairs.At(row)); !agree(got, want) {
					t.Fatalf("%v, grid %v:\n%s", pairs.At(row), pairs.Grid, cmp.Diff(want, got))
				}
			}
		}
	})
}

func TestHubsEqualBruteForce(t *testing.T) {
	var text strings.Builder
	for i := range 150 {
		fmt.Fprintf(&text, "hub r%d n%d:T%d\nn%d r%d n%d\n", i%3, i, i%5, i, i%2, (7*i+1)%150)
	}
	g := sdktest.Graph(text.String(), "r0")
	grid := sdktest.Grid(g, 1, false)
	grid.Grid.Anchors = []int32{sdktest.Node(g, "hub"), sdktest.Node(g, "n7")}
	for _, value := range []string{rawCount, dwpc} {
		p := Params{3, compound, 1, value, false}
		block := transform(t, p, sdk.Query{Graph: g, Pairs: grid})
		for row := range grid.Len() {
			if got, want := rowOf(t, block, row), bruteForce(g, p, grid.At(row)); !agree(got, want) {
				t.Fatalf("%v:\n%s", grid.At(row), cmp.Diff(want, got))
			}
		}
	}
}

func TestLabelsThatDoNotFitAWordAreKeptApart(t *testing.T) {
	g := denseGraph(1)
	packed, apart := wholeAdjacency(g, 8), wholeAdjacency(g, 30)
	for k := range packed.words {
		if packed.labels != nil || apart.at(k) != packed.at(k) {
			t.Fatalf("arc %d is %v, and %v when packed", k, apart.at(k), packed.at(k))
		}
	}
}

func wholeAdjacency(g *sdk.Graph, nodeBits int) *adjacency {
	return (*adjacency)(nil).revise(g, slices.Repeat([]bool{true}, len(g.Relations)), nodeBits)
}

func TestARevisedAdjacencyEqualsANewOne(t *testing.T) {
	whole := sdktest.Random(1, sdktest.Shape{Nodes: 40, Edges: 600, Relations: 12, Symmetric: 4})
	revised, before := wholeAdjacency(whole, 8), []int32{}
	for round := range int32(24) {
		thinned, changed := []int32{round % 12}, make([]bool, 12)
		for _, relation := range slices.Concat(thinned, before) {
			changed[relation] = true
		}
		edges := whole.Edges.Filter(func(i int) bool {
			return whole.Edges.Relation[i] != thinned[0] || i%3 < int(round)%3
		})
		g := &sdk.Graph{Schema: whole.Schema, Edges: edges}
		revised = revised.revise(g, changed, 8)
		before = thinned
		want := wholeAdjacency(g, 8)
		if !slices.Equal(revised.start, want.start) || !slices.Equal(revised.words, want.words) {
			t.Fatalf("round %d: the arcs differ", round)
		}
	}
}

func TestRowsHaveTheSameBitsInAnyCall(t *testing.T) {
	everyParams(t, func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand) {
		grid := sdktest.Grid(g, random.Int32N(4), true)
		whole := transform(t, p, sdk.Query{Graph: g, Pairs: grid})
		listed := transform(t, p, sdk.Query{Call: sdk.Call{Threads: 3}, Graph: g, Pairs: sdktest.AsList(grid)})
		if !slices.Equal(whole.Sparse.Index, listed.Sparse.Index) ||
			!slices.Equal(whole.Sparse.Value, listed.Sparse.Value) ||
			string(whole.Columns.Bytes) != string(listed.Columns.Bytes) {
			t.Fatal("a list on three threads differs from the grid on one")
		}
		for row := range grid.Len() {
			alone := transform(t, p, sdk.Query{Graph: g, Pairs: sdktest.List(grid.At(row))})
			if !maps.Equal(rowOf(t, alone, 0), rowOf(t, whole, row)) {
				t.Fatalf("%v differs on its own", grid.At(row))
			}
		}
	})
}

func TestTrainingKeepsFrequentColumnsAndLaterCallsCountThem(t *testing.T) {
	everyParams(t, func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand) {
		train, test := randomList(g, random, 40), randomList(g, random, 20)
		support := map[string]int{}
		for row := range train.Len() {
			for name := range bruteForce(g, p, train.At(row)) {
				support[name]++
			}
		}
		check := func(block sdk.Block, pairs sdk.Pairs) {
			for row := range pairs.Len() {
				want := bruteForce(g, p, pairs.At(row))
				maps.DeleteFunc(want, func(name string, _ float64) bool { return support[name] < p.MinSupport })
				if got := rowOf(t, block, row); !agree(got, want) {
					t.Fatalf("%v:\n%s", pairs.At(row), cmp.Diff(want, got))
				}
			}
		}
		trained := transform(t, p, sdk.Query{Call: sdk.Call{Threads: 2}, Graph: g, Pairs: train, Training: true})
		check(trained, train)
		columns := npy.StringsOf("no pattern")
		for i := range trained.Width() {
			columns.Append(trained.ColumnName(trained.Width() - 1 - i))
		}
		check(transform(t, p, sdk.Query{Graph: g, Pairs: test, Columns: []npy.Strings{columns}}), test)
	})
}

// The dense graphs fit the buffer and have few patterns. Here jobs are walked twice, and patterns share counters.
func TestManyRarePatternsAreSiftedExactly(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 60, Edges: 1500, Relations: 12, Types: 4})
	p, pairs := Params{3, compound, 6, rawCount, false}, randomList(g, rand.New(rand.NewPCG(1, 1)), 700)
	all := transform(t, p, sdk.Query{Graph: g, Pairs: pairs})
	if len(all.Sparse.Index) <= bufferedCounts {
		t.Fatalf("only %d values", len(all.Sparse.Index))
	}
	dropRare(all.Sparse, make([]pattern, all.Width()), p.MinSupport)
	filtered := transform(t, p, sdk.Query{Call: sdk.Call{Threads: 2}, Graph: g, Pairs: pairs, Training: true})
	want, got := all.Sparse, filtered.Sparse
	if !slices.Equal(got.Start, want.Start) ||
		!slices.Equal(got.Index, want.Index) || !slices.Equal(got.Value, want.Value) {
		t.Errorf("%d columns with %d values, where %d with %d are due",
			got.Cols, len(got.Index), want.Cols, len(want.Index))
	}
}

func TestThePapersExample(t *testing.T) {
	g := sdktest.Graph(`E:oc,ps ingredient_of L
		E is_a SUI:ps
		E treats ND:f
		SUI treats ND
		SUI treats MDD`)
	pair := sdktest.List(sdktest.Triple(g, "L", "treats", "MDD"))
	for _, c := range []struct {
		params Params
		want   map[string]float64
	}{
		{Params{3, primitive, 1, rawCount, false}, map[string]float64{
			"<-ingredient_of- oc -is_a-> ps -treats->": 1,
			"<-ingredient_of- ps -is_a-> ps -treats->": 1,
		}},
		{Params{4, compound, 1, rawCount, false}, map[string]float64{
			"<-ingredient_of- {oc,ps} -is_a-> ps -treats->":               1,
			"<-ingredient_of- {oc,ps} -treats-> f <-treats- ps -treats->": 1,
		}},
	} {
		if diff := cmp.Diff(c.want, rowOf(t, transform(t, c.params, sdk.Query{Graph: g, Pairs: pair}), 0)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAnyNamesParseBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"-", ">", "<", " ", "a", ",", "{", "}", `"`, `\x20`, "\n", "\xff"}
	distinctNames := func() []string {
		names := make([]string, 4)
		for i := range names {
			for range random.IntN(5) {
				names[i] += pieces[random.IntN(len(pieces))]
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	for range 3000 {
		schema := &sdk.Schema{Types: distinctNames()}
		for i := range int32(len(schema.Types)) {
			schema.TypeSets = append(schema.TypeSets, []int32{i}, []int32{0, i, i})
		}
		for _, name := range distinctNames() {
			schema.Relations = append(schema.Relations, sdk.Relation{Name: name, Symmetric: random.IntN(3) == 0})
		}
		letters, _ := newEncoding(schema, compound, 3)
		s := newNamer(letters)
		labels := slices.Sorted(maps.Values(s.labelOf))
		p := pattern(labels[random.IntN(len(labels))])
		for range random.IntN(3) {
			p = s.withLabel(s.withClass(p, random.Int32N(int32(s.classes))), labels[random.IntN(len(labels))])
		}
		if name := s.name(p); s.parse(name, 3) != p || strings.Contains(name, "\n") {
			t.Fatalf("%s is read as %s", name, s.name(s.parse(name, 3)))
		}
		crossed := map[int32]bool{}
		for rest := p; rest != 0; rest, _ = s.cutClass(rest) {
			var l label
			rest, l = s.cutLabel(rest)
			crossed[l.Relation()] = true
		}
		for r, relation := range s.schema.Relations {
			if graph.PatternCrosses(s.name(p), []string{relation.Name}) != crossed[int32(r)] {
				t.Fatalf("%s crosses %q: %v", s.name(p), relation.Name, crossed[int32(r)])
			}
		}
	}
	for _, plain := range []string{"Side Effect", "Gr>G", "/film/genre", "co-occurs"} {
		if got := graph.QuoteInPattern(plain, "{,}"); got != plain {
			t.Errorf("%s is written as %s", plain, got)
		}
	}
}

func TestExplainListsThePathsBehindEachColumn(t *testing.T) {
	everyParams(t, func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand) {
		for _, pair := range []sdk.Triple{g.Edges.At(random.IntN(g.Edges.Len())), randomList(g, random, 1).At(0)} {
			all, _ := p.Explain(t.Context(), &sdk.Query{Graph: g, Pairs: sdktest.List(pair), Limit: math.MaxInt})
			few, _ := p.Explain(t.Context(), &sdk.Query{Graph: g, Pairs: sdktest.List(pair), Limit: 1})
			if len(all) > 0 {
				wanted := all[len(all)/2]
				columns := []npy.Strings{npy.StringsOf(wanted.Column)}
				query := &sdk.Query{Graph: g, Pairs: sdktest.List(pair), Limit: math.MaxInt, Columns: columns}
				one, _ := p.Explain(t.Context(), query)
				if diff := cmp.Diff([]sdk.Evidence{wanted}, one); diff != "" {
					t.Error(diff)
				}
			}
			counts, weights := map[string]float64{}, map[string]float64{}
			for i, e := range all {
				counts[e.Column] = float64(len(e.Paths))
				for _, path := range e.Paths {
					weights[e.Column] += path.Weight
					checkChain(t, g, pair, path)
					if path.Weight > e.Paths[0].Weight {
						t.Errorf("%s does not start with its most specific path", e.Column)
					}
				}
				diff := cmp.Diff(sdk.Evidence{Column: e.Column, Count: int64(len(e.Paths)), Paths: e.Paths[:1]}, few[i])
				if diff != "" {
					t.Error(diff)
				}
			}
			for value, got := range map[string]map[string]float64{rawCount: counts, dwpc: weights} {
				want := bruteForce(g, Params{p.MaxLength, p.Patterns, 1, value, false}, pair)
				if !agree(got, want) {
					t.Error(cmp.Diff(want, got, cmpopts.EquateApprox(1e-6, 0)))
				}
			}
		}
	})
}

func checkChain(t *testing.T, g *sdk.Graph, pair sdk.Triple, path sdk.Path) {
	t.Helper()
	at := pair.Head
	for _, edge := range path.Edges {
		if _, ok := g.Edges.Search(edge); !ok || edge.Head != at && edge.Tail != at {
			t.Fatalf("%v is no chain of edges from %d", path.Edges, pair.Head)
		}
		at = edge.Head + edge.Tail - at
	}
	if at != pair.Tail {
		t.Fatalf("%v does not end at %d", path.Edges, pair.Tail)
	}
}

func TestRefusesWhatDoesNotFit(t *testing.T) {
	g, p := denseGraph(1), Params{3, compound, 1, logCount, false}
	tight := &sdk.Query{Call: sdk.Call{Memory: 100}, Graph: g, Pairs: sdktest.Grid(g, 1, false)}
	if _, err := p.Transform(t.Context(), tight); !problem.Is(err) {
		t.Errorf("a table over its budget gives %v", err)
	}
	vast := &sdk.Graph{Schema: &sdk.Schema{Relations: make([]sdk.Relation, 5000), TypeSets: make([][]int32, 5000)}}
	if err := p.Fit(t.Context(), &sdk.ExtractorFit{Graph: vast}); !problem.Is(err) {
		t.Errorf("too many patterns give %v", err)
	}
}
