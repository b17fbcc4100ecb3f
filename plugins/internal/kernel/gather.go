package kernel

// GatherWidth is the number of columns of the tables that [Gather] takes.
const GatherWidth = 32

// Gather is dst = keep·dst + share·Σₖ weights[k]·table[rows[k]], for one row of dst: a row of a
// sparse matrix times a dense one. The table must have these rows.
func Gather(dst []float32, keep, share float32, table []float32, rows []int32, weights []float32) {
	active.gather(dst[:GatherWidth], keep, share, table, rows, weights[:len(rows)])
}

func gatherBy(
	axpy func(dst []float32, alpha float32, x []float32),
) func([]float32, float32, float32, []float32, []int32, []float32) {
	return func(dst []float32, keep, share float32, table []float32, rows []int32, weights []float32) {
		scaleGo(dst, keep, dst)
		for k, row := range rows {
			axpy(dst, share*weights[k], table[int(row)*GatherWidth:][:GatherWidth])
		}
	}
}
