// Package logistic is logistic regression with LIBLINEAR's objective,
//
//	penalty(w) + C·Σ ln(1 + exp(−y·w·x)),
//
// where the penalty is ½‖w‖² or ‖w‖₁, and the bias is the weight of a constant feature.
package logistic

import (
	"cmp"
	"context"
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Plugin is the learner `logistic`.
var Plugin = sdk.Plugin{
	Name:     "logistic",
	Summary:  "Logistic regression with an L2 or L1 penalty",
	Version:  "1",
	New:      func() any { return &Learner{Defaults} },
	Logits:   true,
	Factored: true,
	Space:    Space,
}

// Space has the values of [Params] that a search tries.
var Space = sdk.Space{"c": sdk.LogRange(0.001, 100), "penalty": sdk.OneOf("l2", "l1")}

// Params say how a regression is penalised.
type Params struct {
	C       float64 `json:"c" jsonschema:"exclusiveMinimum=0,maximum=1e12" jsonschema_description:"Weight of the summed loss against the penalty: lower gives smaller weights."`
	Penalty string  `json:"penalty" jsonschema:"enum=l2,enum=l1" jsonschema_description:"l2 shrinks all weights; l1 sets many to zero."`
}

// Defaults are LIBLINEAR's.
var Defaults = Params{C: 1, Penalty: "l2"}

// Train fits a model to the rows, which must hold both classes.
func (p Params) Train(ctx context.Context, call sdk.Call, features sdk.Features, labels []uint8) (Model, error) {
	team := parallel.NewTeam(min(call.Threads, parallel.Count(len(labels), minSegment)))
	defer team.Close()
	data := newObjective(team, features, labels, p.C)
	start := kernel.AllocOf[float64](data.width)
	positives := input.Positives(labels)
	start[data.width-1] = math.Log(float64(positives+1) / float64(len(labels)-positives+1))
	sample, sampleLabels := data.sample()
	if sample != nil {
		var err error
		start, err = p.Train(ctx, sdk.Call{Threads: call.Threads}, sample, sampleLabels)
		if err != nil {
			return nil, cmp.Or(input.CheckFinite(features), err)
		}
	}
	if p.Penalty == "l1" {
		return minimize(ctx, data, newLasso(data), start, call.Report)
	}
	if data.isWideAndSparse() {
		startFromDual(ctx, data, start)
	}
	return minimize(ctx, data, newRidge(data, sample != nil), start, call.Report)
}

// Estimate is the memory of training: some numbers for each row, and a copy of its features.
func (Params) Estimate(size sdk.Size) (int64, error) { return 32<<20 + 1024*int64(size.Rows), nil }

// Learner is the plugin's implementation.
type Learner struct{ Params }

// Fit stores the weights.
func (l *Learner) Fit(ctx context.Context, fit *sdk.LearnerFit) error {
	if err := input.Check(fit); err != nil {
		return err
	}
	model, err := l.Train(ctx, fit.Call, fit.Train.Features, fit.Train.Labels)
	if err != nil {
		return err
	}
	npy.Write(fit.Model.Dir, "weights", model)
	return nil
}

// Score gives logits.
func (*Learner) Score(ctx context.Context, query *sdk.LearnerQuery) ([]float32, error) {
	model, err := load(query)
	if err != nil {
		return nil, err
	}
	return model.Score(ctx, query.Threads, query.Features, query.Pairs.Len())
}

// Weigh gives the coefficients or, for a row, their products with its values.
func (*Learner) Weigh(_ context.Context, query *sdk.LearnerQuery) (sdk.Weights, error) {
	model, err := load(query)
	if err != nil {
		return sdk.Weights{}, err
	}
	if query.Pairs.Len() > 0 {
		model = model.Terms(query.Features)
	}
	return sdk.Weights{Columns: model.Columns(), Bias: model.Bias(), Linear: true}, nil
}

func load(query *sdk.LearnerQuery) (Model, error) {
	model, err := sdk.Once(&query.Model.Memo, func() (Model, error) {
		return npy.Read[float64](query.Model.Dir, "weights"), query.Model.Err()
	})
	if err != nil {
		return nil, err
	}
	return model, input.CheckWidth(query, len(model)-1)
}
