package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// Local runs tasks on this machine, as cores and memory allow.
//
// Tasks start strictly in their Order, so a large one is not starved by small ones. The running tasks' threads and
// memory stay within the budget, except that a task which exceeds it runs when nothing else does.
type Local struct {
	// GPUs counts this machine's. It is called once, and only if a task needs any.
	GPUs func() int

	store  *cache.Cache
	worker Worker
	cores  int
	memory int64
	// briefUnder is the length under which a stage gains too little from threads to wait for them.
	// BenchmarkBriefStages shows the gain.
	briefUnder time.Duration
	gpus       func() (count int, vacant *semaphore.Weighted)

	mu         sync.Mutex
	queue      []*queuedTask // the last is the next
	usedCores  int
	usedMemory int64
	groups     map[string]*groupAllocation
}

type queuedTask struct {
	*Task
	threads   int
	admitted  chan struct{}
	withdrawn bool
}

// groupAllocation shares the cores among the stages of a group: one each while there are many, and all of
// them to a lone stage. Counting a group's own stages, not the queue, keeps a long fit from being
// left with one core because some quick stages were waiting when it began.
type groupAllocation struct {
	running, left, share int
	// brief says that the group's last stage was shorter than briefUnder.
	brief bool
}

// NewLocal returns an executor with a budget of cores and of bytes of memory.
func NewLocal(store *cache.Cache, worker Worker, cores int, memory int64) *Local {
	l := &Local{
		GPUs: func() int { return 0 }, store: store, worker: worker, cores: cores, memory: memory,
		briefUnder: time.Second / 4, groups: map[string]*groupAllocation{},
	}
	l.gpus = sync.OnceValues(func() (int, *semaphore.Weighted) {
		count := l.GPUs()
		return count, semaphore.NewWeighted(int64(count))
	})
	return l
}

// Execute implements Executor.
func (l *Local) Execute(ctx context.Context, task *Task, watch Observer) (*cache.Entry, error) {
	// A job on a cluster outlives a driver that is killed, and the driver's holds.
	for _, key := range append(slices.Clone(task.InputKeys), task.Key) {
		l.store.Hold(key)
		defer l.store.Release(key, false)
	}
	if task.Needs.GPUs > 0 {
		// It joins the queue only then, so that it keeps no core from the tasks that need no GPU.
		count, vacant := l.gpus()
		taken := int64(min(task.Needs.GPUs, count))
		if err := vacant.Acquire(ctx, taken); err != nil {
			return nil, err
		}
		defer vacant.Release(taken)
	}
	t := l.enqueue(task)
	select {
	case <-t.admitted:
	case <-ctx.Done():
		if l.withdraw(t) {
			return nil, ctx.Err()
		}
	}
	defer l.release(t, time.Now())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if entry := l.store.Lookup(task.Key); entry != nil && entry.Verify() == nil {
		return entry, nil // another process made it while this one waited
	}
	if task.Exclusive && task.VerifyInputs() != nil {
		return nil, errInputChanged
	}
	watch.Started(&task.Job)
	report := func(event sdk.Event) {
		if !interrupt.Overdue() { // the observer may be closed by then
			watch.Reported(&task.Job, event)
		}
	}
	return interrupt.Await(func() (*cache.Entry, error) {
		entry, err := produce(ctx, l.store, l.worker, &Work{Task: task, Threads: t.threads, Budget: l.memory, Report: report})
		if err == nil {
			l.store.Added(entry) // before the cores are free, so that new work cannot outrun the pruning
		}
		return entry, err
	})
}

func (l *Local) enqueue(task *Task) *queuedTask {
	t := &queuedTask{Task: task, admitted: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.groups[task.Group] == nil {
		l.groups[task.Group] = &groupAllocation{}
	}
	at, _ := slices.BinarySearchFunc(l.queue, t, func(queued, t *queuedTask) int { return t.Compare(&queued.Job) })
	l.queue = slices.Insert(l.queue, at, t)
	l.admit()
	return t
}

// withdraw gives up a task's turn, and reports false if it has been admitted.
func (l *Local) withdraw(t *queuedTask) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-t.admitted:
		return false
	default:
	}
	t.withdrawn = true
	l.admit()
	return true
}

func (l *Local) release(t *queuedTask, admitted time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.usedCores -= t.threads
	l.usedMemory -= t.Memory
	group := l.groups[t.Group]
	group.running--
	group.brief = time.Since(admitted) < l.briefUnder
	l.admit()
}

func (l *Local) admit() {
	for len(l.queue) > 0 {
		t := l.queue[len(l.queue)-1]
		if t.withdrawn {
			l.queue = l.queue[:len(l.queue)-1]
			continue
		}
		group := l.groups[t.Group]
		if group.left == 0 {
			group.left = l.concurrency(t, group)
			group.share = l.cores / group.left
		}
		t.threads = l.threadsFor(t, group)
		if l.usedCores > 0 && (l.usedCores+t.threads > l.cores || l.usedMemory+t.Memory > l.memory) {
			return
		}
		l.queue = l.queue[:len(l.queue)-1]
		l.usedCores += t.threads
		l.usedMemory += t.Memory
		group.running++
		group.left--
		close(t.admitted)
	}
}

// concurrency is how many of the group's remaining stages can run side by side.
func (l *Local) concurrency(t *queuedTask, group *groupAllocation) int {
	count := int(t.Unfinished.Load()) - group.running
	if t.Memory > 0 {
		count = min(count, int(l.memory/t.Memory))
	}
	if t.Needs.GPUs > 0 {
		gpus, _ := l.gpus()
		count = min(count, gpus/t.Needs.GPUs)
	}
	return max(1, min(count, l.cores))
}

func (l *Local) threadsFor(t *queuedTask, group *groupAllocation) int {
	// Few methods gain from more cores than this, so other work gets the rest.
	const plenty = 16
	switch {
	case t.Exclusive:
		return l.cores
	case t.Needs.CPUs > 0:
		return min(t.Needs.CPUs, l.cores)
	case !t.Parallel || group.brief:
		return 1
	case len(l.queue) > 1:
		return min(group.share, plenty)
	}
	return group.share
}
