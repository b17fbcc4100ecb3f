package stages

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// FirstScore is the own score of the first extractor, which makes a reranker's shortlist.
func (m *Model) FirstScore(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	return m.first.Score(ctx, pairs, scores)
}

// blend adds the weighted first score to the learner's. The learner compares pairs across queries,
// where that score means less than it does within one, and so gives it too little weight.
func (m *Model) blend(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	weight, err := m.blendWeight()
	if weight == 0 || err != nil {
		return err
	}
	first := make([]float32, len(scores))
	if err := m.FirstScore(ctx, pairs, first); err != nil {
		return err
	}
	for i, score := range first {
		scores[i] += float32(weight) * score
	}
	return nil
}

// readBlend gives the spec's weight, or the one that was chosen.
func (m *Model) readBlend() (weight float64, err error) {
	if m.inputs[blendInput] == "" {
		return m.Blend, nil
	}
	d := npy.At(m.inputs[blendInput])
	d.ReadJSON(blendInput, &weight)
	return weight, d.Close()
}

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
	dataset, rankings, err := j.rank(ctx, j.model(args.Recipe), *args.Ranking, j.rows(rankedInput).Positives(), blends...)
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

// withBlend adds the blend to an explanation, given the first score: 1 for the model's own weights.
func (m *Model) withBlend(e sdk.Explanation, score float64) (sdk.Explanation, error) {
	weight, err := m.blendWeight()
	at := slices.IndexFunc(e.Weights, func(w sdk.ColumnWeight) bool { return w.Extractor == 0 && w.Column == scoreColumn })
	if at < 0 {
		at, e.Weights = len(e.Weights), append(e.Weights, sdk.ColumnWeight{Column: scoreColumn, Value: score})
	}
	e.Weights[at].Weight += weight * score
	return e, err
}
