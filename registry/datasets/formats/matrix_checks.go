package formats

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/linklab/linklab/registry/datasets/matrix"
)

// mergeRepeats keeps the first of the rows or columns that have one identifier and the same cells.
func (a *adjacency) mergeRepeats(m *matrix.Matrix) error {
	for end, ids := range a.ids {
		first, copies := map[string]int{}, map[int]int{}
		for i, id := range ids {
			if earlier, repeated := first[id]; repeated {
				copies[i] = earlier
			} else {
				first[id] = i
			}
		}
		if len(copies) == 0 {
			continue
		}
		areRows, cells := (end == 1) == a.layout().Transpose, a.cellsOf(end)
		places := slices.Sorted(maps.Keys(copies))
		for _, i := range places {
			switch earlier := copies[i]; {
			case slices.Equal(cells[i], cells[earlier]):
			case areRows:
				return m.Problem(a.lines[i], "the identifier %.60q is repeated: line %d has it too, with other cells; "+
					"keep one of the rows", ids[i], a.lines[earlier])
			default:
				return m.Problem(m.Header.Line, "%.60q is repeated: it names the columns %d and %d of the values, "+
					"which have other cells; keep one of them", ids[i], earlier+1, i+1)
			}
		}
		for head := range a.links {
			a.links[head] = slices.DeleteFunc(a.links[head], func(l link) bool {
				_, isCopy := copies[[2]int{head, int(l.tail)}[end]]
				return isCopy
			})
		}
		a.noteCount(len(places), fmt.Sprintf("%ss that repeat another with all its cells, such as %.60q, and count once",
			bothEnds[end], ids[places[0]]))
	}
	return nil
}

// cell is a link as one of its ends has it.
type cell struct {
	other  int
	weight float32
}

// cellsOf lists in order the links of each head (end 0) or each tail (end 1).
func (a *adjacency) cellsOf(end int) [][]cell {
	cells := make([][]cell, len(a.ids[end]))
	for head, links := range a.links {
		for _, l := range links {
			ends := [2]int{head, int(l.tail)}
			cells[ends[end]] = append(cells[ends[end]], cell{ends[1-end], l.weight})
		}
	}
	return cells
}

// measure describes the weights. It counts no more than manyValues different ones.
func (a *adjacency) measure() measurement {
	m := measurement{least: math.Inf(1)}
	var some []float64
	for _, links := range a.links {
		for _, l := range links {
			weight := float64(l.weight)
			m.least, m.most = min(m.least, weight), max(m.most, weight)
			m.fractions = m.fractions || weight != math.Trunc(weight)
			if len(some) < manyValues && !slices.Contains(some, weight) {
				some = append(some, weight)
			}
		}
	}
	m.distinct = len(some)
	return m
}

// hasTwoSides reports whether no node is both a head and a tail.
func (a *adjacency) hasTwoSides() bool { return !a.sameNodes || !values(a.ids[0]).meets(a.ids[1]) }
