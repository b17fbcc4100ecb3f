package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/linklab/linklab/internal/problem"
)

const (
	timeoutVariable     = "LINKLAB_PLUGIN_TIMEOUT"
	callTimeoutVariable = "LINKLAB_CALL_TIMEOUT"
)

// limits are how long a plugin may take.
type limits struct {
	start time.Duration
	// stall is how long a call may neither compute nor report.
	stall time.Duration
	call  time.Duration // 0 for no limit
}

func limitsFromEnvironment() (limits, error) {
	timeout, err := duration(timeoutVariable)
	if err != nil {
		return limits{}, err
	}
	call, err := duration(callTimeoutVariable)
	return limits{start: cmp.Or(timeout, 30*time.Second), stall: cmp.Or(timeout, time.Minute), call: call}, err
}

func duration(variable string) (time.Duration, error) {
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

// enforce ends a call that hangs, and returns when ctx is done.
func (l limits) enforce(ctx context.Context, c *child) {
	// Counting looks, not time, spares a job that was suspended as a whole.
	const looks = 6
	interval := l.stall / looks
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var deadline <-chan time.Time
	if l.call > 0 {
		deadline = time.After(l.call)
	}
	var lastCPU time.Duration
	for idle, lastOutput := 0, 0; idle < looks; {
		select {
		case <-ctx.Done():
			return
		case <-deadline:
			c.abort(fmt.Errorf("the call took longer than %s, which is %v", callTimeoutVariable, l.call))
			return
		case <-ticker.C:
		}
		cpu, known := groupCPU(c.groupID())
		output := c.output.count(0)
		// An idle runtime's own threads use a little.
		if idle++; !known || (cpu-lastCPU).Abs() > max(interval/100, clockTick) || output != lastOutput {
			idle = 0
		}
		lastCPU, lastOutput = cpu, output
	}
	c.abort(fmt.Errorf("it hangs: for %v it has neither computed nor reported progress (%s sets a longer time)", l.stall, timeoutVariable))
}

// clockTick is the resolution of a process's CPU time.
const clockTick = 10 * time.Millisecond
