package graph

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
