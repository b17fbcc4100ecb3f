// Package rules mines rules from a graph and scores a pair by those that fire for it, in the manner of AnyBURL
// (Meilicke, Chekol, Ruffinelli and Stuckenschmidt, 2019).
//
// A closed rule predicts a link from a path between its two nodes. Its body is found, and its correct pairs are
// counted, on a sample of the relation's edges; the pairs that it predicts are counted from a sample of the nodes.
// A rule with a constant predicts a link to one node from one edge of the other. All variables and constants of a rule
// stand for different nodes (object identity).
package rules

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is the extractor `rules`.
var Plugin = sdk.Plugin{
	Name:    "rules",
	Summary: "Rules mined from the graph, closed and with constants, in the manner of AnyBURL",
	// The training rows say which relations are predicted.
	Uses:      sdk.Uses{Train: true, Valid: true, Seed: true, Pilot: true},
	Inductive: true, SharedFeatures: true,
	New: func() any {
		return &Params{
			Samples: 300_000, Starts: 200, MaxRules: 2000, Constants: 200, MinSupport: 2, MinConfidence: 0.001,
			Smoothing: 5, Hub: 1000, Aggregation: chosen,
		}
	},
	Space: sdk.Space{
		"smoothing": sdk.LogRange(1, 100),
		"max_rules": sdk.OneOf(500, 2000, 8000),
		"constants": sdk.OneOf(0, 50, 200, 800),
	},
}

// Params are the settings of the extractor.
type Params struct {
	MaxLength     int     `json:"max_length" jsonschema:"minimum=0,maximum=5" jsonschema_description:"The most edges in the body of a closed rule. 0 takes 3, or up to 5 on a sparse graph."`
	Samples       int     `json:"samples" jsonschema:"minimum=1" jsonschema_description:"The most edges of the predicted relations whose paths are searched for closed rules."`
	Starts        int     `json:"starts" jsonschema:"minimum=1" jsonschema_description:"From how many nodes the pairs that a weak closed rule predicts are counted."`
	MaxRules      int     `json:"max_rules" jsonschema:"minimum=0,maximum=100000000" jsonschema_description:"The most closed rules for a relation."`
	Constants     int     `json:"constants" jsonschema:"minimum=0" jsonschema_description:"The most rules with a constant for each node at each end of a relation. 0 mines none."`
	MinSupport    int     `json:"min_support" jsonschema:"minimum=1" jsonschema_description:"Keep a rule only if it predicts at least this many edges."`
	MinConfidence float64 `json:"min_confidence" jsonschema:"minimum=0,maximum=1" jsonschema_description:"Keep a rule only if it has at least this confidence."`
	Smoothing     float64 `json:"smoothing" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"A rule's confidence is correct / (predicted + smoothing)."`
	Hub           int     `json:"hub" jsonschema:"minimum=1" jsonschema_description:"A path neither enters nor leaves an inner node by a relation in which that has more edges than this."`
	Aggregation   string  `json:"aggregation" jsonschema:"enum=auto,enum=noisy-or,enum=max" jsonschema_description:"How a pair's rules make its score: as chosen on validation data, by a discounted noisy-or, or by the best rule."`
}

// Fit mines the rules, and chooses their aggregation.
func (p *Params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteIgnored(fit, "rules")
	miner, err := newMiner(p, fit)
	if err != nil {
		return err
	}
	m := &model{MaxLength: miner.maxLength, Aggregation: p.defaultAggregation(), ids: fit.Graph.IDs}
	m.closed, err = miner.closedRules(ctx)
	if err != nil {
		return err
	}
	m.constants, err = miner.constantRules(ctx)
	if err != nil {
		return err
	}
	switch {
	case fit.Pilot != nil:
		m.Aggregation, err = readAggregation(fit.Pilot)
	case p.Aggregation == chosen:
		m.Aggregation, err = p.newEngine(miner.adjacency, m).choose(ctx, fit, m.Aggregation)
	}
	if err != nil {
		return err
	}
	used := map[string]any{"max_length": m.MaxLength, "smoothing": m.Aggregation.Smoothing, "aggregation": noisyOr}
	if m.Aggregation.Discount == breaksTies {
		used["aggregation"] = maximum
	}
	fit.Report.Params(used)
	m.write(fit.Model.Dir)
	return nil
}

// Estimate adds up the arcs, the tallies and the rules. The number of rules with constants is a guess: most nodes
// have too few edges to get their full share.
func (p *Params) Estimate(size sdk.Size) (int64, error) {
	const bytesPerEdge, bytesPerNode, bytesPerRule, edgesPerConstant = 64, 400, 60, 20
	closed := float64(size.Relations) * candidatesPerRule * float64(min(p.MaxRules, size.Edges))
	constants := float64(min(p.Constants, size.Edges)) * float64(min(size.Edges, max(5*size.Rows, 1e6))) / edgesPerConstant
	return bytesPerEdge*int64(size.Edges) + bytesPerNode*int64(size.Nodes) + int64(bytesPerRule*(closed+constants)), nil
}
