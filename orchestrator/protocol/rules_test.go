package protocol

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// protocols are the ways to classify and rank that every rule is tried on.
var protocols = []string{
	"task: classify", "relations: [treats]", "relations: [treated_by, near]", "split: {cover: false}",
	"split: {kind: kfold}", "split: {kind: time}", "split: {kind: cold-head}",
	"split: {kind: cold-tail}, relations: [treats]",
	"negatives: any", "negatives: corrupt", "negatives: corrupt, candidates: typed", "negatives: degree",
	"negatives: degree, split: {kind: cold-head}, relations: [treats]", "negatives: corrupt, split: {kind: cold-tail}",
	"graph: disjoint", "graph: disjoint, split: {kind: cold-head}, connected: 4", "examples: 0.3, parts: 2",
	"connected: 4", "noise: '1:1'", "noise: '2:1', noise_kind: uniform, relations: [binds]", "task: rank",
	"graph: without-examples, relations: [treats]", "graph: without-examples, examples: 0.4, noise: '1:1'",
	"graph: without-examples, examples: 0.5, split: {kind: kfold}, connected: 4",
	"graph: without-examples, examples: 0.5, split: {kind: time}",
	"graph: without-examples, relations: [treats], split: {kind: cold-head}",
	"graph: without-examples, relations: [treats], negatives: corrupt",
	"labels: given", "labels: typed, negatives: typed", "labels: kfold, split: {kind: kfold}",
	"labels: cold, split: {kind: cold-head}",
	"labels: pooled, graph: without-examples", "labels: noisy, noise: '1:1'",
}

// forEachProtocol gives a dataset with curated labels to the protocols that begin with "labels".
func forEachProtocol(t *testing.T, test func(t *testing.T, d *datasets.Dataset, config string)) {
	plain, curated := tangled(), withLabels(tangled(), true)
	for _, config := range protocols {
		t.Run(config, func(t *testing.T) {
			if strings.HasPrefix(config, "labels") {
				test(t, curated, config)
			} else {
				test(t, plain, config)
			}
		})
	}
}

func graphLinks(d *datasets.Dataset, f *Fold) set {
	return linkSet(f.Edits.Apply(d.Graph).Edges.Unpack())
}

func TestNoHeldOutLinkIsInTheGraph(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		for _, r := range []Request{learner, {Seed: 2, Repeat: 3}} {
			f := foldOf(t, d, config, r)
			edited := graphLinks(d, f)
			if f.Audit.Test.Positives == 0 || f.Audit.Valid.Positives == 0 {
				t.Fatalf("nothing is held out: %+v", f.Audit)
			}
			for _, row := range slices.Concat(f.Test.Unpack(), f.Valid.Unpack(), f.Matched.Unpack()) {
				if edited[linkOf(row)] {
					t.Fatalf("the graph holds %v or a twin of it", row)
				}
			}
		}
	})
}

// partsOf gives the training rows with the graphs on which they get their features.
func partsOf(f *Fold) []Part {
	if f.Parts == nil {
		return []Part{{Rows: f.Train, Edits: f.Edits}}
	}
	return f.Parts
}

func TestALearnersRowsAreNotEdges(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		f, rows := foldOf(t, d, config, learner), 0
		for _, part := range partsOf(f) {
			if positives := len(class(part.Rows, 1)); positives == 0 || positives == part.Rows.Len() {
				t.Fatalf("a class is missing: %+v", f.Audit.Train)
			}
			edited := linkSet(part.Edits.Apply(d.Graph).Edges.Unpack())
			for _, row := range slices.Concat(part.Rows.Unpack(), class(f.Test, 1), class(f.Valid, 1)) {
				if edited[linkOf(row)] {
					t.Fatalf("the graph of a part holds its own or a held-out row %v, or a twin of it", row)
				}
			}
			rows += part.Rows.Len()
		}
		if rows != f.Train.Len() {
			t.Errorf("the parts have %d of the %d rows", rows, f.Train.Len())
		}
	})
}

