package predict

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Predictions yields predictions in their order, as often as it is asked. An error ends them.
type Predictions = iter.Seq2[Prediction, error]

// Each yields the predictions of a slice.
func Each(predictions []Prediction) Predictions {
	return func(yield func(Prediction, error) bool) {
		for _, f := range predictions {
			if !yield(f, nil) {
				return
			}
		}
	}
}

// Room is where a search keeps what it has found. The zero value keeps all in memory.
type Room struct {
	// Rows is the number of predictions that are held in memory.
	Rows int
	// Dir takes a temporary file with the others. If it cannot, the system's folder for such files does.
	Dir string
}

// lists keeps the best predictions for each node at the end that a filter names, or else all in one list.
// Whenever its room is full, it moves them to a file as a sorted run, and in the end it merges the runs.
type lists struct {
	filter Filter
	room   Room
	// places is nil, or else has the place of each node's list.
	places  map[int32]int32
	byPlace map[int32]*topK[Prediction]
	held    int
	runs    *runs
}

// newLists puts the lists in the order of some nodes or, if these are nil, in that of the nodes' numbers.
func newLists(filter Filter, order []int32, room Room) *lists {
	l := &lists{filter: filter, room: room, byPlace: map[int32]*topK[Prediction]{}}
	if order != nil {
		l.places = map[int32]int32{}
	}
	for place, node := range order {
		l.places[node] = int32(place)
	}
	return l
}

func (l *lists) placeOf(f Prediction) int32 {
	if l.places == nil {
		return l.filter.Per.Of(f.Triple)
	}
	return l.places[l.filter.Per.Of(f.Triple)]
}

func (l *lists) add(f Prediction) error {
	place := l.placeOf(f)
	list := l.byPlace[place]
	if list == nil {
		list = &topK[Prediction]{top: l.filter.Top, compare: betterFirst}
		l.byPlace[place] = list
	}
	l.held -= len(list.items)
	list.add(f)
	l.held += len(list.items)
	if l.room.Rows == 0 || l.held < l.room.Rows {
		return nil
	}
	if err := l.spill(); err != nil {
		return err
	}
	if l.filter.Top > 0 && l.runs.rows()/2/len(l.byPlace) >= l.filter.Top {
		return l.prune()
	}
	return nil
}

// take empties the lists, and gives what they held in its order.
func (l *lists) take() Predictions {
	var taken [][]Prediction
	for _, place := range slices.Sorted(maps.Keys(l.byPlace)) {
		taken = append(taken, l.byPlace[place].sorted())
		l.byPlace[place].items = nil
	}
	l.held = 0
	return func(yield func(Prediction, error) bool) {
		for _, list := range taken {
			for _, f := range list {
				if !yield(f, nil) {
					return
				}
			}
		}
	}
}

func (l *lists) spill() (err error) {
	if l.runs == nil {
		l.runs, err = newRuns(l.room.Dir)
		if err != nil {
			return err
		}
	}
	return l.runs.add(l.take())
}

// prune drops the rows of the file that are not among the top, so that it grows with the lists and not with the search.
func (l *lists) prune() error {
	pruned, err := newRuns(l.room.Dir)
	if err != nil {
		return err
	}
	err = cmp.Or(pruned.add(l.merged), l.runs.file.Close())
	l.runs = pruned
	return err
}

// merged yields the top of each list from the runs, and notes the last row of each list that is full.
func (l *lists) merged(yield func(Prediction, error) bool) {
	place, count := int32(-1), 0
	for f, err := range l.runs.merge(l.placeOf, l.room.Rows) {
		if err != nil {
			yield(f, err)
			return
		}
		if own := l.placeOf(f); own != place {
			place, count = own, 0
		}
		count++
		if count == l.filter.Top {
			l.byPlace[place].last = new(f)
		}
		if (l.filter.Top == 0 || count <= l.filter.Top) && !yield(f, nil) {
			return
		}
	}
}

// sorted gives the lists one after another.
func (l *lists) sorted() (Predictions, error) {
	if l.runs == nil {
		return l.take(), nil
	}
	return l.merged, l.spill()
}
