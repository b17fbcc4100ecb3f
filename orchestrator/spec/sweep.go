package spec

import (
	"cmp"
	"iter"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/search"
)

// axis is a key that a sweep varies.
type axis struct {
	address
	// strategy is one of [search.Names].
	strategy string
	// values is a list, or outside a grid perhaps a range. In a search it may be a part of what is written.
	values, written *node
	// draws is the number of trials of its random search.
	draws *node
	// when has the conditions of an axis of a search. use limits a published one to a step's features or its score.
	when *node
	use  string

	// The rest holds for one method: the axis is a top-level one; the method lacks its key; the
	// shape of its values.
	shared, idle bool
	shape        shape
}

const exampleAxis = "learner.params.c: {min: 0.01, max: 100, log: true}"

func newAxis(key, strategy string, written *node) *axis {
	a := &axis{address: addressOf(written.place, key), strategy: strategy, values: written, written: written}
	if strategy == search.TPE {
		a.values, a.when = cmp.Or(written.get("values"), written), written.get("when")
	}
	return a
}

// isOption reports whether a key under a strategy is no axis.
func isOption(strategy, key string) bool {
	return strategy == search.Random && key == "trials" || strategy == search.TPE && slices.Contains(searchOptions, key)
}

// isProtocol reports whether the axis changes the question, and not the method that answers it.
func (a *axis) isProtocol() bool {
	return a.path[0] == "dataset" || a.path[0] == "protocol" || a.path[0] == "seed"
}

func (a *axis) assignment(value *node) assignment {
	return assignment{address: a.address, node: value, value: a.shape.valueOf(value), idle: a.idle}
}

// choices lists the values of a list, each once.
func (a *axis) choices() []assignment {
	var choices []assignment
	seen := map[string]bool{}
	for _, item := range a.values.items {
		choice := a.assignment(item)
		if id := string(mustMarshal(choice.value)); !seen[id] {
			seen[id] = true
			choices = append(choices, choice)
		}
	}
	return choices
}

// axisNodes lists the axes of a sweep as they are written.
func axisNodes(sweep *node) []*axis {
	var axes []*axis
	for _, strategy := range search.Names() {
		block := sweep.get(strategy)
		if !block.is(mapping) {
			continue
		}
		for _, key := range block.keys {
			if values := block.get(key); values != nil && !isOption(strategy, key) {
				a := newAxis(key, strategy, values)
				a.draws = block.get("trials")
				axes = append(axes, a)
			}
		}
	}
	return axes
}

// axes lists the axes of a sweep that can be used, and reports the others.
func (l *loader) axes(sweep *node) []*axis {
	all := axisNodes(sweep)
	isRandom := func(a *axis) bool { return a.strategy == search.Random }
	if random := sweep.get(search.Random); random.is(mapping) && !slices.ContainsFunc(all, isRandom) {
		l.add(random.problem("sweep.random", "has no axis; add one beside `trials`, such as `%s`", exampleAxis))
	}
	return slices.DeleteFunc(all, func(a *axis) bool {
		switch {
		case a.values.faulty || sweep.get(a.strategy).faulty:
		case !slices.Contains(sweptKeys, a.path[0]):
			l.add(a.problem(a.key, "%s", problem.Unknown("start of an axis", a.path[0], sweptKeys)))
		case slices.Contains(a.path, "") || len(a.path) > maxDepth:
			l.add(a.problem("sweep."+a.strategy, "%.60q is not a dotted key, such as learner.params.c", a.key))
		case a.strategy == search.TPE && a.isProtocol():
			l.add(a.problem(a.key, "changes the question, so its values cannot be searched; list them under `grid`"))
		default:
			return a.strategy != search.Grid && !l.drawable(a) || a.strategy == search.Random && !a.draws.sound()
		}
		return true
	})
}

// factor lists the points of one grid axis, or of one random search. A point assigns each of its axes.
type factor [][]assignment

// factors groups axes into what multiplies. The axes of a grid stay apart, so that a sweep's size is known, and can be
// refused, before its points are listed.
func (l *loader) factors(axes []*axis, seed int64) []factor {
	var factors []factor
	for i, a := range axes {
		together := func(b *axis) bool { return b.strategy == a.strategy && b.draws == a.draws }
		switch {
		case a.strategy == search.Grid:
			factors = append(factors, l.propose(axes[i:i+1], search.Options{}))
		case !slices.ContainsFunc(axes[:i], together):
			group := slices.DeleteFunc(slices.Clone(axes), func(b *axis) bool { return !together(b) })
			factors = append(factors, l.propose(group, search.Options{Trials: int(a.draws.value.(int64)), Seed: seed}))
		}
	}
	return factors
}

// propose lists the points of some axes that have one strategy.
func (l *loader) propose(axes []*axis, options search.Options) (points factor) {
	space, assign := make(search.Space, len(axes)), make([]func(float64) assignment, len(axes))
	for i, a := range axes {
		space[i], assign[i] = l.searchAxis(a)
	}
	for values := range search.Points(search.Strategies[axes[0].strategy](space, options)) {
		point := make([]assignment, len(axes))
		for i, value := range values {
			point[i] = assign[i](value)
		}
		points = append(points, point)
	}
	return points
}

// product is the space whose choices are the points of each factor.
func product(factors []factor) (space search.Space) {
	for _, f := range factors {
		space = append(space, search.Axis{Choices: len(f)})
	}
	return space
}

// combinations gives each combination of the factors' points, the last factor changing fastest.
func combinations(factors []factor) iter.Seq[[]assignment] {
	return func(yield func([]assignment) bool) {
		for indexes := range search.Points(search.Strategies[search.Grid](product(factors), search.Options{})) {
			var point []assignment
			for i, f := range factors {
				point = append(point, f[int(indexes[i])]...)
			}
			sortOuterFirst(point)
			if !yield(point) {
				return
			}
		}
	}
}

// apply makes a point's assignments, and gives their values by key.
func (l *loader) apply(setting *node, point []assignment) (*node, map[string]any) {
	values := make(map[string]any, len(point))
	for _, a := range point {
		setting = l.assign(setting, a)
		values[a.key] = a.value
	}
	return setting, values
}
