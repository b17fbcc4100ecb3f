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

// A checker measures the validation MRR every few epochs.
type checker struct {
	*trainer
	ranker   *ranker // nil if there is too little to judge by
	interval int
}

func newChecker(t *trainer, valid sdk.Examples) *checker {
	var positives []sdk.Triple
	for i, label := range valid.Labels {
		if label == 1 {
			positives = append(positives, valid.At(i))
		}
	}
	s := &checker{trainer: t}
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

// check gives the reciprocal ranks after so many epochs, if they are due.
func (s *checker) check(ctx context.Context, epochs int) ([]float64, error) {
	if s.ranker == nil || epochs <= s.pretrain || epochs%s.interval != 0 && epochs < s.schedule.end {
		return nil, nil
	}
	ranks, err := s.ranker.ranks(ctx, s.team)
	if err != nil {
		return nil, err
	}
	for i, rank := range ranks {
		ranks[i] = 1 / rank
	}
	s.report.Metric("valid_mrr", epochs, stat.Mean(ranks, nil))
	return ranks, nil
}

// windDown brings the end forward. A falling rate still gets a few epochs to reach 0, since much
// of the final quality comes from that.
func (t *trainer) windDown(epochs int) (last int) {
	end := epochs
	if t.decay {
		end += parallel.Count(epochs-t.pretrain, 4)
	}
	if end < t.schedule.end {
		t.schedule = schedule{start: epochs, end: end, level: t.schedule.at(float64(epochs))}
	}
	return t.schedule.end
}

type snapshot [numTables][]float32

func (t *trainer) snapshot(c snapshot) snapshot {
	for i, table := range t.tables {
		c[i] = append(c[i][:0], table.Data...)
	}
	return c
}

func (t *trainer) restore(earlier *stopping.Earlier[snapshot]) {
	for i, table := range t.tables {
		copy(table.Data, earlier.Snapshot[i])
	}
	t.report.Logf("kept the model of epoch %d of %d, whose validation MRR was higher by %.3f",
		earlier.Step, t.schedule.end, earlier.Lead)
}
