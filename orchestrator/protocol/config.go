package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Config is a spec's `protocol`. A field that may be omitted has a default that depends on the task
// or the data, and is zero until [Config.Resolve] fills it.
type Config struct {
	Task       Task         `json:"task,omitempty" jsonschema:"enum=classify,enum=rank,enum=denoise,default=classify" jsonschema_description:"Tell true pairs from false ones, rank all candidates for an end, or tell the graph's true edges from its false ones."`
	Relations  []string     `json:"relations,omitempty" jsonschema_description:"The relations to predict. Default: all or, for classify and rank with dataset.labels, those that have labels."`
	Split      Split        `json:"split,omitzero" jsonschema_description:"How the positives are divided into training, validation and test."`
	Graph      GraphMode    `json:"graph,omitempty" jsonschema:"enum=auto,enum=rotate,enum=train,enum=disjoint,enum=without-examples,enum=examples-from-valid,default=auto" jsonschema_description:"Which training positives are edges of the graph, and which are rows. auto: rotate with a learner, train without."`
	Examples   Amount       `json:"examples,omitempty" jsonschema:"exclusiveMinimum=0" jsonschema_description:"The share or count of the training positives that become rows. Default: all up to 50,000, or 0.3 with disjoint. With without-examples, the size of the pool (default: all). 1 means all. With examples-from-valid, a part of the validation positives (default 0.5)."`
	Parts      int          `json:"parts,omitempty" jsonschema:"minimum=1,maximum=100" jsonschema_description:"For rotate: the number of parts of the rows. Default: 5, or fewer if not all training positives are rows."`
	Evidence   []string     `json:"evidence,omitempty" jsonschema_description:"Relations whose edges stay in the graph although they restate a held-out link. A target itself keeps its mirrors."`
	Negatives  NegativeKind `json:"negatives,omitempty" jsonschema:"enum=typed,enum=any,enum=corrupt,enum=degree,enum=given" jsonschema_description:"Where negatives come from. Default: typed; given if the data has some; corrupt for the task rank."`
	Imbalance  Imbalance    `json:"imbalance,omitzero"`
	Connected  int          `json:"connected,omitempty" jsonschema:"minimum=0" jsonschema_description:"Keep only examples, of both classes, that a path of at most this length joins."`
	Threshold  Threshold    `json:"threshold,omitempty"`
	Candidates Candidates   `json:"candidates,omitempty" jsonschema:"enum=all,enum=typed,default=all" jsonschema_description:"The nodes that corrupt negatives draw from and that a rank is taken among."`
	Side       Side         `json:"side,omitempty" jsonschema:"enum=both,enum=head,enum=tail" jsonschema_description:"For rank and for metrics: the end that is sought. Default: both or, in a cold split, the end that is not cold."`
	Metrics    []string     `json:"metrics,omitempty" jsonschema_description:"More test metrics: hitsK, mrr, adjusted_mrr, mr, and for each query recallK, ndcgK and map. A cold split always has map and a recall."`
	Queries    int          `json:"queries,omitempty" jsonschema:"minimum=0" jsonschema_description:"For classify: the most queries that metrics are measured on. Default: all or, in a cold split that lists no metrics, as many as have 2 million candidates."`
	Noise      Ratio        `json:"noise,omitempty" jsonschema_description:"True : false. Adds false edges to the graph. Default: none, or 1:1 for denoise without labels."`
	NoiseKind  NoiseKind    `json:"noise_kind,omitempty" jsonschema:"enum=degree,enum=uniform,default=degree" jsonschema_description:"degree spreads the ends of false edges as those of the true ones are spread."`
	Baseline   bool         `json:"baseline" jsonschema:"default=true" jsonschema_description:"Add the method degree to the comparison."`
	Labelled   float64      `json:"labelled,omitempty" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"For denoise without dataset.labels: the share of the edges that is labelled true (default 0.5)."`
	Annotation Ratio        `json:"annotation,omitempty" jsonschema_description:"For denoise: training : test among the labelled edges (default 1:1)."`
	Unlabelled Unlabelled   `json:"unlabelled,omitempty" jsonschema:"enum=all,enum=untested,enum=none" jsonschema_description:"For denoise: what the graph holds beside the training edges (default all)."`
}

