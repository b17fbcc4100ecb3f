// Package protocol makes folds: splits, negatives, noise and annotation, as pure functions of the
// dataset, the configuration and the seed.
package protocol

import "github.com/linklab/linklab/plugins/sdk/graph"

// Fold is one repeat of an experiment. All lists are sorted and hold canonical triples.
//
// Valid, Test and Matched are the same for every method. In a split that linklab makes for classify or rank, the edited
// graph has no validation or test positive, nor a twin of one, nor a restatement but in a relation that is evidence.
// A fold follows from the dataset, the [Config] and the [Request] alone. It shares arrays with others, and
// is only read.
type Fold struct {
	// Edits give the graph of the validation and test rows.
	Edits Edits
	// Inference, unless nil, gives the test rows another graph, on which nothing is fitted.
	Inference *Edits
	// Parts, under `graph: rotate`, divide Train. Where the data is too little, there are fewer than Config.Parts.
	Parts []Part
	// Train is empty where neither a learner nor the extractor takes training rows.
	Train, Valid graph.Examples
	// Test holds only positives for the task rank.
	Test graph.Examples
	// UnlistedValid and UnlistedTest are the negatives of `imbalance: all` that are too many to be rows.
	UnlistedValid, UnlistedTest PairSet
	// Matched are negatives made of the test positives' own ends.
	Matched graph.Triples
	// Unmatched are the test positives whose ends no matched negative stands for.
	Unmatched graph.Triples
	// ValidMatched and ValidUnmatched are the same for the validation positives, if the request asks for them.
	ValidMatched, ValidUnmatched graph.Triples
	// Turned are the positives of a cold split whose cold end is not on the side that the split names, which a relation
	// without a direction allows. For these, `side` means the other end.
	Turned graph.Triples
	// Candidates limit the nodes among which the rows are ranked.
	Candidates CandidateNodes
	// Free, for a final model, is a uniform sample of the typed pairs that are not known.
	Free graph.Triples
	// Pool, for `graph: without-examples`, holds every row of every repeat, Matched too.
	// It is the same in all repeats, and so is Edits.
	Pool  graph.Triples
	Audit Audit
}

// Part is some training rows, and the graph without them, on which they get their features.
type Part struct {
	Rows  graph.Examples
	Edits Edits
	// Candidates, unless nil, are the nodes among which its rows are ranked.
	Candidates []int32
}

// CandidateNodes has, for each set of rows, the ascending nodes among which they are ranked, or nil for all.
type CandidateNodes struct{ Train, Valid, Test []int32 }

// Edits turn the dataset's edges into the graph that plugins get.
type Edits struct {
	// Removed are ascending positions in the dataset's edges.
	Removed []int32
	// Absent are the ascending nodes of another graph, which get no edges to their nearest neighbours either.
	Absent []int32
	// Added are made edges, and AddedWeights their weights if the dataset has any.
	Added        graph.Triples
	AddedWeights []float32
	// Weights and Times, unless nil, replace those of the dataset's edges.
	Weights []float32
	Times   []float64
}

// Audit is what a reader of the results should know about a fold.
type Audit struct {
	Graph      GraphMode `json:"graph"` // the graph mode in force
	GraphEdges int       `json:"graph_edges"`
	Train      Counts    `json:"train"`
	Valid      Counts    `json:"valid"`
	Test       Counts    `json:"test"`
	// Unseen counts the test positives with a node that has no edge in the graph.
	Unseen int `json:"unseen"`
	// Untestable counts the positives that `split.cover` keeps out of every test: each is a node's only link.
	// In a kfold or cold split they are those of this fold that have an end without an edge.
	Untestable int `json:"untestable,omitempty"`
	// Unmatched counts the test positives that have no matched negative.
	Unmatched int `json:"unmatched,omitempty"`
	// Unlisted counts the test negatives that are not rows, and are only counted by their scores.
	Unlisted int `json:"unlisted,omitempty"`
	// Unit is what the split held out as a whole.
	Unit Unit `json:"unit,omitempty"`
	// Parts is the number of parts of the training rows, under `graph: rotate`.
	Parts int `json:"parts,omitempty"`
	// Restating names the relations whose edges left the graph with the held-out links that they restate, and Evidence
	// those that stayed all the same. A target stands for its own reversed edges.
	Restating []string `json:"restating,omitempty"`
	Evidence  []string `json:"evidence,omitempty"`
	// Overlap is test positives over the others: the term by which Nadeau and Bengio widen intervals. A cold-both or
	// inductive split counts the positives' ends at test nodes.
	Overlap float64  `json:"overlap"`
	Notes   []string `json:"notes,omitempty"`
}

// Counts are the sizes of the two classes.
type Counts struct {
	Positives int `json:"positives"`
	Negatives int `json:"negatives"`
}

// Request says which fold is wanted, and for what kind of method.
type Request struct {
	Seed   int64 `json:"seed"`
	Repeat int   `json:"repeat"`
	// Learner says that the method has a learner, which decides what `graph: auto` means.
	Learner bool `json:"learner"`
	// Baseline says that the method is the baseline, whose rows rotate also under `graph: train`, are fewer
	// at a high imbalance, and have a [horizon] in a time split.
	Baseline bool `json:"baseline"`
	// Final asks for the fold of a final model, under [Config.Final].
	Final bool `json:"final,omitempty"`
	// Isolated, for a cold one of these, has the held-out nodes lose their edges of all relations.
	Isolated bool `json:",omitempty"`
	// MatchValid asks for matched negatives of the validation positives. It changes nothing else.
	MatchValid bool `json:"match_valid,omitempty"`
	// Rows says that the method takes training rows even if it has no learner.
	Rows bool `json:"rows"`
	// Memory, unless 0, is the most bytes that the fold may take. It changes no row.
	Memory int64 `json:"-"`
}
