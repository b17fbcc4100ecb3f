package slurm

import (
	"crypto/rand"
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
	waiting []*order
	jobs    []*job
	// seconds has how long the last stage of each group took.
	seconds map[string]float64
	// stillborn counts the jobs in a row that ended, or were refused, before they could take a task.
	stillborn              int
	nextSqueue, nextSbatch time.Time
}

func newDispatcher() dispatcher { return dispatcher{seconds: map[string]float64{}} }

// accept queues an order, unless a job of an earlier driver is already on it.
func (e *Executor) accept(o *order) {
	for _, j := range e.jobs {
		if a := j.tasks[o.Key]; a != nil && a.order == nil {
			if a.order = o; !a.started.IsZero() {
				o.watch.Started(&o.Job)
			}
			return
		}
	}
	e.waiting = append(e.waiting, o)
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
	for _, o := range d.waiting {
		load += d.weight(o.Task, span)
	}
	for _, j := range d.jobs {
		load += d.load(j, span)
	}
	return load
}

// dispatch feeds the running jobs, and submits another if there is work for it. While there are
// fewer long stages than jobs allowed, each gets a job and all its cores.
func (e *Executor) dispatch() {
	if len(e.waiting) == 0 {
		return
	}
	slices.SortFunc(e.waiting, func(a, b *order) int { return a.Order - b.Order })
	abreast := min(math.Ceil(e.backlog(batchSeconds)/float64(e.options.MaxJobs)), float64(e.options.CPUs))
	for _, j := range e.jobs {
		var batch []*runner.Task
		for load := e.load(j, batchSeconds); j.ready && len(e.waiting) > 0 && load < abreast; e.waiting = e.waiting[1:] {
			o := e.waiting[0]
			j.tasks[o.Key], batch = &assignment{task: o.Task, order: o}, append(batch, o.Task)
			load += e.weight(o.Task, batchSeconds)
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
	err := os.Mkdir(j.dir, 0o777)
	if err == nil {
		j.id, err = e.sbatch(j.name)
	}
	if err != nil {
		// A limit on the user's jobs may lift, and the jobs that there are go on meanwhile.
		e.nextSbatch = time.Now().Add(10 * time.Second)
		e.miscarry(fmt.Errorf("a job was refused: %w", err))
		return
	}
	e.jobs = append(e.jobs, j)
}

// miscarry gives up on the waiting tasks once job after job has failed to start.
func (e *Executor) miscarry(cause error) {
	const mostStillborn = 3
	if e.stillborn++; e.stillborn < mostStillborn || slices.ContainsFunc(e.jobs, func(j *job) bool { return j.ready }) {
		return
	}
	for _, o := range e.waiting {
		o.done <- cause
	}
	e.waiting = nil
}

func (e *Executor) newJob(name string) *job {
	dir := filepath.Join(e.dir, name)
	return &job{
		name: name, dir: dir, tasks: map[string]*assignment{},
		inbox: mailbox[*runner.Task]{path: filepath.Join(dir, tasksFile)}, outbox: mailbox[news]{path: filepath.Join(dir, newsFile)},
	}
}
