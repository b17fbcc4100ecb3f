package pathnet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// drugs is a synthetic graph in which a drug treats the disease of the gene that it binds. The links of the first ten
// drugs are held out. `knows` is noise.
func drugs(seed uint64, count int) (g *sdk.Graph, train sdk.Examples, held []sdk.Triple) {
	r := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	diseaseOf := make([]int, count)
	for gene := range count {
		fmt.Fprintf(&text, "gene%d causes disease%d\n", gene, gene/2)
	}
	for drug := range count {
		gene := r.IntN(count)
		diseaseOf[drug] = gene / 2
		fmt.Fprintf(&text, "drug%d binds gene%d\ndrug%d knows gene%d\n", drug, gene, drug, r.IntN(count))
		if drug >= 10 {
			fmt.Fprintf(&text, "drug%d treats disease%d\n", drug, gene/2)
		}
	}
	g = sdktest.Graph(text.String())
	for drug := range 11 {
		held = append(held, sdktest.Triple(g, fmt.Sprint("drug", drug), "treats", fmt.Sprint("disease", diseaseOf[drug])))
	}
	return g, sdk.Labelled(held[10:], nil), held[:10]
}

// firsts counts the links whose tail has the highest score of all nodes.
func firsts(t *testing.T, params *Params, q sdk.Query, links []sdk.Triple) (count int) {
	for _, l := range links {
		q.Pairs = sdktest.Grid(q.Graph, l.Relation, false)
		q.Pairs.Grid.Anchors, q.Pairs.Grid.Ranked = []int32{l.Head}, true
		scores, err := params.Score(t.Context(), &q)
		testkit.Must(t, err)
		count += number.OneIf(slices.Index(scores, slices.Max(scores)) == int(l.Tail))
	}
	return count
}

func TestItLearnsARuleExplainsItAndAppliesItToAnotherGraph(t *testing.T) {
	g, train, held := drugs(1, 300)
	params := sdktest.Params(t, Plugin, `{"layers": 3, "epochs": 6}`).(*Params)
	e := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Train: train})
	if got := firsts(t, params, *e.Query(sdk.Pairs{}), held); got < len(held) {
		t.Errorf("%d of %d held-out diseases come first", got, len(held))
	}
	other, _, otherHeld := drugs(2, 50)
	q := sdk.Query{Call: sdk.Call{Model: sdk.ModelAt(e.Call.Model.Path)}, Graph: other}
	defer q.Model.Close()
	if got := firsts(t, params, q, otherHeld); got < len(otherHeld) {
		t.Errorf("on another graph, %d of %d held-out diseases come first", got, len(otherHeld))
	}
	for _, pair := range append(held, train.At(0)) {
		q := e.Query(sdktest.List(pair))
		q.Limit = 5
		evidence, err := params.Explain(t.Context(), q)
		testkit.Must(t, err)
		if len(evidence) != 1 {
			t.Fatalf("%v has the evidence %v", pair, evidence)
		}
		// Another drug that binds the gene leads to the disease too.
		best := evidence[0].Paths[0].Edges
		isForeign := func(edge sdk.Triple) bool {
			return edge == pair || !g.Edges.Contains(edge) || g.Relations[edge.Relation].Name == "knows"
		}
		joins := best[0].Tail == best[1].Tail || best[0].Tail == best[1].Head
		hasEnds := best[0].Head == pair.Head && best[len(best)-1].Tail == pair.Tail
		if slices.ContainsFunc(best, isForeign) || !joins || !hasEnds {
			t.Errorf("the best path of %v is %v", pair, best)
		}
	}
}

func TestAPairHasTheSameBitsInEveryFormOfCall(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 14, Edges: 40, Relations: 3, Symmetric: 2, Types: 2})
	g.Relations[1].HeadTypes = []int32{0}
	params := sdktest.Params(t, Plugin, `{"layers": 2, "senders": 2, "epochs": 1}`)
	one := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g})
	three := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Call: sdk.Call{Threads: 3}})
	for relation := range int32(3) {
		for _, areTails := range []bool{false, true} {
			grid := sdktest.Grid(g, relation, areTails)
			scores, features := three.Score(grid), sdktest.Dense(three.Transform(grid))
			if !slices.Equal(scores, one.Score(grid.AsList())) ||
				!slices.Equal(features.Data, sdktest.Dense(one.Transform(grid.AsList())).Data) {
				t.Errorf("relation %d, tails %v: a grid and its list differ", relation, areTails)
			}
			for i := 0; i < grid.Len(); i += 5 {
				pair := g.Canonical(grid.At(i))
				if alone := one.Score(sdktest.List(pair))[0]; alone != scores[i] {
					t.Errorf("%v has the score %v in a grid, and %v alone", pair, scores[i], alone)
				}
			}
		}
	}
	// A ranked grid has what the anchor says of each pair that is no edge.
	for end, areTails := range []bool{false, true} {
		grid := sdktest.Grid(g, 2, areTails)
		features := sdktest.Dense(one.Transform(grid))
		grid.Grid.Ranked = true
		for i, score := range one.Score(grid) {
			if want := features.Row(i)[end*columnsPerEnd]; score != want && !g.Edges.Contains(grid.At(i)) {
				t.Fatalf("%v is ranked by %v, want %v", grid.At(i), score, want)
			}
		}
	}
}

