package model

import (
	"math"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk"
)

// Verdict is what the members say of one pair. Probability and Spread are NaN for a method that had
// no validation rows to be calibrated on.
type Verdict struct {
	Score       float64        `json:"score"` // the mean raw score
	Probability metrics.Number `json:"probability"`
	Spread      metrics.Number `json:"spread"` // the standard deviation of the members' probabilities
	Votes       int            `json:"votes"`  // the members that call it a link
	Members     int            `json:"members"`
}

// Merit orders pairs: the probability, or the raw score where there is none.
func (v Verdict) Merit() float64 {
	if v.Probability.Defined() {
		return float64(v.Probability)
	}
	return v.Score
}

// Accepted reports whether at least half of the members call the pair a link.
func (v Verdict) Accepted() bool { return 2*v.Votes >= v.Members }

// Aggregate adds up members' verdicts, row by row.
type Aggregate struct {
	pairs sdk.Pairs
	rows  []sums
}

type sums struct {
	score, probability, square float64
	votes, members             int
}

// NewAggregate starts an aggregate of some pairs.
func NewAggregate(pairs sdk.Pairs) *Aggregate {
	return &Aggregate{pairs: pairs, rows: make([]sums, pairs.Len())}
}

// Add counts one member's scores, but for the rows that skip, unless nil, picks. The same order of members gives
// the same bits.
func (a *Aggregate) Add(scores []float32, decision metrics.Decision, skip func(row int) bool) {
	for i, score := range scores {
		if skip != nil && skip(i) {
			continue
		}
		relation, row := a.pairs.At(i).Relation, &a.rows[i]
		row.members++
		p := decision.Probability(relation, score)
		row.score += float64(score)
		row.probability += p
		row.square += p * p
		if decision.Accepts(relation, score) {
			row.votes++
		}
	}
}

// At is the verdict on row i.
func (a *Aggregate) At(i int) Verdict {
	row, n := a.rows[i], float64(a.rows[i].members)
	mean := row.probability / n
	return Verdict{
		Score: row.score / n, Probability: metrics.Number(mean),
		Spread: metrics.Number(math.Sqrt(max(row.square/n-mean*mean, 0))),
		Votes:  row.votes, Members: row.members,
	}
}
