package protocol

import (
	"math"
	"reflect"
	"slices"
	"sort"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

func countByRelation(list []graph.Triple) map[int32]int {
	counts := map[int32]int{}
	for _, t := range list {
		counts[t.Relation]++
	}
	return counts
}

func TestRandomSplitsHaveTheirSizesInEachRelation(t *testing.T) {
	d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 200, Edges: 1003, Relations: 7}))
	n := float64(d.Edges.Len())
	f := foldOf(t, d, "graph: disjoint, imbalance: {train: '1:4', test: '1:10'}", learner)
	test, valid := int(math.Round(0.2*n)), int(math.Round(0.1*n))
	rows := int(math.Round(0.3 * float64(int(n)-test-valid)))
	want := Audit{
		Graph: Disjoint, Unit: PairUnit, GraphEdges: int(n) - test - valid - rows,
		Overlap: float64(test) / (n - float64(test)),
		Train:   Counts{rows, 4 * rows}, Valid: Counts{valid, 10 * valid}, Test: Counts{test, 10 * test},
	}
	if !reflect.DeepEqual(f.Audit, want) {
		t.Errorf("got %+v, want %+v", f.Audit, want)
	}
	rotated := foldOf(t, d, "split: {cover: false}", learner)
	if !slices.Equal(class(rotated.Train, 1), rotated.Edits.Apply(d.Graph).Edges.Unpack()) || rotated.Audit.Parts != 5 {
		t.Errorf("in rotation, the edges and the training positives differ: %+v", rotated.Audit)
	}
	for relation, all := range countByRelation(d.Edges.Unpack()) {
		if got := countByRelation(class(f.Test, 1))[relation]; math.Abs(float64(got)-0.2*float64(all)) > 1.1 {
			t.Errorf("%d of relation %d's %d edges are tested", got, relation, all)
		}
	}
	if f := foldOf(t, d, "split: {test: 17, valid: 0}, examples: 9", learner).Audit; f.Test.Positives != 17 ||
		f.Valid != (Counts{}) || f.Train.Positives != 9 {
		t.Errorf("counts give %+v", f)
	}
	f = foldOf(t, d, "graph: train", learner)
	if !slices.Equal(class(f.Train, 1), f.Edits.Apply(d.Graph).Edges.Unpack()) {
		t.Error("with graph: train, the edges and the training positives differ")
	}
}

func TestCoverLeavesEachNodeAnEdge(t *testing.T) {
	d := tangled()
	lost := func(config string) (n int) {
		left := neighbours(foldOf(t, d, config, learner).Edits.Apply(d.Graph).Edges.Unpack())
		for node, others := range neighbours(d.Edges.Unpack()) {
			if len(others) > 0 && len(left[node]) == 0 {
				n++
			}
		}
		return n
	}
	if with, without := lost("task: classify"), lost("split: {cover: false}"); with > 0 || without == 0 {
		t.Errorf("%d nodes lose all edges with cover, and %d without", with, without)
	}
	if foldOf(t, d, "split: {cover: false}", learner).Audit.Unseen == 0 {
		t.Error("test pairs with an unseen node are not counted")
	}
}

func TestKFoldTestsEachExampleOnce(t *testing.T) {
	d := withLabels(tangled(), true)
	var positives, negatives []graph.Triple
	for repeat := range 7 {
		f := foldOf(t, d, "split: {kind: kfold, repeats: 7, cover: false}", Request{Repeat: repeat})
		positives = append(positives, class(f.Test, 1)...)
		negatives = append(negatives, class(f.Test, 0)...)
		if n := f.Audit.Test.Positives; n != 150/7 && n != 150/7+1 {
			t.Errorf("fold %d has %d positives", repeat, n)
		}
	}
	if !reflect.DeepEqual(graph.Labelled(positives, negatives), d.Labels) ||
		len(positives)+len(negatives) != d.Labels.Len() {
		t.Error("the folds are not a partition of the labels")
	}
}

