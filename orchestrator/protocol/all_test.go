package protocol

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// freeLinks lists the links that fit a relation of the tangled dataset and that it lacks.
func freeLinks(d *datasets.Dataset, relations ...int32) set {
	known, free := linkSet(d.Edges.Unpack()), set{}
	for _, relation := range relations {
		heads, tails := d.Sides(relation)
		for _, head := range heads {
			for _, tail := range tails {
				link := linkOf(graph.Triple{Head: head, Relation: relation, Tail: tail})
				if head != tail && !known[link] && !slices.Equal(d.TypesOf(head), d.TypesOf(tail)) == (relation != near) {
					free[link] = true
				}
			}
		}
	}
	return free
}

func TestAllTestsEachFreePairOnceInKFold(t *testing.T) {
	d, tested := tangled(), set{}
	const config = "relations: [binds, near, treats, treated_by], imbalance: all, " +
		"split: {kind: kfold, repeats: 3, cover: false}"
	for repeat := range 3 {
		f := foldOf(t, d, config, Request{Seed: 1, Repeat: repeat})
		for _, pair := range class(f.Test, 0) {
			if tested[linkOf(pair)] {
				t.Fatalf("%v is tested twice", pair)
			}
			tested[linkOf(pair)] = true
		}
	}
	if free := freeLinks(d, binds, near, treats); !maps.Equal(tested, free) {
		t.Errorf("%d links are tested, and %d are free", len(tested), len(free))
	}
}

func TestAllKeepsThePartsApart(t *testing.T) {
	d := tangled()
	free := freeLinks(d, treats)
	for _, more := range []string{
		"split: {cover: false}", "split: {kind: cold-head}", "split: {kind: time}", "noise: '1:1', split: {cover: false}",
		"graph: without-examples, split: {cover: false, repeats: 1}",
	} {
		f, seen := foldOf(t, d, "relations: [treats], imbalance: all, "+more, learner), set{}
		for _, pair := range slices.Concat(class(f.Test, 0), class(f.Valid, 0), class(f.Train, 0)) {
			if seen[pair] || !free[pair] || f.Edits.Added.Contains(pair) {
				t.Fatalf("%s: %v is a row twice, or not free", more, pair)
			}
			seen[pair] = true
		}
		// Matched negatives and false edges are no training rows, nor are the pairs of a head that cannot be cold.
		lacking, most := len(free)-len(seen), f.Matched.Len()+f.Edits.Added.Len()*(1+len(f.Parts))
		if lacking > most && f.Audit.Unit != HeadUnit {
			t.Errorf("%s: %d free pairs are in no part", more, lacking)
		}
		share, want := float64(f.Audit.Test.Negatives)/float64(len(free)), float64(f.Audit.Test.Positives)/200
		if math.Abs(share-want) > 0.05 {
			t.Errorf("%s: the test has %.2f of the free pairs and %.2f of the positives", more, share, want)
		}
	}
}

func TestAllGivesAColdNodeEachFreePair(t *testing.T) {
	d := tangled()
	f := foldOf(t, d, "relations: [treats], imbalance: {test: all}, split: {kind: cold-tail, cover: false}", learner)
	want, cold := freeLinks(d, treats), f.Test.Positives().Tail
	maps.DeleteFunc(want, func(link graph.Triple, _ bool) bool { return !slices.Contains(cold, link.Tail) })
	if got := setOf(class(f.Test, 0)); !maps.Equal(got, want) || f.Audit.Train.Negatives != f.Audit.Train.Positives {
		t.Errorf("%d test negatives in place of %d; training rows %v", len(got), len(want), f.Audit.Train)
	}
}

func TestListedAndUnlistedPairsMakeTheSet(t *testing.T) {
	var want []graph.Triple
	var all PairSet
	for relation := range int32(2) {
		grid := &PairGrid{Relation: relation, Heads: []int32{1, 4, 5, 9}, Tails: []int32{0, 2, 3, 6, 7}}
		grid.mark(func(t graph.Triple) bool {
			if hashOf(t)%3 > 0 {
				want = append(want, t)
			}
			return hashOf(t)%3 > 0
		})
		all = append(all, grid)
	}
	got, rest := all.list(7, stream(1, 0))
	if len(got) != 7 || rest.Len() != len(want)-7 {
		t.Errorf("listed %d and left %d of %d", len(got), rest.Len(), len(want))
	}
	for tile := range rest.Tiles(4) {
		got = append(got, tile.Unpack()...)
	}
	if slices.SortFunc(got, graph.Triple.Compare); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
