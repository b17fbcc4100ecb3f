package app

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// memory is the budget in bytes.
func (a *App) memory() (int64, error) {
	if a.Memory == "" {
		return machineMemory() / 5 * 4, nil
	}
	return parseBytes("--memory", a.Memory)
}

func machineMemory() int64 {
	total, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	var space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &space) == nil {
		// Mapped files and the runtime's reservations count against `ulimit -v` too.
		total = min(total, space.Cur/2)
	}
	return int64(total)
}

// LimitMemory keeps this process to the budget until ctx ends. The collector leaves half of it to the plugins while it
// can. If what the process needs comes near the whole, stop gets a problem.
func (a *App) LimitMemory(ctx context.Context, stop func(error)) error {
	budget, err := a.memory()
	if err != nil {
		return err
	}
	budget = max(budget, protocol.LeastMemory)
	given := debug.SetMemoryLimit(-1) // GOMEMLIMIT
	limit := min(given, budget/2)
	debug.SetMemoryLimit(limit)
	go func() {
		const every = 20 * time.Millisecond
		for ; ctx.Err() == nil; time.Sleep(every) {
			needed := neededMemory()
			if needed > budget/10*9 {
				stop(problem.New("linklab itself needs more memory here than the budget of %s; "+
					"raise --memory, or ask for less data, fewer trials or fewer rows", humanize.Bytes(uint64(budget))))
				return
			}
			// Setting the limit stops the world, so it moves in steps.
			if want := min(given, max(budget/2, min(needed/2*3, budget/20*19))); max(want-limit, limit-want) > limit/32 {
				limit = want
				debug.SetMemoryLimit(limit)
			}
		}
	}()
	return nil
}

// neededMemory is what the last collection could not free, with the stacks and the runtime's own tables.
func neededMemory() (bytes int64) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/metadata/mspan/inuse:bytes"}, {Name: "/memory/classes/metadata/other:bytes"},
	}
	metrics.Read(samples)
	for _, sample := range samples {
		bytes += int64(sample.Value.Uint64())
	}
	return bytes
}
