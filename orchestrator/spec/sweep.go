package spec

import (
	"iter"
	"slices"

	"github.com/linklab/linklab/internal/problem"
)

// axis is a key that a sweep varies.
type axis struct {
	address
	// search is "grid" or "random".
	search string
	// values is a list, or for a random search perhaps a range.
	values *node
	// draws is the number of trials of its random search.
	draws *node

	// The rest holds for one method: the axis is a top-level one; the method lacks its key; the
	// shape of its values.
	shared, idle bool
	shape        shape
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
			seen[id], choices = true, append(choices, choice)
		}
	}
	return choices
}

// axisNodes lists the axes of a sweep as they are written.
func axisNodes(sweep *node) []*axis {
	var axes []*axis
	for _, search := range []string{"grid", "random"} {
		block := sweep.get(search)
		if !block.is(mapping) {
			continue
		}
		for _, key := range block.keys {
			if values := block.get(key); values != nil && (search == "grid" || key != "trials") {
				axes = append(axes, &axis{address: addressOf(values.place, key), search: search, values: values, draws: block.get("trials")})
			}
		}
	}
	return axes
}

// axes lists the axes of a sweep that can be used, and reports the others.
func (l *loader) axes(sweep *node) []*axis {
	all := axisNodes(sweep)
	if random := sweep.get("random"); random.is(mapping) && !slices.ContainsFunc(all, func(a *axis) bool { return a.search == "random" }) {
		l.add(random.problem("sweep.random", "has no axis; add one beside `trials`, such as `learner.params.c: {min: 0.01, max: 100, log: true}`"))
	}
	return slices.DeleteFunc(all, func(a *axis) bool {
		switch {
		case a.values.faulty || sweep.get(a.search).faulty:
		case !slices.Contains(sweptKeys, a.path[0]):
			l.add(a.problem(a.key, "%s", problem.Unknown("start of an axis", a.path[0], sweptKeys)))
		case slices.Contains(a.path, "") || len(a.path) > maxDepth:
			l.add(a.problem("sweep."+a.search, "%.60q is not a dotted key, such as learner.params.c", a.key))
		default:
			return a.search == "random" && !l.drawable(a)
		}
		return true
	})
}

// factor lists the points of one grid axis, or of one random search. A point assigns each of its axes.
type factor [][]assignment

// factors groups axes into what multiplies.
func (l *loader) factors(axes []*axis, seed int64) []factor {
	var factors []factor
	for i, a := range axes {
		together := func(b *axis) bool { return b.search == "random" && b.draws == a.draws }
		switch {
		case a.search == "grid":
			factors = append(factors, slices.Collect(slices.Chunk(a.choices(), 1)))
		case !slices.ContainsFunc(axes[:i], together):
			search := slices.DeleteFunc(slices.Clone(axes), func(b *axis) bool { return !together(b) })
			factors = append(factors, l.draw(search, seed))
		}
	}
	return factors
}

// size is the number of combinations. As a float it cannot wrap around.
func size(factors []factor) float64 {
	product := 1.0
	for _, f := range factors {
		product *= float64(len(f))
	}
	return product
}

// combinations gives each combination of the factors' points, the last factor changing fastest.
func combinations(factors []factor) iter.Seq[[]assignment] {
	return func(yield func([]assignment) bool) {
		total := int(size(factors))
		for index := range total {
			var point []assignment
			stride := total
			for _, f := range factors {
				stride /= len(f)
				point = append(point, f[index/stride%len(f)]...)
			}
			slices.SortStableFunc(point, func(a, b assignment) int { return outerFirst(a.address, b.address) })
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
		setting, values[a.key] = l.assign(setting, a), a.value
	}
	return setting, values
}
