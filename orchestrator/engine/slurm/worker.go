package slurm

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

// WorkerCommand is the hidden command that a job runs.
const WorkerCommand = "__job"

// idleLimit is how long a job waits for more tasks before it gives its node back.
const idleLimit = time.Minute

// heartbeat is how often a job says that it is alive, which spares the driver asking Slurm.
const heartbeat = time.Second

// Allocation is the cores and the bytes of memory that Slurm gave this job; 0 where it does not say.
func Allocation() (cores int, memory int64) {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(os.Getenv(name), 10, 64)
		return n
	}
	cpus := number("SLURM_CPUS_PER_TASK")
	return int(cpus), max(number("SLURM_MEM_PER_NODE"), cpus*number("SLURM_MEM_PER_CPU")) << 20
}

// Work runs the tasks that the driver sends to the job whose directory is dir, until none has come for a while.
func Work(ctx context.Context, dir string, local runner.Executor) error {
	w := &worker{local: local, groups: map[string]*atomic.Int64{}}
	tasks := mailbox[*runner.Task]{path: filepath.Join(dir, tasksFile)}
	out := mailbox[update]{path: filepath.Join(dir, updatesFile)}
	var beat time.Time
	for busy := time.Now(); time.Since(busy) < idleLimit; {
		if time.Since(beat) > heartbeat {
			beat = time.Now()
			w.tell(update{})
		}
		w.start(ctx, tasks.receive())
		if w.running.Load() > 0 {
			busy = time.Now()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		if err := out.send(w.collect()); err != nil {
			return err
		}
	}
	return nil
}

type worker struct {
	local   runner.Executor
	groups  map[string]*atomic.Int64
	running atomic.Int64

	mu     sync.Mutex
	unsent []update
}

func (w *worker) start(ctx context.Context, tasks []*runner.Task) {
	for _, task := range tasks {
		if w.groups[task.Group] == nil {
			w.groups[task.Group] = new(atomic.Int64)
		}
		task.Unfinished = w.groups[task.Group]
		task.Unfinished.Add(1)
		w.running.Add(1)
	}
	for _, task := range tasks {
		go func() {
			defer w.running.Add(-1)
			defer task.Unfinished.Add(-1)
			ended := update{Key: task.Key, Ended: true}
			if _, err := w.local.Execute(ctx, task, taskWatcher{worker: w, key: task.Key}); err != nil {
				// If the job is being killed, its plugins may have got the signal first.
				select {
				case <-ctx.Done():
					return
				case <-time.After(time.Second):
					ended.Error = err.Error()
				}
			}
			w.tell(ended)
		}()
	}
}

func (w *worker) tell(u update) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unsent = append(w.unsent, u)
}

func (w *worker) collect() []update {
	w.mu.Lock()
	defer w.mu.Unlock()
	unsent := w.unsent
	w.unsent = nil
	return unsent
}

type taskWatcher struct {
	runner.Unobserved
	*worker
	key string
}

func (t taskWatcher) Started(*runner.Job) { t.tell(update{Key: t.key, Started: true}) }

func (t taskWatcher) Reported(_ *runner.Job, event sdk.Event) { t.tell(updateOf(t.key, event)) }
