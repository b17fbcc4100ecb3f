package host_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

var spyPlugin = sdk.Plugin{Name: "spy", New: func() any { return &spy{} }, Uses: sdk.Uses{Valid: true}}

// spy is a learner that logs what Fit gets. Its score is its number of training rows, plus a
// row's values weighed 1000, 2000 and so on.
type spy struct{}

func (*spy) Fit(_ context.Context, fit *sdk.LearnerFit) error {
	var names []string
	for _, b := range fit.Train.Features {
		for column := range b.Width() {
			names = append(names, b.ColumnName(column))
		}
	}
	fit.Report.Logf("%d rows, %d valid, %v", fit.Train.Features.Rows(), fit.Valid.Features.Rows(), names)
	fit.Model.WriteJSON("rows", fit.Train.Len())
	return nil
}

func (s *spy) Weigh(_ context.Context, q *sdk.LearnerQuery) (w sdk.Weights, err error) {
	q.Model.ReadJSON("rows", &w.Bias)
	for column := range q.Features.Width() {
		w.Columns = append(w.Columns, 1000*float64(column+1))
	}
	return w, nil
}

func (s *spy) Score(ctx context.Context, q *sdk.LearnerQuery) ([]float32, error) {
	for _, b := range q.Features {
		if b.Factored != nil || b.Sparse != nil && b.Rows() > 0 && !slices.IsSorted(b.Sparse.Index[:b.Sparse.Start[1]]) {
			return nil, fmt.Errorf("got the block %+v", b)
		}
	}
	w, _ := s.Weigh(ctx, q)
	rows := sdktest.Dense(q.Features)
	scores := slices.Repeat([]float32{float32(w.Bias)}, q.Pairs.Len())
	for i := range scores {
		for column, value := range rows.Row(i) {
			scores[i] += value * float32(w.Columns[column])
		}
	}
	return scores, nil
}

var languages = []string{"go", "python"}

func newSpyFixture(t testing.TB, language string) *fixture {
	f := newFixture(t)
	if language == "python" {
		python := os.Getenv("LINKLAB_PYTHON")
		if python == "" {
			t.Skip("LINKLAB_PYTHON is not set")
		}
		t.Setenv("PYTHONPATH", "../../plugins/python")
		f.spy = plugins.Command{Args: []string{python, "testdata/spy.py"}}
	}
	return f
}

// inEachLanguage holds the two SDKs to the same behaviour.
func inEachLanguage(t *testing.T, test func(*testing.T, *fixture)) {
	for _, language := range languages {
		t.Run(language, func(t *testing.T) { test(t, newSpyFixture(t, language)) })
	}
}

// labelledRows has so many rows of each relation, with labels in turn.
func (f *fixture) labelledRows(counts []int, blocks ...*wire.Blocks) *wire.Rows {
	var pairs sdk.Pairs
	var labels []uint8
	for relation, count := range counts {
		for i := range count {
			pairs.List.Append(sdk.Triple{Head: int32(i), Relation: int32(relation)})
			labels = append(labels, uint8(i%2))
		}
	}
	writeLabels := func(d *npy.Dir) { sdk.WriteLabels(d, labels) }
	return &wire.Rows{Pairs: f.dir(pairs.Write), Labels: f.dir(writeLabels), Blocks: blocks}
}

func (f *fixture) blocks(blocks ...sdk.Block) *wire.Blocks {
	return &wire.Blocks{Dir: f.dir(func(d *npy.Dir) { sdk.WriteBlocks(d, blocks) })}
}

func (f *fixture) fitSpy(train, valid *wire.Rows) (logs []string) {
	f.model = f.TempDir()
	request := &wire.FitRequest{Call: &wire.Call{Plugin: "spy", Output: f.model}, Train: train, Valid: valid}
	f.must(f.Fit(f.Context(), f.spy, request, func(e sdk.Event) {
		if e.Log != "" {
			logs = append(logs, e.Log)
		}
	}))
	return logs
}

func (f *fixture) spyQuery(rows *wire.Rows) *wire.Query {
	return &wire.Query{Call: &wire.Call{Plugin: "spy", Output: f.TempDir()}, Model: f.model, Rows: rows}
}

func (f *fixture) scoreSpy(rows *wire.Rows) []float32 {
	q := f.spyQuery(rows)
	f.must(f.Score(f.Context(), f.spy, q, nil, nil))
	return sdk.ReadScores(npy.At(q.Call.Output))
}

func (f *fixture) equal(want, got any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Error(diff)
	}
}

func zeros(rows, cols int) sdk.Block { return sdk.Block{Dense: new(sdk.NewMatrix(rows, cols))} }

func sparse(names []string, rows ...[]int32) sdk.Block {
	m := &sdk.CSR{Cols: len(names), Start: []int64{0}}
	for _, row := range rows {
		m.Index = append(m.Index, row...)
		m.Value = append(m.Value, slices.Repeat([]float32{1}, len(row))...)
		m.Start = append(m.Start, int64(len(m.Index)))
	}
	return sdk.Block{Sparse: m, Columns: npy.StringsOf(names...), MinSupport: 2}
}