func TestNegativesAreFalseAndEachLinkIsOneRow(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		f := foldOf(t, d, config, learner)
		positive, overruled := linkSet(slices.Concat(d.Edges.Unpack(), class(d.Labels, 1))), linkSet(class(d.Labels, 0))
		seen := set{}
		check := func(row graph.Triple, label uint8) {
			if link := linkOf(row); seen[link] || row.Head == row.Tail || row != d.Canonical(row) ||
				(positive[link] && !overruled[link]) != (label == 1) {
				t.Fatalf("%v with label %d is repeated, a self-loop, not canonical or mislabelled", row, label)
			}
		}
		for i, part := range []graph.Examples{f.Train, f.Valid, f.Test} {
			if i == 0 && config == "task: rank" { // its negatives are blind to held-out pairs
				part = graph.Labelled(class(part, 1), nil)
			}
			if i == 2 { // matched negatives may be test rows, but no others
				for _, row := range f.Matched.Unpack() {
					check(row, 0)
				}
			}
			if !slices.IsSortedFunc(part.Unpack(), graph.Triple.Compare) {
				t.Fatal("the order of the rows can tell their labels")
			}
			for k, row := range part.Unpack() {
				check(row, part.Labels[k])
				seen[linkOf(row)] = true
			}
		}
	})
}

func TestTheMissingTwinOfAPositiveIsNoNegative(t *testing.T) {
	d := tangled()
	known := linkSet(d.Edges.Unpack())
	for _, relation := range []string{"treated_by", "near"} {
		for repeat := range 10 {
			f := foldOf(t, d, "relations: ["+relation+"], imbalance: '1:30'", Request{Repeat: repeat})
			if twins := filter(class(f.Test, 0), func(t graph.Triple) bool { return known[linkOf(t)] }); len(twins) > 0 {
				t.Fatalf("%v are twins of positives", twins)
			}
		}
	}
}

func TestNegativesFitTheRelationsTypes(t *testing.T) {
	d := tangled()
	for _, config := range []string{"imbalance: '1:5'", "negatives: degree", "negatives: corrupt, candidates: typed",
		"noise: '1:2', noise_kind: uniform"} {
		f := foldOf(t, d, config, learner)
		for _, row := range slices.Concat(class(f.Train, 0), class(f.Test, 0), f.Matched.Unpack(), f.Edits.Added.Unpack()) {
			if !slices.Contains(d.Relations[row.Relation].Joins, [2]int32{d.TypesOf(row.Head)[0], d.TypesOf(row.Tail)[0]}) {
				t.Fatalf("%s: %v joins the wrong types", config, row)
			}
		}
	}
}

func TestTrainingNegativesNestAndLeaveTheRestAlone(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		few := foldOf(t, d, config+", imbalance: {train: '1:1', test: '1:1'}", learner)
		many := foldOf(t, d, config+", imbalance: {train: '1:2', test: '1:1'}", learner)
		if n := many.Audit.Train; n.Negatives > 2*n.Positives || n.Negatives < 2*n.Positives*99/100 ||
			few.Audit.Train.Negatives != few.Audit.Train.Positives {
			t.Errorf("the ratios are %+v and %+v", few.Audit.Train, many.Audit.Train)
		}
		all := setOf(class(many.Train, 0))
		if missing := filter(class(few.Train, 0), func(row graph.Triple) bool { return !all[row] }); len(missing) > 0 {
			t.Errorf("1:2 lacks %v of 1:1", missing)
		}
		if !sameHeldOut(few, many) || !reflect.DeepEqual(few.Edits, many.Edits) {
			t.Error("the training ratio changes the graph or the held-out rows")
		}
	})
}

func sameHeldOut(a, b *Fold) bool {
	return reflect.DeepEqual([]any{a.Valid, a.Test, a.Matched}, []any{b.Valid, b.Test, b.Matched})
}

func TestAllMethodsGetTheSameHeldOutRows(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		want := foldOf(t, d, config, learner)
		variants := []*Fold{foldOf(t, d, config, Request{Seed: 1}), foldOf(t, d, config, Request{Seed: 1, Rows: true})}
		if !strings.Contains(config, "graph") && !strings.Contains(config, "connected") &&
			!strings.Contains(config, "examples") {
			for _, more := range []string{"graph: train", "graph: disjoint", "examples: 0.6", "parts: 3"} {
				variants = append(variants, foldOf(t, d, config+", "+more, learner))
			}
		}
		for i, got := range variants {
			if !sameHeldOut(got, want) {
				t.Errorf("variant %d has other rows", i)
			}
		}
	})
}

