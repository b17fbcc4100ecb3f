package spec

import (
	"encoding/json"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// Study is one method under one condition: a row of a comparison.
//
// It has one candidate or more. They share the dataset, the protocol and the seed, so that their validation figures
// can be compared: an axis that changes one of these makes another study. Their order breaks ties.
type Study struct {
	Method   string
	Baseline bool
	// Condition holds the values of the axes that are reported apart.
	Condition map[string]any
	Dataset   readers.Source
	Protocol  protocol.Config
	Seed      int64
	// Hide names the relations, sources and tables that it does not get.
	Hide []string
	// AblationOf, if `ablate` added the study, is the method that it is set against, and Ablated what only it lacks.
	AblationOf string
	Ablated    []string
	// Select is the validation metric that picks a candidate in each repeat.
	Select     string
	Candidates []Candidate
	// Search, unless nil, proposes the candidates. Candidates then has its first, and a sample of the others.
	Search *Search
	// Ranges are those from which `sweep.random` drew the candidates' params.
	Ranges []search.Axis
}

// SearchesOnce reports whether the first repeat searches for all. It needs a resolved protocol.
func (s Study) SearchesOnce() bool { return s.Search != nil && s.Protocol.KeepsTestApart() }

// Candidate is one setting of a method.
type Candidate struct {
	// Params holds the values of the axes that are chosen on validation data.
	Params     map[string]any
	Extractors []Step
	Learner    *Step
	// Additive says that a score is the sum of a term for each end, as the baseline's is.
	Additive bool
	Blending

	origin origin
}

// Blending, for the task rank, says how the extractors' own scores count, beside a learner's or each other's.
type Blending struct {
	// Rerank is the number of the first extractor's best candidates that the learner orders; 0 means all.
	Rerank int
	// Blend has the weight with which that extractor's score is added to the learner's or, for several extractors
	// without a learner, the weight of each.
	Blend number.Weights
	// TuneBlend says that it is chosen on validation data instead.
	TuneBlend bool
}

// Blends reports whether the score may be such a sum.
func (b Blending) Blends() bool { return b.Blend.Any() || b.TuneBlend }

// UsesTrainingRows reports whether some extractor is fitted on them.
func (c Candidate) UsesTrainingRows() bool {
	return slices.ContainsFunc(c.Extractors, func(s Step) bool { return s.Plugin.Uses.Train })
}

// Step is a plugin with its params.
type Step struct {
	// Name tells the extractors of one list apart. It defaults to the plugin's name.
	Name   string
	Plugin *plugins.Plugin
	// Params is canonical JSON: defaults filled in, keys sorted, one spelling for each number.
	Params json.RawMessage
	// Files are those that the params name.
	Files []plugins.ParamFile
	// AsScore feeds the learner the extractor's own score in place of its features (`use: score`).
	AsScore bool
	// CrossFit, if 2 or more, is the number of models among which each edge of the graph is scored
	// by the one that was trained without it (`cross_fit`).
	CrossFit int
	// FeatureKind is `shared`, `per-fit`, or empty to judge by the plugin (`features`).
	FeatureKind string
	// Resources are what each stage that calls it needs.
	Resources Resources
	// Halved says that a search stops its training at each rung.
	Halved bool
}

// FeaturesPerFit reports whether a learner gets features that mean something else in each fit, as an embedding's
// coordinates do. Any plugin that embeds or draws random numbers may have such.
func (s Step) FeaturesPerFit() bool {
	if s.AsScore || s.FeatureKind != "" {
		return !s.AsScore && s.FeatureKind == "per-fit"
	}
	return s.Plugin.Has("embed") || s.Plugin.Uses.Seed
}
