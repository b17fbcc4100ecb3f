package kge

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
)

// Bounds on what a check ranks. Projected candidates cost far more than others.
const (
	maxValidPositives      = 1000
	maxCandidates          = 50_000
	maxProjectedCandidates = 2048
)

// A stopper checks the validation MRR, and does what the stopping rule says.
type stopper struct {
	*trainer
	ranker   *ranker // nil if there is too little to judge by
	interval int

	rule       stopping.Rule
	bestTables [numTables][]float32
	bestEpoch  int
}

func newStopper(t *trainer, valid sdk.Examples) *stopper {
	var positives []sdk.Triple
	for i, label := range valid.Labels {
		if label == 1 {
			positives = append(positives, valid.At(i))
		}
	}
	s := &stopper{trainer: t, rule: stopping.Rule{Patience: t.patience}}
	if len(positives) < stopping.MinRows {
		return s
	}
	candidates, cost := maxCandidates, 1
	if t.projection != nil {
		candidates, cost = maxProjectedCandidates, 8
	}
	s.ranker = newRanker(t.model, t.groups, positives, maxValidPositives, candidates,
		parallel.Stream(t.seed, validStream))
	// A pair costs about six times as much in training, so this gives checks a tenth of the time.
	trained := 0
	for i := range t.groups {
		trained += len(t.groups[i].examples) * max(t.chunk+t.negatives, 128)
	}
	s.interval = max(2, parallel.Count(2*cost*len(s.ranker.queries)*len(s.ranker.candidates), trained))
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
	s.report.Metric("valid_mrr", epochs, stat.Mean(ranks, nil))
	if s.patience == 0 {
		return nil
	}
	if s.rule.Observe(ranks) && epochs < s.schedule.end {
		s.bestEpoch = epochs
		for i, table := range s.tables {
			s.bestTables[i] = append(s.bestTables[i][:0], table.Data...)
		}
	}
	if s.rule.Stop() {
		s.windDown(epochs)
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

func (s *stopper) keepBest() {
	if !s.rule.GoBack() {
		return
	}
	for i, table := range s.tables {
		copy(table.Data, s.bestTables[i])
	}
	s.report.Logf("kept the model of epoch %d of %d, whose validation MRR was higher by %.3f",
		s.bestEpoch, s.schedule.end, s.rule.Lead())
}
