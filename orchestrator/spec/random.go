package spec

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// interval is a range of a random search.
type interval struct {
	min, max float64
	log      bool
}

func intervalOf(n *node) (r interval, ok bool) {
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
	return interval{low, high, n.get("log").sound() && n.get("log").value == true}, hasLow && hasHigh
}

// drawable reports whether a random search can draw from an axis, and if not, why.
func (l *loader) drawable(a *axis) bool {
	if a.values.kind == list {
		return a.draws.sound()
	}
	switch r, ok := intervalOf(a.values); {
	case !ok:
	case r.min >= r.max:
		l.add(a.problem(a.key, "min (%v) must be below max (%v)", r.min, r.max))
	case r.log && r.min <= 0:
		l.add(a.problem(a.key, "with `log: true`, min must be above 0"))
	default:
		return a.draws.sound()
	}
	return false
}

// at is the value a share u of the way through the range.
func (r interval) at(u float64) float64 {
	if r.log {
		return math.Exp((1-u)*math.Log(r.min) + u*math.Log(r.max))
	}
	return (1-u)*r.min + u*r.max
}

// whole draws a whole number, the two ends included.
func (r interval) whole(u float64) float64 {
	low, high := math.Ceil(r.min), math.Floor(r.max)
	return min(max(math.Floor(interval{low, high + 1, r.log}.at(u)), low), high)
}

// rounded draws a number that is short enough to read in a table, with digits to span the range finely.
func (r interval) rounded(u float64) float64 {
	narrowness := math.Log10(max(math.Abs(r.min), math.Abs(r.max)) / (r.max - r.min))
	x, _ := strconv.ParseFloat(strconv.FormatFloat(r.at(u), 'g', 4+int(max(narrowness, 0)), 64), 64)
	return min(max(x, r.min), r.max)
}

// sampler draws the values of one axis, with a text that tells them apart. It also says how many
// values there are. The stream comes from the seed and the key alone, so all methods get the same draws.
func (l *loader) sampler(a *axis, seed int64) (next func() (assignment, string), count float64) {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, " ", a.key))))
	if a.values.kind == list {
		choices := a.choices()
		return func() (assignment, string) {
			i := random.IntN(len(choices))
			return choices[i], strconv.Itoa(i)
		}, float64(len(choices))
	}
	r, _ := intervalOf(a.values)
	pick, count := r.rounded, math.Inf(1)
	whole := a.shape.integral() || a.shape.tellsWhole() && isWhole(a.values.get("min")) && isWhole(a.values.get("max"))
	if whole {
		pick, count = r.whole, math.Floor(r.max)-math.Ceil(r.min)+1
	}
	if count < 1 {
		l.add(a.problem(a.key, "takes whole numbers, and there is none from %v to %v", r.min, r.max))
	}
	return func() (assignment, string) {
		value := canonical(pick(random.Float64()))
		text := fmt.Sprint(value)
		if _, ok := value.(int64); ok && !whole {
			text += ".0"
		}
		return a.assignment(&node{place: a.place, text: text, value: value}), text
	}, max(count, 1)
}

// isWhole reports whether a number is whole, and written without a decimal point.
func isWhole(n *node) bool {
	_, whole := n.value.(int64)
	return whole && !strings.Contains(n.text, ".")
}

// draw makes the distinct points of a random search: `trials` of them, or all that there are.
func (l *loader) draw(axes []*axis, seed int64) factor {
	const attemptsPerPoint = 20
	samplers, distinct := make([]func() (assignment, string), len(axes)), 1.0
	for i, a := range axes {
		var count float64
		samplers[i], count = l.sampler(a, seed)
		distinct *= count
	}
	wanted := int(min(float64(axes[0].draws.value.(int64)), distinct))
	var points factor
	seen := map[string]bool{}
	for attempt := 0; len(points) < wanted && attempt < attemptsPerPoint*(wanted+10); attempt++ {
		point, id := make([]assignment, len(axes)), ""
		for i, next := range samplers {
			var text string
			point[i], text = next()
			id += text + " "
		}
		if !seen[id] {
			seen[id], points = true, append(points, point)
		}
	}
	return points
}
