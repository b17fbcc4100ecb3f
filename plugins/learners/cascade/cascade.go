// Package cascade chains logistic regressions, one for each extractor. A stage sees its extractor's
// columns and the probability that the stage before it gave (Liang et al. 2019).
package cascade

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/learners/logistic"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Plugin is the learner `cascade`.
var Plugin = sdk.Plugin{
	Name:     "cascade",
	Summary:  "One logistic regression for each extractor, each given the probability of the one before",
	Version:  "1",
	New:      func() any { return &Learner{logistic.Defaults} },
	Logits:   true,
	Factored: true,
	Space:    logistic.Space,
}

// Learner is the plugin's implementation. All stages share its params.
type Learner struct{ logistic.Params }

// stage is a fitted regression.
type stage struct {
	model logistic.Model // of the stage's own columns
	// Link is the weight of the previous stage's probability.
	Link float64 `json:"link"`
	// Slope is the mean derivative of that probability by its logit, over the training rows.
	Slope float64 `json:"slope"`
}

// Fit trains the stages in order.
func (l *Learner) Fit(ctx context.Context, fit *sdk.LearnerFit) error {
	if err := input.Check(fit); err != nil {
		return err
	}
	var stages []stage
	var previous []float32
	for k, own := range byExtractor(fit.Train.Features) {
		s, err := l.train(ctx, fit, own, previous)
		if err != nil {
			return err
		}
		previous, err = s.score(ctx, fit.Threads, own, previous, len(fit.Train.Labels))
		if err != nil {
			return err
		}
		toProbabilities(previous)
		npy.Write(fit.Model.Dir, weightsName(k), s.model)
		stages = append(stages, s)
	}
	fit.Model.WriteJSON("stages", stages)
	return nil
}

func (l *Learner) train(ctx context.Context, fit *sdk.LearnerFit, own sdk.Features, previous []float32) (stage, error) {
	features := own
	if previous != nil {
		features = append(slices.Clone(own),
			sdk.Block{Dense: &sdk.Matrix{Rows: len(previous), Cols: 1, Data: previous}})
	}
	model, err := l.Train(ctx, fit.Call, features, fit.Train.Labels)
	if err != nil || previous == nil {
		return stage{model: model}, err
	}
	s := stage{Link: model[own.Width()]}
	s.model = slices.Delete(model, own.Width(), own.Width()+1)
	for _, p := range previous {
		s.Slope += float64(p*(1-p)) / float64(len(previous))
	}
	return s, nil
}

// Score gives the last stage's logits.
func (*Learner) Score(ctx context.Context, query *sdk.LearnerQuery) ([]float32, error) {
	stages, features, err := load(query)
	if err != nil || query.Pairs.Len() == 0 {
		return nil, err
	}
	var scores []float32
	for k, s := range stages {
		toProbabilities(scores)
		scores, err = s.score(ctx, query.Threads, features[k], scores, query.Pairs.Len())
		if err != nil {
			return nil, err
		}
	}
	return scores, nil
}

func (s stage) score(
	ctx context.Context, threads int, own sdk.Features, previous []float32, rows int,
) ([]float32, error) {
	logits, err := s.model.Score(ctx, threads, own, rows)
	if err != nil {
		return nil, err
	}
	for i, p := range previous {
		logits[i] += float32(s.Link) * p
	}
	return logits, nil
}

// Weigh is exact for the last stage's columns. What an earlier stage hands on is shared among its
// columns in proportion to their terms: for a row by the sigmoid's chord from the stage's bias to
// its logit, so that all still adds up, and for the model by the sigmoid's mean slope.
func (*Learner) Weigh(_ context.Context, query *sdk.LearnerQuery) (sdk.Weights, error) {
	stages, features, err := load(query)
	if err != nil {
		return sdk.Weights{}, err
	}
	weights := sdk.Weights{Linear: len(stages) == 1}
	for k, s := range stages {
		terms, slope := s.model, s.Slope
		if query.Pairs.Len() > 0 {
			terms = s.model.Terms(features[k])
			slope = chord(weights.Bias, f64.Sum(weights.Columns))
		}
		f64.Scale(weights.Columns, weights.Columns, s.Link*slope)
		weights.Columns = append(weights.Columns, terms.Columns()...)
		weights.Bias = terms.Bias() + s.Link*sigmoid(weights.Bias)
	}
	return weights, nil
}

// chord is the sigmoid's mean slope over a distance from a logit.
func chord(from, distance float64) float64 {
	if math.Abs(distance) < 1e-7 {
		p := sigmoid(from)
		return p * (1 - p)
	}
	return (sigmoid(from+distance) - sigmoid(from)) / distance
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// toProbabilities works on whole buffers, since a kernel may round its last few elements otherwise.
func toProbabilities(logits []float32) {
	var buffer [256]float32
	for chunk := range slices.Chunk(logits, len(buffer)) {
		copy(buffer[:], chunk)
		kernel.Sigmoid(buffer[:], buffer[:])
		copy(chunk, buffer[:])
	}
}

// byExtractor gives the blocks of each stage. There is always one.
func byExtractor(features sdk.Features) []sdk.Features {
	stages := []sdk.Features{nil}
	for i, block := range features {
		if i > 0 && block.Extractor != features[i-1].Extractor {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], block)
	}
	return stages
}

func weightsName(stage int) string { return fmt.Sprintf("weights%d", stage) }

// load gives the stages and the query's blocks for each.
func load(query *sdk.LearnerQuery) ([]stage, []sdk.Features, error) {
	stages, err := sdk.Once(&query.Model.Memo, func() (stages []stage, _ error) {
		query.Model.ReadJSON("stages", &stages)
		for k := range stages {
			stages[k].model = npy.Read[float64](query.Model.Dir, weightsName(k))
		}
		return stages, query.Model.Err()
	})
	features := byExtractor(query.Features)
	fits := func(s stage, own sdk.Features) bool { return len(s.model) == own.Width()+1 }
	if err == nil && query.Pairs.Len() > 0 && !slices.EqualFunc(stages, features, fits) {
		err = errors.New("the features do not have the extractors and columns that the cascade was fitted to")
	}
	return stages, features, err
}
