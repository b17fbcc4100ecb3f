package stages

import (
	"errors"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// positions finds each triple in a sorted list.
func positions(triples, sorted graph.Triples) ([]int32, error) {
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
