// Package likeness says how alike the nodes of a table are: by a similarity as it stands, or by a kernel of attributes.
package likeness

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// absent is the row of a node that has none.
const absent = -1

// Measure gives the likeness of two nodes, which is 0 if either has no row in its table.
//
// Attributes that are all bits are compared by Tanimoto's coefficient, and others by exp(−‖a − b‖² / v) of their
// scaled rows, where v sums the columns' variances. A pair's bits do not depend on the other nodes of a call.
// A Measure is safe for concurrent use.
type Measure struct {
	Table *sdk.Table
	// Scaling is nil for a similarity.
	Scaling *Scaling
}

// Of is the measure of a table. Attributes are scaled on the nodes that training marks, or on all if it is nil.
func Of(t *sdk.Table, training []bool) *Measure {
	if t.Attributes == nil {
		return &Measure{Table: t}
	}
	return &Measure{t, Standardize(t, training)}
}

// Set is some nodes, ready to be compared.
type Set struct {
	// rows has each node's row in the table, or absent.
	rows []int32
	// vectors has the nodes' scaled attributes, and ones the number of bits that are set in each.
	vectors sdk.Matrix
	ones    []float32
	// places lists the positions that have a row, by ascending row.
	places []int32
}

// Set readies some nodes, in any order.
func (m *Measure) Set(nodes []int32) *Set {
	s := &Set{rows: slices.Repeat([]int32{absent}, len(nodes))}
	for i, node := range nodes {
		if row, found := m.Table.RowOf(node); found {
			s.rows[i] = int32(row)
			s.places = append(s.places, int32(i))
		}
	}
	if m.Scaling == nil {
		slices.SortFunc(s.places, func(a, b int32) int { return int(s.rows[a] - s.rows[b]) })
		return s
	}
	s.vectors, s.ones = sdk.NewMatrix(len(nodes), m.Table.Attributes.Cols), make([]float32, len(nodes))
	for _, i := range s.places {
		vector := s.vectors.Row(int(i))
		m.Scaling.Apply(vector, m.Table.Attributes.Row(int(s.rows[i])))
		s.ones[i] = kernel.Dot(vector, vector)
	}
	return s
}

// Fill writes into dst the likeness of each node of rows to each node of columns.
func (m *Measure) Fill(dst sdk.Matrix, rows, columns *Set) {
	if len(rows.places) == 0 || len(columns.places) == 0 {
		clear(dst.Data)
		return
	}
	switch {
	case m.Scaling == nil:
		m.lookUp(dst, rows, columns)
	case m.Scaling.AllBits:
		tanimoto(dst, rows, columns)
	default:
		m.radial(dst, rows, columns)
	}
}

// Between is the likeness of each of some nodes to each of some others.
func (m *Measure) Between(ctx context.Context, threads int, rows, columns []int32) (sdk.Matrix, error) {
	result, others := sdk.NewMatrix(len(rows), len(columns)), m.Set(columns)
	err := parallel.Chunks(ctx, threads, len(rows), chunkRows, func(_, from, to int) {
		m.Fill(result.Slice(from, to), m.Set(rows[from:to]), others)
	})
	return result, err
}

// chunkRows is how many nodes are compared with all others at a time.
const chunkRows = 96

func (m *Measure) lookUp(dst sdk.Matrix, rows, columns *Set) {
	clear(dst.Data)
	similarity := m.Table.Similarity
	for _, i := range rows.places {
		out := dst.Row(int(i))
		if similarity.Dense != nil {
			values := similarity.Dense.Row(int(rows.rows[i]))
			for _, j := range columns.places {
				out[j] = values[columns.rows[j]]
			}
			continue
		}
		listed, values := similarity.Sparse.Row(int(rows.rows[i]))
		k := 0
		for _, j := range columns.places {
			for k < len(listed) && listed[k] < columns.rows[j] {
				k++
			}
			if k < len(listed) && listed[k] == columns.rows[j] {
				out[j] = values[k]
			}
		}
	}
}

func tanimoto(dst sdk.Matrix, rows, columns *Set) {
	kernel.Gemm(kernel.Of(dst), kernel.Of(rows.vectors), kernel.Of(columns.vectors).T())
	for i, own := range rows.ones {
		out := dst.Row(i)
		for j, shared := range out {
			if shared > 0 {
				out[j] = shared / (own + columns.ones[j] - shared)
			}
		}
	}
}

func (m *Measure) radial(dst sdk.Matrix, rows, columns *Set) {
	kernel.SquaredDistances(kernel.Of(dst), kernel.Of(rows.vectors), kernel.Of(columns.vectors).T(), nil)
	kernel.Scale(dst.Data, -1/m.Scaling.Variance, dst.Data)
	kernel.Exp(dst.Data, dst.Data)
	for i, row := range rows.rows {
		if row == absent {
			clear(dst.Row(i))
		}
	}
	for j, row := range columns.rows {
		for i := 0; row == absent && i < dst.Rows; i++ {
			dst.Row(i)[j] = 0
		}
	}
}
