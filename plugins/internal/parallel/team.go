// Package parallel spreads work over threads without letting their number into a result.
//
// Work comes as numbered items of a size that the caller fixes. Any worker may take any item, so
// the worker's number may choose scratch space and nothing else.
package parallel

import (
	"context"
	"sync/atomic"
	"time"
)

// For calls work once for each item, on up to threads workers numbered from 0.
// Once ctx is cancelled it skips the remaining items and returns ctx's error.
func For(ctx context.Context, threads, items int, work func(worker, item int)) error {
	team := NewTeam(min(threads, items))
	defer team.Close()
	return team.For(ctx, items, work)
}

// Chunks is [For] over the ranges of the given size that cover 0 up to n.
func Chunks(ctx context.Context, threads, n, size int, work func(worker, from, to int)) error {
	team := NewTeam(min(threads, Count(n, size)))
	defer team.Close()
	return team.Chunks(ctx, n, size, work)
}

// Count is the number of chunks of the given size that cover n items.
func Count(n, size int) int { return (n + size - 1) / size }

// PerWorker gives each of so many workers its own scratch space, made on first use.
func PerWorker[T any](threads int, create func() *T) func(worker int) *T {
	made := make([]*T, max(threads, 1))
	return func(worker int) *T {
		if made[worker] == nil {
			made[worker] = create()
		}
		return made[worker]
	}
}

// Team keeps its workers between calls, for loops whose steps take microseconds.
// It serves one call at a time, and its caller is worker 0.
type Team struct {
	current atomic.Pointer[job]
	wake    []chan struct{}
}

// NewTeam starts a team of threads workers, at least one. Close it after use.
func NewTeam(threads int) *Team {
	t := &Team{}
	for worker := 1; worker < threads; worker++ {
		wake := make(chan struct{}, 1)
		t.wake = append(t.wake, wake)
		go t.serve(worker, wake)
	}
	return t
}

// Size is the number of workers.
func (t *Team) Size() int { return len(t.wake) + 1 }

// Close ends the workers.
func (t *Team) Close() {
	for _, wake := range t.wake {
		close(wake)
	}
}

// For is as the function [For].
func (t *Team) For(ctx context.Context, items int, work func(worker, item int)) error {
	if items <= 1 || t.Size() == 1 {
		for item := 0; item < items && ctx.Err() == nil; item++ {
			work(0, item)
		}
		return ctx.Err()
	}
	j := &job{
		ctx: ctx, items: int64(items), work: work, taken: make([]atomic.Int64, t.Size()), finished: make(chan struct{}),
	}
	t.current.Store(j)
	for _, wake := range t.wake {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	j.run(0)
	if !spinUntil(func() bool { return j.done.Load() == j.items }) {
		<-j.finished
	}
	return ctx.Err()
}

// Chunks is as the function [Chunks].
func (t *Team) Chunks(ctx context.Context, n, size int, work func(worker, from, to int)) error {
	return t.For(ctx, Count(n, size), func(worker, chunk int) { work(worker, chunk*size, min(n, (chunk+1)*size)) })
}

func (t *Team) serve(worker int, wake chan struct{}) {
	for range wake {
		for {
			j := t.current.Load()
			j.run(worker)
			if !spinUntil(func() bool { return t.current.Load() != j }) {
				break
			}
		}
	}
}

// A job is over when its items are done, so nobody waits for a worker that is slow to wake.
type job struct {
	ctx   context.Context
	items int64
	work  func(worker, item int)
	// taken counts the started items of each lane. Lane i has the items i, i + lanes, and so on.
	taken    []atomic.Int64
	done     atomic.Int64
	finished chan struct{}
}

// run empties the worker's own lane before it helps with the others. An item thus tends to meet
// the same worker in every call, and to find its data in that core's cache.
func (j *job) run(worker int) {
	lanes, done := len(j.taken), int64(0)
	for i := range lanes {
		lane := (worker + i) % lanes
		next := func() int64 { return int64(lane) + (j.taken[lane].Add(1)-1)*int64(lanes) }
		for item := next(); item < j.items; item = next() {
			if j.ctx.Err() == nil {
				j.work(worker, int(item))
			}
			done++
		}
	}
	if done > 0 && j.done.Add(done) == j.items {
		close(j.finished)
	}
}

// spinTime outlasts the usual wait for a step's last item, since waking a thread costs as much.
const spinTime = 400 * time.Microsecond

func spinUntil(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > spinTime {
			return false
		}
	}
	return true
}
