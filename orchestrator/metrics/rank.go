package metrics

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// The sides of a triple that are ranked.
const (
	Head = "head"
	Tail = "tail"
)

// Ranked are test triples with the rank of each end among its candidates, from 1.
// The rank of an end that was not sought is NaN. Each triple has at least one rank.
type Ranked struct {
	sdk.Triples
	HeadRanks, TailRanks []float64
}

// query is one end of a triple and its rank.
type query struct {
	sdk.Triple
	// place is the triple's position.
	place  int32
	weight int32
	isTail bool
	rank   float64
}

func (q query) triple() sdk.Triple { return q.Triple }

func (q query) side() string {
	if q.isTail {
		return Tail
	}
	return Head
}

func (r Ranked) queries() []query {
	queries := make([]query, 0, 2*r.Len())
	for side, ranks := range [][]float64{r.HeadRanks, r.TailRanks} {
		for i, rank := range ranks {
			if !math.IsNaN(rank) {
				queries = append(queries, query{Triple: r.At(i), place: int32(i), weight: 1, isTail: side == 1, rank: rank})
			}
		}
	}
	return queries
}

// Ranks lists the ranks of all ends that were sought.
func (r Ranked) Ranks() []float64 {
	return slices.DeleteFunc(slices.Concat(r.HeadRanks, r.TailRanks), math.IsNaN)
}

// Rank measures ranks as a whole and by part. All is the dataset's graph. Beside each category
// such as "1-N", ByGroup has its two sides, "1-N/head" and "1-N/tail", as papers report them.
func Rank(all *sdk.Graph, r Ranked) Evaluation {
	queries := r.queries()
	e := ranking.evaluate(all, queries)
	e.BySide = map[string]Values{}
	for side, ofSide := range partition(queries, query.side) {
		e.BySide[side] = ranking.overall(ofSide)
		for category, part := range byCategory(all, ofSide) {
			e.ByGroup[category+"/"+side] = ranking.overall(part)
		}
	}
	return e
}

var ranking = task[query]{
	pooled:     measureRanks,
	macros:     []string{MRR, Hits10},
	isPositive: func(query) bool { return true },
	tooFew:     func([]query) bool { return false },
}

func measureRanks(queries []query) Values {
	var total, ranks, reciprocals, hits1, hits3, hits10 float64
	for i := range queries {
		weight, rank := float64(queries[i].weight), queries[i].rank
		total += weight
		ranks += weight * rank
		reciprocals += weight / rank
		hits1 += weight * indicator(rank <= 1)
		hits3 += weight * indicator(rank <= 3)
		hits10 += weight * indicator(rank <= 10)
	}
	return Values{
		MR: Number(ranks / total), MRR: Number(reciprocals / total),
		Hits1: Number(hits1 / total), Hits3: Number(hits3 / total), Hits10: Number(hits10 / total),
	}
}

func indicator(holds bool) float64 {
	var n int
	if holds {
		n = 1
	}
	return float64(n)
}
