package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/runner"
)

const (
	// Only the death of a job is learned from the controller, so it is asked only about a job that is silent.
	// The longer the silence, the rarer the questions.
	leastSqueueInterval, mostSqueueInterval = 3 * time.Second, time.Minute
	// stuckAfter is how long a job may be completing before its tasks go to another.
	stuckAfter = 30 * time.Second
	// visibleWithin is how long a network file system may hide what a node has written.
	visibleWithin = 90 * time.Second
	mostLosses    = 3
)

// job is a Slurm job as the driver knows it.
type job struct {
	handle
	name, dir string
	needs     runner.Needs
	inbox     mailbox[*runner.Task]
	outbox    mailbox[update]
	ready     bool
	// since is when it became ready, heard when it last wrote or else was submitted, and completing when it was
	// first seen in that state.
	since, heard, completing time.Time
	tasks                    map[string]*assignment
}

// assignment is a task that a job has been handed.
type assignment struct {
	task *runner.Task
	// request is nil for a task of an earlier driver that this one has not asked for yet.
	request        *request
	started, ended time.Time
}

// request holds the needs for which the job was submitted.
func (j *job) request() *mailbox[runner.Needs] {
	return &mailbox[runner.Needs]{path: filepath.Join(j.dir, needsFile)}
}

func (j *job) finish(key string, err error) {
	if r := j.tasks[key].request; r != nil {
		r.done <- err
	}
	delete(j.tasks, key)
}

// attach takes over the jobs of a driver that was killed.
func (e *Executor) attach() error {
	entries, err := os.ReadDir(e.dir)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), jobPrefix) {
			j := e.newJob(entry.Name())
			printed, err := os.ReadFile(filepath.Join(j.dir, handleFile))
			j.handle = handleIn(string(printed))
			if err != nil {
				j.cluster = os.Getenv("SBATCH_CLUSTERS")
			}
			for _, needs := range j.request().receive() {
				j.needs = needs
			}
			for _, task := range j.inbox.receive() {
				j.tasks[task.Key] = &assignment{task: task}
			}
			e.jobs = append(e.jobs, j)
		}
	}
	if err != nil || len(e.jobs) == 0 {
		return err
	}
	statuses, err := squeue(e.jobs)
	e.jobs = slices.DeleteFunc(e.jobs, func(j *job) bool {
		j.id = statuses[j.name].id
		return statuses[j.name].over()
	})
	if len(e.jobs) > 0 {
		e.notef("attached to %s of an earlier run", text.Count(len(e.jobs), "Slurm job"))
	}
	for _, j := range e.jobs {
		e.read(j)
	}
	return err
}

// checkJobs reads the jobs' updates, and asks Slurm which of them have ended if one is silent.
func (e *Executor) checkJobs() {
	for _, j := range e.jobs {
		e.read(j)
	}
	if !slices.ContainsFunc(e.jobs, func(j *job) bool { return j.isInDoubt(e.lastSqueue) }) {
		return
	}
	statuses, err := squeue(e.jobs)
	e.lastSqueue = time.Now()
	if err != nil {
		return // a busy controller says nothing of the jobs
	}
	for _, j := range slices.Clone(e.jobs) {
		s := statuses[j.name]
		j.id = cmp.Or(j.id, s.id)
		if s.over() || e.isStuck(j, s.state) {
			e.read(j)
			e.jobs = slices.DeleteFunc(e.jobs, func(other *job) bool { return other == j })
			e.handleEnd(j, s.state)
		}
	}
}

// isInDoubt reports whether it is time to ask about a job, given when Slurm was last asked.
func (j *job) isInDoubt(asked time.Time) bool {
	silence := time.Since(j.heard)
	interval := min(max(silence/2, leastSqueueInterval), mostSqueueInterval)
	return silence > leastSqueueInterval && time.Since(asked) > interval
}

// isStuck reports whether a job has long been completing, as one is whose node hangs. It will do nothing more.
func (e *Executor) isStuck(j *job, state string) bool {
	if state == "COMPLETING" && j.completing.IsZero() {
		j.completing = time.Now()
	}
	stuck := state == "COMPLETING" && time.Since(j.completing) > stuckAfter
	if stuck {
		e.notef("Slurm job %s is stuck in COMPLETING, so linklab no longer waits for it; its node may hang", j.id)
	}
	return stuck
}

