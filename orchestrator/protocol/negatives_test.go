package protocol

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// grid is a bipartite graph with the first n pairs, diagonal by diagonal, of a square.
func grid(side, n int) *datasets.Dataset {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "a%d:A r b%d:B\n", i%side, (i+i/side)%side)
	}
	return datasetOf(sdktest.Graph(text.String()))
}

func TestTheLastFreePairsAreFound(t *testing.T) {
	f := foldOf(t, grid(60, 600), "split: {test: 100, valid: 0}, imbalance: '1:30'", Request{})
	if f.Audit.Test.Negatives != 3000 || f.Test.Len() != 3100 {
		t.Errorf("of 3000 free pairs, %+v", f.Audit.Test)
	}
}

func TestRankingMakesDoWithFewNegatives(t *testing.T) {
	f := foldOf(t, grid(10, 97), "task: rank, candidates: typed", Request{})
	if f.Audit.Valid.Negatives > 3 || f.Audit.Test != (Counts{Positives: 19}) {
		t.Errorf("got %+v", f.Audit)
	}
}

func TestNegativesUseTheEndsOfTheirOwnPart(t *testing.T) {
	d := tangled()
	for kind, fewest := range map[string]int{"corrupt": 1, "degree": 2} {
		f := foldOf(t, d, "relations: [treats], negatives: "+kind, learner)
		for _, part := range []graph.Examples{f.Train, f.Valid, f.Test,
			graph.Labelled(class(f.Test, 1), f.Matched.Unpack())} {
			own := graph.TriplesOf(class(part, 1)...)
			for _, row := range class(part, 0) {
				if ends := filter([]bool{slices.Contains(own.Head, row.Head), slices.Contains(own.Tail, row.Tail)},
					func(b bool) bool { return b }); len(ends) < fewest {
					t.Fatalf("%s: %v has %d ends of the part's positives", kind, row, len(ends))
				}
			}
		}
	}
}

func TestOverlappingTypesDoNotSkewNegatives(t *testing.T) {
	var text strings.Builder
	for i := range 400 {
		fmt.Fprintf(&text, "h%03d:%s r t%d:T\n", i, []string{"A", "A,B"}[i%2], i)
	}
	d := datasetOf(sdktest.Graph(text.String()))
	negatives := class(foldOf(t, d, "split: {cover: false}, imbalance: '1:50'", Request{}).Test, 0)
	twice := filter(negatives, func(t graph.Triple) bool { return len(d.TypesOf(t.Head)) == 2 })
	if share := float64(len(twice)) / float64(len(negatives)); share < 0.47 || share > 0.53 {
		t.Errorf("half of the heads have two types, and %.2f of the negatives", share)
	}
}

// joined is a search by brute force that never takes the pair's own link.
func joined(edges []graph.Triple, pair graph.Triple, length int) bool {
	reached := map[int32]bool{pair.Head: true}
	for range length {
		next := map[int32]bool{pair.Head: true}
		for _, e := range edges {
			if linkOf(e) != linkOf(pair) {
				next[e.Head] = next[e.Head] || reached[e.Head] || reached[e.Tail]
				next[e.Tail] = next[e.Tail] || reached[e.Head] || reached[e.Tail]
			}
		}
		reached = next
	}
	return reached[pair.Tail]
}

func TestPathFinderAgreesWithBruteForce(t *testing.T) {
	d := tangled()
	edges := d.Edges.Unpack()
	pairs := foldOf(t, d, "split: {test: 40}", Request{}).Test.Unpack()
	for length := 1; length <= 4; length++ {
		f := newPathFinder(newWorkingGraph(twinsOf(d), nil), length)
		for _, pair := range pairs {
			if got, want := f.joins(pair), joined(edges, pair, length); got != want {
				t.Fatalf("%v within %d edges: got %t", pair, length, got)
			}
		}
	}
}

func TestConnectedHoldsForBothClassesInTheGraphOfEveryMethod(t *testing.T) {
	d := tangled()
	for _, edited := range []string{"train", "disjoint", "without-examples, examples: 0.5"} {
		f := foldOf(t, d, "relations: [treats], connected: 3, graph: "+edited, learner)
		edges := f.Edits.Apply(d.Graph).Edges.Unpack()
		for _, row := range slices.Concat(f.Train.Unpack(), f.Valid.Unpack(), f.Test.Unpack(), f.Matched.Unpack()) {
			if !joined(edges, row, 3) {
				t.Fatalf("%s: no path joins %v", edited, row)
			}
		}
		if !slices.ContainsFunc(f.Audit.Notes, func(note string) bool { return strings.HasPrefix(note, "connected") }) {
			t.Errorf("%s: no note says how many pairs are left out", edited)
		}
	}
}

func TestRareConnectedNegativesAreFound(t *testing.T) {
	var text strings.Builder
	const nodes = 10_000
	for i := range nodes {
		fmt.Fprintf(&text, "n%d r n%d\nn%d r n%d\n", i, (i+1)%nodes, i, (i+2)%nodes)
	}
	f := foldOf(t, datasetOf(sdktest.Graph(text.String(), "r")),
		"connected: 2, split: {test: 100, valid: 0}, examples: 10", Request{})
	if counts := f.Audit.Test; counts.Positives < 90 || counts.Negatives != counts.Positives {
		t.Errorf("got %+v", counts)
	}
}

