package protocol

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// timeline says when each edge appears: by the data's times, or by an order of its documents.
type timeline struct {
	links
	edges []float64
}

// linkTime is when t or a twin first appears.
func (l timeline) linkTime(t graph.Triple) float64 {
	first := math.Inf(1)
	for _, twin := range l.twins(t) {
		first = min(first, l.edgeTime(twin))
	}
	return first
}

func (l timeline) edgeTime(t graph.Triple) float64 {
	if i, found := l.Edges.Search(t); found {
		return l.edges[i]
	}
	return math.Inf(1)
}

// dated is a positive, the time of its link, and the time at which its fact was first stated in any way.
type dated struct {
	graph.Triple
	time, stated float64
}

func (l timeline) date(positives []graph.Triple) []dated {
	list := make([]dated, len(positives))
	for i, t := range positives {
		time := l.linkTime(t)
		list[i] = dated{t, time, time}
		for _, other := range l.restatements(t) {
			list[i].stated = min(list[i].stated, l.edgeTime(other))
		}
	}
	return list
}

// between lists the positives that appear in a period, and were not stated before it.
func between(list []dated, from, to float64) (positives []graph.Triple) {
	for _, d := range list {
		if from <= d.stated && (d.time < to || math.IsInf(to, 1)) {
			positives = append(positives, d.Triple)
		}
	}
	return positives
}

func sortedTimes(list []dated) []float64 {
	times := make([]float64, len(list))
	for i, d := range list {
		times[i] = d.time
	}
	slices.Sort(times)
	return times
}

// momentsOf gives the position at which each of some sorted times but the first begins.
func momentsOf(times []float64) (starts []int) {
	for i := 1; i < len(times); i++ {
		if cmp.Less(times[i-1], times[i]) {
			starts = append(starts, i)
		}
	}
	return starts
}

// closest is the value of a non-empty list that is nearest to a goal.
func closest(values []int, goal int) int {
	distance := func(v int) int { return max(v-goal, goal-v) }
	return slices.MinFunc(values, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
}

// periods are the times at which the validation and the test positives begin.
type periods struct{ valid, test float64 }

func (p *periods) validates(time float64) bool { return p.valid <= time && time < p.test }

// choosePeriods comes as near to the wanted sizes as it can while the positives of one moment stay together.
// It gives nil if there is but one moment.
func choosePeriods(times []float64, test, valid int) *periods {
	starts := momentsOf(times)
	if len(starts) == 0 {
		return nil
	}
	testFrom := closest(starts, len(times)-test)
	validFrom := testFrom
	if earlier := starts[:slices.Index(starts, testFrom)]; valid > 0 && len(earlier) > 0 {
		validFrom = closest(earlier, testFrom-valid)
	}
	return &periods{times[validFrom], times[testFrom]}
}

// splitByPeriods divides the positives, once the graph has lost all that comes after the training period.
func (b *foldBuilder) splitByPeriods(list []dated) error {
	b.train.positives = between(list, math.Inf(-1), b.periods.valid)
	if b.pool == nil {
		b.train.positives = filter(b.train.positives, b.graph.hasLink) // some have yet to reach min_weight
	}
	b.valid.positives = between(list, b.periods.valid, b.periods.test)
	b.test.positives = between(list, b.periods.test, math.Inf(1))
	if left := len(list) - len(b.train.positives) - len(b.valid.positives) - len(b.test.positives); left > 0 {
		b.notef("%d held-out positives are not tested, as the data states or mentions them before they are held out", left)
	}
	if len(b.test.positives) == 0 || len(b.train.positives) == 0 {
		return atKey("split.test", "the split leaves %d training and %d test positives that are not stated on "+
			"both sides of it: change the share, or name the restating relations in protocol.evidence",
			len(b.train.positives), len(b.test.positives))
	}
	b.shareNegatives()
	return nil
}

// timeSplitter holds out the latest positives, and all that any relation learns from then on.
type timeSplitter struct{}

func (timeSplitter) unit(*foldBuilder) Unit { return MomentUnit }

func (timeSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	list := filter(b.timeline().date(positives), func(d dated) bool { return d.time != graph.Undated })
	if b.periods != nil {
		return b.splitByPeriods(list)
	}
	if len(list) == 0 {
		return atKey("split.kind", "only other relations have times, and no positive has one: check protocol.relations, "+
			"or use random")
	}
	b.noteUndated(len(positives) - len(list))
	if err := b.settlePeriods(sortedTimes(list)); err != nil {
		return err
	}
	b.rewind(b.periods.valid)
	return b.splitByPeriods(list)
}

// settlePeriods takes the periods that the spec states, or else chooses them by their sizes.
func (b *foldBuilder) settlePeriods(times []float64) error {
	s := b.config.Split
	test, valid, err := s.sizes(len(times))
	switch {
	case s.TestFrom != "":
		b.periods, err = b.statedPeriods(times, valid)
	case err == nil:
		b.periods = choosePeriods(times, test, valid)
	}
	switch {
	case err != nil:
		return err
	case b.periods == nil:
		return atKey("split.kind", "all positives have the same time, so none is later than the others: "+
			"check dataset.columns.time, or use random")
	case s.ValidFrom == "" && valid > 0 && b.periods.valid == b.periods.test:
		b.notef("all positives before the test period have the same time, so there is no validation part")
	case s.ValidFrom != "" && !slices.ContainsFunc(times, b.periods.validates):
		b.notef("no positive dates from the validation period, so there is no validation part")
	}
	return nil
}

// parts cuts the latest training positives into periods, each of which sees the graph as it was before.
// The earliest positives stay, as the first period needs a graph too. Where a few moments hold most positives,
// there are no such periods, and parts are drawn by pair.
func (timeSplitter) parts(b *foldBuilder, count, want int) (parts []*foldBuilder) {
	list := b.timeline().date(b.train.positives)
	times := sortedTimes(list)
	starts, size := momentsOf(times), min(want/count, len(times)/(count+1))
	starts = filter(starts, func(start int) bool { return 2*start >= size })
	end, rows, largest := b.periods.valid, 0, 0
	horizon := b.newHorizon(times)
	for k := 0; k < count && len(starts) > 0; k++ {
		start := closest(starts, len(times)-(k+1)*size)
		starts = starts[:slices.Index(starts, start)]
		p := b.newPart(k)
		p.rewind(times[start])
		p.train.positives, end = between(list, times[start], end), times[start]
		if b.request.Baseline {
			p.train.nodes = horizon.nodesFrom(start, p.train.positives)
		}
		parts = append(parts, p)
		rows += len(p.train.positives)
		largest = max(largest, len(p.train.positives))
	}
	if 2*rows < count*size || 2*largest > len(times) || parts == nil {
		return b.partsByPair(count, want, false)
	}
	return parts
}

// timeline has the data's times. A co-occurrence counts from its first mention, even one below min_weight,
// since the rest of that document tells of it.
func (b *foldBuilder) timeline() timeline {
	if b.inDocuments && b.Mentions.Time != nil {
		return b.firstMentions(func(mention int) float64 { return b.Mentions.Time[mention] })
	}
	return timeline{b.links, b.Times}
}
