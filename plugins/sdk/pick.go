package sdk

import "slices"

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

// isRun reports whether ascending rows follow each other without a gap.
func isRun(rows []int32) bool { return len(rows) > 0 && int(rows[len(rows)-1]-rows[0]) == len(rows)-1 }

// pick is the values at ascending positions, without a copy if they are a run.
func pick[T any](values []T, rows []int32) []T {
	if isRun(rows) {
		return slices.Clip(values[rows[0] : int(rows[0])+len(rows)])
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

func (p Pairs) pick(rows []int32) Pairs {
	if p.Grid == nil {
		return Pairs{List: Triples{pick(p.List.Head, rows), pick(p.List.Relation, rows), pick(p.List.Tail, rows)}}
	}
	g := *p.Grid
	if width := len(g.Candidates); isRun(rows) && int(rows[0])%width == 0 && len(rows)%width == 0 {
		g.Anchors = g.Anchors[int(rows[0])/width:][:len(rows)/width]
		return Pairs{Grid: &g}
	}
	list := Triples{make([]int32, 0, len(rows)), make([]int32, 0, len(rows)), make([]int32, 0, len(rows))}
	for _, row := range rows {
		list.Append(p.At(int(row)))
	}
	return Pairs{List: list}
}

func (f *Factored) pick(rows []int32) *Factored {
	p := &Factored{Left: f.Left, Right: f.Right, Operator: f.Operator}
	if !f.Grid {
		p.LeftIndex, p.RightIndex = pick(f.LeftIndex, rows), pick(f.RightIndex, rows)
		return p
	}
	for _, row := range rows {
		p.LeftIndex = append(p.LeftIndex, f.LeftIndex[int(row)/len(f.RightIndex)])
		p.RightIndex = append(p.RightIndex, f.RightIndex[int(row)%len(f.RightIndex)])
	}
	return p
}
