package main

import (
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// outsideSpec reaches linklab's own code in a fit and an extraction: rows hidden from a fit, parts
// joined, rows cut from one call, and scores gathered from cross-fitted models.
const outsideSpec = `
dataset: demo
protocol: {relations: [treats], baseline: false, split: {repeats: 1}}
sweep: {grid: {protocol.graph: [rotate, disjoint]}}
methods:
  - name: features
    extractor: {command: [outside-extractor], features: shared}
    learner: &learner {command: [outside-learner]}
  - name: crossed
    extractor: {command: [outside-extractor], use: score, cross_fit: 2}
    learner: *learner
`

func TestOutsidePluginsKeepTheirCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	spec := writeFile(t, filepath.Join(dir, "spec.yaml"), outsideSpec)
	program := filepath.Join(dir, "bin", "linklab")
	run := func(build byte) (*record.Record, map[string][]string) {
		installBuild(t, program, build)
		return startProgram(t, program, "run", spec, "--workspace", dir).record(t), digestsByKind(t, dir)
	}
	oldRun, before := run('a')
	newRun, after := run('b')
	requireSameBits(t, newRun, oldRun)
	for kind, entries := range before {
		want := 2 * len(entries)
		if slices.Contains([]string{stages.KindFit, stages.KindExtract, stages.KindLearn}, kind) {
			want = len(entries)
		}
		if len(after[kind]) != want {
			t.Errorf("%s: %d entries became %d, want %d", kind, len(entries), len(after[kind]), want)
		}
	}

	const wantInputs, wantOutputs = "80ba60f9746c8678035e4f707930ec14", "3f6387123e3af3916258ff963040ded3"
	inputs := cache.Hash(slices.Concat(before[stages.KindFold], before[stages.KindGraph])...)
	outputs := cache.Hash(slices.Concat(before[stages.KindFit], before[stages.KindExtract])...)
	switch {
	case inputs != wantInputs:
		t.Errorf("the folds or the graphs have changed; if that is meant, record %q, %q here", inputs, outputs)
	case outputs != wantOutputs:
		t.Errorf("the same inputs give other models or features; raise callVersion in stages, and record %q", outputs)
	}
}

// installBuild writes a copy of linklab whose build ID starts with a mark.
func installBuild(t *testing.T, path string, mark byte) {
	original, err := exec.LookPath("linklab")
	testkit.Must(t, err)
	binary, err := elf.Open(original)
	if err != nil {
		t.Skip("the build ID is changed only in ELF files")
	}
	defer binary.Close()
	content, err := os.ReadFile(original)
	testkit.Must(t, err)
	const noteHeader = 16
	content[binary.Section(".note.go.buildid").Offset+noteHeader] = mark
	testkit.Must(t, os.RemoveAll(path))
	testkit.Must(t, os.Chmod(writeFile(t, path, string(content)), 0o755))
}

func digestsByKind(t *testing.T, workspace string) map[string][]string {
	store, err := cache.Open(workspace)
	testkit.Must(t, err)
	defer store.Close()
	digests := map[string][]string{}
	for _, item := range store.List() {
		digests[item.Kind] = append(digests[item.Kind], item.Digest(""))
	}
	for _, list := range digests {
		slices.Sort(list)
	}
	return digests
}

func serveOutsideExtractor() {
	sdk.Serve(sdk.Plugin{Name: "counts", Uses: sdk.Uses{Train: true}, New: func() any { return &countExtractor{} }})
}

func serveOutsideLearner() {
	sdk.Serve(sdk.Plugin{Name: "first-column", New: func() any { return &firstColumn{} }})
}

// countExtractor counts each node's edges and training rows. Whole numbers have the same bits on every CPU.
type countExtractor struct{}

func (*countExtractor) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	counts := sdk.NewMatrix(fit.Graph.NumNodes(), 1)
	for _, node := range slices.Concat(fit.Graph.Edges.Head, fit.Graph.Edges.Tail, fit.Train.Head, fit.Train.Tail) {
		counts.Data[node]++
	}
	counts.Write(fit.Model.Dir, "counts")
	return nil
}

func (*countExtractor) Score(_ context.Context, query *sdk.Query) (scores []float32, _ error) {
	counts := sdk.ReadMatrix(query.Model.Dir, "counts").Data
	for i := range query.Pairs.Len() {
		pair := query.Pairs.At(i)
		scores = append(scores, counts[pair.Head]*counts[pair.Tail])
	}
	return scores, nil
}

// Transform gives the score, and a sparse block whose columns differ from call to call.
func (c *countExtractor) Transform(ctx context.Context, query *sdk.Query) ([]sdk.Block, error) {
	dense := sdk.NewMatrix(query.Pairs.Len(), 1)
	scores, err := c.Score(ctx, query)
	copy(dense.Data, scores)
	tails, columnOf := sdk.Block{Sparse: &sdk.CSR{Start: []int64{0}}}, map[int32]int32{}
	for i := range query.Pairs.Len() {
		tail := query.Pairs.At(i).Tail
		if _, known := columnOf[tail]; !known {
			columnOf[tail] = int32(len(columnOf))
			tails.Columns.Append(strconv.Itoa(int(tail)))
		}
		tails.Sparse.Index = append(tails.Sparse.Index, columnOf[tail])
		tails.Sparse.Value = append(tails.Sparse.Value, 1)
		tails.Sparse.Start = append(tails.Sparse.Start, int64(i+1))
	}
	tails.Sparse.Cols = len(columnOf)
	return []sdk.Block{{Dense: &dense}, tails}, err
}

// firstColumn is a learner that scores a row by its first feature.
type firstColumn struct{}

func (*firstColumn) Fit(context.Context, *sdk.LearnerFit) error { return nil }

func (*firstColumn) Score(_ context.Context, query *sdk.LearnerQuery) (scores []float32, _ error) {
	row := make([]float32, query.Features.Width())
	for i := range query.Features.Rows() {
		query.Features.Row(i, row)
		scores = append(scores, row[0])
	}
	return scores, nil
}
