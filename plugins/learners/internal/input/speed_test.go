package input_test

import (
	"testing"
	"time"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
)

// BenchmarkTransposeSpeedup needs two idle cores. It compares the best wall times.
func BenchmarkTransposeSpeedup(b *testing.B) {
	m := learnertest.Sparse(1, 2000, 5000, 0.05).Sparse
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i := range best {
			start := time.Now()
			input.Transpose(m, i+1)
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(float64(best[0])/float64(best[1]), "speedup")
}
