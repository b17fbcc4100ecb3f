package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// areas is a synthetic graph of 60 drugs and 60 diseases, of which those from 48 on have no link of `treats`.
// Diseases whose numbers agree modulo 12 are a group, and area 0 is listed by one member. With a symmetric `treats`,
// drugs and diseases alternate in the order of the nodes.
func areas(symmetric ...string) *datasets.Dataset {
	rng := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	for range 700 {
		fmt.Fprintf(&text, "%02dd:drug treats %02ds:disease\n", rng.IntN(60), rng.IntN(48))
	}
	for n := range 60 {
		fmt.Fprintf(&text, "%02ds:disease involves g%d:gene\n", n, rng.IntN(9))
	}
	d := datasetOf(sdktest.Graph(text.String(), symmetric...))
	if symmetric != nil {
		d.Relations[1].HeadTypes = []int32{int32(slices.Index(d.Types, "drug"))}
	}
	for node := range int32(d.NumNodes()) {
		d.Groups = append(d.Groups, node)
	}
	disease := func(n int) int32 {
		node, _ := d.FindNode(fmt.Sprintf("%02ds", n))
		return node
	}
	for n := range 60 {
		d.Groups[disease(n)] = disease(n % 12)
	}
	d.TestNodes = []int32{disease(12)}
	return d
}

// endsIn gives the heads and the tails of some rows.
func endsIn(d *datasets.Dataset, rows []graph.Triple) (ends [2]map[int32]bool) {
	ends = [2]map[int32]bool{{}, {}}
	for _, t := range rows {
		t = d.Oriented(t)
		ends[0][t.Head], ends[1][t.Tail] = true, true
	}
	return ends
}

// wantCold checks that no edge or row of a list has a cold end of some rows, nor one of the same group.
func wantCold(t *testing.T, d *datasets.Dataset, config string, rows graph.Examples, others ...[]graph.Triple) {
	t.Helper()
	cold := endsIn(d, rows.Unpack())
	warm := endsIn(d, filter(slices.Concat(others...), func(t graph.Triple) bool { return t.Relation == 1 }))
	for side, isCold := range [2]bool{!strings.Contains(config, "cold-tail"), !strings.Contains(config, "cold-head")} {
		for a := range cold[side] {
			for b := range warm[side] {
				if isCold && (a == b || strings.Contains(config, "groups") && d.Groups[a] == d.Groups[b]) {
					t.Fatalf("%s: %s is held out, and %s is not", config, d.IDs.At(int(a)), d.IDs.At(int(b)))
				}
			}
		}
	}
}

func TestColdNodesAndGroupsAreHeldOutWhole(t *testing.T) {
	for _, d := range []*datasets.Dataset{areas(), areas("treats")} {
		for _, split := range []string{
			"kind: cold-head", "kind: cold-both", "kind: cold-tail, groups: g", "kind: cold-both, groups: g, valid: 0.2",
			"kind: cold-tail, groups: g, test_nodes: n", "kind: cold-head, folds: 4", "kind: cold-both, folds: 3",
		} {
			for _, more := range []string{"negatives: typed", "negatives: corrupt", "task: rank", "graph: disjoint"} {
				config := fmt.Sprintf("relations: [treats], split: {%s}, %s", split, more)
				f := foldOf(t, d, config, learner)
				edges := f.Edits.Apply(d.Graph).Edges.Unpack()
				wantCold(t, d, config, f.Test, edges, f.Train.Unpack(), f.Valid.Unpack())
				wantCold(t, d, config, graph.Examples{Triples: f.Matched}, edges, f.Train.Unpack())
				wantCold(t, d, config, f.Valid, edges, f.Train.Unpack())
				for _, part := range f.Parts {
					wantCold(t, d, config, part.Rows, part.Edits.Apply(d.Graph).Edges.Unpack())
				}
				if trained := len(edges) - 60; f.Parts != nil && f.Audit.Train.Positives != trained {
					t.Errorf("%s: %d of %d training positives are rows", config, f.Audit.Train.Positives, trained)
				}
				if f.Audit.Test.Positives == 0 || f.Audit.Valid.Positives == 0 {
					t.Errorf("%s: %+v", config, f.Audit)
				}
			}
		}
	}
}

func TestAnAreaHasTheNegativesOfAllItsNodes(t *testing.T) {
	d := areas()
	const config = "relations: [treats], split: {kind: cold-tail, groups: g, test_nodes: n}"
	first := foldOf(t, d, config, learner)
	var tails []string
	for node := range endsIn(d, class(first.Test, 0))[1] {
		tails = append(tails, d.IDs.At(int(node)))
	}
	slices.Sort(tails)
	if got := strings.Join(tails, " "); got != "00s 12s 24s 36s 48s" {
		t.Errorf("the test negatives have the tails %s", got)
	}
	if other := foldOf(t, d, config, Request{Repeat: 1}); !slices.Equal(class(first.Test, 1), class(other.Test, 1)) {
		t.Error("the repeats test other positives")
	}
}

