package spec

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/linklab/linklab/orchestrator/search"
)

func rangeOf(n *node) (r search.Range, ok bool) {
	number := func(key string) (float64, bool) {
		if end := n.get(key); end.sound() {
			whole, _ := end.value.(int64)
			fraction, _ := end.value.(float64)
			return float64(whole) + fraction, true
		}
		return 0, false
	}
	low, hasLow := number("min")
	high, hasHigh := number("max")
	log := n.get("log").sound() && n.get("log").value == true
	return search.Range{Min: low, Max: high, Log: log}, hasLow && hasHigh
}

// drawable reports whether a strategy can draw from an axis, and if not, why.
func (l *loader) drawable(a *axis) bool {
	if a.values != a.written && cmp.Or(a.written.get("min"), a.written.get("max"), a.written.get("log")) != nil {
		l.add(a.problem(a.key, "has `values`, so it takes no `min`, `max` or `log`"))
		return false
	}
	if a.values.kind == list {
		return true
	}
	switch r, ok := rangeOf(a.values); {
	case !ok && a.strategy == search.TPE && !a.values.holdsFault():
		l.add(a.problem(a.key, "needs `min` and `max`, or `values`"))
	case !ok:
	case r.Min >= r.Max:
		l.add(a.problem(a.key, "min (%v) must be below max (%v)", r.Min, r.Max))
	case r.Log && r.Min <= 0:
		l.add(a.problem(a.key, "with `log: true`, min must be above 0"))
	default:
		return true
	}
	return false
}

// searchAxis describes an axis to a strategy, and turns the strategy's values back into assignments.
func (l *loader) searchAxis(a *axis) (search.Axis, func(value float64) assignment) {
	if a.values.kind == list {
		choices := a.choices()
		return search.Axis{Name: a.key, Choices: len(choices)}, func(i float64) assignment { return choices[int(i)] }
	}
	r, _ := rangeOf(a.values)
	r.Whole = a.shape.integral() || a.shape.tellsWhole() && isWhole(a.values.get("min")) && isWhole(a.values.get("max"))
	described := search.Axis{Name: a.key, Range: &r}
	if described.Size() < 1 {
		l.add(a.problem(a.key, "takes whole numbers, and there is none from %v to %v", r.Min, r.Max))
		r.Min = math.Floor(r.Max) // one value stands in, so that the other mistakes are found too
	}
	return described, func(x float64) assignment {
		value := canonical(x)
		text := fmt.Sprint(value)
		if _, ok := value.(int64); ok && !r.Whole {
			text += ".0"
		}
		return a.assignment(&node{place: a.place, text: text, value: value})
	}
}

// ranges lists those of a method's random axes whose values are chosen on validation data.
func (l *loader) ranges(m *method) (ranges []search.Axis) {
	for _, a := range m.axes {
		if a.strategy == search.Random && a.values.kind != list && !a.isProtocol() && !a.idle && m.selects() {
			described, _ := l.searchAxis(a)
			ranges = append(ranges, described)
		}
	}
	return ranges
}

// isWhole reports whether a number is whole, and written without a decimal point.
func isWhole(n *node) bool {
	_, whole := n.value.(int64)
	return whole && !strings.Contains(n.text, ".")
}
