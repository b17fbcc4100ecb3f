package spec

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/registry/plugins"
)

const searchKey = "sweep." + search.TPE

// searchOptions are the keys of `search` that are no axes.
var searchOptions = []string{"trials", "halving", "parallel"}

// Search is a study's `sweep.search`, whose candidates are made as they are proposed. It is safe for concurrent use.
type Search struct {
	Trials, Parallel int
	// Halving says that each candidate has a step that is [Step.Halved].
	Halving bool
	// Space has an axis for each of Axes, and First is the point of the defaults.
	Space search.Space
	Axes  []SearchAxis
	First search.Point

	place
	loader  *loader
	method  *method
	setting *node
	task    protocol.Task
}

// SearchAxis is a key that a search varies.
type SearchAxis struct {
	search.Axis
	// Values are those of a list.
	Values []any

	*axis
	assign func(float64) assignment
}

// Problem is a mistake at the line of the search.
func (s *Search) Problem(format string, args ...any) error {
	return s.problem(searchKey, format, args...)
}

// Candidate is the candidate at a point of the space.
func (s *Search) Candidate(point search.Point) (Candidate, error) {
	return s.later(s.assignments(point))
}

// Recorded is the candidate with the params that a record gives for it. The space may have changed since.
func (s *Search) Recorded(params map[string]any) (Candidate, error) {
	var point []assignment
	for _, key := range slices.Sorted(maps.Keys(params)) {
		value := params[key]
		n := s.loader.nodeAt(s.place, mustMarshal(value))
		one := assignment{address: addressOf(s.place, key), node: n, value: value}
		if i := s.indexOf(key); i >= 0 {
			switch fitting := s.Axes[i].find(value); {
			case len(fitting) == 1:
				one = s.Axes[i].assign(fitting[0])
			case len(fitting) > 1:
				return Candidate{}, s.Problem("the record does not tell which value of %s it means", key)
			}
		}
		point = append(point, one)
	}
	sortOuterFirst(point)
	return s.later(point)
}

// later makes a candidate after the spec was loaded.
func (s *Search) later(point []assignment) (c Candidate, err error) {
	err = s.loader.afterLoad(func() { c = s.candidate(point) })
	return c, err
}

func (s *Search) candidate(point []assignment) Candidate {
	c, setting := s.loader.candidateAt(s.method, s.setting, point, s.task)
	if !s.Halving {
		return c
	}
	// A step that is the same in all trials is fitted once, and a learner starts anew when its features change.
	for i := range c.Extractors {
		c.Extractors[i].Halved = c.Extractors[i].Plugin.Resumable && s.varies(setting, plugins.Extractor, i)
	}
	if c.Learner != nil && !c.halved() {
		c.Learner = new(*c.Learner)
		c.Learner.Halved = c.Learner.Plugin.Resumable && s.varies(setting, plugins.Learner, 0)
	}
	return c
}

func (c Candidate) halved() bool {
	return slices.ContainsFunc(c.Extractors, func(s Step) bool { return s.Halved }) || c.Learner != nil && c.Learner.Halved
}

// varies reports whether an axis changes one of a setting's steps.
func (s *Search) varies(setting *node, role string, step int) bool {
	return slices.ContainsFunc(s.Axes, func(a SearchAxis) bool {
		if a.path[0] != role || len(a.path) == 1 {
			return a.path[0] == role
		}
		picked, _, _ := s.loader.pick(setting.get(role), role, a.path[1:])
		return picked == step
	})
}

func (s *Search) assignments(point search.Point) (all []assignment) {
	for i, value := range point {
		if !math.IsNaN(value) {
			all = append(all, s.Axes[i].assign(value))
		}
	}
	sortOuterFirst(all)
	return all
}

func (s *Search) indexOf(key string) int {
	return slices.IndexFunc(s.Axes, func(a SearchAxis) bool { return a.key == key })
}

// find lists where a value lies on the axis. As JSON data, 1 and 1.0 are the same.
func (a SearchAxis) find(value any) (found []float64) {
	if x, ok := plain(value).(float64); ok && a.Range != nil && a.Range.Min <= x && x <= a.Range.Max {
		return []float64{x}
	}
	for i, choice := range a.Values {
		if sameData(choice, value) {
			found = append(found, float64(i))
		}
	}
	return found
}

