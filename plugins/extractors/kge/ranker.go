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
	probes     []probe
	candidates []int32
	// groups cut the probes into runs that can be scored against the same keys.
	groups [][2]int
}

type probe struct {
	question
	anchor, answer int32
	// known lists the anchor's answers in the graph and in the validation set, each in ascending order, and
	// then the anchor itself unless the relation has self-loops. None of them is a rival.
	known [3][]int32
}

// newRanker draws at most so many positives and candidates.
func newRanker(m *model, lessons []lesson, positives []sdk.Triple, maxPositives, maxCandidates int, r parallel.Rand) *ranker {
	k := &ranker{model: m, candidates: make([]int32, m.tables[nodeTable].Rows)}
	for i := range k.candidates {
		k.candidates[i] = int32(i)
	}
	k.candidates = subset(&r, k.candidates, maxCandidates, cmp.Compare)

	type asking struct {
		question
		anchor int32
	}
	heldOut := map[asking][]int32{}
	for _, p := range m.probesOf(positives) {
		heldOut[asking{p.question, p.anchor}] = append(heldOut[asking{p.question, p.anchor}], p.answer)
	}
	k.probes = m.probesOf(subset(&r, positives, maxPositives, sdk.Triple.Compare))
	group := make([]int, len(k.probes))
	for i := range k.probes {
		p := &k.probes[i]
		l := &lessons[p.lesson()]
		p.known = [3][]int32{l.answersTo(p.anchor), heldOut[asking{p.question, p.anchor}]}
		if !l.selfLoops {
			p.known[2] = []int32{p.anchor}
		}
		if m.projection != nil {
			group[i] = p.lesson()
		}
	}
	k.groups = cut(group, probesAtOnce)
	return k
}

const probesAtOnce, candidatesAtOnce = 128, 512

// subset is at most n of the items, sorted.
func subset[T any](r *parallel.Rand, items []T, n int, compare func(a, b T) int) []T {
	items = slices.Clone(items)
	parallel.Shuffle(r, items)
	items = items[:min(n, len(items))]
	slices.SortFunc(items, compare)
	return items
}

func (m *model) probesOf(triples []sdk.Triple) []probe {
	var probes []probe
	for _, t := range triples {
		probes = append(probes,
			probe{question: m.ask(t.Relation, tail), anchor: t.Head, answer: t.Tail},
			probe{question: m.ask(t.Relation, head), anchor: t.Tail, answer: t.Head})
	}
	slices.SortFunc(probes, func(a, b probe) int {
		return cmp.Or(cmp.Compare(a.lesson(), b.lesson()), cmp.Compare(a.anchor, b.anchor), cmp.Compare(a.answer, b.answer))
	})
	return probes
}

// ranks gives each probe's rank. Where the candidates are a sample, it is scaled up to all nodes.
func (k *ranker) ranks(ctx context.Context, team *parallel.Team) ([]float64, error) {
	ranks := make([]float64, len(k.probes))
	encoders, scores := k.encoders(team.Size()), make([]buffer, team.Size())
	return ranks, team.For(ctx, len(k.groups), func(worker, i int) {
		from, to := k.groups[i][0], k.groups[i][1]
		k.rank(ranks[from:to], k.probes[from:to], &encoders[worker], &scores[worker])
	})
}

func (k *ranker) rank(ranks []float64, probes []probe, e *encoder, memory *buffer) {
	queries, targets := sdk.NewMatrix(len(probes), k.width()), make([]float32, len(probes))
	for i, p := range probes {
		copy(queries.Row(i), e.queries(p.question, []int32{p.anchor}).Data)
		targets[i] = k.metric.pair(queries.Row(i), e.keys(p.question, []int32{p.answer}).Data)
	}
	for candidates := range slices.Chunk(k.candidates, candidatesAtOnce) {
		scores := memory.shape(len(probes), len(candidates))
		k.metric.grid(kernel.Of(scores), queries, e.keys(probes[0].question, candidates))
		for i, p := range probes {
			for _, known := range p.known {
				exclude(scores.Row(i), candidates, known)
			}
			ranks[i] += float64(countAtLeast(scores.Row(i), targets[i]))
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

func countAtLeast(scores []float32, target float32) (count int) {
	if kernel.Max(scores) < target {
		return 0
	}
	for _, score := range scores {
		if score >= target {
			count++
		}
	}
	return count
}
