package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// Local runs tasks on this machine, in their order, as cores and memory allow.
type Local struct {
	store  *cache.Cache
	worker Worker
	cores  int
	memory int64

	mu         sync.Mutex
	queue      []*ticket // the last is the next
	usedCores  int
	usedMemory int64
	waves      map[string]*wave
}

type ticket struct {
	*Task
	threads  int
	admitted chan struct{}
}

// wave shares the cores among the stages of a group: one each while there are many, and all of
// them to a lone stage. Counting a group's own stages, not the queue, keeps a long fit from being
// left with one core because some quick stages were waiting when it began.
type wave struct {
	running, left, share int
	// brief says that the group's stages are too short to wait for cores.
	brief bool
}

// NewLocal returns an executor with a budget of cores and of bytes of memory.
func NewLocal(store *cache.Cache, worker Worker, cores int, memory int64) *Local {
	return &Local{store: store, worker: worker, cores: cores, memory: memory, waves: map[string]*wave{}}
}

// Execute implements Executor.
func (l *Local) Execute(ctx context.Context, task *Task, watch Observer) (*cache.Entry, error) {
	t := l.enqueue(task)
	// A cancelled task keeps its turn, which comes quickly as all before it are cancelled too.
	<-t.admitted
	defer l.release(t, time.Now())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if entry := l.store.Lookup(task.Key); entry != nil && entry.Verify() == nil {
		return entry, nil // another process made it while this one waited
	}
	if task.Alone && task.InputsHold() != nil {
		return nil, errSpoiledInQueue
	}
	watch.Started(&task.Job)
	report := func(event sdk.Event) { watch.Reported(&task.Job, event) }
	return produce(ctx, l.store, l.worker, &Work{Task: task, Threads: t.threads, Budget: l.memory, Report: report})
}

func (l *Local) enqueue(task *Task) *ticket {
	t := &ticket{Task: task, admitted: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waves[task.Group] == nil {
		l.waves[task.Group] = &wave{}
	}
	at, _ := slices.BinarySearchFunc(l.queue, task.Order, func(t *ticket, order int) int { return order - t.Order })
	l.queue = slices.Insert(l.queue, at, t)
	l.admit()
	return t
}

func (l *Local) release(t *ticket, admitted time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.usedCores -= t.threads
	l.usedMemory -= t.Memory
	w := l.waves[t.Group]
	w.running--
	w.brief = time.Since(admitted) < time.Second/4
	l.admit()
}

func (l *Local) admit() {
	for len(l.queue) > 0 {
		t := l.queue[len(l.queue)-1]
		w := l.waves[t.Group]
		if w.left == 0 {
			w.left = l.abreast(t, w)
			w.share = l.cores / w.left
		}
		t.threads = l.threadsFor(t, w)
		if l.usedCores > 0 && (l.usedCores+t.threads > l.cores || l.usedMemory+t.Memory > l.memory) {
			return
		}
		l.queue = l.queue[:len(l.queue)-1]
		l.usedCores += t.threads
		l.usedMemory += t.Memory
		w.running++
		w.left--
		close(t.admitted)
	}
}

// abreast is how many of the group's remaining stages can run side by side.
func (l *Local) abreast(t *ticket, w *wave) int {
	count := int(t.Unfinished.Load()) - w.running
	if t.Memory > 0 {
		count = min(count, int(l.memory/t.Memory))
	}
	return max(1, min(count, l.cores))
}

func (l *Local) threadsFor(t *ticket, w *wave) int {
	// Few methods gain from more cores than this, so other work gets the rest.
	const plenty = 16
	switch {
	case t.Alone:
		return l.cores
	case !t.Parallel || w.brief:
		return 1
	case len(l.queue) > 1:
		return min(w.share, plenty)
	}
	return w.share
}
