package search

import (
	"math"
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
}

// Range is the numbers from Min to Max, both included. Min is below Max, and above 0 if the scale is Log.
type Range struct {
	Min, Max   float64
	Log, Whole bool
}

// Point has a value for each axis of its space: the index of a choice, or a number of a range.
type Point []float64

// Size is the number of points, which may be infinite. As a float it cannot wrap around.
func (s Space) Size() float64 {
	product := 1.0
	for _, axis := range s {
		product *= axis.Size()
	}
	return product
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
