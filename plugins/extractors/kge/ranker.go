package kge

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A ranker ranks both ends of some validation positives among candidates, with known answers left out.
type ranker struct {
	*model
	queries    []validQuery
	candidates []int32
	// batches cut the queries into runs that can be scored against the same keys.
	batches [][2]int
}

// A validQuery is one end of a validation positive, to be ranked.
type validQuery struct {
	queryType
	anchor, answer int32
	// known lists the anchor's answers in the graph and in the validation set, each in ascending order, and
	// then the anchor itself unless the relation has self-loops. None of them is a negative.
	known [3][]int32
}

// newRanker draws at most so many positives and candidates.
func newRanker(
	m *model, groups []queryGroup, positives []sdk.Triple, maxPositives, maxCandidates int, r parallel.Rand,
) *ranker {
	k := &ranker{model: m, candidates: make([]int32, m.tables[nodeTable].Rows)}
	for i := range k.candidates {
		k.candidates[i] = int32(i)
	}
	k.candidates = subset(&r, k.candidates, maxCandidates, cmp.Compare)

	type anchored struct {
		queryType
		anchor int32
	}
	heldOut := map[anchored][]int32{}
	for _, p := range m.queriesOf(positives) {
		heldOut[anchored{p.queryType, p.anchor}] = append(heldOut[anchored{p.queryType, p.anchor}], p.answer)
	}
	k.queries = m.queriesOf(subset(&r, positives, maxPositives, sdk.Triple.Compare))
	keySets := make([]int, len(k.queries))
	for i := range k.queries {
		p := &k.queries[i]
		group := &groups[p.index()]
		p.known = [3][]int32{group.answersTo(p.anchor), heldOut[anchored{p.queryType, p.anchor}]}
		if !group.selfLoops {
			p.known[2] = []int32{p.anchor}
		}
		if m.projection != nil {
			keySets[i] = p.index()
		}
	}
	k.batches = cut(keySets, queriesAtOnce)
	return k
}

const queriesAtOnce, candidatesAtOnce = 128, 512

// subset is at most n of the items, sorted.
func subset[T any](r *parallel.Rand, items []T, n int, compare func(a, b T) int) []T {
	items = slices.Clone(items)
	parallel.Shuffle(r, items)
	items = items[:min(n, len(items))]
	slices.SortFunc(items, compare)
	return items
}

func (m *model) queriesOf(triples []sdk.Triple) []validQuery {
	var queries []validQuery
	for _, t := range triples {
		queries = append(queries,
			validQuery{queryType: m.queryTypeOf(t.Relation, tail), anchor: t.Head, answer: t.Tail},
			validQuery{queryType: m.queryTypeOf(t.Relation, head), anchor: t.Tail, answer: t.Head})
	}
	slices.SortFunc(queries, func(a, b validQuery) int {
		return cmp.Or(cmp.Compare(a.index(), b.index()), cmp.Compare(a.anchor, b.anchor),
			cmp.Compare(a.answer, b.answer))
	})
	return queries
}

// ranks gives each query's rank. Where the candidates are a sample, it is scaled up to all nodes.
func (k *ranker) ranks(ctx context.Context, team *parallel.Team) ([]float64, error) {
	ranks := make([]float64, len(k.queries))
	encoders := k.encoders(team.Size())
	scores := make([]buffer, team.Size())
	return ranks, team.For(ctx, len(k.batches), func(worker, i int) {
		from, to := k.batches[i][0], k.batches[i][1]
		k.rank(ranks[from:to], k.queries[from:to], &encoders[worker], &scores[worker])
	})
}

func (k *ranker) rank(ranks []float64, queries []validQuery, e *encoder, memory *buffer) {
	vectors, targets := sdk.NewMatrix(len(queries), k.width()), make([]float32, len(queries))
	for i, p := range queries {
		copy(vectors.Row(i), e.queries(p.queryType, []int32{p.anchor}).Data)
		targets[i] = k.similarity.pair(vectors.Row(i), e.keys(p.queryType, []int32{p.answer}).Data)
	}
	for candidates := range slices.Chunk(k.candidates, candidatesAtOnce) {
		scores := memory.shape(len(queries), len(candidates))
		k.similarity.grid(kernel.Of(scores), vectors, e.keys(queries[0].queryType, candidates))
		for i, p := range queries {
			for _, known := range p.known {
				exclude(scores.Row(i), candidates, known)
			}
			atLeast, _ := kernel.Count(scores.Row(i), targets[i], targets[i])
			ranks[i] += float64(atLeast)
		}
	}
	for i, better := range ranks {
		ranks[i] = 1 + better*float64(k.tables[nodeTable].Rows)/float64(len(k.candidates))
	}
}

func exclude(scores []float32, candidates, known []int32) {
	first, _ := slices.BinarySearch(known, candidates[0])
	for _, node := range known[first:] {
		if at, found := slices.BinarySearch(candidates, node); found {
			scores[at] = excluded
		} else if at == len(candidates) {
			return
		}
	}
}