func TestColdNodesBelongToOnePart(t *testing.T) {
	d := tangled()
	for kind, end := range map[string]func(graph.Triple) int32{
		"cold-head": func(t graph.Triple) int32 { return t.Head }, "cold-tail": func(t graph.Triple) int32 { return t.Tail },
	} {
		f := foldOf(t, d, "relations: [treats], split: {cover: false, kind: "+kind+"}", learner)
		for _, part := range f.Parts {
			edited := filter(part.Edits.Apply(d.Graph).Edges.Unpack(), func(t graph.Triple) bool { return t.Relation == treats })
			setOf := map[int32]int{}
			for i, rows := range [][]graph.Triple{edited, part.Rows.Unpack(), f.Valid.Unpack(), f.Test.Unpack()} {
				for _, row := range rows {
					if other, found := setOf[end(row)]; found && other != i {
						t.Fatalf("%s: node %d is in sets %d and %d", kind, end(row), other, i)
					}
					setOf[end(row)] = i
				}
			}
		}
		if len(f.Parts) != 5 || f.Audit.Train.Positives+f.Audit.Valid.Positives+f.Audit.Test.Positives != PositivesIn(d,
			treats).Len() {
			t.Errorf("%s: not every positive is a row: %+v", kind, f.Audit)
		}
	}
	f := foldOf(t, d, "relations: [binds], split: {kind: cold-head}", Request{})
	bound := neighbours(filter(f.Edits.Apply(d.Graph).Edges.Unpack(), func(t graph.Triple) bool {
		return t.Relation == binds
	}))
	for _, row := range f.Test.Unpack() {
		if len(bound[row.Head]) > 0 && len(bound[row.Tail]) > 0 {
			t.Fatalf("neither end of the undirected pair %v is cold", row)
		}
	}
}

func TestATimeSplitKeepsTheFutureOutOfEveryRelation(t *testing.T) {
	d := tangled()
	first := map[graph.Triple]float64{}
	for i, edge := range d.Edges.Unpack() {
		if time, found := first[linkOf(edge)]; !found || d.Times[i] < time {
			first[linkOf(edge)] = d.Times[i]
		}
	}
	for _, edited := range []string{"auto", "without-examples, examples: 0.5"} {
		f := foldOf(t, d, "relations: [treats], split: {kind: time}, graph: "+edited, learner)
		latest := -1.0
		for _, period := range [][]graph.Triple{append(f.Edits.Apply(d.Graph).Edges.Unpack(), class(f.Train, 1)...),
			class(f.Valid, 1), class(f.Test, 1)} {
			before := latest
			for _, edge := range period {
				if first[linkOf(edge)] <= before {
					t.Fatalf("%s: %v is no later than the period before", edited, edge)
				}
				latest = max(latest, first[linkOf(edge)])
			}
		}
	}
}

func withSplits(d *datasets.Dataset, pattern ...datasets.Split) *datasets.Dataset {
	for i := range d.Edges.Len() {
		d.Splits = append(d.Splits, pattern[i%len(pattern)])
	}
	return d
}

func inSplit(list graph.Triples, splits []datasets.Split, split datasets.Split) (in []graph.Triple) {
	for i, t := range list.Unpack() {
		if splits[i]&split != 0 {
			in = append(in, t)
		}
	}
	return in
}

func TestGivenSplitsStayAsGiven(t *testing.T) {
	d := withSplits(tangled(), datasets.Train, datasets.Train, datasets.Valid, datasets.Train, datasets.Test)
	drawn := foldOf(t, d, "imbalance: '1:1'", Request{})
	d = withSplits(tangled(), datasets.Train, datasets.Train, datasets.Valid, datasets.Train, datasets.Test)
	d.Negatives = graph.SortedSet(filter(slices.Concat(class(drawn.Valid, 0), class(drawn.Test, 0)),
		func(t graph.Triple) bool { return t.Head%2 == 0 }))
	for _, negative := range d.Negatives.Unpack() {
		split := datasets.Valid
		if _, tested := drawn.Test.Search(negative); tested {
			split = datasets.Test
		}
		d.NegativeSplits = append(d.NegativeSplits, split)
	}
	f := foldOf(t, d, "graph: train", learner)
	for split, part := range map[datasets.Split]graph.Examples{datasets.Valid: f.Valid, datasets.Test: f.Test} {
		if !reflect.DeepEqual(part, graph.Labelled(inSplit(d.Edges, d.Splits, split),
			inSplit(d.Negatives, d.NegativeSplits, split))) {
			t.Errorf("split %d is not as given", split)
		}
	}
	if !slices.Equal(f.Edits.Apply(d.Graph).Edges.Unpack(), inSplit(d.Edges, d.Splits, datasets.Train)) {
		t.Error("the graph is not the training split")
	}
	if f.Audit.Train.Negatives != f.Audit.Train.Positives {
		t.Errorf("the training split has no negatives of its own, and gets %+v", f.Audit.Train)
	}
	if !slices.ContainsFunc(f.Audit.Notes, func(note string) bool { return strings.Contains(note, "given splits leak") }) {
		t.Errorf("twins lie in different splits, and the notes are %q", f.Audit.Notes)
	}
	if !reflect.DeepEqual(Known(d, Default()), d.Edges) {
		t.Error("ranks on a given split are filtered with more than its triples")
	}
}