func TestRepeatsShareOneSmallPoolAndOneGraph(t *testing.T) {
	d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 500, Edges: 3000, Relations: 3}))
	const config = "graph: without-examples, relations: [r0], examples: 300, split: {repeats: 40}, imbalance: {train: " +
		"'1:8', test: '1:4'}"
	first := foldOf(t, d, config, Request{Seed: 1})
	pool := setOf(first.Pool.Unpack())
	if most := 300 * (1 + 8 + 1) * 11 / 10; len(pool) > most {
		t.Errorf("the pool has %d pairs, more than %d", len(pool), most)
	}
	for repeat := range 40 {
		f := foldOf(t, d, config, Request{Seed: 1, Repeat: repeat, Learner: true})
		if !reflect.DeepEqual([]any{f.Pool, f.Edits}, []any{first.Pool, first.Edits}) {
			t.Fatalf("repeat %d has another pool or graph", repeat)
		}
		rows := slices.Concat(f.Train.Unpack(), f.Valid.Unpack(), f.Test.Unpack(), f.Matched.Unpack())
		if slices.ContainsFunc(rows, func(t graph.Triple) bool { return !pool[t] }) || f.Matched.Len() < 58 {
			t.Fatalf("repeat %d has a row outside the pool, or only %d matched negatives", repeat, f.Matched.Len())
		}
	}
}

func TestARelationWithoutGivenNegativesGetsDrawnOnes(t *testing.T) {
	d := tangled()
	d.Negatives = graph.SortedSet(class(foldOf(t, tangled(), "relations: [treats], imbalance: '1:10'", Request{}).Test, 0))
	f := foldOf(t, d, "relations: [treats, binds]", learner)
	positives, negatives := countByRelation(class(f.Test, 1)), countByRelation(class(f.Test, 0))
	if negatives[binds] != positives[binds] || negatives[treats] < 3*positives[treats]/2 {
		t.Errorf("the test positives are %v, and the negatives %v", positives, negatives)
	}
}

func TestMatchedNegativesKeepEachNodesFrequency(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		f := foldOf(t, d, config, Request{})
		if config == "task: rank" {
			return
		}
		balance := map[[3]int32]int{}
		count := func(list []graph.Triple, change int) {
			for _, row := range list {
				tailSide := int32(1)
				if d.Relations[row.Relation].Symmetric {
					tailSide = 0
				}
				balance[[3]int32{row.Relation, 0, row.Head}] += change
				balance[[3]int32{row.Relation, tailSide, row.Tail}] += change
			}
		}
		count(class(f.Test, 1), 1)
		count(slices.Concat(f.Matched.Unpack(), f.Unmatched.Unpack()), -1)
		for end, surplus := range balance {
			if surplus != 0 {
				t.Fatalf("relation, side and node %v: the matched positives have it %+d times more", end, surplus)
			}
		}
		if f.Audit.Unmatched != f.Unmatched.Len() ||
			f.Matched.Len() < f.Unmatched.Len() && !strings.Contains(config, "connected") {
			t.Errorf("%d are matched, and %d not: %+v", f.Matched.Len(), f.Unmatched.Len(), f.Audit)
		}
	})
}

func TestARanksTrainingNegativesAreBlindToHeldOutPairs(t *testing.T) {
	d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 60, Edges: 700}))
	for _, edited := range []string{"auto", "train", "disjoint", "without-examples, examples: 0.8"} {
		f := foldOf(t, d, "task: rank, negatives: typed, imbalance: {train: '1:3'}, graph: "+edited, learner)
		negatives := setOf(class(f.Train, 0))
		among := func(rows []graph.Triple) float64 {
			return float64(len(filter(rows, func(t graph.Triple) bool { return negatives[t] }))) / float64(len(rows))
		}
		want := float64(len(negatives)) / float64(60*59-d.Edges.Len()*7/10)
		if got := among(class(f.Test, 1)); math.Abs(got-want) > 0.12 || got == 0 ||
			among(f.Edits.Apply(d.Graph).Edges.Unpack()) > 0 {
			t.Errorf("%s: %.2f of the test positives are training negatives, and %.2f of all other pairs", edited, got, want)
		}
	}
}

func TestCorruptNegativesReplaceTheSoughtEnd(t *testing.T) {
	f := foldOf(t, tangled(), "task: rank, relations: [treats], side: tail", learner)
	heads := endsOf(class(f.Train, 1)).heads
	for _, row := range class(f.Train, 0) {
		if !slices.Contains(heads, row.Head) {
			t.Fatalf("%v has a new head", row)
		}
	}
}

func TestTheNegativesThatCoverAllowsAreSharedAmongAllRows(t *testing.T) {
	d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 3000, Edges: 2500}))
	others := sdktest.Random(2, sdktest.Shape{Nodes: 3000, Edges: 2000}).Edges
	d.Negatives = others.Filter(func(i int) bool { return !d.Edges.Contains(others.At(i)) })
	a := foldOf(t, d, "split: {test: 0.1, valid: 0.1}", learner).Audit
	if a.Valid.Negatives < a.Test.Negatives*2/3 || a.Train.Negatives < 2*a.Test.Negatives ||
		!strings.Contains(a.Notes[0], "split.cover leaves out") {
		t.Errorf("got %+v", a)
	}
}
