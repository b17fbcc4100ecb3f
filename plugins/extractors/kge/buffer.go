package kge

import (
	"github.com/linklab/linklab/plugins/sdk"
)

// A buffer is memory that serves as one table after another.
type buffer []float32

// shape returns a table with whatever the buffer held.
func (b *buffer) shape(rows, cols int) sdk.Matrix {
	if len(*b) < rows*cols {
		*b = make([]float32, rows*cols)
	}
	return sdk.Matrix{Rows: rows, Cols: cols, Data: (*b)[:rows*cols]}
}

func (b *buffer) zeros(rows, cols int) sdk.Matrix {
	m := b.shape(rows, cols)
	clear(m.Data)
	return m
}

// gather returns some rows of a table, for reading: without a copy if they follow each other.
func (b *buffer) gather(table sdk.Matrix, rows []int32) sdk.Matrix {
	if len(rows) > 0 && consecutive(rows) {
		return table.Slice(int(rows[0]), int(rows[0])+len(rows))
	}
	m := b.shape(len(rows), table.Cols)
	for i, row := range rows {
		copy(m.Row(i), table.Row(int(row)))
	}
	return m
}

func consecutive(rows []int32) bool {
	for i, row := range rows {
		if row != rows[0]+int32(i) {
			return false
		}
	}
	return true
}

// An encoder turns nodes into queries and keys. Each result lasts until its next call.
type encoder struct {
	*model
	gathered, projected, applied buffer
}

func (e *encoder) keys(q queryType, nodes []int32) sdk.Matrix {
	return e.project(&e.projected, e.gathered.gather(e.tables[nodeTable], nodes), q, q.predicted)
}

func (e *encoder) queries(q queryType, nodes []int32) sdk.Matrix {
	anchors := e.project(&e.projected, e.gathered.gather(e.tables[nodeTable], nodes), q, q.predicted.other())
	return e.applyRelation(&e.applied, anchors, q)
}

func (m *model) encoders(threads int) []encoder {
	encoders := make([]encoder, max(threads, 1))
	for i := range encoders {
		encoders[i].model = m
	}
	return encoders
}