func TestRowsFromValidationLeaveTheGraphWholeAndAvoidTheTest(t *testing.T) {
	const config = "graph: examples-from-valid"
	d := withSplits(tangled(), datasets.Train, datasets.Train, datasets.Valid, datasets.Valid,
		datasets.Valid|datasets.Test, datasets.Test)
	f := foldOf(t, d, config, learner)
	if !slices.Equal(f.Edits.Apply(d.Graph).Edges.Unpack(), inSplit(d.Edges, d.Splits, datasets.Train)) {
		t.Error("the graph is not the training split")
	}
	rows, valid := class(f.Train, 1), class(f.Valid, 1)
	if all := graph.SortedSet(inSplit(d.Edges, d.Splits, datasets.Valid)); len(rows)+len(valid) != all.Len() ||
		!reflect.DeepEqual(graph.SortedSet(slices.Concat(rows, valid)), all) {
		t.Error("training and validation positives do not divide the given validation split")
	}
	if len(rows) != (len(rows)+len(valid)+1)/2 || slices.ContainsFunc(rows, f.Test.Contains) {
		t.Errorf("%d rows beside %d validation positives are not half, or one is a test row", len(rows), len(valid))
	}
	if !sameHeldOut(f, foldOf(t, d, config, Request{Seed: 1})) {
		t.Error("a method without a learner gets other held-out rows")
	}
}

func TestValidationIsCarvedFromAGivenSplitWithoutOne(t *testing.T) {
	d := withSplits(tangled(), datasets.Train, datasets.Train, datasets.Test)
	f := foldOf(t, d, "task: rank", Request{})
	edited := setOf(f.Edits.Apply(d.Graph).Edges.Unpack())
	if f.Audit.Valid.Positives == 0 || slices.ContainsFunc(f.Valid.Unpack(),
		func(t graph.Triple) bool { return edited[t] }) {
		t.Error("the validation rows are missing, or are edges")
	}
	if !slices.Equal(f.Test.Unpack(), inSplit(d.Edges, d.Splits, datasets.Test)) || f.Matched.Len() > 0 {
		t.Error("a ranking's test rows are not just the given positives")
	}
}

func TestRowsTakeTheirTwinsOutOfAGivenSplitThatDoesNotLeak(t *testing.T) {
	d := tangled()
	for _, edge := range d.Edges.Unpack() {
		d.Splits = append(d.Splits, []datasets.Split{datasets.Train, datasets.Train, datasets.Train,
			datasets.Test}[hashOf(linkOf(edge))%4])
	}
	f := foldOf(t, d, "relations: [near, treats, treated_by], graph: disjoint", learner)
	edited, valid := graphLinks(d, f), linkSet(class(f.Valid, 1))
	for _, row := range slices.Concat(class(f.Train, 1), class(f.Valid, 1)) {
		if edited[linkOf(row)] {
			t.Fatalf("the graph holds a twin of the row %v, as it does of no test row", row)
		}
	}
	if len(valid) == 0 || slices.ContainsFunc(class(f.Train, 1),
		func(row graph.Triple) bool { return valid[linkOf(row)] }) {
		t.Error("the validation rows are missing, or are twins of training rows")
	}
}

func TestCuratedTrainingPositivesBecomeEdges(t *testing.T) {
	d := withLabels(tangled(), true)
	f := foldOf(t, d, "graph: train", learner)
	edited := graphLinks(d, f)
	if slices.ContainsFunc(class(f.Train, 1), func(t graph.Triple) bool { return !edited[t] }) ||
		slices.ContainsFunc(class(d.Labels, 0), func(t graph.Triple) bool { return edited[t] }) {
		t.Error("the graph disagrees with the training labels")
	}
	if rows := f.Train.Len() + f.Valid.Len() + f.Test.Len(); rows != d.Labels.Len() {
		t.Errorf("%d of %d labels are rows", rows, d.Labels.Len())
	}
}

