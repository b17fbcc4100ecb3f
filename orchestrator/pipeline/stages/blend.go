package stages

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Blend chooses the weights of a method's scores, by the MRR of the validation positives.
func Blend(m Method, fold *runner.Stage, config protocol.Config) *runner.Stage {
	in := withRanked(m.withDataset(m.Inputs()), fold)
	s := newStage(KindBlend, m.Name(), evaluateArgs{Recipe: m.recipe(), Ranking: rankingOf(config)}, in)
	return calling(s, m.steps()...)
}

func (j *job) chooseBlend(ctx context.Context, args evaluateArgs) error {
	const enoughPositives = 5000
	m := j.model(args.Recipe, "")
	var positives graph.Triples
	if j.Inputs[rankedInput] != "" {
		positives = thinned(j.rows(rankedInput).Positives(), enoughPositives)
	}
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	choose := j.weighExtractors
	if m.Rerank > 0 {
		choose = j.weighFirst
	}
	blend, err := choose(ctx, m, j.filteredSearch(m, dataset, *args.Ranking), positives)
	j.out("").WriteJSON(blendInput, blend)
	return err
}

// weighExtractors gives each extractor a weight. The highest is 1.
func (j *job) weighExtractors(
	ctx context.Context, m *model.Model, search *ranking.Search, positives graph.Triples,
) (number.Weights, error) {
	const negatives, leastEach = 150, 10
	if positives.Len() == 0 {
		return nil, errors.New("there are no validation rows to choose the extractors' weights on; " +
			"set `blend` to a list of them, or raise protocol.split.valid")
	}
	var scorers []ranking.Scorer
	for i := range m.Extractors {
		scorers = append(scorers, func(ctx context.Context, pairs graph.Pairs, scores []float32) error {
			return m.OwnScore(ctx, i, pairs, scores)
		})
	}
	search.Score = scorers[0]
	lists, err := search.Joined(ctx, positives, scorers[1:], max(negatives/len(scorers), leastEach))
	if err != nil {
		return nil, err
	}
	blend := number.Weights(ranking.ChooseBlend(lists, len(scorers)))
	if !blend.Any() {
		blend[0] = 1
	}
	highest := slices.Max(blend)
	for i := range blend {
		blend[i] = rounded(blend[i] / highest)
	}
	j.Report.Logf("validation data chose blend: %v", blend)
	return blend, nil
}

// weighFirst gives a reranker's first extractor its weight, beside the learner's 1.
func (j *job) weighFirst(
	ctx context.Context, m *model.Model, search *ranking.Search, positives graph.Triples,
) (number.Weights, error) {
	// Beside this weight the learner only breaks the first score's ties.
	const overruling = 1 << 24
	if positives.Len() == 0 {
		j.Report.Logf("there are no validation rows to choose a blend on, so it is 0")
		return nil, nil
	}
	lists, err := search.Reranked(ctx, positives, rerankOf(m))
	if err != nil {
		return nil, err
	}
	weights := ranking.ChooseBlend(lists, 2)
	first, learner := weights[0], weights[1]
	if learner == 0 {
		j.Report.Logf("on validation data the learner does not improve on the first extractor, whose order is kept")
		return number.Weights{overruling}, nil
	}
	blend := number.Weights{rounded(first / learner)}
	j.Report.Logf("validation data chose blend: %v", blend)
	return blend, nil
}

// rounded keeps two digits, so that a weight can be copied into a spec.
func rounded(weight float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(weight, 'g', 2, 64), 64)
	return short
}

// thinned keeps an even sample of at most so many triples.
func thinned(triples graph.Triples, most int) graph.Triples {
	return triples.Filter(func(i int) bool { return i%(triples.Len()/most+1) == 0 })
}
