package slurm

import (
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
	// squeueInterval spares the controller: only the death of a job is learned from it.
	squeueInterval = 3 * time.Second
	// visibleWithin is how long a network file system may hide what a node has written.
	visibleWithin = 90 * time.Second
	mostLosses    = 3
)

// job is a Slurm job as the driver knows it.
type job struct {
	name, id, dir string
	inbox         mailbox[*runner.Task]
	outbox        mailbox[update]
	ready         bool
	since         time.Time
	tasks         map[string]*assignment
}

// assignment is a task that a job has been handed.
type assignment struct {
	task *runner.Task
	// request is nil for a task of an earlier driver that this one has not asked for yet.
	request        *request
	started, ended time.Time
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
			for _, task := range j.inbox.receive() {
				j.tasks[task.Key] = &assignment{task: task}
			}
			e.jobs = append(e.jobs, j)
		}
	}
	if err != nil || len(e.jobs) == 0 {
		return err
	}
	statuses, err := squeue(e.names())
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

func (e *Executor) names() (names []string) {
	for _, j := range e.jobs {
		names = append(names, j.name)
	}
	return names
}

// checkJobs reads the jobs' updates, and now and then asks Slurm which of them have ended.
func (e *Executor) checkJobs() {
	var statuses map[string]status
	asked := len(e.jobs) > 0 && time.Now().After(e.nextSqueue)
	if asked {
		var err error
		statuses, err = squeue(e.names())
		asked, e.nextSqueue = err == nil, time.Now().Add(squeueInterval) // a busy controller says nothing of the jobs
	}
	for _, j := range slices.Clone(e.jobs) {
		e.read(j)
		if asked && statuses[j.name].over() {
			e.jobs = slices.DeleteFunc(e.jobs, func(other *job) bool { return other == j })
			e.handleEnd(j, statuses[j.name].state)
		}
	}
}

func (e *Executor) read(j *job) {
	for _, u := range j.outbox.receive() {
		switch a := j.tasks[u.Key]; {
		case u.Key == "":
			j.ready, j.since, e.failedStarts = true, time.Now(), 0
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
	a, entry := j.tasks[key], e.store.Lookup(key)
	if entry == nil {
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
		e.noteFailedStart(fmt.Errorf("job %s ended before it began to work (%s); do the nodes see %s? %s",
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