func TestOnlyRelationsWithLabelsArePredicted(t *testing.T) {
	d := datasetOf(sdktest.Graph("a binds b\na treats c\nb treats c\n"))
	d.Labels = graph.Labelled(d.Edges.Unpack()[1:], nil)
	if c, err := Default().Resolve(d); err != nil || !slices.Equal(c.Relations, []string{"treats"}) {
		t.Errorf("the targets are %q, with the error %v", c.Relations, err)
	}
}

func TestKnownHasLabelsAndTwins(t *testing.T) {
	d := withLabels(tangled(), true)
	want := slices.Concat(d.Edges.Unpack(), class(d.Labels, 1))
	for _, edge := range want {
		if twin, has := map[int32]int32{near: near, treats: treatedBy, treatedBy: treats}[edge.Relation]; has {
			want = append(want, graph.Triple{Head: edge.Tail, Relation: twin, Tail: edge.Head})
		}
	}
	if !reflect.DeepEqual(Known(d, Default()), graph.SortedSet(want)) {
		t.Error("Known is not the edges and the true labels with their twins")
	}
}

func TestApplyEqualsFilterAndSort(t *testing.T) {
	all := sdktest.Random(1, sdktest.Shape{Nodes: 6, Edges: 25, Relations: 2}).Edges.Unpack()
	rapid.Check(t, func(t *rapid.T) {
		g, want := &graph.Graph{Weights: []float32{}}, &graph.Graph{}
		var e Edits
		for i, edge := range all {
			fate, weight := rapid.SampledFrom([]string{"kept", "removed", "added", "absent"}).Draw(t, "fate"), float32(i)
			if fate == "removed" {
				e.Removed = append(e.Removed, int32(g.Edges.Len()))
			}
			for list, holds := range map[*graph.Graph]bool{g: fate == "kept" || fate == "removed",
				want: fate == "kept" || fate == "added"} {
				if holds {
					list.Edges.Append(edge)
					list.Weights = append(list.Weights, weight)
				}
			}
			if fate == "added" {
				e.Added.Append(edge)
				e.AddedWeights = append(e.AddedWeights, weight)
			}
		}
		if got := e.Apply(g); !slices.Equal(got.Edges.Unpack(), want.Edges.Unpack()) ||
			!slices.Equal(got.Weights, want.Weights) {
			t.Fatalf("got %v, want %v", got.Edges, want.Edges)
		}
	})
}

func TestALargeGraphHasFewerRowsAndParts(t *testing.T) {
	for edges, want := range map[int][2]int{5000: {1, 5}, 150_000: {50_000, 3}, 400_000: {50_000, 1}} {
		c, err := Default().Resolve(datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: edges / 5, Edges: edges})))
		if got := [2]int{int(c.Examples), c.Parts}; err != nil || got != want {
			t.Errorf("%d edges give the examples and parts %v, want %v (%v)", edges, got, want, err)
		}
	}
}

func TestUntestableLinksAreCounted(t *testing.T) {
	d := tangled()
	linksAt := map[int32]set{}
	for link := range linkSet(d.Edges.Unpack()) {
		for _, node := range []int32{link.Head, link.Tail} {
			if linksAt[node] == nil {
				linksAt[node] = set{}
			}
			if link.Head != link.Tail {
				linksAt[node][link] = true
			}
		}
	}
	want := 0
	for link := range linkSet(d.Edges.Unpack()) {
		if link.Head != link.Tail && min(len(linksAt[link.Head]), len(linksAt[link.Tail])) == 1 {
			want++
		}
	}
	if got := foldOf(t, d, "task: classify", Request{}).Audit.Untestable; got != want || want == 0 {
		t.Errorf("%d links are called untestable, and %d are a node's only one", got, want)
	}
}

func TestBurstyTimesStillGiveALearnerRowsAndAGraph(t *testing.T) {
	for _, early := range []int{10, 3490} {
		d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 500, Edges: 5000}))
		for _, place := range stream(0, 0).Perm(d.Edges.Len()) {
			d.Times = append(d.Times, float64(sort.SearchInts([]int{early, 3500, 4000}, place+1)))
		}
		f := foldOf(t, d, "split: {kind: time}", learner)
		for _, part := range f.Parts {
			if edges := part.Edits.Apply(d.Graph).Edges.Len(); edges < 1750 || f.Audit.Train.Positives < 1750 {
				t.Errorf("%d early edges: a part's graph has %d edges, and the learner %+v", early, edges, f.Audit.Train)
			}
		}
	}
}
