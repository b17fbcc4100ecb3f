package graph

import (
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Evidence is what lies behind one column for one pair.
type Evidence struct {
	Column string `json:"column"`
	Count  int64  `json:"count"` // all paths, listed or not
	Paths  []Path `json:"paths"` // the most specific first
	// Confidence, unless 0, says that Column is the text of a rule that fired for the pair.
	Confidence float64 `json:"confidence,omitempty"`
}

// Rule is a statement that an extractor has learned, such as "X -treats-> Y if X -binds-> A <-associates- Y".
type Rule struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"`
	// Predicted is the number of pairs for which it fires, and Correct the number of those that are edges.
	Correct   float64 `json:"correct"`
	Predicted float64 `json:"predicted"`
}

// Path is a chain of the graph's edges, or a single known link that resembles the pair.
type Path struct {
	Edges  []Triple `json:"edges"`
	Weight float64  `json:"weight"` // higher is more specific, or nearer
}

// Explanation is the result of an Explain call: Evidence or Rules from an extractor, the rest from a learner.
type Explanation struct {
	Evidence []Evidence     `json:"evidence,omitempty"`
	Rules    []Rule         `json:"rules,omitempty"`
	Weights  []ColumnWeight `json:"weights,omitempty"`
	Bias     float64        `json:"bias"`
	Linear   bool           `json:"linear"`
}

// ColumnWeight is the weight of a column. Value is the column's value in the row that was asked about.
type ColumnWeight struct {
	Extractor int     `json:"extractor"`
	Column    string  `json:"column"`
	Weight    float64 `json:"weight"`
	Value     float64 `json:"value"`
}

// WriteExplanation stores e in d.
func WriteExplanation(d *npy.Dir, e Explanation) { d.WriteJSON("explanation", e) }

// ReadExplanation reads what [WriteExplanation] stored.
func ReadExplanation(d *npy.Dir) Explanation {
	var e Explanation
	d.ReadJSON("explanation", &e)
	return e
}
