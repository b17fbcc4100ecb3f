package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/internal/number"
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
	// Standings go with the ranks of the heads and of the tails. Only [OfRanks] and [Queries] need them.
	Standings [2][]Standing
}

// Standing is what a rank does not tell of an answer.
type Standing struct {
	// Others counts the candidates that it was ranked against, and Tied those with its own score.
	Tied, Others int32
	// Query is a number that all answers of its query share.
	Query int32
}

// answer is one end of a triple and its rank.
type answer struct {
	graph.Triple
	// place is the triple's position.
	place  int32
	isTail bool
	rank   float64
	Standing
}

func (a answer) triple() graph.Triple { return a.Triple }

func (a answer) position() int32 { return a.place }

func (answer) members() (class uint8, count float64) { return positive, 1 }

func (a answer) side() string {
	if a.isTail {
		return Tail
	}
	return Head
}

func (r Ranked) answers() []answer {
	answers := make([]answer, 0, 2*r.Len())
	for side, ranks := range [][]float64{r.HeadRanks, r.TailRanks} {
		for i, rank := range ranks {
			if math.IsNaN(rank) {
				continue
			}
			a := answer{Triple: r.At(i), place: int32(i), isTail: side == 1, rank: rank}
			if r.Standings[side] != nil {
				a.Standing = r.Standings[side][i]
			}
			answers = append(answers, a)
		}
	}
	return answers
}

// Ranks lists the ranks of all ends that were sought.
func (r Ranked) Ranks() []float64 {
	return slices.DeleteFunc(slices.Concat(r.HeadRanks, r.TailRanks), math.IsNaN)
}

// BreakTies gives each answer one of the places of its tie, by a hash, in place of their mean.
func (r Ranked) BreakTies() {
	for side, ranks := range [][]float64{r.HeadRanks, r.TailRanks} {
		for i, rank := range ranks {
			if math.IsNaN(rank) {
				continue
			}
			t, tied := r.At(i), &r.Standings[side][i].Tied
			random := rand.New(rand.NewPCG(uint64(t.Head)<<32|uint64(t.Tail), uint64(t.Relation)<<1|uint64(side)))
			ranks[i] += float64(random.Int32N(*tied+1)) - float64(*tied)/2
			*tied = 0
		}
	}
}

// Rank measures ranks as a whole and by part. All is the dataset's graph. Beside each category
// such as "1-N", ByGroup has its two sides, "1-N/head" and "1-N/tail", as papers report them.
func Rank(all *graph.Graph, r Ranked) Evaluation { return evaluateAnswers(ranking, all, r) }

func evaluateAnswers(s scoring[answer], all *graph.Graph, r Ranked) Evaluation {
	answers := r.answers()
	e := s.evaluate(all, answers)
	e.BySide = map[string]Values{}
	for side, ofSide := range partition(answers, answer.side) {
		e.BySide[side] = s.overall(ofSide)
		for category, part := range byCategory(all, ofSide) {
			e.ByGroup[category+"/"+side] = s.overall(part)
		}
	}
	return e
}

var ranking = scoring[answer]{
	measures:   rankMetrics,
	isPositive: func(answer) bool { return true },
	tooFew:     func([]answer) bool { return false },
}

// meanOf makes a formula of what one row is worth.
func meanOf[R any](worth func(R) float64) formula[R] {
	return func(rows []R, influence []float64) float64 {
		var sum float64
		for i := range rows {
			sum += worth(rows[i])
		}
		count := float64(len(rows))
		for i := range influence {
			influence[i] = (worth(rows[i]) - sum/count) / count
		}
		return sum / count
	}
}

func hits(k float64) formula[answer] {
	return meanOf(func(a answer) float64 { return indicator(a.rank <= k) })
}

func indicator(holds bool) float64 { return float64(number.OneIf(holds)) }
