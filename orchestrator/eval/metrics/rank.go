package metrics

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The sides of a triple that are ranked.
const (
	Head = "head"
	Tail = "tail"
)

// Ranked are test triples with the rank of each end among its candidates, from 1.
// The rank of an end that was not sought is NaN. Each triple has at least one rank.
type Ranked struct {
	graph.Triples
	HeadRanks, TailRanks []float64
}

// query is one end of a triple and its rank.
type query struct {
	graph.Triple
	// place is the triple's position.
	place  int32
	isTail bool
	rank   float64
}

func (q query) triple() graph.Triple { return q.Triple }

func (q query) position() int32 { return q.place }

func (query) members() (class uint8, count float64) { return positive, 1 }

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
				queries = append(queries, query{Triple: r.At(i), place: int32(i), isTail: side == 1, rank: rank})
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
func Rank(all *graph.Graph, r Ranked) Evaluation {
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

var ranking = scoring[query]{
	measures:   rankMetrics,
	isPositive: func(query) bool { return true },
	tooFew:     func([]query) bool { return false },
}

// meanOf makes a formula of what one rank is worth.
func meanOf(worth func(rank float64) float64) formula[query] {
	return func(queries []query, influence []float64) float64 {
		var sum float64
		for i := range queries {
			sum += worth(queries[i].rank)
		}
		count := float64(len(queries))
		for i := range influence {
			influence[i] = (worth(queries[i].rank) - sum/count) / count
		}
		return sum / count
	}
}

func hits(k float64) formula[query] {
	return meanOf(func(rank float64) float64 { return indicator(rank <= k) })
}

func indicator(holds bool) float64 {
	var n int
	if holds {
		n = 1
	}
	return float64(n)
}
