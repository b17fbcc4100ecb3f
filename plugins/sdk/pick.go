package sdk

// Pick is a block of some of b's rows, given in ascending order, with the same columns.
func (b Block) Pick(rows []int32) Block {
	switch {
	case b.Factored != nil:
		b.Factored = b.Factored.pick(rows)
	case b.Dense != nil:
		picked := NewMatrix(len(rows), b.Width())
		for i, row := range rows {
			b.Row(int(row), picked.Row(i))
		}
		b.Dense = &picked
	default:
		picked := &CSR{Cols: b.Width(), Start: make([]int64, 1, len(rows)+1)}
		for _, row := range rows {
			columns, values := b.Sparse.Row(int(row))
			picked.Index, picked.Value = append(picked.Index, columns...), append(picked.Value, values...)
			picked.Start = append(picked.Start, int64(len(picked.Index)))
		}
		b.Sparse = picked
	}
	return b
}
