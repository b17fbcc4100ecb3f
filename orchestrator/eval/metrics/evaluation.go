// Package metrics measures scores against labels, and says how sure a difference is.
package metrics

import "github.com/linklab/linklab/internal/number"

// Number is a metric's value. NaN means undefined, and is null in JSON.
type Number = number.Number

// Values are metrics by name.
type Values map[string]Number

// Breakdown is a value for all rows and for each part of them.
type Breakdown[T any] struct {
	Metrics    T            `json:"metrics"`
	ByRelation map[string]T `json:"by_relation,omitempty"`
	BySide     map[string]T `json:"by_side,omitempty"`
	ByGroup    map[string]T `json:"by_group,omitempty"`
	// ByDegree groups rows by the degree of their less connected end.
	ByDegree map[string]T `json:"by_degree,omitempty"`
}

// Evaluation is the outcome of one repeat.
type Evaluation = Breakdown[Values]

// Estimate is a metric over the repeats.
type Estimate struct {
	Mean   Number     `json:"mean"`
	CI95   *[2]Number `json:"ci95"`
	Values []Number   `json:"values"`
}

// Estimates are estimates by the metric's name.
type Estimates map[string]Estimate
