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

// The relations of the restated dataset.
const (
	biology   = iota // on a few of the target's pairs, among many of its own
	contains         // reversed, on all of them and as many others
	implying         // on 3% of them, and on no other pair
	popular          // dense among the same nodes
	second           // on 10% of them, among some of its own
	treatment        // the target
)

func restated() *datasets.Dataset {
	rng := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	line := func(pair int, relation string) {
		if drug, disease := fmt.Sprint("c", pair/200, ":drug"), fmt.Sprint("d",
			pair%200, ":disease"); relation == "contains" {
			fmt.Fprintln(&text, disease, relation, drug)
		} else {
			fmt.Fprintln(&text, drug, relation, disease)
		}
	}
	pairs := rng.Perm(400 * 200)
	for i, pair := range pairs[:6000] {
		for relation, has := range map[string]bool{
			"treatment": i < 2000, "contains": i < 4000, "implying": i < 60,
			"second": i >= 1800 && i < 2300, "biology": i >= 1980,
		} {
			if has {
				line(pair, relation)
			}
		}
	}
	for _, pair := range rng.Perm(400 * 200)[:20000] {
		line(pair, "popular")
	}
	return datasetOf(sdktest.Graph(text.String()))
}

// relationsOn gives, for each pair of nodes in either order, the relations that join it.
func relationsOn(edges graph.Triples) map[[2]int32][]int32 {
	on := map[[2]int32][]int32{}
	for _, t := range edges.Unpack() {
		on[pairOf(t)] = append(on[pairOf(t)], t.Relation)
	}
	return on
}

func pairOf(t graph.Triple) [2]int32 { return [2]int32{min(t.Head, t.Tail), max(t.Head, t.Tail)} }

