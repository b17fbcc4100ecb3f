package protocol

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// periods are the times at which the validation and the test positives begin.
type periods struct{ valid, test float64 }

// timeOf is when a link first appears.
func (m *maker) timeOf(t sdk.Triple) float64 {
	first := math.Inf(1)
	for _, twin := range m.twins(t) {
		if i, found := m.Edges.Search(twin); found {
			first = min(first, m.Times[i])
		}
	}
	return first
}

// splitByTime holds out the latest positives, and all that any relation learns from then on.
func (m *maker) splitByTime(positives []sdk.Triple, test, valid int) error {
	times := make([]float64, len(positives))
	for i, t := range positives {
		times[i] = m.timeOf(t)
	}
	if m.periods == nil {
		if err := m.choosePeriods(slices.Sorted(slices.Values(times)), test, valid); err != nil {
			return err
		}
		m.graph.removeEdges(func(i int) bool {
			return m.Times[i] >= m.periods.valid && m.timeOf(m.Edges.At(i)) >= m.periods.valid
		})
	}
	m.train.positives, m.valid.positives, m.test.positives = nil, nil, nil
	for i, t := range positives {
		p := &m.train
		if times[i] >= m.periods.test {
			p = &m.test
		} else if times[i] >= m.periods.valid {
			p = &m.valid
		}
		p.positives = append(p.positives, t)
	}
	m.shareNegatives()
	return nil
}

// choosePeriods comes as near to the wanted sizes as it can while the positives of one moment stay together.
func (m *maker) choosePeriods(times []float64, test, valid int) error {
	var starts []int // of each moment but the first
	for i := 1; i < len(times); i++ {
		if cmp.Less(times[i-1], times[i]) {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return atKey("split.kind", "all positives have the same time, so none is later than the others: check dataset.columns.time, or use random")
	}
	testFrom := closest(starts, len(times)-test)
	validFrom := testFrom
	if earlier := starts[:slices.Index(starts, testFrom)]; valid > 0 && len(earlier) > 0 {
		validFrom = closest(earlier, testFrom-valid)
	} else if valid > 0 {
		m.notef("all positives before the test period have the same time, so there is no validation part")
	}
	m.periods = &periods{times[validFrom], times[testFrom]}
	return nil
}

// closest is the value of a non-empty list that is nearest to a goal.
func closest(values []int, goal int) int {
	distance := func(v int) int { return max(v-goal, goal-v) }
	return slices.MinFunc(values, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
}
