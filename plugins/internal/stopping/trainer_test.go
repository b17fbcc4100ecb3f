package stopping

import (
	"context"
	"slices"
	"testing"
)

func TestTrainerStopsAndGoesBackAsItsHooksAllow(t *testing.T) {
	peaked, rising := slices.Concat(line(0, 1, 4), line(1, 0, 16)), line(0, 1, 20)
	for name, c := range map[string]struct {
		curve      []float64
		trainer    Trainer[int]
		made, kept int
	}{
		"a peak":       {peaked, Trainer[int]{Patience: 3}, 7, 4},
		"no peak":      {rising, Trainer[int]{Patience: 3}, 20, 20},
		"no patience":  {peaked, Trainer[int]{}, 20, 20},
		"winding down": {peaked, Trainer[int]{Patience: 3, WindDown: func(int) int { return 9 }}, 9, 4},
		"unconfirmed":  {peaked, Trainer[int]{Patience: 3, Confirm: func(int) bool { return false }}, 20, 20},
		"confirmed":    {peaked, Trainer[int]{Patience: 3, Confirm: func(best int) bool { return best == 4 }}, 7, 4},
	} {
		made := 0
		c.trainer.First, c.trainer.Last = 1, len(c.curve)
		c.trainer.Step = func(context.Context, int) error { made++; return nil }
		c.trainer.Snapshot = func(int) int { return made }
		c.trainer.Check = func(_ context.Context, step int) ([]float64, error) {
			return slices.Repeat(c.curve[step-1:step], MinRows), nil
		}
		earlier, err := c.trainer.Run(t.Context())
		kept := made
		if earlier != nil {
			kept = earlier.Snapshot
		}
		if err != nil || made != c.made || kept != c.kept {
			t.Errorf("%s: it kept step %d of %d, want %d of %d (%v)", name, kept, made, c.kept, c.made, err)
		}
	}
}
