package experiment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// fakePlugins is the registry and the caller of three plugins. The extractor "probe" describes a pair by its head, its
// tail, the fingerprint of the graph and whether that holds the pair. The learner "rote" keeps its training rows, and
// fails if it is given the features of a pair from a graph that holds it. "pupil" is a probe that takes training rows.
type fakePlugins struct {
	stages.Caller
	spec.Registry
	// score gives a pair's score under some params.
	score func(params string, pair graph.Triple) float32

	mu    sync.Mutex
	calls []call
	// pupilLinks counts the positives that each fit of a pupil was given.
	pupilLinks []int
}

// call is a Transform or a Score. seen is the extractor's graph, or the learner's training rows.
type call struct {
	plugin, params string
	pairs          []graph.Triple
	seen           graph.Triples
}

func (*fakePlugins) Names(context.Context, string) ([]string, error) {
	return []string{"probe", "pupil", "rote"}, nil
}

func (*fakePlugins) Find(_ context.Context, name string, _ plugins.Command) (*plugins.Plugin, error) {
	kind := map[string]string{"probe": plugins.Extractor, "pupil": plugins.Extractor, "rote": plugins.Learner}[name]
	if kind == "" {
		return nil, problem.New("no plugin %q", name)
	}
	schema := `{"type": "object", "properties": {"knows": {"type": "string"}}}`
	plugin := &plugins.Plugin{Name: name, Kind: kind, Calls: []string{"score"}, Schema: []byte(schema)}
	plugin.Uses.Train = name == "pupil"
	return plugin, nil
}

func (*fakePlugins) Check(context.Context, plugins.Command, *wire.CheckRequest) (*wire.CheckReply, error) {
	return &wire.CheckReply{}, nil
}

func (f *fakePlugins) Fit(_ context.Context, _ plugins.Command, request *wire.FitRequest, _ sdk.Reporter) error {
	if request.Train == nil {
		return nil
	}
	if request.Call.Plugin == "pupil" {
		labels := npy.At(request.Train.Labels)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.pupilLinks = append(f.pupilLinks, bytes.Count(graph.ReadLabels(labels), []byte{1}))
		return labels.Close()
	}
	out := npy.At(request.Call.Output)
	readTriples(request.Train.Pairs).Write(out, "")
	return errors.Join(out.Close(), checkNoEdges(request.Train))
}

func (f *fakePlugins) Transform(_ context.Context, _ plugins.Command, q *wire.Query, _ sdk.Reporter) error {
	c := f.note(q, q.Graph.Edges)
	table := block.NewMatrix(len(c.pairs), 4)
	for i, pair := range c.pairs {
		copy(table.Row(i), features(pair, c.seen))
	}
	out := npy.At(q.Call.Output)
	block.WriteBlocks(out, []block.Block{{Dense: &table}})
	return out.Close()
}

func (f *fakePlugins) Score(_ context.Context, _ plugins.Command, q *wire.Query, _ sdk.Reporter, to []float32) error {
	seen := q.Model
	if q.Call.Plugin == "probe" {
		seen = q.Graph.Edges
	}
	for i, pair := range f.note(q, seen).pairs {
		to[i] = f.score(q.Call.Params, pair)
	}
	return checkNoEdges(q.Rows)
}

func (f *fakePlugins) note(q *wire.Query, seen string) call {
	c := call{plugin: q.Call.Plugin, params: q.Call.Params, seen: readTriples(seen)}
	in := npy.At(q.Rows.Pairs)
	defer in.Close()
	pairs := graph.ReadPairs(in)
	for i := range pairs.Len() {
		c.pairs = append(c.pairs, pairs.At(i))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, c)
	return c
}

func features(pair graph.Triple, edges graph.Triples) []float32 {
	fingerprint := 0
	for _, edge := range edges.Unpack() {
		fingerprint = (31*fingerprint + 100*int(edge.Head) + int(edge.Tail)) % 1_000_003
	}
	row := []float32{float32(pair.Head), float32(pair.Tail), float32(fingerprint), 0}
	if edges.Contains(pair) {
		row[3] = 1
	}
	return row
}

func checkNoEdges(rows *wire.Rows) error {
	for _, blocks := range rows.Blocks {
		d, index := npy.At(blocks.Dir), npy.At(blocks.Rows)
		defer d.Close()
		defer index.Close()
		b := block.ReadBlocks(d)[0]
		if blocks.Rows != "" {
			b = b.Pick(block.ReadRowIndex(index))
		}
		for i := range b.Rows() {
			if row := b.Dense.Row(i); row[3] == 1 {
				return fmt.Errorf("the features %v are those of an edge", row)
			}
		}
	}
	return nil
}

func readTriples(dir string) graph.Triples {
	d := npy.At(dir)
	defer d.Close()
	return graph.TriplesOf(graph.ReadTriples(d, "").Unpack()...)
}

// prepare lays out a spec on a synthetic graph of 200 links.
func prepare(t *testing.T, text string) (*Experiment, *fakePlugins) {
	t.Helper()
	return prepareOn(t, "edges.tsv", "", text)
}

// prepareOn has that graph and other edges in edges.tsv, and a table with one more drug in drugs.csv.
func prepareOn(t *testing.T, dataset, otherEdges, text string) (*Experiment, *fakePlugins) {
	t.Helper()
	var edges strings.Builder
	edges.WriteString("head\trelation\ttail\n")
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(60 * 50)[:200] {
		fmt.Fprintf(&edges, "drug%d\ttreats\tdisease%d\n", i/50, i%50)
	}
	edges.WriteString(otherEdges)
	dir := t.TempDir()
	file := filepath.Join(dir, "spec.yaml")
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "edges.tsv"), []byte(edges.String()), 0o666))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "drugs.csv"), []byte("id,x\ndrug1,1\ndrug2,4\nnew,3\n"), 0o666))
	testkit.Must(t, os.WriteFile(file, []byte("dataset: "+dataset+"\n"+text), 0o666))

	fake := &fakePlugins{score: func(_ string, pair graph.Triple) float32 { return float32(pair.Head * pair.Tail % 7) }}
	w, err := OpenWorkspace(dir, Budget{Cores: 2, Memory: 1 << 30, CacheSize: 1 << 30}, t.Logf)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, w.Close()) })
	w.Caller = fake
	s, err := spec.Load(t.Context(), file, nil, fake)
	testkit.Must(t, err)
	e, err := w.Prepare(t.Context(), s)
	testkit.Must(t, err)
	return e, fake
}
