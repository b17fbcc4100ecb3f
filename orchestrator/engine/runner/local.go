package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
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
	// CloseFiles is called when the disk is full, since a file that was dropped takes room for as long as it is open.
	CloseFiles func()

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
	// place has its Order and its Urgent.
	place     Job
	threads   int
	admitted  chan struct{}
	withdrawn bool
	group     *groupAllocation
}

// groupAllocation shares the cores among the stages of a group: one each while there are many, and all of
// them to a lone stage. Counting a group's own stages, not the queue, keeps a long fit from being
// left with one core because some quick stages were waiting when it began.
type groupAllocation struct {
	running, left, share int
	// brief says that the group's last stage was shorter than briefUnder.
	brief bool
	// furthest is the highest Order that has run.
	furthest int
	// size is that of its last output.
	size atomic.Int64
}

// NewLocal returns an executor with a budget of cores and of bytes of memory.
func NewLocal(store *cache.Cache, worker Worker, cores int, memory int64) *Local {
	l := &Local{
		GPUs: func() int { return 0 }, CloseFiles: func() {}, store: store, worker: worker, cores: cores,
		memory: memory, briefUnder: time.Second / 4, groups: map[string]*groupAllocation{},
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
	bulky, err := l.awaitTurn(ctx, t)
	if err != nil {
		return nil, err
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
	if task.Cramped > 0 {
		l.CloseFiles()
		l.store.MakeRoom(task.Cramped > 1)
	} else if bulky {
		l.store.Reserve()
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
			t.group.size.Store(entry.Size())
			l.store.Added(entry) // before the cores are free, so that new work cannot outrun the pruning
		}
		return entry, err
	})
}

// awaitTurn returns without an error once the task is admitted.
//
// The readers of an output join the queue only just after its cores are free. A task whose own output will be bulky
// waits for them and lets them go first, so that the model which they judge can be dropped before it writes its own.
func (l *Local) awaitTurn(ctx context.Context, t *queuedTask) (bulky bool, err error) {
	const readersArrive = 25 * time.Millisecond
	for {
		select {
		case <-t.admitted:
		case <-ctx.Done():
			if l.withdraw(t) {
				return false, ctx.Err()
			}
		}
		if t.Cramped == 0 && !l.store.IsBulky(t.group.size.Load()) {
			return false, nil
		}
		time.Sleep(readersArrive)
		if !l.giveWay(t) {
			return true, nil
		}
	}
}

// giveWay puts an admitted task back in the queue, if another there is ahead of it.
func (l *Local) giveWay(t *queuedTask) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) == 0 || l.queue[len(l.queue)-1].place.Compare(&t.place) >= 0 {
		return false
	}
	l.vacate(t)
	t.group.left++
	l.insert(t)
	return true
}

func (l *Local) enqueue(task *Task) *queuedTask {
	t := &queuedTask{Task: task, place: Job{Order: task.Order, Urgent: task.Urgent}}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.groups[task.Group] == nil {
		l.groups[task.Group] = &groupAllocation{}
	}
	t.group = l.groups[task.Group]
	if task.Cramped > 0 && l.store.IsBulky(t.group.size.Load()) {
		t.place.Order = l.afterReaders(t.group)
	}
	l.insert(t)
	return t
}

// afterReaders is a place behind the stages that read a group's outputs so far, whose end frees room on the disk.
// It is ahead of the group's tasks that have not begun.
func (l *Local) afterReaders(group *groupAllocation) int {
	const mostReaders = 4 // that follow a stage in the order
	order := group.furthest + mostReaders
	for _, queued := range l.queue {
		if queued.group == group && queued.Cramped == 0 {
			order = min(order, queued.Order-1)
		}
	}
	return order
}

func (l *Local) insert(t *queuedTask) {
	t.admitted = make(chan struct{})
	at, _ := slices.BinarySearchFunc(l.queue, t, func(queued, t *queuedTask) int { return t.place.Compare(&queued.place) })
	l.queue = slices.Insert(l.queue, at, t)
	l.admit()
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
	l.vacate(t)
	t.group.furthest = max(t.group.furthest, t.Order)
	t.group.brief = time.Since(admitted) < l.briefUnder
	l.admit()
}

func (l *Local) vacate(t *queuedTask) {
	l.usedCores -= t.threads
	l.usedMemory -= t.Memory
	t.group.running--
}

func (l *Local) admit() {
	for len(l.queue) > 0 {
		t := l.queue[len(l.queue)-1]
		if t.withdrawn {
			l.queue = l.queue[:len(l.queue)-1]
			continue
		}
		group := t.group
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
