package kronrls

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// sparseProduct gives a table of mostly zeros times another. It takes a narrow strip of the other at a time, which
// stays in the cache while all rows gather from it.
func sparseProduct(ctx context.Context, team *parallel.Team, sparse, table kernel.View) (kernel.View, error) {
	const width = kernel.GatherWidth
	rows, product := nonzeros(sparse), newTable(sparse.Rows, table.Cols)
	table = padded(table)
	strips := kernel.Shape(make([]float32, team.Size()*table.Rows*width), team.Size(), table.Rows*width)
	return product, team.Chunks(ctx, table.Cols, width, func(worker, left, right int) {
		strip, dst := strips.Row(worker), padded(product).ColRange(left, right)
		kernel.Copy(kernel.Shape(strip, table.Rows, width), table.ColRange(left, right))
		for i := range dst.Rows {
			from, to := rows.Start[i], rows.Start[i+1]
			kernel.Gather(dst.Row(i), 0, 1, strip, rows.Index[from:to], rows.Value[from:to])
		}
	})
}

func nonzeros(table kernel.View) *sdk.CSR {
	rows := &sdk.CSR{Cols: table.Cols, Start: make([]int64, table.Rows+1)}
	for i := range table.Rows {
		for j, x := range table.Row(i) {
			if x != 0 {
				rows.Index, rows.Value = append(rows.Index, int32(j)), append(rows.Value, x)
			}
		}
		rows.Start[i+1] = int64(len(rows.Index))
	}
	return rows
}
