package stages

import (
	"context"
	"errors"

	"github.com/linklab/linklab/orchestrator/runner"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

type fitArgs struct {
	Step step
	Seed uint64
}

func (a fitArgs) withoutPaths() any { return fitArgs{a.Step.anywhere(), a.Seed} }

// Fit trains an extractor on a graph. It gets, and so depends on, only what it declares.
func Fit(extractor spec.Step, fold, graph *runner.Stage, seed uint64) *runner.Stage {
	uses := extractor.Plugin.Uses
	in := inputs{"graph": graph.Part("")}
	if uses.Train {
		withRows(in, fold, partTrain)
	}
	if uses.Valid {
		withRows(in, fold, partValid)
	}
	if !uses.Seed {
		seed = 0
	}
	s := newStage(KindFit, extractor.Plugin.Name, fitArgs{stepOf(extractor), seed}, in)
	s.Parallel = true
	return s
}

func (j *job) fit(ctx context.Context, args fitArgs) error {
	request := &wire.FitRequest{
		Call:  j.model(recipe{}).call(args.Step, j.Output),
		Graph: graphAt(j.Inputs["graph"]),
		Train: j.labelledRows(partTrain, &wire.Rows{}),
		Valid: j.labelledRows(partValid, &wire.Rows{}),
		Seed:  args.Seed,
	}
	return j.train(ctx, args.Step, request)
}

func (j *job) train(ctx context.Context, s step, request *wire.FitRequest) error {
	if s.Fault != "" {
		return errors.New(s.Fault)
	}
	return j.worker.Pool.Fit(ctx, s.Command, request, j.Report)
}

// labelledRows completes rows with the pairs and the labels of a part, or is nil if there are none.
func (j *job) labelledRows(part string, rows *wire.Rows) *wire.Rows {
	if j.Inputs[part] == "" {
		return nil
	}
	rows.Pairs, rows.Labels = j.Inputs[part], j.Inputs[part+labelsOf]
	return rows
}