func sameData(a, b any) bool { return reflect.DeepEqual(plain(a), plain(b)) }

// plain is a value as encoding/json reads it.
func plain(value any) (data any) {
	mustSucceed(json.Unmarshal(mustMarshal(value), &data))
	return data
}

// Edge says whether a value lies at the "min" or the "max" of the axis, and gives that bound. The end is empty for
// other values, and where the key takes none beyond the bound.
func (a SearchAxis) Edge(value any) (end string, bound float64) {
	found := a.find(value)
	if len(found) == 0 {
		return "", 0
	}
	switch low, high := a.bounds(); a.End(found[0]) {
	case -1:
		if a.shape.allowsBelow(low) {
			return "min", low
		}
	case 1:
		if a.shape.allowsAbove(high) {
			return "max", high
		}
	}
	return "", 0
}

func (a SearchAxis) bounds() (low, high float64) {
	if a.Range != nil {
		return a.Range.Min, a.Range.Max
	}
	low, _ = plain(a.Values[0]).(float64)
	high, _ = plain(a.Values[len(a.Values)-1]).(float64)
	return low, high
}

// searchOption is a key of the method's own `search`, or else of the top-level one.
func (m *method) searchOption(key string) *node {
	for _, holder := range []*node{m.written, m.setting} {
		if value := holder.get("sweep").get(search.TPE).get(key); value.sound() {
			return value
		}
	}
	return nil
}

// search gives a method's search under a condition, with some candidates that stand for it in checks.
// It is nil if there is nothing to search.
func (l *loader) search(m *method, setting *node, task protocol.Task) (*Search, []Candidate) {
	trials := m.searchOption("trials")
	if trials == nil {
		if block := m.searchBlock(); block.is(mapping) && !block.holdsFault() {
			l.add(block.problem(searchKey, "needs `trials`"))
		}
		return nil, nil
	}
	halving := m.searchOption("halving")
	s := &Search{
		Trials: int(trials.value.(int64)), Halving: halving == nil || halving.value == true,
		place: m.searchBlock().place, loader: l, method: m, setting: setting, task: task,
	}
	if parallel := m.searchOption("parallel"); parallel != nil {
		s.Parallel = int(parallel.value.(int64))
	}
	axes := slices.DeleteFunc(slices.Clone(m.axes), func(a *axis) bool { return a.strategy != search.TPE || a.idle })
	if !m.namesSearchAxes() {
		axes = l.publishedAxes(setting, s.place)
	}
	s.addAxes(axes)
	if len(s.Axes) == 0 {
		return nil, nil
	}
	s.findFirst(m.namesSearchAxes())
	samples := s.samples()
	// A whole training would be set against a part of one.
	if s.Halving && slices.ContainsFunc(samples, func(c Candidate) bool { return !c.halved() }) {
		s.Halving = false
		samples = s.samples()
	}
	return s, samples
}

func (m *method) searchBlock() *node {
	return cmp.Or(m.written.get("sweep").get(search.TPE), m.setting.get("sweep").get(search.TPE))
}

func (m *method) namesSearchAxes() bool {
	return slices.ContainsFunc(slices.Concat(axisNodes(m.written.get("sweep")), axisNodes(m.setting.get("sweep"))),
		func(a *axis) bool { return a.strategy == search.TPE })
}

// addAxes puts each axis after those that its `when` names.
func (s *Search) addAxes(axes []*axis) {
	for len(axes) > 0 {
		ready := slices.IndexFunc(axes, func(a *axis) bool {
			return !slices.ContainsFunc(axes, func(other *axis) bool { return a.when.get(other.key) != nil })
		})
		if ready < 0 {
			s.loader.add(axes[0].problem(axes[0].key, "the `when` of the axes goes round in a circle"))
			return
		}
		s.addAxis(axes[ready])
		axes = slices.Delete(axes, ready, ready+1)
	}
}

func (s *Search) addAxis(a *axis) {
	added := SearchAxis{axis: a}
	added.Axis, added.assign = s.loader.searchAxis(a)
	var numbers []float64
	for i := range added.Choices {
		added.Values = append(added.Values, added.assign(float64(i)).value)
		if x, ok := plain(added.Values[i]).(float64); ok {
			numbers = append(numbers, x)
		}
	}
	added.Ordered = len(numbers) == added.Choices && added.Choices > 2 && slices.IsSorted(numbers)
	added.When = slices.Concat(s.statedConditions(a), s.impliedConditions(a))
	s.Axes, s.Space = append(s.Axes, added), append(s.Space, added.Axis)
}