func TestEachRelationHasItsModelAndRareOnesShareOne(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			rows []int
			want []float32 // the training rows behind each relation's model
		}{
			{[]int{50, 20, 60, 22}, []float32{50, 42, 60, 42, 42}},
			{[]int{50, 4, 60, 0}, []float32{50, 114, 60, 114, 114}},
			{[]int{50, 0, 60, 0}, []float32{50, 60, 60, 60, 60}},
		} {
			f.fitSpy(f.labelledRows(c.rows, f.blocks(zeros(c.rows[0]+c.rows[1]+c.rows[2]+c.rows[3], 1))), nil)
			f.equal(c.want, f.scoreSpy(f.labelledRows([]int{1, 1, 1, 1, 1}, f.blocks(zeros(5, 1)))))
		}
	})
}

func TestSupportIsCountedOnTrainingRowsAndColumnsAreMatchedByName(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, f *fixture) {
		processes := f.blocks(sparse([]string{"a", "test-only", "b"}, []int32{0, 2}, []int32{1}, []int32{0, 1, 2}, []int32{1},
			[]int32{1, 2}))
		of := func(rows ...int32) *wire.Rows {
			return f.labelledRows([]int{len(rows)}, &wire.Blocks{Dir: processes.Dir, Rows: f.dir(func(d *npy.Dir) {
				block.WriteRowIndex(d, rows)
			})})
		}
		f.equal([]string{"2 rows, 2 valid, [a b]"}, f.fitSpy(of(0, 2), of(1, 3)))
		f.equal([]float32{2, 2002}, f.scoreSpy(of(1, 4)))
		other := f.blocks(sparse([]string{"b", "new", "a"}, []int32{0, 1, 2}, []int32{2}))
		f.equal([]float32{3002, 1002}, f.scoreSpy(f.labelledRows([]int{2}, other)))

		whole := f.spyQuery(nil)
		f.must(f.Explain(t.Context(), f.spy, whole, nil))
		f.equal(sdk.Explanation{
			Bias: 2, Weights: []sdk.ColumnWeight{{Column: "a", Weight: 1000}, {Column: "b", Weight: 2000}},
		},
			sdk.ReadExplanation(npy.At(whole.Call.Output)))
		wantError(t, f.Score(t.Context(), f.spy, f.spyQuery(f.labelledRows([]int{2}, f.blocks(zeros(2, 2)))), nil, nil),
			"for the training rows")
	})
}

func TestFactoredGridsAreBuiltInChunks(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, f *fixture) {
		const width, side = 3000, 40
		f.fitSpy(f.labelledRows([]int{2}, f.blocks(zeros(2, width))), nil)
		table, nodes := sdk.NewMatrix(side, width), make([]int32, side)
		var want []float32
		for i := range nodes {
			nodes[i], table.Row(i)[0] = int32(i), float32(i)
			for j := range nodes {
				want = append(want, float32(2+1000*i*j))
			}
		}
		block := sdk.Block{
			Factored: &sdk.Factored{
				Left: table, Right: table, LeftIndex: nodes, RightIndex: nodes, Operator: sdk.Product, Grid: true,
			},
		}
		grid := sdk.Pairs{Grid: &sdk.Grid{Anchors: nodes, Candidates: nodes}}
		f.equal(want, f.scoreSpy(&wire.Rows{Pairs: f.dir(grid.Write), Blocks: []*wire.Blocks{f.blocks(block)}}))
	})
}

func TestPythonMapsAHugeBlockWithoutACopy(t *testing.T) {
	const rows, width = 1 << 19, 1 << 10 // 2 GiB
	f := newSpyFixture(t, "python")
	// The header alone is written: the rest is a hole that reads as zeros.
	block := f.blocks(sdk.Block{Dense: &sdk.Matrix{Rows: rows, Cols: width}})
	file := filepath.Join(block.Dir, "0.dense.npy")
	header, err := os.Stat(file)
	f.must(err)
	f.must(os.Truncate(file, header.Size()+4*rows*width))
	var allocated float64
	request := &wire.FitRequest{
		Call: &wire.Call{Plugin: "spy", Output: t.TempDir()}, Train: f.labelledRows([]int{rows}, block),
	}
	f.must(f.Fit(t.Context(), f.spy, request, func(e sdk.Event) {
		if e.Point != nil {
			allocated = e.Point.Value
		}
	}))
	if allocated == 0 || allocated > 64<<20 {
		t.Errorf("Python allocated %.0f bytes", allocated)
	}
}

func BenchmarkLearnerCall(b *testing.B) {
	for _, language := range languages {
		b.Run(language, func(b *testing.B) {
			f := newSpyFixture(b, language)
			rows := f.labelledRows([]int{2}, f.blocks(zeros(2, 1)))
			f.fitSpy(rows, nil)
			q := f.spyQuery(rows)
			for b.Loop() {
				f.must(os.RemoveAll(filepath.Join(q.Call.Output, "scores.npy")))
				f.must(f.Score(b.Context(), f.spy, q, nil, nil))
			}
		})
	}
}
