// Package datasets has a dataset as a value, and stores it. The package readers makes one from a user's files.
package datasets

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Dataset is a graph as it was read, with all that came with it.
//
// Nodes, types and relations are numbered in the order of their names. Each list of triples is sorted, holds a
// triple once, and has a symmetric one with its lower node first. Splits run parallel to the edges.
// Nothing but Summary depends on the order of the input's lines. A Dataset is not changed once it is built, so
// stages share it without locks.
type Dataset struct {
	// Graph holds every true edge, of all given splits. An edge of several has the weight that the first gives it.
	// An edge's time is when it first reaches `min_weight`.
	*graph.Graph
	// Inverse gives, for each relation, the relation whose edges mirror its own, or -1.
	Inverse []int32
	// Mirrored marks the relations that the data shows to be symmetric but that stay directed in
	// Graph, because given splits stay as given. A generated split treats their mirrors as twins.
	Mirrored []bool
	// InferredTypes says that the types come from the edges.
	InferredTypes bool
	// MixedOrder lists the relations whose two sides were inferred from rows that come in either order.
	MixedOrder []int32
	// WithStrays lists the relations with a few links that do not fit their joins.
	WithStrays []int32
	// StatedJoins lists the relations whose joins come from `allowed_types`.
	StatedJoins []int32
	// Dated says that the times are dates, as seconds, and not the file's own numbers.
	Dated bool
	// Mentions are the rows that were merged into each edge. It is nil unless there are documents,
	// or there are times and some edge's weight changes with them.
	Mentions *Mentions
	// Splits has each edge's given splits, or is nil.
	Splits []Split
	// Sources is nil unless the edges come from several.
	Sources *Sources
	// TestNodes are those of `split.test_nodes`, ascending. Groups, unless nil, has for each node the lowest node of its
	// group in `split.groups`.
	TestNodes, Groups []int32
	// Added are the nodes that only a table with `add_nodes` has, ascending. They take no part in training or tests.
	Added []int32
	// Negatives are the pairs that the data gives as false, and NegativeSplits their splits, if any.
	Negatives      graph.Triples
	NegativeSplits []Split
	// Labels are the curated examples of `dataset.labels`.
	Labels   graph.Examples
	External []External
	Summary  Summary
	// Tables describes the attributes and the similarities that were read for it. They are stored apart.
	Tables []TableSummary
}

// Split is a set of given splits. An edge that the files list in several has several bits.
type Split = uint8

// The given splits.
const (
	Train Split = 1 << iota
	Valid
	Test
	// Inference is the graph on which the test is scored, if that is not the training graph.
	Inference
)

// HasInference reports whether the given test has a graph of its own.
func (d *Dataset) HasInference() bool {
	return slices.ContainsFunc(d.Splits, func(splits Split) bool { return splits&Inference != 0 })
}

// External is a set of pairs from another source, sorted, without those that the dataset knows.
type External struct {
	Name string
	// Examples may hold positives alone.
	graph.Examples
	// Candidates, if the set names any, stand in for "the other typed pairs" as its negatives.
	Candidates graph.Triples
	// Known and Unmatched count the pairs left out: the dataset has them, or lacks one of their nodes.
	Known, Unmatched int
}

// Summary says what was really read. Run records keep it.
type Summary struct {
	Name      string `json:"name"`
	Files     []File `json:"files"`
	Nodes     int    `json:"nodes"`
	Edges     int    `json:"edges"`
	Relations int    `json:"relations"`
	// Duplicates counts the rows that repeat an edge, or state a symmetric one again in reverse.
	Duplicates int `json:"duplicates,omitempty"`
	// Notes tell what was detected, merged or left out, a sentence each.
	Notes []string `json:"notes"`
	// Layouts tell how each file was understood.
	Layouts []string `json:"layouts,omitempty"`
	// Rules is the version of the rules by which the files were read. It is 0 in runs from before there were questions.
	Rules int `json:"rules,omitempty"`
	// Titles are those of the relations.
	Titles Titles `json:"relation_names,omitempty"`
	// Sources is empty unless there are several.
	Sources []SourceCounts `json:"sources,omitempty"`
}

// File is an input file and the SHA-256 of its bytes.
type File struct {
	Role   string `json:"role"`
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}
