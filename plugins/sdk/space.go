package sdk

import "maps"

// Space has the values that a search tries, for each param that is worth tuning.
type Space map[string]Axis

// Axis is a range or a list of values. [Range], [LogRange] and [OneOf] make one.
type Axis struct {
	Min    *float64 `json:"min,omitempty"`
	Max    *float64 `json:"max,omitempty"`
	Log    bool     `json:"log,omitempty"`
	Values []any    `json:"values,omitempty"`
	// Conditions and Use are set by [Axis.When], and by [Axis.ForFeatures] or [Axis.ForScore].
	Conditions map[string][]any `json:"when,omitempty"`
	Use        string           `json:"for,omitempty"`
}

// Range is the numbers from low to high, both included. They are whole if the param's type is.
func Range(low, high float64) Axis { return Axis{Min: &low, Max: &high} }

// LogRange is a [Range] in which equal ratios count as equal steps.
func LogRange(low, high float64) Axis { return Axis{Min: &low, Max: &high, Log: true} }

// OneOf is a list of values. Of three numbers or more in rising order, neighbours are taken to be alike.
func OneOf(values ...any) Axis { return Axis{Values: values} }

// When has the axis searched only while another param has one of some values.
func (a Axis) When(param string, values ...any) Axis {
	conditions := map[string][]any{param: values}
	maps.Copy(conditions, a.Conditions)
	a.Conditions = conditions
	return a
}

// ForFeatures has the axis searched only where a learner takes the extractor's features.
func (a Axis) ForFeatures() Axis {
	a.Use = "features"
	return a
}

// ForScore has the axis searched only where the extractor's own score is used.
func (a Axis) ForScore() Axis {
	a.Use = "score"
	return a
}

// With is the space with more axes, which replace those of the same params.
func (s Space) With(more Space) Space {
	joined := Space{}
	maps.Copy(joined, s)
	maps.Copy(joined, more)
	return joined
}