func TestAFoldDependsOnItsRequestAlone(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, d *datasets.Dataset, config string) {
		c, err := configOf(t, config).Resolve(d)
		testkit.Must(t, err)
		var group sync.WaitGroup
		folds := make([]*Fold, 3)
		for repeat := range folds {
			group.Go(func() { folds[repeat], _ = Make(d, c, Request{Repeat: repeat, Learner: true}) })
		}
		group.Wait()
		fresh := *d
		fresh.Graph = Edits{}.Apply(d.Graph)
		alone, err := Make(&fresh, c.ForFold(), Request{Repeat: 2, Learner: true})
		testkit.Must(t, err)
		if !reflect.DeepEqual(alone, folds[2]) {
			t.Error("the fold differs when it is made alone")
		}
		if reflect.DeepEqual(folds[0].Train, folds[1].Train) ||
			reflect.DeepEqual(folds[0].Train, foldOf(t, d, config, learner).Train) {
			t.Error("another repeat or seed gives the same rows")
		}
	})
}

// meanAUROC is how well degree tells the test positives from their negatives, and from the matched ones.
func meanAUROC(t *testing.T, d *datasets.Dataset, config string, r Request) (plain, matched float64) {
	const repeats = 4
	for r.Repeat = range repeats {
		f := foldOf(t, d, config, r)
		score := degreeProduct(f.Edits.Apply(d.Graph))
		plain += auroc(class(f.Test, 1), class(f.Test, 0), score) / repeats
		if f.Matched.Len() > 0 {
			matched += auroc(class(f.Test, 1), f.Matched.Unpack(), score) / repeats
		}
	}
	return plain, matched
}

func TestDegreeIsAtChanceWithoutStructure(t *testing.T) {
	shapes := map[string]sdktest.Shape{
		"dense":           {Nodes: 1500, Edges: 7500, Symmetric: 1},
		"isolated nodes":  {Nodes: 4000, Edges: 5000, Symmetric: 1},
		"sparse relation": {Nodes: 3000, Edges: 9000, Relations: 3},
	}
	for name, shape := range shapes {
		d := datasetOf(sdktest.Random(7, shape))
		for _, config := range []string{
			"relations: [r0]", "split: {kind: kfold}", "split: {kind: cold-head}", "graph: without-examples, examples: 0.4",
			"task: denoise", "task: denoise, unlabelled: untested",
			"task: denoise, noise_kind: uniform", "task: denoise, noise_kind: uniform, unlabelled: untested",
		} {
			if got, _ := meanAUROC(t, d, config, learner); math.Abs(got-0.5) > 0.03 {
				t.Errorf("%s, %s: degree has AUROC %.3f", name, config, got)
			}
		}
	}
}

func TestRewiredNegativesOfAColdSplitAreAsColdAsItsPositives(t *testing.T) {
	d := datasetOf(sdktest.Random(7, sdktest.Shape{Nodes: 1500, Edges: 10000, Symmetric: 1}))
	plain, matched := meanAUROC(t, d, "split: {kind: cold-head}, negatives: degree", learner)
	if math.Abs(plain-0.5) > 0.015 || math.Abs(matched-0.5) > 0.015 {
		t.Errorf("degree has AUROC %.3f, and %.3f matched", plain, matched)
	}
}

func TestMatchedNegativesTakePopularityAway(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	popular := func() int { return int(2000 * math.Pow(rng.Float64(), 2.5)) }
	var text strings.Builder
	for range 6000 {
		fmt.Fprintf(&text, "a%d:A r b%d:B\n", popular(), popular())
	}
	for _, symmetric := range [][]string{nil, {"r"}} {
		d := datasetOf(sdktest.Graph(text.String(), symmetric...))
		for _, config := range []string{"task: classify", "graph: without-examples, examples: 0.4",
			"task: denoise, noise_kind: uniform, unlabelled: untested"} {
			if plain, matched := meanAUROC(t, d, config, learner); plain < 0.65 || math.Abs(matched-0.5) > 0.03 {
				t.Errorf("%s: degree has AUROC %.3f, and %.3f matched", config, plain, matched)
			}
		}
	}
}