// Split is a spec's `protocol.split`.
type Split struct {
	Kind    SplitKind `json:"kind,omitempty" jsonschema:"enum=random,enum=given,enum=kfold,enum=cold-head,enum=cold-tail,enum=cold-both,enum=inductive,enum=time" jsonschema_description:"Default: given if the dataset has splits, or else random."`
	Cover   bool      `json:"cover" jsonschema:"default=true" jsonschema_description:"Test only pairs whose ends have an edge in the graph, cold nodes apart."`
	Test    Amount    `json:"test" jsonschema:"minimum=0,default=0.2" jsonschema_description:"A share of all the positives, or a count."`
	Valid   Amount    `json:"valid" jsonschema:"minimum=0,default=0.1" jsonschema_description:"A share of all the positives, or a count."`
	Repeats int       `json:"repeats,omitempty" jsonschema:"minimum=1" jsonschema_description:"Splits, folds, or seeds on a given split. Default: 5; 1 for a given split."`

	Folds     int    `json:"folds,omitempty" jsonschema:"minimum=2" jsonschema_description:"For a cold or inductive split: test each node once, in this many repeats."`
	TestNodes string `json:"test_nodes,omitempty" jsonschema_description:"For a cold or inductive split: a file of the nodes to test on, with an identifier or a name on each line."`
	Groups    string `json:"groups,omitempty" jsonschema_description:"For a cold or inductive split: a file of node and group. A group is held out as a whole."`

	ValidFrom Moment `json:"valid_from,omitempty" jsonschema_description:"For a time split: the date, or the data's own number, at which validation begins."`
	TestFrom  Moment `json:"test_from,omitempty" jsonschema_description:"For a time split: the date, or the data's own number, at which the test begins."`

	// Inference says that the test is scored on another graph than the one that is fitted on. Resolve sets it.
	Inference bool `json:"inference,omitempty" jsonschema:"-"`
	// EarlierRules gives the rows of a run of format 1. Its cover counted all of a node's edges and left the rows of a
	// kfold or cold split alone, and its matched negatives were drawn otherwise.
	EarlierRules bool `json:"earlier_rules,omitempty" jsonschema:"-"`
	// Skipped lists, in ascending order, the splits that are no repeat. [Config.SkippingEmptySplits] sets it.
	Skipped []int `json:"skipped,omitempty" jsonschema:"-"`
}

// SameEachRepeat reports whether all repeats test on the same positives.
func (s Split) SameEachRepeat() bool { return s.Kind == Given || s.Kind == Time || s.TestNodes != "" }

// KeepsTestApart reports whether what one repeat chooses on its validation rows may serve the others. The repeats of a
// resolved protocol must have the same test positives for that, and must not deal their negatives anew from one list.
func (c Config) KeepsTestApart() bool {
	switch {
	case !c.Split.SameEachRepeat():
		return false
	case c.Task == Rank || c.Split.TestNodes != "": // a test without negatives, or with those of its own nodes
		return true
	case c.Negatives == GivenNegatives:
		return c.Split.Kind == Given // they have a split, but no time
	}
	return c.Graph != WithoutExamples
}

// MapPaths gives a copy in which change has replaced the path of each file.
func (s Split) MapPaths(change func(string) string) Split {
	for _, path := range []*string{&s.TestNodes, &s.Groups} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return s
}

// Default is the configuration that a spec's `protocol` is decoded over.
func Default() Config {
	return Config{
		Task: Classify, Split: Split{Cover: true, Test: 0.2, Valid: 0.1}, Graph: Auto,
		Threshold: "f1", Candidates: AllCandidates, NoiseKind: DegreeNoise, Baseline: true,
	}
}

// Repeats is the number of folds that a resolved configuration runs.
func (c Config) Repeats() int {
	if c.Split.inFolds() {
		return c.splits() - len(c.Split.Skipped)
	}
	return c.splits()
}

// splits is the number that the spec asks for.
func (c Config) splits() int {
	switch {
	case c.Split.Repeats > 0:
		return c.Split.Repeats
	case c.Split.Folds > 0:
		return c.Split.Folds
	case c.Split.Kind == Given:
		return 1
	}
	return 5
}

// Mode is the graph mode in force for a kind of method.
func (c Config) Mode(r Request) GraphMode {
	// Under `unlabelled: all` the test rows are edges of the graph, so a learner's rows must be too.
	rotates := c.Graph == Rotate || c.Unlabelled != AllEdges && (c.Graph == Auto || c.Graph == TrainGraph && r.Baseline)
	switch {
	case rotates && r.Learner:
		return Rotate
	case c.rotates():
		return TrainGraph
	}
	return c.Graph
}

// mostBaselineNegatives for each positive are enough for its few columns.
const mostBaselineNegatives = 30

// BaselineDiffers reports whether the baseline needs other training rows than other learners get.
func (c Config) BaselineDiffers() bool {
	many := c.Imbalance.Train == AllPairs || c.Imbalance.Train.times(1) > mostBaselineNegatives
	otherNegatives := many || c.Negatives == DegreeNegatives || c.Split.Kind == Time
	return c.Graph == TrainGraph || c.Graph != WithoutExamples && otherNegatives
}

// rotates reports whether a learner's rows rotate, where the task allows it.
func (c Config) rotates() bool { return c.Graph == Auto || c.Graph == Rotate }

// Targets lists, in ascending order, the relations to predict.
func (c Config) Targets(schema *graph.Schema) []int32 {
	var targets []int32
	for r, relation := range schema.Relations {
		if relation.Table == "" && (len(c.Relations) == 0 || slices.Contains(c.Relations, relation.Name)) {
			targets = append(targets, int32(r))
		}
	}
	return targets
}

// ForFold clears what no fold depends on, so that configurations with the same folds are equal.
func (c Config) ForFold() Config {
	c.Threshold, c.Baseline = "", false
	c.Split = c.Split.MapPaths(func(string) string { return "-" }) // the dataset has their content
	if c.Split.Kind != KFold && c.Graph != WithoutExamples {
		c.Split.Repeats = 0
	}
	return c
}
