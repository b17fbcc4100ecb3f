package experiment

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// clock adds up the time and the notes of stages, each once.
type clock struct {
	runner  *runner.Runner
	seen    map[*runner.Stage]bool
	counted map[*cache.Journal]bool
	seconds record.Seconds
	notes   []string
}

func newClock(r *runner.Runner) *clock {
	return &clock{runner: r, seen: map[*runner.Stage]bool{nil: true}, counted: map[*cache.Journal]bool{nil: true}}
}

// secondsOf adds a trial, and gives the time of the stages that are new with it.
func (c *clock) secondsOf(a *attempt) float64 {
	before := c.seconds.Total()
	c.seen[a.trial().Study.Data] = true
	plan.Walk(a.trial().Validate, c.seen, c.add)
	for _, t := range a.rungs[:len(a.rungs)-1] {
		// The time of a training at its last rung includes that at the others.
		resumed := stages.KindFit
		if t.Candidate.Learner != nil && t.Candidate.Learner.Halved {
			resumed = stages.KindLearn
		}
		plan.Walk(t.Validate, c.seen, func(s *runner.Stage) {
			if s.Kind != resumed {
				c.add(s)
			}
		})
	}
	return c.seconds.Total() - before
}

func (c *clock) add(s *runner.Stage) {
	const mostNotes = 20
	journal := c.runner.Journal(s)
	if c.counted[journal] {
		return
	}
	c.counted[journal] = true
	switch s.Kind {
	case stages.KindFit, stages.KindHardNegatives, stages.KindExtract:
		c.seconds.Extract += journal.Seconds
	case stages.KindLearn, stages.KindBlend:
		c.seconds.Learn += journal.Seconds
	case stages.KindValidate, stages.KindTest:
		c.seconds.Evaluate += journal.Seconds
	}
	for _, note := range journal.Notes {
		if len(c.notes) < mostNotes && !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
	}
}
