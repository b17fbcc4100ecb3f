package model

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// Caller makes the calls to plugins that a trained model needs. It is safe for concurrent use.
type Caller interface {
	Transform(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter) error
	Score(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter, scores []float32) error
	Explain(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter) error
	Embed(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter) error
}

// Runtime is what a model may use of this machine.
type Runtime struct {
	Caller Caller
	// TempDir makes an empty folder, which its user removes.
	TempDir func() (string, error)
	Threads int
	Memory  int64
	Report  sdk.Reporter
}

// Call begins a request to a step's plugin.
func (r *Runtime) Call(s Step, output string) *wire.Call {
	return &wire.Call{
		Plugin: s.Plugin, Params: string(s.Params), Output: output, Threads: int32(r.Threads), Memory: r.Memory,
	}
}

// WithPairs lends a folder that holds some pairs.
func (r *Runtime) WithPairs(pairs sdk.Pairs, use func(dir string) error) error {
	return r.WithScratch(func(d *npy.Dir) error {
		pairs.Write(d)
		if d.Err() != nil {
			return nil
		}
		return use(d.Path)
	})
}

// WithScratch lends an empty folder, and returns its errors along with those of use.
func (r *Runtime) WithScratch(use func(*npy.Dir) error) error {
	path, err := r.TempDir()
	if err != nil {
		return err
	}
	d := npy.At(path)
	return errors.Join(use(d), d.Close(), os.RemoveAll(path))
}

func (r *Runtime) score(ctx context.Context, s Step, query *wire.Query, scores []float32) error {
	return r.WithScratch(func(out *npy.Dir) error {
		query.Call.Output = out.Path
		return r.Caller.Score(ctx, s.Command, query, r.Report, scores)
	})
}

func (r *Runtime) query(s Step, fit Fit, pairsDir, output string) *wire.Query {
	query := &wire.Query{
		Call: r.Call(s, output), Model: fit.Model, Graph: GraphAt(fit.Graph), Tables: TablesAt(fit.Tables),
	}
	if pairsDir != "" {
		query.Rows = &wire.Rows{Pairs: pairsDir}
	}
	return query
}

// GraphAt names a folder that holds a graph with its schema.
func GraphAt(dir string) *wire.Graph { return &wire.Graph{Schema: dir, Edges: dir} }

// TablesAt lists the folders of some tables, which are given by their names.
func TablesAt(dirs map[string]string) (tables []*wire.Table) {
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		tables = append(tables, &wire.Table{Name: name, Dir: dirs[name]})
	}
	return tables
}
