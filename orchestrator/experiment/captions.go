package experiment

import (
	"fmt"
	"sync"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
)

// captions say for which dataset and method a stage works, and what that method's best trial is so far.
// They are safe for concurrent use.
type captions struct {
	*Experiment
	mu   sync.Mutex
	seen map[*runner.Stage]bool
	// owners has, by a stage's order, the first that needed it.
	owners    map[int]studyRepeat
	standings map[studyRepeat]standing
}

type studyRepeat struct {
	study  *plan.Study
	repeat int
}

// standing is how far a repeat's choice has got.
type standing struct {
	ended int
	best  *record.Trial
}

func (e *Experiment) newCaptions() *captions {
	return &captions{
		Experiment: e, seen: map[*runner.Stage]bool{},
		owners: map[int]studyRepeat{}, standings: map[studyRepeat]standing{},
	}
}

// claim gives a trial a stage and all that it needs, except what another has.
func (c *captions) claim(t *plan.Trial, last *runner.Stage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	plan.Walk(last, c.seen, func(s *runner.Stage) { c.owners[s.Order] = studyRepeat{t.Study, t.Repeat} })
}

func (c *captions) noteTrial(study *plan.Study, t record.Trial) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := studyRepeat{study, t.Repeat}
	s, trials := c.standings[key], []record.Trial{t}
	if s.best != nil {
		trials = []record.Trial{*s.best, t}
	}
	c.standings[key] = standing{s.ended + 1, record.BestTrial(trials, study.Select)}
}

func (c *captions) of(job *runner.Job) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner, known := c.owners[job.Order]
	if !known {
		return job.Label
	}
	study := owner.study
	caption, labelled := study.Condition[spec.DatasetKey].(string)
	if !labelled {
		caption = c.DataOf(study).Summary.Name
	}
	if job.Kind != stages.KindFold && job.Kind != stages.KindGraph { // these serve all methods
		caption += ", " + study.Method
	}
	caption += ": " + job.Label
	if s := c.standings[owner]; s.best != nil && len(study.Candidates) > 1 && job.Kind != stages.KindTest {
		caption += fmt.Sprintf(" (best of %s: %s %s)",
			text.Count(s.ended, "trial"), study.Select, compare.Figure(study.Select, s.best.Valid[study.Select]))
	}
	return caption
}
