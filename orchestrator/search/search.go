package search

import (
	"math"
	"slices"
)

// factor is that by which each rung has more budget and fewer trials than the one before.
const factor = 3

// Budgets lists the shares of its training at which a trial is validated, one for each rung.
func Budgets(halving bool) []float64 {
	if halving {
		return []float64{1.0 / (factor * factor), 1.0 / factor, 1}
	}
	return []float64{1}
}

// Step is a trial at a rung. Trials are numbered from 0, in the order in which they were proposed.
type Step struct {
	Number, Rung int
	Point        Point
}

// Search takes a strategy's points through the rungs of successive halving.
//
// A trial goes on from a rung if it is among the best third there, of itself and the trials before it. So the first
// trial is never pruned. Each decision waits for all the results that it rests on, and rests on no later trial: the
// steps are the same in whatever order their losses are told, and those of a shorter search are part of a longer one.
// A Search is not safe for concurrent use.
type Search struct {
	strategy Strategy
	rungs    []rung
	trials   []trial
	// told counts the results that the strategy has.
	told      int
	exhausted bool
}

// rung has the losses, in ascending order, of the trials before next that reached it.
type rung struct {
	losses []float64
	next   int
}

type trial struct {
	Step
	// losses has one for each rung that was told.
	losses []float64
	ended  bool
}

// New begins a search with some rungs. With one, nothing is pruned.
func New(strategy Strategy, rungs int) *Search {
	return &Search{strategy: strategy, rungs: make([]rung, rungs-1)}
}

// Tell gives the loss of a step, which is NaN if it failed. A trial ends with a failure, and with its last rung.
func (s *Search) Tell(step Step, loss float64) (ended bool) {
	t := &s.trials[step.Number]
	t.ended = math.IsNaN(loss) || step.Rung == len(s.rungs)
	if math.IsNaN(loss) {
		loss = math.Inf(1)
	}
	t.losses = append(t.losses, loss)
	return t.ended
}

// Ask gives the steps that can be taken now, and the numbers of the trials that are newly pruned. The search is over
// when it gives no step and all have been told.
func (s *Search) Ask() (steps []Step, pruned []int) {
	for k := range s.rungs {
		for r := &s.rungs[k]; r.next < len(s.trials); r.next++ {
			t := &s.trials[r.next]
			if len(t.losses) <= k && !t.ended {
				break
			}
			switch {
			case t.ended:
			case r.admit(t.losses[k]):
				t.Rung++
				steps = append(steps, t.Step)
			default:
				t.ended = true
				pruned = append(pruned, t.Number)
			}
		}
	}
	for !s.exhausted && s.inform() {
		point, ok := s.strategy.Ask()
		if s.exhausted = !ok; ok {
			step := Step{Number: len(s.trials), Point: point}
			s.trials = append(s.trials, trial{Step: step})
			steps = append(steps, step)
		}
	}
	return steps, pruned
}

// admit adds a loss, and reports whether it is among the best. Of equals, the earlier is better.
func (r *rung) admit(loss float64) bool {
	better, _ := slices.BinarySearchFunc(r.losses, loss, func(other, loss float64) int {
		if other <= loss {
			return -1
		}
		return 1
	})
	r.losses = slices.Insert(r.losses, better, loss)
	return better < max(len(r.losses)/factor, 1)
}

// inform tells the strategy the results that it needs and no others, and reports whether it has them all.
func (s *Search) inform() bool {
	for ; s.told < s.strategy.Needs(); s.told++ {
		t := s.trials[s.told]
		if !t.ended {
			return false
		}
		result := Result{Rung: t.Rung, Loss: t.losses[t.Rung]}
		if math.IsInf(result.Loss, 1) {
			result.Rung = 0
		}
		s.strategy.Tell(result)
	}
	return true
}
