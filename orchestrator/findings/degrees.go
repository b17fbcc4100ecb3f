package findings

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

func degrees(d *datasets.Dataset) []int {
	counts := make([]int, d.NumNodes())
	for i, head := range d.Edges.Head {
		counts[head]++
		counts[d.Edges.Tail[i]]++
	}
	return counts
}

// Histograms gives the spread of degrees in each of the commonest node types.
func Histograms(d *datasets.Dataset) []record.Histogram {
	const mostTypes = 12
	bins, sizes := map[int32][]int{}, map[int32]int{}
	for node, degree := range degrees(d) {
		bin := bits.Len(uint(degree))
		for _, t := range d.TypesOf(int32(node)) {
			bins[t] = append(bins[t], make([]int, max(bin+1-len(bins[t]), 0))...)
			bins[t][bin]++
			sizes[t]++
		}
	}
	types := slices.SortedFunc(maps.Keys(bins), func(a, b int32) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	var histograms []record.Histogram
	for _, t := range types[:min(len(types), mostTypes)] {
		histograms = append(histograms, record.Histogram{Name: d.Types[t], Counts: bins[t]})
	}
	return histograms
}
