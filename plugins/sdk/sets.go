package sdk

import "slices"

// SortedSet packs the distinct triples of a list, in order.
func SortedSet(list []Triple) Triples { return sortAndPack(slices.Clone(list)) }

// Union is the sorted set of the triples of some lists.
func Union(lists ...Triples) Triples {
	var all []Triple
	for _, list := range lists {
		all = append(all, list.Unpack()...)
	}
	return sortAndPack(all)
}

func sortAndPack(list []Triple) Triples {
	slices.SortFunc(list, Triple.Compare)
	return TriplesOf(slices.Compact(list)...)
}

// Unpack is the reverse of [TriplesOf].
func (ts Triples) Unpack() []Triple {
	list := make([]Triple, ts.Len())
	for i := range list {
		list[i] = ts.At(i)
	}
	return list
}

// Contains reports whether a sorted list holds t.
func (ts Triples) Contains(t Triple) bool {
	_, found := ts.Search(t)
	return found
}

// Filter copies the triples whose positions pass the test.
func (ts Triples) Filter(keep func(row int) bool) (kept Triples) {
	for row := range ts.Len() {
		if keep(row) {
			kept.Append(ts.At(row))
		}
	}
	return kept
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
