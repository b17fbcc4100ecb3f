// Package benchtest measures what a code path that exists for speed gains over the plain one.
package benchtest

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Compare runs both in turn, and reports the plain one's CPU time over the fast one's as the metric "speedup".
// Unlike wall time, that ratio holds on a busy machine.
func Compare(b *testing.B, plain, fast func()) {
	var total [2]time.Duration
	for b.Loop() {
		for i, run := range []func(){plain, fast} {
			start := cpuTime()
			run()
			total[i] += cpuTime() - start
		}
	}
	b.ReportMetric(float64(total[0])/float64(total[1]), "speedup")
}

// Toggle is [Compare] for one job, which takes the plain path while a threshold has the value off.
func Toggle[T any](b *testing.B, threshold *T, off T, run func()) {
	on := *threshold
	Compare(b, func() {
		*threshold = off
		run()
		*threshold = on
	}, run)
}

func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
