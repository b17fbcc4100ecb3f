package runner

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// BenchmarkBriefStages schedules 5 repeats of 20 methods on 16 cores. The stages sleep, and so stand for
// those that more threads make no shorter.
func BenchmarkBriefStages(b *testing.B) {
	sleep := func(context.Context, *Work) error {
		time.Sleep(50 * time.Millisecond)
		return nil
	}
	for _, briefUnder := range []time.Duration{0, time.Second / 4} {
		b.Run(fmt.Sprint("briefUnder=", briefUnder), func(b *testing.B) {
			for b.Loop() {
				store, err := cache.Open(b.TempDir())
				testkit.Must(b, err)
				local := NewLocal(store, sleep, 16, 1)
				local.briefUnder = briefUnder
				var all []*Stage
				for i := range 100 {
					s := stage(fmt.Sprint(i))
					s.Group, s.Order, s.Parallel = fmt.Sprint(i%20), i, true
					all = append(all, s)
				}
				_, err = New(store, local).Get(b.Context(), stage("last", all...))
				testkit.Must(b, err)
				testkit.Must(b, store.Close())
			}
		})
	}
}
