package stages

import (
	"context"
	"errors"

	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

type fitArgs struct {
	Step model.Step
	Seed uint64
	stop
}

func (a fitArgs) cacheIdentity() any { return fitArgs{cacheIdentity(a.Step), a.Seed, a.stop} }

// HeldOut is a part of the training rows that a fit must not learn from, as it will give them their features.
type HeldOut struct {
	Rows runner.Input
	// Graph lacks them and all that left with them, but nothing that the method hides: `hide` changes no row.
	Graph *runner.Stage
}

// FitInputs are the stages that a fit may read. It gets, and so depends on, only what its plugin declares.
type FitInputs struct {
	Graph  *runner.Stage
	Tables Tables
	// Train and Valid have those rows, as a fold does. HeldOut, unless nil, leaves some training rows out.
	Train, Valid *runner.Stage
	HeldOut      *HeldOut
	// Asked, the stage of [Asked], is only for an adapter.
	Asked *runner.Stage
	// Pilot, unless nil, is a fit that had the validation rows which this one lacks.
	Pilot *runner.Stage
}

const (
	pilotInput   = "pilot"
	heldOutInput = "held-out"
	stayingInput = "staying"
)

// Fit trains an extractor on a graph.
func Fit(extractor spec.Step, from FitInputs, seed uint64, rungs Rungs) *runner.Stage {
	uses := extractor.Plugin.Uses
	in := inputs{"graph": from.Graph.Part("")}
	nest(in, tablesPrefix(0), from.Tables.inputs())
	if from.Asked != nil {
		in[askedInput] = from.Asked.Part("")
	}
	if from.Pilot != nil {
		in[pilotInput] = from.Pilot.Part("")
	}
	if uses.Train {
		withRows(in, from.Train, trainDir)
	}
	if from.HeldOut != nil {
		in[heldOutInput], in[stayingInput] = from.HeldOut.Rows, from.HeldOut.Graph.Part("")
	}
	if uses.Valid {
		withRows(in, from.Valid, validDir)
	}
	if !uses.Seed {
		seed = 0
	}
	return rungs.training(extractor, func(at stop) *runner.Stage {
		return newStage(KindFit, extractor.Plugin.Name, fitArgs{fitStep(extractor), seed, at}, in)
	})
}

func (j *job) fit(ctx context.Context, args fitArgs) error {
	runtime := j.runtime()
	request := &wire.FitRequest{
		Call:  runtime.Call(args.Step, j.Output),
		Graph: model.GraphAt(j.Inputs["graph"]),
		Train: j.labelledRows(trainDir, &wire.Rows{}),
		Valid: j.labelledRows(validDir, &wire.Rows{}),
		Seed:  args.Seed, Checkpoints: j.checkpoints(args.stop),
		Tables: model.TablesAt(paths(j.Inputs).under(tablesPrefix(0))),
		Pilot:  j.Inputs[pilotInput],
	}
	if dir := j.Inputs[askedInput]; dir != "" {
		request.Call.Params = adapter.WithAsked(request.Call.Params, dir)
	}
	if j.Inputs[heldOutInput] == "" {
		return j.train(ctx, args.Step, request)
	}
	rows := j.visibleRows()
	return runtime.WithPairs(graph.Pairs{List: rows.Triples}, func(pairs string) error {
		return runtime.WithScratch(func(labels *npy.Dir) error {
			graph.WriteLabels(labels, rows.Labels)
			request.Train = &wire.Rows{Pairs: pairs, Labels: labels.Path}
			return j.train(ctx, args.Step, request)
		})
	})
}

// visibleRows are the training rows, less the held-out ones and the positives that left the graph with those.
func (j *job) visibleRows() (visible graph.Examples) {
	all := j.rows(trainDir)
	heldOut, edges := graph.ReadTriples(j.in(heldOutInput), ""), graph.ReadTriples(j.in(stayingInput), "")
	for i, label := range all.Labels {
		if t := all.At(i); !heldOut.Contains(t) && (label == 0 || edges.Contains(t)) {
			visible.Append(t)
			visible.Labels = append(visible.Labels, label)
		}
	}
	return visible
}

func (j *job) train(ctx context.Context, s model.Step, request *wire.FitRequest) error {
	if s.Fault != "" {
		return errors.New(s.Fault)
	}
	return j.worker.Caller.Fit(ctx, s.Command, request, j.Report)
}

// labelledRows completes rows with the pairs and the labels in an input, or is nil if there are none.
func (j *job) labelledRows(dir string, rows *wire.Rows) *wire.Rows {
	if j.Inputs[dir] == "" {
		return nil
	}
	rows.Pairs, rows.Labels = j.Inputs[dir], j.Inputs[dir+labelsSuffix]
	return rows
}

// fitStep leaves out how a step is used, on which its fit does not depend.
func fitStep(s spec.Step) model.Step {
	s.AsScore = false
	return stepOf(s)
}