func TestHubsDoNotExceedTheBudget(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "hub%d many n%d\nn%d next n%d\n", i%2, i, i, (i+1)%2000)
	}
	g := sdktest.Graph(text.String() + "hub0 rare other")
	tr := untrained(t, `{"senders": 8, "messages": 40}`, sdk.ExtractorFit{Graph: g})
	p := newPass(tr.network, tr.Budget)
	for _, anchor := range []string{"n7", "hub0"} {
		p.propagate(sdktest.Node(g, anchor), 0)
		for i, l := range p.layers {
			if len(l.senders) > 8 || len(l.kinds) > 40 || len(l.kinds) == 0 {
				t.Errorf("from %s, layer %d has %d senders and %d messages", anchor, i, len(l.senders), len(l.kinds))
			}
		}
	}
	if !p.wasReached(sdktest.Node(g, "other")) {
		t.Error("a hub's many edges crowd out its rare one")
	}
}

// No path joins a new drug to anything, so only its attributes and the diseases' degrees can rank these.
func TestUnreachedNodesAreRankedByAttributesAndDegrees(t *testing.T) {
	var text strings.Builder
	rows := map[string][]float32{"new0": {1, 0}, "new1": {0, 1}}
	for i := range 120 {
		drug, disease := fmt.Sprint("drug", i), fmt.Sprint("rare", i)
		if i%6 < 4 {
			disease = fmt.Sprint("common", i%2)
		}
		fmt.Fprintf(&text, "%s treats %s\n", drug, disease)
		rows[drug] = rows[fmt.Sprint("new", i%2)]
		rows[disease] = rows[drug]
	}
	g := sdktest.Graph(text.String() + "new0\nnew1")
	params := sdktest.Params(t, Plugin, `{"layers": 1, "epochs": 15}`).(*Params)
	e := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Tables: sdk.Tables{sdktest.Attributes(g, "a", rows)}})
	links := []sdk.Triple{sdktest.Triple(g, "new0", "treats", "common0"), sdktest.Triple(g, "new1", "treats", "common1")}
	if got := firsts(t, params, *e.Query(sdk.Pairs{}), links); got != 2 {
		t.Errorf("%d of 2 new drugs get the common disease of their kind", got)
	}
}

func TestAGraphWithoutEdgesGivesEqualScores(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 5, Edges: 3})
	g.Edges = sdk.Triples{}
	e := sdktest.FitExtractor(t, Plugin.New(), sdk.ExtractorFit{Graph: g})
	if scores := e.Score(sdktest.List(sdk.Triple{Tail: 1}, sdk.Triple{Head: 2, Tail: 4})); scores[0] != scores[1] {
		t.Errorf("the scores are %v", scores)
	}
}

// Half of the links are a node's only edge, so hiding them must not teach that the fewest edges are best.
func TestOnAGraphOfLeavesTheHubComesFirst(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	skewed := func() int { return int(1000 * math.Pow(r.Float64(), 2.5)) }
	var text strings.Builder
	for range 1000 {
		fmt.Fprintf(&text, "drug%d treats disease%d\n", skewed(), skewed())
	}
	var links []sdk.Triple
	for i := range 10 {
		fmt.Fprintf(&text, "new%d treats rare%d\nunlinked%d\n", i, i, i)
	}
	g := sdktest.Graph(text.String())
	for i := range 10 {
		links = append(links, sdktest.Triple(g, fmt.Sprint("new", i), "treats", "disease0"))
	}
	params := sdktest.Params(t, Plugin, `{"layers": 2, "epochs": 2}`).(*Params)
	e := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g})
	if got := firsts(t, params, *e.Query(sdk.Pairs{}), links); got != len(links) {
		t.Errorf("the hub comes first for %d of %d drugs", got, len(links))
	}
}

// Each training link has paths through the rest of its document, and no held-out link has.
func TestPathsThatValidationLinksLackCountLittle(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var text strings.Builder
	for range 200 {
		n := r.Perm(300)
		fmt.Fprintf(&text, "n%d n%d\nn%d n%d\nn%d n%d\n", n[0], n[1], n[1], n[2], n[0], n[2])
	}
	g := sdktest.Graph(text.String())
	var pairs []sdk.Triple
	for range 200 {
		n := r.Perm(g.NumNodes())
		pairs = append(pairs, g.Canonical(sdk.Triple{Head: int32(n[0]), Tail: int32(n[1])}))
	}
	params := sdktest.Params(t, Plugin, `{"layers": 2, "epochs": 3, "patience": 0}`)
	validated := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Valid: sdk.Labelled(pairs[:100], nil)})
	final := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Pilot: validated.Call.Model.Dir})
	scores := validated.Score(sdktest.List(pairs[100:]...))
	mean := kernel.Sum(scores) / 100
	if even := -math.Log(float64(g.NumNodes())); float64(mean) < even-0.5 {
		t.Errorf("held-out links have the log probability %.2f, and an even guess gives %.2f", mean, even)
	}
	if !slices.Equal(scores, final.Score(sdktest.List(pairs[100:]...))) {
		t.Error("a fit on the same graph that has this one as its pilot gives other scores")
	}
}
