package datasets

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// Mentions are the rows that were merged into each edge.
type Mentions struct {
	// Start gives edge i the mentions from Start[i] up to Start[i+1].
	Start []int64
	// Weight is nil if all are 1.
	Weight []float32
	// Time is nil if the data has no times, and ascends within an edge. A row without a time has +Inf.
	Time []float64
	// Document is nil unless the edges are co-occurrences in documents. These are numbered in the order of
	// their names. After them, each edge with rows that name none has a document of its own for these.
	Document  []int32
	Documents int
	// Split has the given split whose file holds each mention, or is nil.
	Split []Split
	// Sum says that weights add up, as in counted formats. Otherwise the largest stands.
	Sum bool
	// MinWeight is the spec's min_weight: an edge exists only while its weight reaches this.
	MinWeight float32
}

// Span gives the first of an edge's mentions, and the one after its last.
func (m *Mentions) Span(edge int) (from, to int) { return int(m.Start[edge]), int(m.Start[edge+1]) }

// Weigh gives an edge's weight from the mentions that pass the test, and whether the edge then exists: it has
// a mention, and reaches MinWeight. Each given split is weighed by itself, and the first that has the edge stands.
func (m *Mentions) Weigh(edge int, keep func(mention int) bool) (weight float32, exists bool) {
	w := m.edgeWeight()
	for i, to := m.Span(edge); i < to; i++ {
		if keep(i) {
			m.count(&w, i)
		}
	}
	weight, splits := w.Result()
	return weight, splits != 0
}

// Since is the time at which the mentions that pass the test first make an edge, in the given split that stands for it.
func (m *Mentions) Since(edge int, keep func(mention int) bool) float64 {
	w, since, standing := m.edgeWeight(), graph.Undated, bits.TrailingZeros8(0)
	for i, to := m.Span(edge); i < to; i++ {
		if !keep(i) {
			continue
		}
		m.count(&w, i)
		if _, splits := w.Result(); bits.TrailingZeros8(splits) < standing {
			since, standing = m.Time[i], bits.TrailingZeros8(splits)
		}
	}
	return since
}

func (m *Mentions) edgeWeight() EdgeWeight { return EdgeWeight{Weighing: Weighing{m.Sum, m.MinWeight}} }

func (m *Mentions) count(w *EdgeWeight, mention int) {
	w.Add(bulk.ValueOr(m.Weight, mention, 1), bulk.ValueOr(m.Split, mention, 0))
}

// Weighing says how the rows of an edge make its weight.
type Weighing struct {
	// Sum adds up their weights, which are then whole numbers. Otherwise the largest stands.
	Sum bool
	// MinWeight is the weight from which the edge exists.
	MinWeight float32
}

// EdgeWeight weighs the rows of one edge. It keeps the given splits apart, so that held-out rows have no part
// in the weight of a training edge, nor in whether there is one.
type EdgeWeight struct {
	Weighing
	seen    Split
	weights [4]float64 // for each split
}

// Add counts a row. One that is in no given split counts as a training row.
func (w *EdgeWeight) Add(weight float32, splits Split) {
	splits = cmp.Or(splits, Train)
	w.seen |= splits
	for ; splits != 0; splits &= splits - 1 {
		total := &w.weights[bits.TrailingZeros8(splits)]
		if w.Sum {
			*total += float64(weight)
		} else {
			*total = max(*total, float64(weight))
		}
	}
}

// Result gives the splits in which the edge exists, and its weight in the first of them.
// If there is none, the weight is the largest, and too light.
func (w *EdgeWeight) Result() (weight float32, splits Split) {
	for left := w.seen; left != 0; left &= left - 1 {
		number := bits.TrailingZeros8(left)
		own := float32(w.weights[number])
		if splits == 0 {
			weight = max(weight, own)
		}
		if own >= w.MinWeight {
			splits |= 1 << number
		}
	}
	return weight, splits
}

// ChangeWithTime reports whether some edge, at some time at which it exists, has another weight than in the end.
func (m *Mentions) ChangeWithTime(d *Dataset) bool {
	for edge := range d.Edges.Len() {
		w := m.edgeWeight()
		for i, to := m.Span(edge); i < to-1; i++ {
			m.count(&w, i)
			weight, splits := w.Result()
			if m.Time[i] < m.Time[i+1] && splits != 0 && weight != d.Weight(edge) {
				return true
			}
		}
	}
	return false
}

// SharesDocument makes a test of whether an edge has a mention in a document from which one of some
// given splits has an edge. The test passes nothing if the dataset lacks documents or given splits.
func (d *Dataset) SharesDocument(with Split) func(edge int) bool {
	m := d.Mentions
	if m == nil || m.Document == nil || m.Split == nil {
		return func(int) bool { return false }
	}
	shared := make([]bool, m.Documents)
	for edge, splits := range d.Splits {
		for i, to := m.Span(edge); i < to; i++ {
			if m.Split[i]&splits&with != 0 {
				shared[m.Document[i]] = true
			}
		}
	}
	return func(edge int) bool {
		from, to := m.Span(edge)
		return slices.ContainsFunc(m.Document[from:to], func(document int32) bool { return shared[document] })
	}
}
