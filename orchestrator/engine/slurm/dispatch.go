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
	retryAfter = 10 * time.Second
)

// dispatcher is the state of the executor's loop.
type dispatcher struct {
	waiting []*request
	jobs    []*job
	// seconds has how long the last stage of each group took.
	seconds map[string]float64
	// failedStarts counts the jobs in a row that ended, or were refused, before they could take a task.
	failedStarts           map[runner.Needs]int
	lastSqueue, nextSbatch time.Time
}

func newDispatcher() dispatcher {
	return dispatcher{seconds: map[string]float64{}, failedStarts: map[runner.Needs]int{}}
}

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

// pool is the jobs that were submitted for some needs, and the waiting requests that have these.
// A job takes no other, so no GPU is held for work that needs none.
type pool struct {
	needs   runner.Needs
	jobs    []*job
	waiting []*request
}

// pools lists those that have a waiting request, the one with the earliest first.
func (d *dispatcher) pools() (pools []*pool) {
	byNeeds := map[runner.Needs]*pool{}
	for _, r := range d.waiting {
		if byNeeds[r.Needs] == nil {
			byNeeds[r.Needs] = &pool{needs: r.Needs}
			pools = append(pools, byNeeds[r.Needs])
		}
		byNeeds[r.Needs].waiting = append(byNeeds[r.Needs].waiting, r)
	}
	for _, j := range d.jobs {
		if p := byNeeds[j.needs]; p != nil {
			p.jobs = append(p.jobs, j)
		}
	}
	return pools
}

func (d *dispatcher) backlog(p *pool, span float64) (load float64) {
	for _, r := range p.waiting {
		load += d.weight(r.Task, span)
	}
	for _, j := range p.jobs {
		load += d.load(j, span)
	}
	return load
}

// dispatch feeds the running jobs, and submits another if there is work for it.
func (e *Executor) dispatch() {
	e.waiting = slices.DeleteFunc(e.waiting, func(r *request) bool { return r.ctx.Err() != nil })
	slices.SortFunc(e.waiting, func(a, b *request) int { return a.Order - b.Order })
	pools := e.pools()
	e.waiting = e.waiting[:0]
	for _, p := range pools {
		e.feed(p)
		e.waiting = append(e.waiting, p.waiting...)
	}
	// A pool without a job goes first, as other work may wait for its tasks.
	slices.SortStableFunc(pools, func(a, b *pool) int { return len(a.jobs) - len(b.jobs) })
	for _, p := range pools {
		wanted := len(p.waiting) > 0 && float64(len(p.jobs)) < e.backlog(p, jobSeconds)
		if wanted && time.Now().After(e.nextSbatch) && e.makeRoom(p) {
			e.submit(p.needs)
		}
	}
}

// feed hands out a pool's requests. While there are fewer long stages than jobs allowed, each gets a job and all its
// cores, as does one with needs of its own.
func (e *Executor) feed(p *pool) {
	concurrency := min(math.Ceil(e.backlog(p, batchSeconds)/float64(e.options.MaxJobs)), float64(e.options.CPUs))
	if p.needs != (runner.Needs{}) {
		concurrency = 1
	}
	for _, j := range p.jobs {
		var batch []*runner.Task
		for load := e.load(j, batchSeconds); j.ready && len(p.waiting) > 0 && load < concurrency; p.waiting = p.waiting[1:] {
			r := p.waiting[0]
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
}

// makeRoom reports whether a pool may have another job. If it has none, an idle job of another pool gives way.
func (e *Executor) makeRoom(p *pool) bool {
	if len(e.jobs) < e.options.MaxJobs {
		return true
	}
	idle := slices.IndexFunc(e.jobs, func(j *job) bool { return j.ready && j.id != "" && len(j.tasks) == 0 })
	if len(p.jobs) > 0 || idle < 0 {
		return false
	}
	if err := scancel(e.jobs[idle : idle+1]); err != nil {
		e.nextSbatch = time.Now().Add(retryAfter)
		return false
	}
	e.jobs = slices.Delete(e.jobs, idle, idle+1)
	return true
}

func (e *Executor) submit(needs runner.Needs) {
	j := e.newJob(jobPrefix + rand.Text()[:10])
	j.needs = needs
	if err := e.enqueue(j); err != nil {
		// A limit on the user's jobs may lift, and the jobs that there are go on meanwhile.
		e.nextSbatch = time.Now().Add(retryAfter)
		e.noteFailedStart(needs, fmt.Errorf("a job was refused: %w", err))
		return
	}
	e.jobs = append(e.jobs, j)
}

func (e *Executor) enqueue(j *job) error {
	// NFS remembers for a minute that a file was missing, so both mailboxes exist before anyone looks for them.
	err := errors.Join(os.Mkdir(j.dir, 0o777),
		os.WriteFile(j.inbox.path, nil, 0o666), os.WriteFile(j.outbox.path, nil, 0o666))
	if err := errors.Join(err, j.request().send([]runner.Needs{j.needs})); err != nil {
		return err
	}
	printed, err := e.sbatch(j.name, j.needs)
	if err != nil {
		return err
	}
	j.handle = handleIn(printed) // squeue gives the number too
	// Without this file, a later driver looks for the job where it would send one itself.
	_ = os.WriteFile(filepath.Join(j.dir, handleFile), []byte(printed), 0o666)
	return nil
}

// noteFailedStart gives up on the waiting tasks with some needs once job after job for them has failed to start.
func (e *Executor) noteFailedStart(needs runner.Needs, cause error) {
	const mostFailedStarts = 3
	e.failedStarts[needs]++
	serves := func(j *job) bool { return j.ready && j.needs == needs }
	if e.failedStarts[needs] < mostFailedStarts || slices.ContainsFunc(e.jobs, serves) {
		return
	}
	e.waiting = slices.DeleteFunc(e.waiting, func(r *request) bool {
		if r.Needs == needs {
			r.done <- cause
		}
		return r.Needs == needs
	})
}

func (e *Executor) newJob(name string) *job {
	dir := filepath.Join(e.dir, name)
	return &job{
		name: name, dir: dir, heard: time.Now(), tasks: map[string]*assignment{},
		inbox:  mailbox[*runner.Task]{path: filepath.Join(dir, tasksFile)},
		outbox: mailbox[update]{path: filepath.Join(dir, updatesFile)},
	}
}
