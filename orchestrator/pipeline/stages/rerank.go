package stages

import (
	"context"
	"math"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// Blend chooses a reranker's blend, by the MRR of the validation positives.
func Blend(m Method, fold *runner.Stage, config protocol.Config) *runner.Stage {
	in := withRanked(m.withDataset(m.Inputs()), fold)
	s := newStage(KindBlend, m.Name(), evaluateArgs{Recipe: m.recipe(), Ranking: rankingOf(config)}, in)
	s.Parallel = true
	return s
}

// chooseBlend tries weights from one at which the learner only breaks the first score's ties down to none.
// A lower one must do better to win.
func (j *job) chooseBlend(ctx context.Context, args evaluateArgs) error {
	if j.Inputs[rankedInput] == "" {
		j.Report.Logf("there are no validation rows to choose a blend on, so it is 0")
		j.out("").WriteJSON(blendInput, 0)
		return nil
	}
	var blends []float32
	for exponent := 24; exponent >= -8; exponent-- {
		blends = append(blends, float32(math.Ldexp(1, exponent)))
	}
	blends = append(blends, 0)
	dataset, rankings, err := j.rank(ctx, j.model(args.Recipe, ""), *args.Ranking,
		j.rows(rankedInput).Positives(), blends...)
	if err != nil {
		return err
	}
	best, highest := 0, metrics.Number(0)
	for i, ranked := range rankings {
		if mrr := metrics.Rank(dataset.Graph, ranked).Metrics[metrics.MRR]; mrr > highest {
			best, highest = i, mrr
		}
	}
	if best == 0 {
		j.Report.Logf("on validation data the learner does not improve on the first extractor, whose order is kept")
	} else {
		j.Report.Logf("validation data chose blend: %v", blends[best])
	}
	j.out("").WriteJSON(blendInput, blends[best])
	return nil
}
