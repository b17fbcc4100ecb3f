package metrics

import (
	"math"
	"testing"
)

// At an AUROC of one half the variance is Mann and Whitney's, (m + n + 1) / 12mn.
func TestAPartsIntervalAtChance(t *testing.T) {
	part := CombineValues([]Values{{AUROC: 0.5, Positives: 400, Negatives: 100}}, 0)
	s := &Sample{designEffect: 1}
	interval, want := s.AUROCInterval(part), 1.965*math.Sqrt(501.0/12/400/100)
	if interval == nil || math.Abs(float64(interval[1])-0.5-want) > 1e-4 {
		t.Errorf("the interval is %v, want 0.5 ± %v", interval, want)
	}
	delete(part, Positives)
	if s.AUROCInterval(part) != nil {
		t.Error("a part without sizes has an interval")
	}
}