func (e *Executor) read(j *job) {
	for _, u := range j.outbox.receive() {
		j.heard = time.Now()
		switch a := j.tasks[u.Key]; {
		case u.Key == "" && !j.ready:
			j.ready, j.since, e.failedStarts[j.needs] = true, time.Now(), 0
		case a == nil:
		case u.Error != "":
			j.finish(u.Key, e.withMemoryHint(fmt.Errorf("%s (in Slurm job %s)", u.Error, j.id)))
		case u.Ended:
			a.ended = time.Now()
		case u.Started:
			a.started = time.Now()
			if a.request != nil {
				a.request.watch.Started(&a.request.Job)
			}
		case u.Event != nil && a.request != nil:
			a.request.watch.Reported(&a.request.Job, u.event())
		}
	}
	for key, a := range j.tasks {
		if !a.ended.IsZero() && !e.collect(j, key) && time.Since(a.ended) > visibleWithin {
			j.finish(key, fmt.Errorf("its output never appeared; is the workspace on a file system that the nodes share? "+
				"(Slurm job %s)", j.id))
		}
	}
}

// collect ends a task if its output is in the cache.
func (e *Executor) collect(j *job, key string) bool {
	e.store.Refresh(key)
	a, entry := j.tasks[key], e.store.Lookup(key)
	if entry == nil || entry.Dropped {
		return false
	}
	e.seconds[a.task.Group] = entry.Seconds
	if a.request != nil {
		a.request.entry = entry
	}
	j.finish(key, nil)
	return true
}

// withMemoryHint names the likely cause of a kill: where jobs are confined, the kernel ends the
// largest process, and Slurm says so only when the job is over.
func (e *Executor) withMemoryHint(err error) error {
	if strings.Contains(err.Error(), "killed") {
		return fmt.Errorf("%w; if the job ran out of memory, raise slurm.memory", err)
	}
	return err
}

// handleEnd decides what becomes of the tasks of a job that has ended.
func (e *Executor) handleEnd(j *job, state string) {
	if state == "" {
		state = "gone from the queue"
	}
	if !j.ready {
		log, _ := os.ReadFile(filepath.Join(j.dir, logFile))
		e.noteFailedStart(j.needs, fmt.Errorf("job %s ended before it began to work (%s); do the nodes see %s? %s",
			j.id, state, e.dir, log[max(len(log)-1000, 0):]))
		return
	}
	again := 0
	for key, a := range j.tasks {
		if a.request == nil || e.collect(j, key) {
			continue
		}
		if saved := e.store.SecondsSaved(key); saved > a.request.saved {
			a.request.saved, a.request.lost = saved, 0
		} else if err := a.countLoss(j, state); err != nil {
			j.finish(key, fmt.Errorf("%w (Slurm job %s)", err, j.id))
			continue
		}
		e.waiting = append(e.waiting, a.request)
		again++
	}
	if again > 0 && state != "COMPLETED" {
		e.notef("Slurm job %s ended (%s); %s will run again", j.id, state, text.Count(again, "stage"))
	}
}

// countLoss returns an error if the task should not be tried again after its job ended in a state.
func (a *assignment) countLoss(j *job, state string) error {
	if a.started.IsZero() || !a.ended.IsZero() {
		return nil
	}
	outOfTime := state == "TIMEOUT" || state == "DEADLINE"
	// A task that began late in its job's life gets a fresh job's whole time.
	if outOfTime && time.Since(a.started) > time.Since(j.since)*9/10 {
		a.request.lost = mostLosses
	}
	a.request.lost++
	switch {
	case a.request.lost < mostLosses:
		return nil
	case outOfTime:
		return errors.New("it ran out of time; raise slurm.time")
	case state == "OUT_OF_MEMORY":
		return errors.New("it ran out of memory; raise slurm.memory")
	}
	return fmt.Errorf("%d jobs ended while they ran it, the last as %s", mostLosses, state)
}
