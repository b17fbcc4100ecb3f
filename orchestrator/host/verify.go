package host

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// result is the output of a query, with the pairs that it is about.
type result struct {
	output *npy.Dir
	pairs  sdk.Pairs
}

func verify(query *wire.Query, check func(result) error) error {
	r := result{output: npy.At(query.Call.GetOutput())}
	pairs := npy.Borrow(query.Rows.GetPairs())
	if pairs.Path != "" {
		r.pairs = sdk.ReadPairs(pairs)
	}
	err := check(r)
	if unreadable := r.output.Close(); unreadable != nil {
		err = fmt.Errorf("its output cannot be read: %w", unreadable)
	}
	return cmp.Or(pairs.Close(), err)
}

func (r result) takeScores(dst []float32) error {
	scores := sdk.ReadScores(r.output)
	copy(dst, scores)
	if len(scores) != r.pairs.Len() {
		return fmt.Errorf("it gave %d scores for %d pairs", len(scores), r.pairs.Len())
	}
	if at := firstNotFinite(scores); at >= 0 {
		return fmt.Errorf("it gave the score %v to row %d; scores must be finite, so see whether training diverged",
			scores[at], at)
	}
	return nil
}

func (r result) verifyExplanation() error {
	sdk.ReadExplanation(r.output)
	return nil
}

func (r result) verifyEmbeddings() error {
	for _, e := range sdk.ReadEmbeddings(r.output) {
		if err := verifyFinite(e.Vectors.Data); err != nil {
			return fmt.Errorf("its table %q %w", e.Name, err)
		}
	}
	return nil
}

func (r result) verifyBlocks(withNames bool) error {
	blocks := sdk.ReadBlocks(r.output)
	if len(blocks) == 0 {
		return errors.New("it gave no block")
	}
	for i, b := range blocks {
		err := r.verifyBlock(b)
		if err == nil && withNames && b.Sparse != nil {
			err = verifyDistinct(b.Columns)
		}
		if err != nil {
			return fmt.Errorf("its block %d %w", i, err)
		}
	}
	return nil
}

func (r result) verifyBlock(b sdk.Block) error {
	switch {
	case b.Rows() != r.pairs.Len():
		return fmt.Errorf("has %d rows for %d pairs", b.Rows(), r.pairs.Len())
	case b.Columns.Len() != 0 && b.Columns.Len() != b.Width():
		return fmt.Errorf("has %d names for %d columns", b.Columns.Len(), b.Width())
	case b.Dense != nil:
		return verifyFinite(b.Dense.Data)
	case b.Sparse != nil:
		return verifySparse(b.Sparse)
	}
	return r.verifyFactored(b.Factored)
}

func verifySparse(m *sdk.CSR) error {
	if len(m.Start) == 0 || m.Start[0] != 0 || !slices.IsSorted(m.Start) || m.Start[m.Rows()] != int64(len(m.Index)) ||
		len(m.Value) != len(m.Index) {
		return errors.New("has row starts that do not fit its columns and values")
	}
	for row := range m.Rows() {
		columns, _ := m.Row(row)
		last := int32(-1)
		for _, column := range columns {
			if column <= last || int(column) >= m.Cols {
				return fmt.Errorf("has column %d in row %d; a row's columns must ascend, and lie below the %d that have names",
					column, row, m.Cols)
			}
			last = column
		}
	}
	return verifyFinite(m.Value)
}

func (r result) verifyFactored(f *sdk.Factored) error {
	switch grid := r.pairs.Grid; {
	case !slices.Contains([]sdk.Operator{sdk.Product, sdk.AbsDifference, sdk.SquaredDifference, sdk.Mean}, f.Operator):
		return fmt.Errorf("has the unknown operator %q", f.Operator)
	case f.Left.Cols != f.Right.Cols:
		return fmt.Errorf("has tables of %d and of %d columns", f.Left.Cols, f.Right.Cols)
	case f.Grid && (grid == nil || len(f.LeftIndex) != len(grid.Anchors)):
		return errors.New("is a grid whose left index does not have one entry for each anchor")
	case !f.Grid && len(f.LeftIndex) != len(f.RightIndex):
		return fmt.Errorf("has indices of %d and of %d entries", len(f.LeftIndex), len(f.RightIndex))
	}
	return cmp.Or(verifyFactor(f.Left, f.LeftIndex), verifyFactor(f.Right, f.RightIndex))
}

// verifyFactor reads the rows in use or the whole table, whichever is less.
func verifyFactor(table sdk.Matrix, index []int32) error {
	few := len(index) < table.Rows
	for _, row := range index {
		if row < 0 || int(row) >= table.Rows {
			return fmt.Errorf("points to row %d of a table of %d rows", row, table.Rows)
		}
		if few && firstNotFinite(table.Row(int(row))) >= 0 {
			return verifyFinite(table.Row(int(row)))
		}
	}
	if few {
		return nil
	}
	return verifyFinite(table.Data)
}

func verifyDistinct(names npy.Strings) error {
	seen := make(map[string]bool, names.Len())
	for i := range names.Len() {
		if seen[names.At(i)] {
			return fmt.Errorf("has two columns named %q", names.At(i))
		}
		seen[names.At(i)] = true
	}
	return nil
}

func verifyFinite(values []float32) error {
	if at := firstNotFinite(values); at >= 0 {
		return fmt.Errorf("holds %v; values must be finite, so see whether training diverged", values[at])
	}
	return nil
}

func firstNotFinite(values []float32) int {
	const exponent = 0xff << 23
	for i, v := range values {
		if math.Float32bits(v)&exponent == exponent {
			return i
		}
	}
	return -1
}