func TestRestatementsAreFoundInTheData(t *testing.T) {
	got := linksOf(restated(), configOf(t, "relations: [treatment]")).restating[treatment]
	want := []restatement{{contains, true, false}, {implying, false, true}, {second, false, false}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := linksOf(tangled(), Default()).restating; len(got) > 0 {
		t.Errorf("random relations and twins pass for restatements: %+v", got)
	}
}

func TestNoRowCarriesARestatement(t *testing.T) {
	d := restated()
	for i := range d.Edges.Len() {
		d.Times = append(d.Times, float64(hashOf(d.Edges.At(i))%50))
	}
	restates := func(relation int32) bool { return relation != biology && relation != popular }
	for _, config := range []string{
		"task: classify", "split: {kind: kfold}", "split: {kind: cold-head}", "split: {kind: time}", "negatives: degree",
		"graph: disjoint", "graph: without-examples, examples: 0.5", "task: denoise, unlabelled: untested", "task: rank",
	} {
		f := foldOf(t, d, "relations: [treatment], "+config, learner)
		held := graph.Examples{Triples: graph.Union(f.Test.Triples, f.Valid.Triples, f.Matched)}
		for _, part := range append(partsOf(f), Part{Rows: held, Edits: f.Edits}) {
			on := relationsOn(part.Edits.Apply(d.Graph).Edges)
			for _, row := range part.Rows.Unpack() {
				if slices.ContainsFunc(on[pairOf(row)], restates) {
					t.Fatalf("%s: the row %v still has the relations %v", config, row, on[pairOf(row)])
				}
			}
		}
		if !slices.ContainsFunc(f.Audit.Notes,
			func(note string) bool { return strings.Contains(note, `"second" restates 200 of the 2000`) }) {
			t.Errorf("%s: the notes are %q", config, f.Audit.Notes)
		}
	}
}

func TestEvidenceStaysInTheGraph(t *testing.T) {
	d := restated()
	f := foldOf(t, d, "relations: [treatment], evidence: [contains]", learner)
	on := relationsOn(f.Edits.Apply(d.Graph).Edges)
	for _, row := range class(f.Test, 1) {
		if !slices.Contains(on[pairOf(row)], contains) || slices.Contains(on[pairOf(row)], second) {
			t.Fatalf("the test pair %v has the relations %v", row, on[pairOf(row)])
		}
	}
}

func TestOverlappingTargetsAreSplitByPair(t *testing.T) {
	d := restated()
	for _, kind := range []string{"random", "kfold", "cold-tail"} {
		f := foldOf(t, d, "relations: [treatment, second, contains], split: {kind: "+kind+"}", learner)
		setOf := map[[2]int32]int{}
		for i, rows := range append([]Part{{Rows: f.Test}, {Rows: f.Valid}}, f.Parts...) {
			for _, row := range class(rows.Rows, 1) {
				if other, found := setOf[pairOf(row)]; found && other != i {
					t.Fatalf("%s: the pair of %v is in the sets %d and %d", kind, row, other, i)
				}
				setOf[pairOf(row)] = i
			}
		}
		if share := float64(f.Audit.Test.Positives) / 6500; share < 0.18 || share > 0.22 {
			t.Errorf("%s: %.2f of the positives are tested", kind, share)
		}
	}
}

func TestRestatedPairsAreNoCandidatesAndImpliedOnesNoNews(t *testing.T) {
	d, c := restated(), configOf(t, "relations: [treatment]")
	d.Edges = d.Edges.Filter(func(i int) bool { return d.Edges.Relation[i] != treatment || i%10 != 0 })
	known, facts, restatedBy := Known(d, c), Facts(d, c), RestatedBy(d, c)
	for pair, relations := range relationsOn(d.Edges) {
		row := graph.Triple{Head: pair[0], Relation: treatment, Tail: pair[1]}
		has := func(relation int32) bool { return slices.Contains(relations, relation) }
		if known.Contains(row) != has(contains) || facts.Contains(row) != (has(treatment) || has(implying)) ||
			slices.Contains(restatedBy(row), "second") != has(second) {
			t.Fatalf("%v has %v, and is known: %t, a fact: %t", row, relations, known.Contains(row), facts.Contains(row))
		}
	}
}

func TestAGivenSplitCountsItsLeaksAndItsPartsLeakAlike(t *testing.T) {
	for _, byPair := range []bool{false, true} {
		d := restated()
		for _, edge := range d.Edges.Unpack() {
			if byPair {
				edge = graph.Triple{Head: pairOf(edge)[0], Tail: pairOf(edge)[1]}
			}
			d.Splits = append(d.Splits, []datasets.Split{datasets.Test, datasets.Valid, datasets.Train,
				datasets.Train}[hashOf(edge)%4])
		}
		f := foldOf(t, d, "relations: [treatment]", learner)
		carrying := func(rows []graph.Triple, edits Edits) int {
			on := relationsOn(edits.Apply(d.Graph).Edges)
			return len(filter(rows, func(row graph.Triple) bool {
				return slices.ContainsFunc(on[pairOf(row)], func(r int32) bool {
					return r == contains || r == implying || r == second
				})
			}))
		}
		leaks, notes := carrying(class(f.Test, 1), f.Edits), strings.Join(f.Audit.Notes, "\n")
		if (leaks == 0) != byPair || strings.Contains(notes, fmt.Sprint(leaks, " are restated")) == byPair {
			t.Errorf("by pair: %t; %d test pairs leak, and the notes are %q", byPair, leaks, notes)
		}
		if got := carrying(class(f.Parts[0].Rows, 1), f.Parts[0].Edits); (got == 0) != byPair {
			t.Errorf("by pair: %t; %d rows of a part keep a restatement", byPair, got)
		}
	}
}

// restatedMany has a target that many relations restate a little, one of which has an inverse.
func restatedMany() *datasets.Dataset {
	var text strings.Builder
	for i, pair := range rand.New(rand.NewPCG(1, 1)).Perm(90 * 60)[:1500] {
		drug, disease := fmt.Sprint("c", pair/60, ":drug"), fmt.Sprint("d", pair%60, ":disease")
		if i < 1000 {
			fmt.Fprintln(&text, drug, "a_target", disease)
		}
		fmt.Fprintln(&text, drug, fmt.Sprintf("source%02d", i%30), disease)
		if i%30 == 0 {
			fmt.Fprintln(&text, disease, "z_inverse", drug)
		}
	}
	d := datasetOf(sdktest.Graph(text.String()))
	d.Inverse = slices.Repeat([]int32{-1}, 32)
	d.Inverse[1], d.Inverse[31] = 31, 1
	return d
}

func TestSmallRestatementsCountTogetherAndNoiseKeepsOffTheRows(t *testing.T) {
	d := restatedMany()
	f := foldOf(t, d, "relations: [a_target], noise: '1:1'", learner)
	for _, part := range append(f.Parts, Part{Rows: f.Test, Edits: f.Edits}) {
		on := relationsOn(part.Edits.Apply(d.Graph).Edges)
		if carrying := filter(part.Rows.Unpack(),
			func(row graph.Triple) bool { return on[pairOf(row)] != nil }); len(carrying) > 0 {
			t.Fatalf("%d rows have an edge between their ends, such as %v", len(carrying), on[pairOf(carrying[0])])
		}
	}
}

func TestMadeEdgesHaveRestatementsLikeTrueOnes(t *testing.T) {
	d := restatedMany()
	f := foldOf(t, d, "task: denoise, relations: [a_target]", learner)
	on := relationsOn(f.Edits.Apply(d.Graph).Edges)
	for _, row := range slices.Concat(f.Test.Unpack(), f.Train.Unpack()) {
		if relations := on[pairOf(row)]; len(relations) < 2 ||
			slices.Contains(relations, 1) != slices.Contains(relations, 31) {
			t.Fatalf("the row %v has the relations %v", row, relations)
		}
	}
}
