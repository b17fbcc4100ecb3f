package main

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// timeLearner fits a learner to the table in the folder train and scores the one in test, where it leaves the scores.
// The times include mapping the table and writing and reading the model.
func timeLearner(ctx context.Context, method any, threads int, dir string) (any, error) {
	learner := method.(sdk.Learner)
	train, test := npy.At(filepath.Join(dir, "train")), npy.At(filepath.Join(dir, "test"))
	call := sdk.Call{Model: &sdk.Model{Dir: npy.Create(filepath.Join(dir, "model"))}, Threads: threads}

	start := time.Now()
	fit := &sdk.LearnerFit{Call: call, Train: sdk.Examples{Labels: sdk.ReadLabels(train), Features: read(train)}, Seed: 1}
	if err := cmp.Or(train.Err(), learner.Fit(ctx, fit)); err != nil {
		return nil, err
	}
	fitted := time.Now()
	features := read(test)
	pairs := sdk.Pairs{List: sdk.Triples{Head: make([]int32, features.Rows())}}
	scores, err := learner.Score(ctx, &sdk.LearnerQuery{Call: call, Pairs: pairs, Features: features})
	seconds := map[string]float64{"fit": fitted.Sub(start).Seconds(), "score": time.Since(fitted).Seconds()}

	sdk.WriteScores(test, scores)
	return seconds, cmp.Or(err, test.Err(), call.Model.Err())
}

func read(d *npy.Dir) sdk.Features {
	if d.Has("dense") {
		return sdk.Features{{Dense: new(sdk.ReadMatrix(d, "dense"))}}
	}
	m := &sdk.CSR{
		Start: npy.Read[int64](d, "start"), Index: npy.Read[int32](d, "index"), Value: npy.Read[float32](d, "value"),
	}
	d.ReadJSON("width", &m.Cols)
	return sdk.Features{{Sparse: m}}
}
