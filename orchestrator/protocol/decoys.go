package protocol

import (
	"math/rand/v2"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Decoys are pairs that are made of the ends of a fold's held-out negatives, as its matched negatives are of the
// positives' ends. In a list that lacks them, a pair whose ends stand twice is a positive. No metric counts them.
func Decoys(d *datasets.Dataset, c Config, fold *Fold, request Request) graph.Triples {
	rng := rand.New(rand.NewPCG(uint64(request.Seed), ^uint64(request.Repeat)))
	taken := set{}
	// No true edge can be a decoy, so a false one would stand out if it were.
	for _, list := range []graph.Triples{
		fold.Valid.Triples, fold.Test.Triples, fold.Matched, fold.ValidMatched, fold.Edits.Added,
	} {
		for _, t := range list.Unpack() {
			taken[t] = true
		}
	}
	var decoys []graph.Triple
	for k, rows := range []graph.Examples{fold.Valid, fold.Test} {
		matched, positives := []graph.Triples{fold.ValidMatched, fold.Matched}[k], rows.Positives()
		added := matched.Filter(func(i int) bool { return !rows.Contains(matched.At(i)) })
		negatives := rows.Filter(func(i int) bool { return rows.Labels[i] == 0 })
		for _, group := range byRelation(negatives.Unpack()) {
			// More negatives with a decoy than positives with a match would mark the negatives in turn.
			count := func(list graph.Triples) int { return list.Slice(list.Span(group[0].Relation)).Len() }
			if n := min(len(group), len(group)*count(added)/max(count(positives), 1)); n > 0 {
				decoys = append(decoys, exchangeTails(d, shuffled(group, rng)[:n], c.hasSwapPartners(), taken, rng)...)
			}
		}
	}
	return graph.SortedSet(decoys)
}

// exchangeTails follows permuteTails or, if each pair is to move only once, swapTails. So decoys and matched negatives
// form the same cycles. It changes pairs.
func exchangeTails(
	d *datasets.Dataset, pairs []graph.Triple, once bool, taken set, rng *rand.Rand,
) (made []graph.Triple) {
	moved := make([]bool, len(pairs))
	for i, t := range pairs {
		pairs[i], _ = orient(d.Schema, nil, t, rng)
	}
	fitting := d.Fitting(pairs[0].Relation)
	admits := func(t, old graph.Triple) bool {
		key := d.Canonical(t)
		return t.Head != t.Tail && !taken[key] && !d.Knows(key) &&
			(fitting.Has(t.Head, t.Tail) || !fitting.Has(old.Head, old.Tail))
	}
	for i := range pairs {
		for try := 0; try < triesPerTurn && !moved[i]; try++ {
			j := rng.IntN(len(pairs))
			one, other := pairs[i], pairs[j]
			one.Tail, other.Tail = other.Tail, one.Tail
			if i != j && (!once || !moved[j]) && admits(one, pairs[i]) && admits(other, pairs[j]) {
				pairs[i], pairs[j], moved[i], moved[j] = one, other, true, true
				taken[d.Canonical(one)], taken[d.Canonical(other)] = true, true
			}
		}
	}
	for i, t := range pairs {
		if moved[i] {
			made = append(made, d.Canonical(t))
		}
	}
	return made
}
