// Package host starts, watches and stops plugin processes.
package host

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/linklab/linklab/registry/plugins"
)

// Processes runs calls in plugin processes. It is safe for concurrent use.
//
// A process serves one call at a time, and is reused unless that call broke it or was cancelled. The number of
// processes is bounded only by the calls at once. All processes of a command run the same code, or are refused.
// None outlives Close, nor the death of this program.
type Processes struct {
	mu      sync.Mutex
	idle    []*process // the latest last
	running map[*process]bool
	closed  bool
	// code holds each outside command as it was first started, and trackers what keeps each dependency list.
	code, trackers sync.Map
	// busy has the devices that calls hold, and freeDevices counts the others.
	busy        []string
	freeDevices func() *semaphore.Weighted
	// terminal is held by a call in the foreground.
	terminal sync.Mutex
}

var errClosed = errors.New("the plugin processes have been stopped")

// NewProcesses starts no process until a call needs one.
func NewProcesses() *Processes {
	freeDevices := func() *semaphore.Weighted { return semaphore.NewWeighted(int64(len(Devices()))) }
	return &Processes{running: map[*process]bool{}, freeDevices: sync.OnceValue(freeDevices)}
}

// Close stops all processes, and waits for their end.
func (p *Processes) Close() {
	p.mu.Lock()
	running := p.running
	p.running, p.idle, p.closed = nil, nil, true
	p.mu.Unlock()
	var stopped sync.WaitGroup
	for proc := range running {
		stopped.Go(proc.stop)
	}
	stopped.Wait()
}

// StopIdle stops the processes that serve no call, and so closes the files that they have kept open.
func (p *Processes) StopIdle() { p.stopIdle(func(*process) bool { return true }) }

func (p *Processes) stopIdle(matches func(*process) bool) {
	p.mu.Lock()
	var kept, stopped []*process
	for _, proc := range p.idle {
		if matches(proc) {
			stopped = append(stopped, proc)
		} else {
			kept = append(kept, proc)
		}
	}
	p.idle = kept
	p.mu.Unlock()
	for _, proc := range stopped {
		p.discard(proc)
	}
}

// affinity is what a call needs open.
type affinity struct{ graph, model string }

// recentModels is how many models a process is taken to keep open.
const recentModels = 4

// affinityScore is higher the less a process has to open, and to close, for a call.
func (proc *process) affinityScore(want affinity) (score int) {
	if slices.Contains(proc.models, want.model) {
		score += 4
	}
	switch proc.graph {
	case want.graph:
		score += 2
	case "":
		score++
	}
	return score
}

func (proc *process) remember(served affinity) {
	if served.graph != "" {
		proc.graph = served.graph
	}
	if served.model != "" && !slices.Contains(proc.models, served.model) {
		proc.models = append(proc.models[max(len(proc.models)+1-recentModels, 0):], served.model)
	}
}

// acquire takes the idle process of a command that has most open for the call, or starts one.
func (p *Processes) acquire(
	ctx context.Context, command plugins.Command, devices []string, want affinity,
) (*process, error) {
	for proc := p.takeIdle(command, devices, want); proc != nil; proc = p.takeIdle(command, devices, want) {
		if !proc.child.hasExited() {
			return proc, nil
		}
		p.discard(proc)
	}
	p.stopIdleOn(devices)
	proc, err := start(ctx, command, devices)
	if err != nil {
		return nil, err
	}
	if err := p.verifyCode(ctx, proc); err != nil {
		proc.stop()
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		proc.stop()
		return nil, errClosed
	}
	p.running[proc] = true
	return proc, nil
}

func (p *Processes) takeIdle(command plugins.Command, devices []string, want affinity) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	best, key := -1, command.Key()
	for i, proc := range p.idle {
		fits := proc.command.Key() == key && slices.Equal(proc.child.devices, devices)
		if fits && (best < 0 || proc.affinityScore(want) >= p.idle[best].affinityScore(want)) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	proc := p.idle[best]
	p.idle = slices.Delete(p.idle, best, best+1)
	return proc
}

func (p *Processes) release(proc *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, proc)
}

func (p *Processes) discard(proc *process) {
	p.mu.Lock()
	delete(p.running, proc)
	p.mu.Unlock()
	proc.stop()
}