func (s *Search) statedConditions(a *axis) (conditions []search.Condition) {
	if !a.when.sound() {
		return nil
	}
	for _, key := range a.when.keys {
		c := search.Condition{Axis: s.indexOf(key)}
		if c.Axis < 0 || s.Axes[c.Axis].Range != nil {
			s.loader.add(a.when.problem(a.key, "`when` names %s, which is no axis of this search with a list of values", key))
			continue
		}
		parent := s.Axes[c.Axis]
		for _, wanted := range a.when.get(key).each() {
			found := parent.find(parent.shape.valueOf(wanted))
			if len(found) == 0 {
				s.loader.add(wanted.problem(a.key, "`when` asks for %s, which is no value of %s", wanted.shown(), key))
			}
			for _, choice := range found {
				c.Choices = append(c.Choices, int(choice))
			}
		}
		conditions = append(conditions, c)
	}
	return conditions
}

// impliedConditions limit an axis to those choices of a plugin that have its key.
func (s *Search) impliedConditions(a *axis) (conditions []search.Condition) {
	for i, outer := range s.Axes {
		if slices.Contains(outer.path, "params") {
			continue
		}
		c := search.Condition{Axis: i}
		for choice := range outer.Choices {
			if _, ok := s.loader.target(s.loader.assign(s.setting, outer.assign(float64(choice))), a.path); ok {
				c.Choices = append(c.Choices, choice)
			}
		}
		if len(c.Choices) > 0 && len(c.Choices) < outer.Choices {
			conditions = append(conditions, c)
		}
	}
	return conditions
}

// findFirst gives the first point the values that the method has without a search. A plugin's own space leaves those
// unset that it lacks. The spec's axes are limits that hold for every trial, so there another value stands in.
func (s *Search) findFirst(within bool) {
	s.First = s.Space.Unset()
	for i, a := range s.Axes {
		if !s.Space.Active(i, s.First) {
			continue
		}
		setting, _ := s.loader.apply(s.setting, s.assignments(s.First))
		value, _ := s.loader.valueAt(setting, a.path)
		switch found := a.find(value); {
		case len(found) > 0:
			s.First[i] = found[0]
		case within && (a.Range != nil || a.Ordered):
			s.First[i] = a.Middle()
		case within:
			s.First[i] = 0
		}
	}
}

func (s *Search) samples() (samples []Candidate) {
	for _, point := range s.samplePoints() {
		samples = append(samples, s.candidate(s.assignments(point)))
	}
	return samples
}

// samplePoints lists the first point, and that with each listed value and each end of a range in turn.
func (s *Search) samplePoints() []search.Point {
	points := []search.Point{s.First}
	for i, a := range s.Space {
		for _, value := range a.Extremes() {
			points = append(points, s.Space.With(s.First, i, value))
		}
	}
	return points
}

// checkSearches reports each `search` that has nothing to vary. A top-level one passes over such methods, so long as
// another has something.
func (l *loader) checkSearches(methods []*method) {
	some := slices.ContainsFunc(methods, func(m *method) bool { return m.searches })
	for _, m := range methods {
		own := m.written != m.setting && m.written.get("sweep").get(search.TPE) != nil
		if m.searchBlock() != nil && !m.searches && (own || !some) && len(l.found) == 0 {
			l.add(m.searchBlock().problem(searchKey, "has nothing to vary: %s. Add an axis beside `trials`, such as `%s`",
				"the plugins publish no search space, or the spec sets all its params", exampleAxis))
		}
	}
}

// checkBesideSearch refuses the other axes that are chosen on validation data.
func (l *loader) checkBesideSearch(m *method, chosen []*axis) {
	for _, a := range chosen {
		if m.searchBlock() != nil {
			l.add(a.problem(a.key, "stands under `%s`, and the method has a `search` too (%s). %s", a.strategy,
				m.searchBlock().seenFrom(a.place), besideSearchAdvice))
		}
	}
}

const besideSearchAdvice = "Move the axis there, or set `sweep.select` to none for a search under each of its values"
