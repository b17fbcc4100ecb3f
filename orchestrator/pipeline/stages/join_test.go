package stages

import (
	"errors"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func TestPartsAreJoinedByRowAndByColumnName(t *testing.T) {
	sparse := func(table block.CSR, names ...string) block.Block {
		table.Cols = len(names)
		return block.Block{Sparse: &table, Columns: npy.StringsOf(names...), MinSupport: 2}
	}
	dense := func(values ...float32) block.Block {
		return block.Block{Dense: &block.Matrix{Rows: len(values), Cols: 1, Data: values}}
	}
	pieces := []piece{
		{rows: []int32{0, 2}, blocks: []block.Block{
			sparse(block.CSR{Start: []int64{0, 2, 3}, Index: []int32{0, 1, 2}, Value: []float32{1, 2, 3}}, "c", "a",
				"rare"), dense(10, 30),
		}},
		{rows: []int32{1}, blocks: []block.Block{
			sparse(block.CSR{Start: []int64{0, 2}, Index: []int32{0, 1}, Value: []float32{4, 5}}, "a", "c"), dense(20),
		}},
	}
	blocks, err := join(pieces, 3)
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range [][]float32{{2, 1, 10}, {4, 5, 20}, {0, 0, 30}} {
		got := make([]float32, block.Features(blocks).Width())
		block.Features(blocks).Row(row, got)
		if columns, _ := blocks[0].Sparse.Row(row); !slices.Equal(got, want) || !slices.IsSorted(columns) {
			t.Errorf("row %d is %v in the columns %v, want %v", row, got, columns, want)
		}
	}
	pieces[1].blocks[1].Dense = &block.Matrix{Rows: 1, Cols: 2, Data: []float32{1, 2}}
	if _, err := join(pieces, 3); !errors.Is(err, errUnlikeParts) {
		t.Errorf("dense blocks of two widths give %v", err)
	}
}
