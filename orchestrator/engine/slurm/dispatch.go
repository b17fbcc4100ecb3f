package slurm

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/runner"
)

const (
	jobPrefix = "linklab-"
	// batchSeconds is the work that a core is handed at once: enough to last between two looks at its mailbox.
	batchSeconds = 1.0
	// jobSeconds is the work that is worth a job of its own.
	jobSeconds = 30.0
)

// dispatcher is the state of the executor's loop.
type dispatcher struct {
	waiting []*request
	jobs    []*job
	// seconds has how long the last stage of each group took.
	seconds map[string]float64
	// failedStarts counts the jobs in a row that ended, or were refused, before they could take a task.
	failedStarts           int
	lastSqueue, nextSbatch time.Time
}

func newDispatcher() dispatcher { return dispatcher{seconds: map[string]float64{}} }

// accept queues a request, unless a job already has its task, from an earlier driver or a cancelled caller.
func (e *Executor) accept(r *request) {
	for _, j := range e.jobs {
		if a := j.tasks[r.Key]; a != nil {
			a.request = r
			if !a.started.IsZero() {
				r.watch.Started(&r.Job)
			}
			return
		}
	}
	e.waiting = append(e.waiting, r)
}

// weight is the part of a span of seconds that a task fills. One of unknown length fills it all.
func (d *dispatcher) weight(task *runner.Task, span float64) float64 {
	if seconds, known := d.seconds[task.Group]; known {
		return min(max(seconds, 0.005)/span, 1)
	}
	return 1
}

func (d *dispatcher) load(j *job, span float64) (load float64) {
	for _, a := range j.tasks {
		load += d.weight(a.task, span)
	}
	return load
}

func (d *dispatcher) backlog(span float64) (load float64) {
	for _, r := range d.waiting {
		load += d.weight(r.Task, span)
	}
	for _, j := range d.jobs {
		load += d.load(j, span)
	}
	return load
}

// dispatch feeds the running jobs, and submits another if there is work for it. While there are
// fewer long stages than jobs allowed, each gets a job and all its cores.
func (e *Executor) dispatch() {
	e.waiting = slices.DeleteFunc(e.waiting, func(r *request) bool { return r.ctx.Err() != nil })
	if len(e.waiting) == 0 {
		return
	}
	slices.SortFunc(e.waiting, func(a, b *request) int { return a.Compare(&b.Job) })
	concurrency := min(math.Ceil(e.backlog(batchSeconds)/float64(e.options.MaxJobs)), float64(e.options.CPUs))
	for _, j := range e.jobs {
		var batch []*runner.Task
		for load := e.load(j, batchSeconds); j.ready && len(e.waiting) > 0 && load < concurrency; e.waiting = e.waiting[1:] {
			r := e.waiting[0]
			j.tasks[r.Key] = &assignment{task: r.Task, request: r}
			batch = append(batch, r.Task)
			load += e.weight(r.Task, batchSeconds)
		}
		if err := j.inbox.send(batch); err != nil {
			for _, task := range batch {
				j.finish(task.Key, fmt.Errorf("it could not be handed to Slurm job %s: %w", j.id, err))
			}
		}
	}
	wanted := min(e.options.MaxJobs, int(math.Ceil(e.backlog(jobSeconds))))
	if len(e.waiting) > 0 && len(e.jobs) < wanted && time.Now().After(e.nextSbatch) {
		e.submit()
	}
}

func (e *Executor) submit() {
	j := e.newJob(jobPrefix + rand.Text()[:10])
	if err := e.enqueue(j); err != nil {
		// A limit on the user's jobs may lift, and the jobs that there are go on meanwhile.
		e.nextSbatch = time.Now().Add(10 * time.Second)
		e.noteFailedStart(fmt.Errorf("a job was refused: %w", err))
		return
	}
	e.jobs = append(e.jobs, j)
}

func (e *Executor) enqueue(j *job) error {
	// NFS remembers for a minute that a file was missing, so both mailboxes exist before anyone looks for them.
	err := errors.Join(os.Mkdir(j.dir, 0o777), os.WriteFile(j.inbox.path, nil, 0o666), os.WriteFile(j.outbox.path, nil, 0o666))
	if err != nil {
		return err
	}
	printed, err := e.sbatch(j.name)
	if err != nil {
		return err
	}
	j.handle = handleIn(printed) // squeue gives the number too
	// Without this file, a later driver looks for the job where it would send one itself.
	_ = os.WriteFile(filepath.Join(j.dir, handleFile), []byte(printed), 0o666)
	return nil
}

// noteFailedStart gives up on the waiting tasks once job after job has failed to start.
func (e *Executor) noteFailedStart(cause error) {
	const mostFailedStarts = 3
	e.failedStarts++
	if e.failedStarts < mostFailedStarts || slices.ContainsFunc(e.jobs, func(j *job) bool { return j.ready }) {
		return
	}
	for _, r := range e.waiting {
		r.done <- cause
	}
	e.waiting = nil
}

func (e *Executor) newJob(name string) *job {
	dir := filepath.Join(e.dir, name)
	return &job{
		name: name, dir: dir, heard: time.Now(), tasks: map[string]*assignment{},
		inbox:  mailbox[*runner.Task]{path: filepath.Join(dir, tasksFile)},
		outbox: mailbox[update]{path: filepath.Join(dir, updatesFile)},
	}
}
