package readers

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// undated is the time of a row without one. It is later than all others, so a dated copy of the row stands.
var undated = math.Inf(1)

const noDocument = -1

// row is what a row of a file, or an edge, has beside its triple.
type row struct {
	time     float64
	weight   float32
	document int32
	// mark has bits: the splits of an edge, or the classes of a label.
	mark uint8
}

// marked is a row with nothing but a mark.
func marked(mark uint8) row { return row{time: undated, weight: 1, document: noDocument, mark: mark} }

// compare orders rows by time, and leaves no tie to the order of the lines.
func (r row) compare(other row) int {
	if r.time != other.time {
		return cmp.Compare(r.time, other.time)
	}
	if r.document != other.document {
		return cmp.Compare(r.document, other.document)
	}
	return cmp.Or(cmp.Compare(r.mark, other.mark), cmp.Compare(r.weight, other.weight))
}

// attributes holds rows, a column for each field. A column that no row has is nil.
type attributes struct {
	times     []float64
	weights   []float32
	documents []int32
	marks     []uint8
}

func (a *attributes) any() bool {
	return a.times != nil || a.weights != nil || a.documents != nil || a.marks != nil
}

func (a *attributes) weight(i int) float32 { return bulk.ValueOr(a.weights, i, 1) }

func (a *attributes) row(i int) row {
	return row{
		time:     bulk.ValueOr(a.times, i, undated),
		weight:   a.weight(i),
		document: bulk.ValueOr(a.documents, i, noDocument),
		mark:     bulk.ValueOr(a.marks, i, 0),
	}
}

func (a *attributes) set(i int, r row) {
	setAt(a.times, i, r.time)
	setAt(a.weights, i, r.weight)
	setAt(a.documents, i, r.document)
	setAt(a.marks, i, r.mark)
}

func setAt[T any](values []T, i int, value T) {
	if values != nil {
		values[i] = value
	}
}

// extend appends a row to the n that a part has so far.
func (a *attributes) extend(n int, r row) {
	extend(&a.times, n, undated, r.time)
	extend(&a.weights, n, 1, r.weight)
	extend(&a.documents, n, noDocument, r.document)
	extend(&a.marks, n, 0, r.mark)
}

// extend starts a column at its first value that is not the usual one.
func extend[T comparable](values *[]T, n int, usual, value T) {
	if *values == nil {
		if value == usual {
			return
		}
		*values = slices.Repeat([]T{usual}, partSize)[:n]
	}
	*values = append(*values, value)
}

// widen makes room for n values in each column that a lacks and model has.
func (a *attributes) widen(model *attributes, n int) {
	makeLike(&a.times, model.times, n)
	makeLike(&a.weights, model.weights, n)
	makeLike(&a.documents, model.documents, n)
	makeLike(&a.marks, model.marks, n)
}

func makeLike[T any](values *[]T, model []T, n int) {
	if *values == nil && model != nil {
		*values = make([]T, n)
	}
}

// shorten keeps the first n rows.
func (a *attributes) shorten(n int) {
	a.times = shorten(a.times, n)
	a.weights = shorten(a.weights, n)
	a.documents = shorten(a.documents, n)
	a.marks = shorten(a.marks, n)
}

func shorten[T any](values []T, n int) []T { return values[:min(n, len(values))] }