func TestFoldsOfNodesTestEachPositiveOnce(t *testing.T) {
	d := areas()
	for _, split := range []string{"kind: cold-head, folds: 10", "kind: cold-tail, folds: 4, groups: g"} {
		config := configOf(t, "relations: [treats], split: {"+split+"}")
		var tested []graph.Triple
		for repeat := range config.Repeats() {
			f := foldOf(t, d, "relations: [treats], split: {"+split+"}", Request{Seed: 5, Repeat: repeat})
			tested = append(tested, class(f.Test, 1)...)
		}
		slices.SortFunc(tested, graph.Triple.Compare)
		if !slices.Equal(tested, PositivesIn(d, 1).Unpack()) {
			t.Errorf("%s tests %d pairs, of %d positives", split, len(tested), PositivesIn(d, 1).Len())
		}
	}
}

func TestColdBothRanksAmongTheTestNodes(t *testing.T) {
	d := areas()
	f := foldOf(t, d, "relations: [treats], task: rank, split: {kind: cold-both}", learner)
	warm := endsIn(d, PositivesIn(datasetOf(f.Edits.Apply(d.Graph)), 1).Unpack())
	for _, node := range f.Candidates.Test {
		if warm[0][node] || warm[1][node] || slices.Contains(f.Candidates.Valid, node) {
			t.Errorf("%s is a candidate, and no test node", d.IDs.At(int(node)))
		}
	}
	for _, pair := range f.Test.Unpack() {
		if !slices.Contains(f.Candidates.Test, pair.Head) || !slices.Contains(f.Candidates.Test, pair.Tail) {
			t.Errorf("an end of %v is no candidate", pair)
		}
	}
}

func TestInductiveTestNodesAreUnseenAndBringEdges(t *testing.T) {
	d := areas()
	f := foldOf(t, d, "relations: [treats], split: {kind: inductive}", learner)
	touches := func(t graph.Triple) bool {
		return slices.Contains(f.Edits.Absent, t.Head) || slices.Contains(f.Edits.Absent, t.Tail)
	}
	fitted := slices.Concat(f.Edits.Apply(d.Graph).Edges.Unpack(), f.Train.Unpack(), f.Valid.Unpack())
	for _, part := range f.Parts {
		fitted = append(fitted, part.Edits.Apply(d.Graph).Edges.Unpack()...)
	}
	if slices.ContainsFunc(fitted, touches) {
		t.Error("a test node has an edge or a row in training")
	}
	if len(filter(f.Test.Unpack(), touches)) != f.Test.Len() {
		t.Error("a test row has no test node")
	}
	heldOut := setOf(slices.Concat(class(f.Test, 1), class(f.Valid, 1)))
	inference := f.Inference.Apply(d.Graph).Edges.Unpack()
	if !slices.Equal(inference, filter(d.Edges.Unpack(), func(t graph.Triple) bool { return !heldOut[t] })) {
		t.Error("the inference graph is not all but the held-out positives")
	}
	if brought := len(filter(inference, touches)); 2*brought < f.Audit.Test.Positives {
		t.Errorf("the test nodes bring %d edges for %d test positives", brought, f.Audit.Test.Positives)
	}
}

func TestSplitsOfNodesOverlapAsTheirNodesDo(t *testing.T) {
	for split, want := range map[string]float64{
		"kind: cold-head, folds: 5": 0.25, "kind: cold-both, folds: 5": 0.25, "kind: inductive, folds: 4": 1.0 / 3,
	} {
		got := foldOf(t, areas(), "relations: [treats], split: {"+split+"}", learner).Audit.Overlap
		if got < 0.8*want || got > 1.2*want {
			t.Errorf("%s: the overlap is %.3f, and should be about %.3f", split, got, want)
		}
	}
}

func TestAnInductiveRankSeeksThePartnerOfTheNewNode(t *testing.T) {
	d := areas()
	f := foldOf(t, d, "task: rank, relations: [treats], split: {kind: inductive}", learner)
	for _, link := range f.Test.Unpack() {
		anchor := link.Head
		if f.Turned.Contains(link) {
			anchor = link.Tail
		}
		if !slices.Contains(f.Edits.Absent, anchor) {
			t.Fatalf("the query of %v is an old node", link)
		}
	}
	if side := (Config{Split: Split{Kind: Inductive}}).SoughtSide(); side != TailSide || f.Turned.Len() == 0 {
		t.Errorf("the side is %s, and %d links are turned", side, f.Turned.Len())
	}
}
