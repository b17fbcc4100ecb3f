// Package slurm runs stages on a Slurm cluster, through a file system that its nodes share.
//
// A job is not a stage but a worker, which takes tasks from the driver for as long as there are any.
// So a run waits in the queue once and not for each level of its stages, and ten thousand small
// stages cost a few submissions.
package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
)

// Executor is a runner.Executor on Slurm.
//
// One goroutine, the loop, owns all jobs and requests, so these need no lock. A request is either waiting or assigned
// to one job, and is answered at most once. A task counts as done only when its entry is seen in the cache. Jobs
// outlive a driver that is killed, and the next driver of the same run attaches to them.
type Executor struct {
	options   Options
	store     *cache.Cache
	workspace string
	// dir holds the job script, the program, and a directory for each job.
	dir, program string
	lock         *flock.Flock
	notef        func(format string, args ...any)

	arrivals chan *request
	stop     chan struct{}
	stopped  sync.WaitGroup
	dispatcher
}

// request is a task that the runner waits for.
type request struct {
	*runner.Task
	ctx   context.Context
	watch runner.Observer
	// lost counts the jobs that died while they ran it, since the last that took its checkpoint further.
	lost int
	// saved is the seconds of work in that checkpoint.
	saved float64
	entry *cache.Entry
	done  chan error
}

// Start readies the cluster for the run that has an identity, and attaches to the jobs that an
// earlier driver of the same run left behind.
func Start(store *cache.Cache, identity string, options Options, notef func(string, ...any)) (*Executor, error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return nil, problem.New("--executor slurm needs Slurm's sbatch on the PATH; run it on the cluster's login node")
	}
	const defaultMaxJobs = 10
	options.CPUs, options.MaxJobs = cmp.Or(options.CPUs, 1), cmp.Or(options.MaxJobs, defaultMaxJobs)
	e := &Executor{
		options: options, store: store, workspace: filepath.Dir(store.Dir()), notef: notef,
		arrivals: make(chan *request), stop: make(chan struct{}), dispatcher: newDispatcher(),
	}
	if err := e.claim(identity); err != nil {
		return nil, err
	}
	for _, needs := range append([]runner.Needs{{}}, options.Needs...) {
		if _, err := e.sbatch("linklab-trial", needs, "--test-only"); err != nil {
			return nil, errors.Join(problem.New("Slurm refuses the jobs%s: %v", purposeOf(needs), err), e.lock.Close())
		}
	}
	if err := e.attach(); err != nil {
		return nil, errors.Join(err, e.lock.Close())
	}
	e.stopped.Go(e.loop)
	return e, nil
}

func purposeOf(needs runner.Needs) string {
	if needs == (runner.Needs{}) {
		return ""
	}
	return " for a step's `resources`"
}

// claim takes the run's directory or, if a living driver of the same run has it, a new one.
func (e *Executor) claim(identity string) error {
	usual := filepath.Join(e.workspace, "slurm", identity)
	for e.dir = usual; ; e.dir = usual + "-" + rand.Text()[:6] {
		if err := os.MkdirAll(e.dir, 0o777); err != nil {
			return err
		}
		e.lock = flock.New(filepath.Join(e.dir, "driver.lock"))
		// Where the file system has no locks, nothing shows whether a driver lives, so each takes a new directory.
		if free, _ := e.lock.TryLock(); free || e.dir != usual {
			break
		}
	}
	e.program = filepath.Join(e.dir, "linklab")
	return errors.Join(os.WriteFile(filepath.Join(e.dir, "job.sh"), []byte(script), 0o666), copyProgram(e.program))
}

// copyProgram puts this binary where the nodes see it, and where an upgrade does not replace it.
func copyProgram(path string) error {
	if _, err := os.Stat(path); err == nil {
		return os.Chmod(path, 0o755)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(self)
	if err != nil {
		return err
	}
	defer program.Close()
	err = output.Write(path, func(w io.Writer) error {
		_, err := io.Copy(w, program)
		return err
	})
	return errors.Join(err, os.Chmod(path, 0o755))
}

// Execute implements runner.Executor.
func (e *Executor) Execute(ctx context.Context, task *runner.Task, watch runner.Observer) (*cache.Entry, error) {
	r := &request{Task: task, ctx: ctx, watch: watch, done: make(chan error, 1)}
	select {
	case e.arrivals <- r:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case err := <-r.done:
		if err == nil {
			e.store.Added(r.entry)
		}
		return r.entry, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *Executor) loop() {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-e.stop:
			return
		case r := <-e.arrivals:
			e.accept(r)
		case <-ticker.C:
			e.checkJobs()
			e.dispatch()
		}
	}
}

// Close cancels this run's jobs, and no others.
func (e *Executor) Close() {
	close(e.stop)
	e.stopped.Wait()
	defer e.lock.Close()
	if err := scancel(e.jobs); err != nil {
		e.notef("the Slurm jobs could not be cancelled, and will end when they have been idle for %v: %v", idleLimit, err)
		return
	}
	_ = os.RemoveAll(e.dir) // a file that a dying job has open may stay; the next run of this spec clears it
}
