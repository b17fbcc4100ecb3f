package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// namesModel tells a saved model from a spec or a run.
func namesModel(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }

// exportModel saves the final model of a spec or of a run.
func (a *app) exportModel(ctx context.Context, s *session, name string, options exportOptions) (method string, err error) {
	t, err := a.openTarget(ctx, s, name)
	if err != nil {
		return "", err
	}
	studies, err := t.Narrow(options.method)
	if err != nil {
		return "", err
	}
	if err := a.checkOut(options.out, t.inputs()); err != nil {
		return "", err
	}
	p, _, err := t.final(ctx, studies)
	if err != nil {
		return "", err
	}
	return p.Name, a.writeOut(options.out, t.inputs(), func(w io.Writer) error { return model.Save(w, p.Subject, p.Ensemble) })
}

// withSaved opens a saved model for the length of a question. It needs no workspace.
func (a *app) withSaved(ctx context.Context, file string, options *questionOptions, answer func(*question) error) error {
	budget, err := options.budget()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "linklab-model-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	processes := host.NewProcesses()
	defer processes.Close()
	// The built-ins' process starts while the file is unpacked. A later call gets any error.
	var starting sync.WaitGroup
	starting.Go(func() { _, _ = processes.Describe(ctx, plugins.Command{}) })
	defer starting.Wait()
	runtime := &model.Runtime{
		Caller: processes, Threads: budget.Cores, Memory: budget.Memory,
		TempDir: func() (string, error) { return os.MkdirTemp(scratch, "") },
	}
	saved, err := model.Open(file, runtime, options.trust)
	if err != nil {
		return err
	}
	q := &question{read: []string{file}, quiet: func() {}}
	if options.graph != "" {
		files, err := a.useGraph(ctx, saved, options, budget.Cores)
		if err != nil {
			return err
		}
		for _, f := range files {
			q.read = append(q.read, f.Path)
		}
	}
	q.Target = predict.Target{Subject: saved.Subject, Notef: a.notef}
	q.predictor = func(context.Context) (*predict.Predictor, error) {
		p := predict.New(q.Target, saved.Ensemble)
		starting.Wait()
		return p, nil
	}
	return answer(q)
}

// useGraph moves a saved model to the graph that --graph names, and lists that graph's files.
func (a *app) useGraph(ctx context.Context, saved *model.Saved, options *questionOptions, threads int) ([]datasets.File, error) {
	if err := saved.CheckInductive(); err != nil {
		return nil, err
	}
	source, err := readers.Discover(options.graph)
	if err == nil {
		source, err = withKeys(source, options.sets)
	}
	if err != nil {
		return nil, err
	}
	source.Symmetric = readers.Symmetry{All: new(false)} // the model says which relations have no direction
	other, err := readers.Load(ctx, source.Anchor(realPath(".")), readers.Options{Threads: threads, Notef: a.notef})
	if err != nil {
		return nil, err
	}
	unknown, err := saved.UseGraph(other)
	if err != nil {
		return nil, problem.InFile(options.graph, 0, "%v", err)
	}
	if unknown != nil {
		a.notef("the model does not know these relations, and leaves their edges out: %s", strings.Join(unknown, ", "))
	}
	return other.Summary.Files, nil
}
