package kge

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Bounds on what a check ranks. Projected candidates cost far more than others.
const (
	minValidPositives      = 20
	maxValidPositives      = 1000
	maxCandidates          = 50_000
	maxProjectedCandidates = 2048
)

// A stopper follows the validation MRR. It ends training once that no longer rises, and takes the
// model back to its best state if it has fallen since.
type stopper struct {
	*trainer
	ranker   *ranker // nil if there is too little to judge by
	interval int

	// latest and best hold each probe's reciprocal rank.
	latest, best []float64
	bestTables   [numTables][]float32
	bestEpoch    int
	misses       int
}

func newStopper(t *trainer, valid sdk.Examples) *stopper {
	var positives []sdk.Triple
	for i, label := range valid.Labels {
		if label == 1 {
			positives = append(positives, valid.At(i))
		}
	}
	s := &stopper{trainer: t}
	if len(positives) < minValidPositives {
		return s
	}
	candidates, cost := maxCandidates, 1
	if t.projection != nil {
		candidates, cost = maxProjectedCandidates, 8
	}
	s.ranker = newRanker(t.model, t.lessons, positives, maxValidPositives, candidates, parallel.Stream(t.seed, validStream))
	// A pair costs about six times as much in training, so this gives checks a tenth of the time.
	trained := 0
	for i := range t.lessons {
		trained += len(t.lessons[i].examples) * max(t.chunk+t.negatives, 128)
	}
	s.interval = max(2, parallel.Count(2*cost*len(s.ranker.probes)*len(s.ranker.candidates), trained))
	return s
}

// check looks at the model after so many epochs, if that is due.
func (s *stopper) check(ctx context.Context, epochs int) error {
	if s.ranker == nil || epochs <= s.pretrain || epochs%s.interval != 0 && epochs < s.schedule.end {
		return nil
	}
	ranks, err := s.ranker.ranks(ctx, s.team)
	if err != nil {
		return err
	}
	for i, rank := range ranks {
		ranks[i] = 1 / rank
	}
	s.latest = ranks
	s.report.Metric("valid_mrr", epochs, stat.Mean(ranks, nil))
	switch {
	case s.patience == 0 || epochs == s.schedule.end:
	case s.best == nil || floats.Sum(s.latest) > floats.Sum(s.best):
		s.best, s.bestEpoch, s.misses = s.latest, epochs, 0
		for i, table := range s.tables {
			s.bestTables[i] = append(s.bestTables[i][:0], table.Data...)
		}
	default:
		if s.misses++; s.misses == s.patience {
			s.windDown(epochs)
		}
	}
	return nil
}

// windDown brings the end forward. A falling rate still gets a few epochs to reach 0, since much
// of the final quality comes from that.
func (s *stopper) windDown(epochs int) {
	end := epochs
	if s.decay {
		end += parallel.Count(epochs-s.pretrain, 4)
	}
	if end < s.schedule.end {
		s.schedule = schedule{start: epochs, end: end, level: s.schedule.at(float64(epochs))}
	}
}

// keepBest goes back only for a gain beyond its standard error: the best of many noisy checks
// owes part of its lead to luck.
func (s *stopper) keepBest() {
	if s.best == nil {
		return
	}
	gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(s.best)), s.best, s.latest), nil)
	if gain > deviation/math.Sqrt(float64(len(s.best))) {
		for i, table := range s.tables {
			copy(table.Data, s.bestTables[i])
		}
		s.report.Logf("kept the model of epoch %d of %d, whose validation MRR was higher by %.3f", s.bestEpoch, s.schedule.end, gain)
	}
}
