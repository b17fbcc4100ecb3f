package app

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/tempdir"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// withSavedModel opens a saved model for the length of a call to use. It needs no workspace.
func (q *query) withSavedModel(ctx context.Context, use func() error) error {
	budget, err := q.app.budget(q.request.Target.Options)
	if err != nil {
		return err
	}
	scratch, err := tempdir.New(os.TempDir())
	if err != nil {
		return err
	}
	processes := host.NewProcesses()
	defer interrupt.Defer(func() {
		processes.Close()
		scratch.Remove()
	})()
	// The built-ins' process starts while the file is unpacked. A later call gets any error.
	var starting sync.WaitGroup
	starting.Go(func() { _, _ = processes.Describe(ctx, plugins.Command{}) })
	defer starting.Wait()
	runtime := &model.Runtime{
		Caller: processes, Threads: budget.Cores, Memory: budget.Memory,
		TempDir: func() (string, error) { return os.MkdirTemp(scratch.Path, "") },
	}
	saved, err := model.Open(q.request.Target.Name, runtime, q.request.Trust)
	if err != nil {
		return err
	}
	q.inputs = append(q.inputs, q.request.Target.Name)
	if q.request.Graph != "" {
		files, err := q.useGraph(ctx, saved, budget.Cores)
		if err != nil {
			return err
		}
		for _, f := range files {
			q.inputs = append(q.inputs, f.Path)
		}
	}
	q.domain = predict.Domain{Subject: saved.Subject, Notef: q.app.Notef}
	q.predictor = func(context.Context) (*predict.Predictor, error) {
		p, err := predict.New(q.domain, saved.Ensemble)
		starting.Wait()
		return p, err
	}
	return use()
}

// useGraph moves a saved model to the graph that --graph names, and lists that graph's files.
func (q *query) useGraph(ctx context.Context, saved *model.Saved, threads int) ([]datasets.File, error) {
	if err := saved.CheckInductive(); err != nil {
		return nil, err
	}
	source, err := DataRequest{Name: q.request.Graph, Sets: q.request.Target.Options.Sets}.source()
	if err != nil {
		return nil, err
	}
	source.Symmetric = readers.Symmetry{All: new(false)} // the model says which relations have no direction
	options := readers.Options{Threads: threads, Notef: q.app.Notef}
	other, err := readers.Load(ctx, source, options)
	if err != nil {
		return nil, err
	}
	var tables graph.Tables
	for _, given := range source.Tables() {
		table, summary, err := readers.LoadTable(ctx, given, other.Schema, options)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
		other.AddTable(summary)
	}
	old := saved.Schema
	unknown, err := saved.UseGraph(ctx, other, tables)
	if err != nil {
		return nil, problem.InFile(q.request.Graph, 0, "%v", err)
	}
	q.noteOldTables(saved, old, tables)
	if unknown != nil {
		q.app.Notef("the model does not know these relations, and leaves their edges out: %s",
			strings.Join(unknown, ", "))
	}
	var absent []string
	for _, relation := range saved.Relations {
		same := func(r graph.Relation) bool { return r.Name == relation.Name }
		if relation.Table == "" && !slices.ContainsFunc(other.Relations, same) {
			absent = append(absent, relation.Name)
		}
	}
	if absent != nil {
		q.app.Notef("this graph lacks relations that the model was trained with: %s", strings.Join(absent, ", "))
	}
	if q.request.Ratio == "" {
		q.app.Notef("the prior is that of the graph that the model was trained on; --ratio gives another")
	}
	return other.Summary.Files, nil
}

// noteOldTables says which of the model's tables were not given anew, if the graph has nodes that these cannot know.
func (q *query) noteOldTables(saved *model.Saved, old *graph.Schema, given graph.Tables) {
	kept := slices.DeleteFunc(saved.TableNames(), func(name string) bool { return given.Named(name) != nil })
	known := make(map[string]bool, old.NumNodes())
	for node := range old.NumNodes() {
		known[old.IDs.At(node)] = true
	}
	added := 0
	for node := range saved.NumNodes() {
		if !known[saved.IDs.At(node)] {
			added++
		}
	}
	if len(kept) > 0 && added > 0 {
		q.app.Notef("the graph has %s without a row in the model's tables (%s); give a table anew with "+
			"--set attributes.NAME=FILE or --set similarities.NAME=FILE",
			text.Count(added, "new node"), strings.Join(kept, ", "))
	}
}
