package search

import (
	"math"
	"slices"
	"strconv"
)

// Space is the axes that a search varies together.
type Space []Axis

// Axis is a list of choices, whose values only the caller knows, or a range of numbers.
type Axis struct {
	Name    string
	Choices int
	// Range is nil for a list.
	Range *Range
	// Ordered says that neighbouring choices are alike, as numbers are. It and When matter only to [TPE].
	Ordered bool
	// When lists what a point must meet to have a value on this axis.
	When []Condition
}

// Condition holds where an earlier axis has one of some choices.
type Condition struct {
	Axis    int
	Choices []int
}

// Range is the numbers from Min to Max, both included. Min is below Max, and above 0 if the scale is Log.
type Range struct {
	Min, Max   float64
	Log, Whole bool
}

// Point has a value for each axis of its space: the index of a choice, or a number of a range. An axis that
// it leaves unset has NaN.
type Point []float64

// Size is the number of points, which may be infinite. As a float it cannot wrap around.
func (s Space) Size() float64 {
	product := 1.0
	for _, axis := range s {
		product *= axis.Size()
	}
	return product
}

// Unset is the point without a value.
func (s Space) Unset() Point { return slices.Repeat(Point{math.NaN()}, len(s)) }

// Active reports whether a point meets the conditions of an axis.
func (s Space) Active(axis int, point Point) bool {
	return !slices.ContainsFunc(s[axis].When, func(c Condition) bool { return !c.holds(point) })
}

func (c Condition) holds(point Point) bool {
	return slices.ContainsFunc(c.Choices, func(choice int) bool { return float64(choice) == point[c.Axis] })
}

// at is the point some share of the way through each axis that is active.
func (s Space) at(share func(axis int) float64) Point {
	point := s.Unset()
	for i, axis := range s {
		if s.Active(i, point) {
			point[i] = axis.at(min(max(share(i), 0), 1))
		}
	}
	return point
}

// shares is the inverse of at.
func (s Space) shares(point Point) []float64 {
	shares := make([]float64, len(s))
	for i, axis := range s {
		shares[i] = axis.share(point[i])
	}
	return shares
}

func (a Axis) ordered() bool { return a.Range != nil || a.Ordered }

func (a Axis) at(u float64) float64 {
	if a.Range == nil {
		return min(math.Floor(u*a.Size()), a.Size()-1)
	}
	return a.Range.at(u) + 0 // -0 becomes 0
}

// share is how far through the axis a value lies. A choice or a whole number stands in the middle of its part.
func (a Axis) share(value float64) float64 {
	if a.Range == nil {
		return (value + 0.5) / a.Size()
	}
	low, high := a.Range.Min, a.Range.Max
	if a.Range.Whole {
		low, high, value = math.Ceil(low), math.Floor(high)+1, value+0.5
	}
	if a.Range.Log {
		low, high, value = math.Log(low), math.Log(high), math.Log(value)
	}
	return (value - low) / (high - low)
}

// With is a point with one value changed. Other axes take the choices that its conditions ask for, and those that are
// then inactive are unset.
func (s Space) With(point Point, axis int, value float64) Point {
	point = slices.Clone(point)
	point[axis] = value
	for _, c := range s[axis].When {
		if len(c.Choices) > 0 && !c.holds(point) {
			point = s.With(point, c.Axis, float64(c.Choices[0]))
			point[axis] = value
		}
	}
	for i := range point {
		if !s.Active(i, point) {
			point[i] = math.NaN()
		}
	}
	return point
}

// Extremes lists all choices of a list, and the ends of a range.
func (a Axis) Extremes() (values []float64) {
	if a.Range != nil {
		return []float64{a.at(0), a.at(1)}
	}
	for choice := range a.Choices {
		values = append(values, float64(choice))
	}
	return values
}

// Middle is the value halfway through the axis.
func (a Axis) Middle() float64 { return a.at(0.5) }

// End is -1 for a value at the lower end of an ordered axis, 1 for one at the upper end, and otherwise 0. An end is
// the outer twentieth of the axis.
func (a Axis) End(value float64) int {
	const margin = 0.05
	switch {
	case !a.ordered():
		return 0
	case value <= a.at(margin):
		return -1
	case value >= a.at(1-margin):
		return 1
	}
	return 0
}

// Size is the number of values.
func (a Axis) Size() float64 {
	switch {
	case a.Range == nil:
		return float64(a.Choices)
	case a.Range.Whole:
		return math.Floor(a.Range.Max) - math.Ceil(a.Range.Min) + 1
	}
	return math.Inf(1)
}

// at is the value a share u of the way through the range. A fraction is short enough to read in a table, with
// digits to span the range finely.
func (r Range) at(u float64) float64 {
	if r.Whole {
		low, high := math.Ceil(r.Min), math.Floor(r.Max)
		return min(max(math.Floor(r.interpolate(low, high+1, u)), low), high)
	}
	narrowness := math.Log10(max(math.Abs(r.Min), math.Abs(r.Max)) / (r.Max - r.Min))
	digits := 4 + int(max(narrowness, 0))
	x, _ := strconv.ParseFloat(strconv.FormatFloat(r.interpolate(r.Min, r.Max, u), 'g', digits, 64), 64)
	return min(max(x, r.Min), r.Max)
}

func (r Range) interpolate(low, high, u float64) float64 {
	if r.Log {
		return math.Exp((1-u)*math.Log(low) + u*math.Log(high))
	}
	return (1-u)*low + u*high
}
