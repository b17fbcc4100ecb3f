package rules

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	// mostValid bounds the validation links on which the aggregation is chosen, and with fewer than leastValid it is not.
	mostValid, leastValid = 2000, 20
	// mostNegatives is how many of a query's best wrong answers its answer is ranked among.
	mostNegatives = 40
)

// A shortlist has the answer to a validation query first, and then its hard negatives.
type shortlist []candidate

type candidate struct {
	node      int32
	score     float32
	frequency float32
	// votes has the best few of each kind.
	votes []vote
}

// choose changes one setting of an aggregation at a time, where that clearly raises the MRR of the validation links.
func (e *engine) choose(ctx context.Context, fit *sdk.ExtractorFit, g aggregation) (aggregation, error) {
	shortlists, err := e.shortlists(ctx, fit, g)
	if err != nil || len(shortlists) < 2*leastValid {
		return g, err
	}
	weights := []float32{0.01, 0.1, 0.3, 0.5, 0.7, 1}
	settings := []struct {
		name   string
		value  *float32
		values []float32
	}{
		{"discount", &g.Discount, []float32{breaksTies, 0.2, 0.4, 0.6, 0.8, 0.9, 1}},
		{"smoothing", &g.Smoothing, []float32{2, 5, 10, 20, 50, 100}},
		{"direct_weight", &g.Weights[direct], weights},
		{"closed_weight", &g.Weights[closed], weights},
		{"constant_weight", &g.Weights[constant], weights},
		{"dangling_weight", &g.Weights[dangling], weights},
		{"frequency_weight", &g.Frequency, []float32{0.001, 0.01, 0.1, 0.3, 1}},
	}
	current := g.reciprocalRanks(shortlists)
	for round, before := 0, (aggregation{}); round < 2 && g != before; round++ {
		before = g
		for _, s := range settings {
			best := *s.value
			for _, *s.value = range s.values {
				if ranks := g.reciprocalRanks(shortlists); clearlyAbove(ranks, current) {
					best, current = *s.value, ranks
				}
			}
			*s.value = best
			if err := ctx.Err(); err != nil {
				return g, err
			}
		}
	}
	for _, s := range settings {
		fit.Report.Metric(s.name, 0, float64(*s.value))
	}
	return g, nil
}

// clearlyAbove reports whether some values lead others by more than the standard error of the difference.
func clearlyAbove(values, others []float64) bool {
	sum, squares := 0.0, 0.0
	for i, value := range values {
		difference := value - others[i]
		sum += difference
		squares += difference * difference
	}
	return sum > math.Sqrt(squares)
}

func (g *aggregation) reciprocalRanks(shortlists []shortlist) []float64 {
	ranks := make([]float64, len(shortlists))
	for i, c := range shortlists {
		answer, rank := g.scoreOf(c[0]), 1.0
		for _, negative := range c[1:] {
			rank += float64(cmp.Compare(g.scoreOf(negative), answer)+1) / 2
		}
		ranks[i] = 1 / rank
	}
	return ranks
}

func (g *aggregation) scoreOf(c candidate) float32 {
	var t tally
	for _, v := range c.votes {
		t.add(g.weigh(v))
	}
	return float32(g.Frequency*c.frequency) + g.combine(&t)
}

// shortlists asks for both ends of a sample of the validation links. A query whose answer is not among the best under
// the given aggregation is left out: it would seem to gain from any change, since the nodes above it are missing.
func (e *engine) shortlists(ctx context.Context, fit *sdk.ExtractorFit, g aggregation) ([]shortlist, error) {
	valid := sdk.SortedSet(fit.Valid.Positives().Unpack())
	random := parallel.Stream(fit.Seed, validStream)
	links := parallel.Sample(&random, valid.Unpack(), mostValid)
	slices.SortFunc(links, sdk.Triple.Compare)
	shortlists, y := make([]shortlist, 2*len(links)), scoreLayout(g)
	err := e.inParallel(ctx, fit.Threads, len(shortlists), 1, func(a *applier, i int) {
		link := links[i/2]
		anchor, l, answer := link.Head, forward(link.Relation), link.Tail
		if i%2 == 1 {
			anchor, l, answer = answer, e.reverse(l), anchor
		}
		if _, isEdge := e.Find(link); !isEdge {
			shortlists[i] = a.shortlist(anchor, l, answer, valid, y)
		}
	})
	return slices.DeleteFunc(shortlists, func(c shortlist) bool { return c == nil }), err
}

func (a *applier) shortlist(anchor int32, l label, answer int32, valid sdk.Triples, y *layout) shortlist {
	var all shortlist
	fired := a.replay.of(a.answer(anchor, l))
	a.tally(anchor, l, fired, y, func(node int32, _ int, t *tally) {
		all = append(all, candidate{node: node, score: y.combine(t)})
	})
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.node, b.node))
	})
	var c shortlist
	for _, found := range all {
		link := l.Edge(a.Schema, anchor, found.node)
		if found.node == answer || !a.Edges.Contains(link) && !valid.Contains(link) {
			found.frequency = a.pairFrequency(link)
			c = append(c, found)
		}
		if len(c) > mostNegatives {
			break
		}
	}
	at := slices.IndexFunc(c, func(c candidate) bool { return c.node == answer })
	if at < 0 {
		return nil
	}
	c[0], c[at] = c[at], c[0]
	a.gatherVotes(fired, c, y)
	return c
}

// replay keeps the answers to a query, which are cheaper to read again than to find again.
type replay struct {
	votes []vote
	ends  []int
	nodes []int32
}

func (r *replay) of(all answers) answers {
	r.votes, r.ends, r.nodes = r.votes[:0], append(r.ends[:0], 0), r.nodes[:0]
	all(func(v vote, nodes []int32) {
		r.nodes = append(r.nodes, nodes...)
		r.votes, r.ends = append(r.votes, v), append(r.ends, len(r.nodes))
	})
	return func(visit func(v vote, nodes []int32)) {
		for i, v := range r.votes {
			visit(v, r.nodes[r.ends[i]:r.ends[i+1]])
		}
	}
}

// gatherVotes gives the candidates their votes.
func (a *applier) gatherVotes(fired answers, c shortlist, y *layout) {
	positions := make([]uint8, a.NumNodes()) // from 1
	for i, found := range c {
		positions[found.node] = uint8(i + 1)
	}
	fired(func(v vote, nodes []int32) {
		for _, node := range nodes {
			if at := positions[node]; at != 0 {
				c[at-1].votes = append(c[at-1].votes, v)
			}
		}
	})
	for i := range c {
		slices.SortFunc(c[i].votes, func(a, b vote) int {
			return cmp.Or(cmp.Compare(y.weigh(b), y.weigh(a)), cmp.Compare(a.correct, b.correct))
		})
		var kept [kinds]int
		c[i].votes = slices.Clone(slices.DeleteFunc(c[i].votes, func(v vote) bool {
			kept[v.kind]++
			return kept[v.kind] > mostVotes
		}))
	}
}
