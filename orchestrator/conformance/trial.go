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

// trial calls one plugin on one problem.
type trial struct {
	ctx       context.Context
	plugin    *plugins.Plugin
	params    string
	processes *host.Processes
	disk      *disk
	problem   *problem
	threads   int32

	graph *wire.Graph
	// The first model, and what it says of the test pairs.
	model string
	first table
}

func (t *trial) isLearner() bool { return t.plugin.Kind == plugins.Learner }

func (t *trial) call() *wire.Call {
	return &wire.Call{Plugin: t.plugin.Name, Params: t.params, Output: t.disk.empty(), Threads: max(t.threads, 1)}
}

func (t *trial) writtenGraph() *wire.Graph {
	if t.graph == nil && !t.isLearner() {
		g := t.problem.graph
		t.graph = &wire.Graph{Schema: t.disk.input("the graph", g.Write), Edges: t.disk.input("the graph", g.WriteEdges)}
	}
	return t.graph
}

func (t *trial) rows(pairs sdk.Pairs) *wire.Rows {
	rows := &wire.Rows{Pairs: t.disk.input("the pairs", pairs.Write)}
	if t.isLearner() {
		for _, blocks := range t.problem.features(pairs) {
			rows.Blocks = append(rows.Blocks, &wire.Blocks{Dir: t.disk.input("the features", func(d *npy.Dir) { sdk.WriteBlocks(d, blocks) })})
		}
	}
	return rows
}

func (t *trial) labelled(examples sdk.Examples) *wire.Rows {
	rows := t.rows(sdk.Pairs{List: examples.Triples})
	rows.Labels = t.disk.input("the labels", func(d *npy.Dir) { sdk.WriteLabels(d, examples.Labels) })
	return rows
}

func (t *trial) fitRequest() *wire.FitRequest {
	return &wire.FitRequest{Call: t.call(), Graph: t.writtenGraph(), Train: t.labelled(t.problem.train), Valid: t.labelled(t.problem.valid), Seed: 1}
}

// fit makes a model, and moves it as the cache does.
func (t *trial) fit(request *wire.FitRequest) (model string, err error) {
	if err := t.processes.Fit(t.ctx, t.plugin.Command, request, nil); err != nil {
		return "", err
	}
	model = request.Call.Output + "-model"
	err = os.Rename(request.Call.Output, model)
	t.disk.seal("the model", model)
	return model, err
}

func (t *trial) query(model string, rows *wire.Rows) *wire.Query {
	return &wire.Query{Call: t.call(), Model: model, Graph: t.writtenGraph(), Rows: rows}
}

// ask gives the features and the scores of some pairs, as far as the plugin has them.
func (t *trial) ask(model string, pairs sdk.Pairs) (table, error) {
	answer, rows := newTable(pairs.Len()), t.rows(pairs)
	if !t.isLearner() {
		query := t.query(model, rows)
		err := t.processes.Transform(t.ctx, t.plugin.Command, query, nil)
		if err := read(query, err, func(d *npy.Dir) { answer.addBlocks(sdk.ReadBlocks(d)) }); err != nil {
			return nil, err
		}
	}
	if !t.hasScore() {
		return answer, nil
	}
	scores := make([]float32, pairs.Len())
	err := t.processes.Score(t.ctx, t.plugin.Command, t.query(model, rows), nil, scores)
	answer.addScores(scores)
	return answer, err
}

func (t *trial) hasScore() bool { return t.isLearner() || t.plugin.Has(wire.Score) }

// read opens the output of a query, unless it failed.
func read(query *wire.Query, failure error, use func(*npy.Dir)) error {
	output := npy.At(query.Call.Output)
	if failure == nil {
		use(output)
	}
	return cmp.Or(failure, output.Close())
}

func (t *trial) testPairs() sdk.Pairs { return sdk.Pairs{List: t.problem.test.Triples} }

// agrees compares what a model says of the test pairs with the first answer, bit for bit.
func (t *trial) agrees(model, how string) error {
	answer, err := t.ask(model, t.testPairs())
	if err != nil {
		return err
	}
	return t.first.compare(answer, 0, how)
}

func (t *trial) refitAgrees(request *wire.FitRequest, how string) error {
	model, err := t.fit(request)
	if err != nil {
		return err
	}
	return t.agrees(model, how)
}
