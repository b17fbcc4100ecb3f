package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/plugins"
)

const (
	timeoutVariable     = "LINKLAB_PLUGIN_TIMEOUT"
	callTimeoutVariable = "LINKLAB_CALL_TIMEOUT"
)

// limits are how long a plugin may take.
type limits struct {
	// start is how long a plugin may be idle before its handshake.
	start time.Duration
	// stall is how long a call may neither compute nor report.
	stall time.Duration
	call  time.Duration // 0 for no limit
}

func limitsOf(command plugins.Command) (limits, error) {
	if command.Foreground {
		const atABreakpoint = 365 * 24 * time.Hour
		return limits{start: atABreakpoint, stall: atABreakpoint}, nil
	}
	timeout, err := Duration(timeoutVariable)
	if err != nil {
		return limits{}, err
	}
	call, err := Duration(callTimeoutVariable)
	return limits{start: cmp.Or(timeout, 30*time.Second), stall: cmp.Or(timeout, time.Minute), call: call}, err
}

// Duration reads a time from an environment variable, or gives 0 if that is not set.
func Duration(variable string) (time.Duration, error) {
	text := os.Getenv(variable)
	if text == "" {
		return 0, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Millisecond {
		return 0, problem.New("%s is %q; give a time such as 90s or 2h", variable, text)
	}
	return d, nil
}

// busyStart is how many times longer a start may take while it computes, as a compiler does.
const busyStart = 4

// enforceStart ends a start that hangs, and returns when ctx is done.
func (l limits) enforceStart(ctx context.Context, c *child) {
	hangs := fmt.Errorf("it hangs at start, or never calls the SDK's serve (%s sets a longer time than %v)",
		timeoutVariable, l.start)
	go abortAfter(ctx, c, busyStart*l.start, hangs)
	if stalls(ctx, c, l.start, func() int { return 0 }) {
		c.abort(hangs)
	}
}

// enforceCall ends a call that hangs, and returns when ctx is done.
func (l limits) enforceCall(ctx context.Context, c *child) {
	if l.call > 0 {
		go abortAfter(ctx, c, l.call, fmt.Errorf("the call took longer than %s, which is %v", callTimeoutVariable, l.call))
	}
	if stalls(ctx, c, l.stall, func() int { return c.output.count(0) }) {
		c.abort(fmt.Errorf("it hangs: for %v it has neither computed nor reported progress (%s sets a longer time)",
			l.stall, timeoutVariable))
	}
}

// abortAfter ends a child after some time, unless ctx is done first. It counts ticks, so a suspension costs only one.
func abortAfter(ctx context.Context, c *child, limit time.Duration, cause error) {
	const ticks = 100
	ticker := time.NewTicker(limit / ticks)
	defer ticker.Stop()
	for range ticks {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
	c.abort(cause)
}

// stalls waits until neither the group's CPU time nor activity has moved for some time, or until ctx is done.
func stalls(ctx context.Context, c *child, timeout time.Duration, activity func() int) bool {
	// Counting samples, not time, spares a job that was suspended as a whole.
	const samples = 12
	interval := timeout / samples
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var lastCPU time.Duration
	for idle, lastActivity := 0, 0; idle < samples; {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		cpu, known := groupCPU(c.groupID())
		// An idle runtime's own threads use a little.
		idle++
		if !known || (cpu-lastCPU).Abs() > max(interval/100, clockTick) || activity() != lastActivity {
			idle = 0
		}
		lastCPU, lastActivity = cpu, activity()
	}
	return true
}

// clockTick is the resolution of a process's CPU time.
const clockTick = 10 * time.Millisecond
