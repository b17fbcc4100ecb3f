package graph

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Examples are pairs with labels, 1 or 0. Only a learner gets Features.
type Examples struct {
	Triples
	Labels   []uint8
	Features block.Features
}

// Labelled merges two classes into one sorted set, whose order says nothing of the labels.
// A triple that is in both is a positive.
func Labelled(positives, negatives []Triple) Examples {
	yes, all := SortedSet(positives), Examples{Triples: sortAndPack(slices.Concat(positives, negatives))}
	all.Labels = make([]uint8, all.Len())
	for row, next := 0, 0; next < yes.Len(); row++ {
		if all.At(row) == yes.At(next) {
			all.Labels[row] = 1
			next++
		}
	}
	return all
}

// Positives are the examples with the label 1.
func (e Examples) Positives() Triples {
	return e.Filter(func(row int) bool { return e.Labels[row] == 1 })
}

// WriteLabels stores labels, 1 or 0, in d.
func WriteLabels(d *npy.Dir, labels []uint8) { npy.Write(d, "label", labels) }

// ReadLabels maps what [WriteLabels] stored.
func ReadLabels(d *npy.Dir) []uint8 { return npy.Read[uint8](d, "label") }
