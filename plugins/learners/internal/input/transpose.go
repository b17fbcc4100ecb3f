package input

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Transpose is [sdk.CSR.Transpose] on several threads, each of which places a band of the rows.
func Transpose(m *sdk.CSR, threads int) *sdk.CSR {
	// A band needs a cursor for each column, which should not outweigh its values.
	stored := Stored(sdk.Block{Sparse: m})
	bands := min(threads, stored/max(2*m.Cols, 1<<16))
	if bands < 2 {
		return m.Transpose()
	}
	cursors := make([][]int64, bands)
	eachBand := func(work func(band, from, to int)) {
		_ = parallel.For(context.Background(), bands, bands, func(_, band int) {
			work(band, band*m.Rows()/bands, (band+1)*m.Rows()/bands)
		})
	}
	eachBand(func(band, from, to int) {
		counts := kernel.AllocOf[int64](m.Cols)
		for _, j := range m.Index[m.Start[from]:m.Start[to]] {
			counts[j]++
		}
		cursors[band] = counts
	})
	t := &sdk.CSR{
		Cols: m.Rows(), Start: make([]int64, m.Cols+1), Index: kernel.AllocOf[int32](stored),
		Value: kernel.Alloc(stored),
	}
	var next int64
	for j := range m.Cols {
		for _, cursor := range cursors {
			cursor[j], next = next, next+cursor[j]
		}
		t.Start[j+1] = next
	}
	eachBand(func(band, from, to int) {
		cursor := cursors[band]
		for row := from; row < to; row++ {
			columns, values := m.Row(row)
			for k, j := range columns {
				t.Index[cursor[j]], t.Value[cursor[j]] = int32(row), values[k]
				cursor[j]++
			}
		}
	})
	return t
}
