package conformance

import (
	"cmp"
	"context"
	"os"

	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// harness calls one plugin on one problem.
type harness struct {
	ctx       context.Context
	plugin    *plugins.Plugin
	params    string
	processes *host.Processes
	disk      *disk
	problem   *problem
	threads   int32

	graph  *wire.Graph
	tables []*wire.Table
	// The first model, and what it says of the test pairs.
	model string
	first table
	// threadsAgree says that the number of threads was found to change nothing.
	threadsAgree bool
}

func (h *harness) isLearner() bool { return h.plugin.Kind == plugins.Learner }

func (h *harness) call() *wire.Call {
	return &wire.Call{Plugin: h.plugin.Name, Params: h.params, Output: h.disk.empty(), Threads: max(h.threads, 1)}
}

func (h *harness) writtenGraph() *wire.Graph {
	if h.graph == nil && !h.isLearner() {
		g := h.problem.graph
		h.graph = &wire.Graph{Schema: h.disk.input("the graph", g.Write), Edges: h.disk.input("the graph", g.WriteEdges)}
	}
	return h.graph
}

func (h *harness) rows(pairs sdk.Pairs) *wire.Rows {
	rows := &wire.Rows{Pairs: h.disk.input("the pairs", pairs.Write)}
	if h.isLearner() {
		for _, blocks := range h.problem.features(pairs) {
			rows.Blocks = append(rows.Blocks, &wire.Blocks{Dir: h.disk.input("the features", func(d *npy.Dir) {
				sdk.WriteBlocks(d, blocks)
			})})
		}
	}
	return rows
}

func (h *harness) labelled(examples sdk.Examples) *wire.Rows {
	rows := h.rows(sdk.Pairs{List: examples.Triples})
	rows.Labels = h.disk.input("the labels", func(d *npy.Dir) { sdk.WriteLabels(d, examples.Labels) })
	return rows
}

func (h *harness) fitRequest() *wire.FitRequest {
	return &wire.FitRequest{
		Call: h.call(), Graph: h.writtenGraph(), Train: h.labelled(h.problem.train), Valid: h.labelled(h.problem.valid),
		Seed: 1, Tables: h.writtenTables(),
	}
}

// fit makes a model, and moves it as the cache does.
func (h *harness) fit(request *wire.FitRequest) (model string, err error) {
	if err := h.processes.Fit(h.ctx, h.plugin.Command, request, nil); err != nil {
		return "", err
	}
	model = request.Call.Output + "-model"
	err = os.Rename(request.Call.Output, model)
	h.disk.watch("the model", model)
	return model, err
}

func (h *harness) query(model string, rows *wire.Rows) *wire.Query {
	return &wire.Query{Call: h.call(), Model: model, Graph: h.writtenGraph(), Tables: h.writtenTables(), Rows: rows}
}

// ask gives the features and the scores of some pairs, as far as the plugin has them.
func (h *harness) ask(model string, pairs sdk.Pairs) (table, error) {
	answer, rows := newTable(pairs.Len()), h.rows(pairs)
	if !h.isLearner() {
		query := h.query(model, rows)
		err := h.processes.Transform(h.ctx, h.plugin.Command, query, nil)
		if err := read(query, err, func(d *npy.Dir) { answer.addBlocks(sdk.ReadBlocks(d)) }); err != nil {
			return nil, err
		}
	}
	if !h.hasScore() {
		return answer, nil
	}
	scores := make([]float32, pairs.Len())
	err := h.processes.Score(h.ctx, h.plugin.Command, h.query(model, rows), nil, scores)
	answer.addScores(scores)
	return answer, err
}

func (h *harness) hasScore() bool { return h.isLearner() || h.plugin.Has(wire.Score) }

// read opens the output of a query, unless it failed.
func read(query *wire.Query, failure error, use func(*npy.Dir)) error {
	output := npy.At(query.Call.Output)
	if failure == nil {
		use(output)
	}
	return cmp.Or(failure, output.Close())
}

func (h *harness) testPairs() sdk.Pairs { return sdk.Pairs{List: h.problem.test.Triples} }

// agrees compares what a model says of the test pairs with the first answer: bit for bit, if it is repeatable.
func (h *harness) agrees(model, how string) error {
	answer, err := h.ask(model, h.testPairs())
	if err != nil {
		return err
	}
	if h.plugin.NotRepeatable {
		return h.first.compare(answer, rounding, how)
	}
	return h.first.compare(answer, 0, how)
}

func (h *harness) refitAgrees(request *wire.FitRequest, how string) error {
	model, err := h.fit(request)
	if err != nil {
		return err
	}
	return h.agrees(model, how)
}

func (h *harness) inFreshProcess(work func(fresh *harness) error) error {
	fresh := *h
	fresh.processes = host.NewProcesses()
	defer fresh.processes.Close()
	return work(&fresh)
}
