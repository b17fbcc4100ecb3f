package stages

import (
	"errors"

	"github.com/linklab/linklab/orchestrator/ranking"
	"github.com/linklab/linklab/plugins/sdk"
)

func union(lists ...sdk.Triples) sdk.Triples {
	var all []sdk.Triple
	for _, list := range lists {
		for i := range list.Len() {
			all = append(all, list.At(i))
		}
	}
	return ranking.SortedSet(all)
}

// positions finds each triple in a sorted list.
func positions(triples, sorted sdk.Triples) ([]int32, error) {
	index := make([]int32, triples.Len())
	for i := range index {
		at, found := sorted.Search(triples.At(i))
		if !found {
			return nil, errors.New("a row is missing from the list that should hold it")
		}
		index[i] = int32(at)
	}
	return index, nil
}

// labelled joins positives and negatives into sorted examples.
func labelled(positives, negatives sdk.Triples) sdk.Examples {
	examples := sdk.Examples{Triples: union(positives, negatives)}
	examples.Labels = make([]uint8, examples.Len())
	for i := range positives.Len() {
		at, _ := examples.Search(positives.At(i))
		examples.Labels[at] = 1
	}
	return examples
}

func filter(triples sdk.Triples, keep func(row int) bool) sdk.Triples {
	var kept sdk.Triples
	for i := range triples.Len() {
		if keep(i) {
			kept.Append(triples.At(i))
		}
	}
	return kept
}

// Positives are the examples with the label 1.
func Positives(examples sdk.Examples) sdk.Triples {
	return filter(examples.Triples, func(row int) bool { return examples.Labels[row] == 1 })
}

func contains(sorted sdk.Triples, t sdk.Triple) bool {
	_, found := sorted.Search(t)
	return found
}
