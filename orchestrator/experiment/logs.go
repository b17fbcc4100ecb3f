package experiment

import (
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
)

// logKeeper writes what stages print into a run's record as it comes. It is safe for concurrent use.
type logKeeper struct {
	*recorder
	mu sync.Mutex
	// seen has, for each result, the stages that one of its trials has claimed.
	seen map[int]map[*runner.Stage]bool
	// owners and written go by a stage's order.
	owners  map[int][]record.Log
	written map[int]bool
	warned  bool
}

func newLogKeeper(r *recorder) *logKeeper {
	return &logKeeper{
		recorder: r, seen: map[int]map[*runner.Stage]bool{}, owners: map[int][]record.Log{}, written: map[int]bool{},
	}
}

// claim has a stage and all that it needs listed under a trial, except what an earlier trial of the result has.
func (k *logKeeper) claim(result int, t *plan.Trial, last *runner.Stage) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.seen[result] == nil {
		k.seen[result] = map[*runner.Stage]bool{}
	}
	plan.Walk(last, k.seen[result], func(s *runner.Stage) {
		owner := record.Log{
			Result: result, Repeat: t.Repeat, Trial: t.Number, Params: t.Candidate.Params, Stage: s.Group, Order: s.Order,
		}
		k.owners[s.Order] = append(k.owners[s.Order], owner)
		if k.written[s.Order] {
			k.warn(k.draft.AddLog(owner))
		}
	})
}

func (k *logKeeper) printed(job *runner.Job, text string) { k.write(job, k.draft.AddPrinted, text) }

func (k *logKeeper) failed(job *runner.Job, err error) {
	k.write(job, k.draft.AddFailure, host.WithoutLastWords(err))
}

func (k *logKeeper) write(job *runner.Job, add func(order int, text string) error, text string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.warn(add(job.Order, text))
	if k.written[job.Order] {
		return
	}
	k.written[job.Order] = true
	for _, owner := range k.owners[job.Order] {
		k.warn(k.draft.AddLog(owner))
	}
	k.noteLog()
}

// warn tells of the first log that is lost, which is no reason to stop the run.
func (k *logKeeper) warn(err error) {
	if err != nil && !k.warned {
		k.warned = true
		k.Notef("what plugins print could not be kept: %v", err)
	}
}
