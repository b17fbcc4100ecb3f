package block

import (
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Matrix is a dense table, stored row after row.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a table of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{rows, cols, make([]float32, rows*cols)} }

// Row is row i, without a copy.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// Slice is the rows from one up to another, without a copy.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.Data[from*m.Cols : to*m.Cols]}
}

// Write stores the table in d.
func (m Matrix) Write(d *npy.Dir, name string) { npy.Write(d, name, m.Data, m.Rows, m.Cols) }

// ReadMatrix maps what [Matrix.Write] stored.
func ReadMatrix(d *npy.Dir, name string) Matrix {
	data, shape := npy.ReadShaped[float32](d, name)
	if len(shape) != 2 {
		d.Fail(fmt.Errorf("%s has shape %v, where a table is due", d.File(name), shape))
		return Matrix{}
	}
	return Matrix{shape[0], shape[1], data}
}

// CSR is a sparse table. Row i has the columns Index[Start[i]:Start[i+1]], in ascending order.
type CSR struct {
	Cols  int
	Start []int64
	Index []int32
	Value []float32
}

// Rows is the number of rows.
func (m *CSR) Rows() int { return max(len(m.Start)-1, 0) }

// Row gives the columns and the values of row i, without a copy.
func (m *CSR) Row(i int) ([]int32, []float32) {
	from, to := m.Start[i], m.Start[i+1]
	return m.Index[from:to], m.Value[from:to]
}

// Transpose swaps rows and columns.
func (m *CSR) Transpose() *CSR {
	t := &CSR{Cols: m.Rows(), Start: make([]int64, m.Cols+1)}
	if m.Rows() > 0 {
		for _, column := range m.Index[m.Start[0]:m.Start[m.Rows()]] {
			t.Start[column+1]++
		}
	}
	next := t.Allocate()
	index, value := t.Index, t.Value
	for row := range m.Rows() {
		columns, values := m.Row(row)
		for k, column := range columns {
			at := next[column]
			index[at], value[at], next[column] = int32(row), values[k], at+1
		}
	}
	return t
}

// Allocate turns the row lengths in Start[1:] into offsets, makes room for the values, and gives each row's cursor.
func (m *CSR) Allocate() []int64 {
	for row := range m.Rows() {
		m.Start[row+1] += m.Start[row]
	}
	total := m.Start[m.Rows()]
	m.Index, m.Value = make([]int32, total), make([]float32, total)
	return slices.Clone(m.Start)
}
