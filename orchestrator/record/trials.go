package record

import (
	"cmp"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// The states in which a trial ends.
const (
	// Complete says that it was validated at the full budget.
	Complete = "complete"
	// Pruned says that halving stopped it at a smaller one.
	Pruned = "pruned"
	Failed = "failed"
)

// Trial is one candidate in one repeat.
type Trial struct {
	Repeat int `json:"repeat"`
	// Number counts the repeat's trials from 0, in the order in which they were proposed.
	Number int            `json:"number"`
	Params map[string]any `json:"params"`
	State  string         `json:"state"`
	// Won says that the repeat chose it. No other trial was scored on test rows.
	Won bool `json:"won,omitempty"`
	// Budget is the share of its training that it had, and Valid its validation figures at that point.
	Budget float64                   `json:"budget"`
	Valid  map[string]metrics.Number `json:"valid,omitempty"`
	// Rungs has the selected metric at each budget, if halving gave it more than one.
	Rungs []Rung `json:"rungs,omitempty"`
	// Seconds is the time of its stages when they ran. One that trials share counts for the first of them.
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error,omitempty"`
}

// Rung is a trial's figure after a share of its training.
type Rung struct {
	Budget float64        `json:"budget"`
	Value  metrics.Number `json:"value"`
}

// Search says what `sweep.search` varied.
type Search struct {
	// Trials is the number that the spec asked for.
	Trials  int  `json:"trials"`
	Halving bool `json:"halving"`
	// Once says that only the first repeat searched, and the others trained its winner.
	Once bool   `json:"once"`
	Axes []Axis `json:"axes"`
	// Edges lists the winners' params that lie at an end of their range, beyond which a better value may be.
	Edges []Edge `json:"edges,omitempty"`
}

// Axis is a key of a trial's params, with its list of values or its range.
type Axis struct {
	Key    string  `json:"key"`
	Values []any   `json:"values,omitempty"`
	Min    float64 `json:"min,omitempty"`
	Max    float64 `json:"max,omitempty"`
	Log    bool    `json:"log,omitempty"`
	Whole  bool    `json:"whole,omitempty"`
	// When has the values that another key must have for this one to be varied. Other trials' params lack it.
	When map[string][]any `json:"when,omitempty"`
}

// Edge is a param of some repeats' winners at one end of its range.
type Edge struct {
	Key string `json:"key"`
	// End is "min" or "max", and Bound the range's value there.
	End     string  `json:"end"`
	Bound   float64 `json:"bound"`
	Repeats []int   `json:"repeats"`
}

// Tuned reports whether the result's settings were chosen among several.
func (r *Result) Tuned() bool { return r.Search != nil || len(r.Candidates) > 1 }

// AllTrials lists the trials by repeat and number. Where the record has none, they follow from its candidates, without
// their seconds.
func (r *Result) AllTrials() []Trial {
	if r.Trials != nil {
		return r.Trials
	}
	var trials []Trial
	for repeat := range r.Repeats {
		for number, c := range r.Candidates {
			t := Trial{
				Repeat: repeat, Number: number, Params: c.Params, State: Complete, Budget: 1,
				Won: r.Repeats[repeat].Candidate == number, Valid: map[string]metrics.Number{},
			}
			for name, estimate := range c.Valid {
				if repeat < len(estimate.Values) && estimate.Values[repeat].Defined() {
					t.Valid[name] = estimate.Values[repeat]
				}
			}
			if c.Error != nil && len(t.Valid) == 0 {
				t.State, t.Error = Failed, *c.Error
			}
			trials = append(trials, t)
		}
	}
	return trials
}

// BestTrial is the best by a validation metric among the trials with the largest budget.
// It is nil if none has a figure.
func BestTrial(trials []Trial, metric string) (best *Trial) {
	for i, t := range trials {
		value, measured := t.Valid[metric]
		switch {
		case !measured || !value.Defined():
		case best == nil, t.Budget > best.Budget:
			best = &trials[i]
		case t.Budget == best.Budget && metrics.Better(metric, value, best.Valid[metric]):
			best = &trials[i]
		}
	}
	return best
}

// TrialOrder orders trials by repeat and number, as a result lists them.
func TrialOrder(a, b Trial) int { return cmp.Or(a.Repeat-b.Repeat, a.Number-b.Number) }
