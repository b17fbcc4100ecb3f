package kernel

import "github.com/linklab/linklab/plugins/sdk"

//go:generate go run -C gen . -kernels pick -pkg kernel -out ../pick_amd64.s -stubs ../pick_amd64.go

// PickStep divides the width of the tables that [PickDots] and [PickSum] take. As in [Gather], a table must have the
// rows that a list names.
const PickStep = 16

// PickDots is dst[k] = x·table[rows[k]].
func PickDots(dst, x []float32, table sdk.Matrix, rows []int32) {
	if len(rows) > 0 {
		pickDots(dst[:len(rows)], x[:pickWidth(table)], table.Data, rows)
	}
}

// PickSum is dst += Σₖ weights[k]·table[rows[k]].
func PickSum(dst, weights []float32, table sdk.Matrix, rows []int32) {
	if len(rows) > 0 {
		pickSum(dst[:pickWidth(table)], weights[:len(rows)], table.Data, rows)
	}
}

func pickWidth(table sdk.Matrix) int {
	if table.Cols == 0 || table.Cols%PickStep != 0 {
		panic("kernel: the width of a table to pick from is no multiple of PickStep")
	}
	return table.Cols
}

func pickDotsUnfused(dst, x, table []float32, rows []int32) {
	for k, row := range rows {
		dst[k] = Dot(x, table[int(row)*len(x):])
	}
}

func pickSumUnfused(dst, weights, table []float32, rows []int32) {
	for k, row := range rows {
		Axpy(dst, weights[k], table[int(row)*len(dst):])
	}
}
