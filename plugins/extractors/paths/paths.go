// Package paths counts the simple paths between two nodes by pattern: the relations that a path
// crosses and the types of the nodes in between (Bakal, Talari, Kakani and Kavuluru, 2018).
//
// Pairs that share an end form a job. From that end, the anchor, a walker goes out until it is one
// edge short of the longest path, one pattern at a time. Each pattern is then a sparse vector over
// the nodes that it reaches, and its product with the edges into the other ends, the targets, counts
// the paths to all of them at once. The few walks that have passed their target before are taken off.
package paths

import (
	"cmp"
	"context"
	"os"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is the extractor `paths`.
var Plugin = sdk.Plugin{
	Name:    "paths",
	Summary: "Counts of the paths between the two nodes, by their relations and node types",
	Version: "1", Inductive: true, Patterns: true,
	New: func() any { return &Params{MaxLength: 3, Patterns: compound, MinSupport: 5, Value: logCount} },
	// Few values, so that trials which differ in the learner alone share their features.
	Space: sdk.Space{
		"max_length":  sdk.OneOf(2, 3),
		"min_support": sdk.OneOf(2, 5, 20),
		"value":       sdk.OneOf("log", "binary", "dwpc"),
	},
}

// Params are the settings of the extractor.
type Params struct {
	MaxLength  int    `json:"max_length" jsonschema:"minimum=1,maximum=4" jsonschema_description:"The most edges in a path."`
	Patterns   string `json:"patterns" jsonschema:"enum=compound,enum=primitive,enum=predicates" jsonschema_description:"What stands for an inner node: its whole set of types, each of its types in turn, or nothing."`
	MinSupport int    `json:"min_support" jsonschema:"minimum=1" jsonschema_description:"Keep a pattern only if it joins at least this many training pairs."`
	Value      string `json:"value" jsonschema:"enum=log,enum=count,enum=binary,enum=dwpc" jsonschema_description:"A pattern's value: log(1 + count), the count of its paths, 1 if it has any, or the degree-weighted count."`
	Weighted   bool   `json:"weighted" jsonschema_description:"Count each path as the product of its edges' weights."`
}

// The kinds of pattern.
const (
	compound   = "compound"
	primitive  = "primitive"
	predicates = "predicates"
)

// The kinds of value.
const (
	logCount = "log"
	rawCount = "count"
	binary   = "binary"
	dwpc     = "dwpc"
)

// Validate refuses weights where they would change nothing.
func (p *Params) Validate() error {
	if p.Weighted && p.Value == binary {
		return problem.New("weighted has no effect with `value: binary`; leave one of them out")
	}
	return nil
}

// Fit has nothing to learn. It refuses a graph whose patterns cannot be told apart, or whose weights are too large.
func (p *Params) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteUnless(p.Weighted, fit, "paths")
	_, err := newEncoding(fit.Graph.Schema, p.Patterns, p.MaxLength)
	return cmp.Or(err, p.checkWeights(fit.Graph))
}

// Transform gives one sparse block with a column for each pattern.
func (p *Params) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	c, err := p.counterOf(q.Graph)
	if err != nil {
		return nil, err
	}
	jobs := c.plan(q.Pairs)
	if len(q.Columns) > 0 {
		table, err := c.tabulate(ctx, q, jobs, c.columnsNamed(q.Columns[0]))
		return []sdk.Block{{Sparse: table, Columns: q.Columns[0], MinSupport: p.MinSupport}}, err
	}

	support := 1
	if q.Training {
		support = p.MinSupport
	}
	patterns, err := c.discover(ctx, q, jobs, support)
	if err != nil {
		return nil, err
	}
	table, err := c.tabulate(ctx, q, jobs, c.columnsOf(patterns))
	if err != nil {
		return nil, err
	}
	patterns = dropRare(table, patterns, support)
	if q.Training && len(patterns) == 0 {
		q.Report.Logf("no pattern joins at least %d of the %d training pairs: lower min_support or raise max_length",
			support, q.Pairs.Len())
	}
	return []sdk.Block{{Sparse: table, Columns: c.names(patterns), MinSupport: p.MinSupport}}, nil
}

// Estimate adds up the arcs, the tables over the nodes, the counters and the rows. Their length is a
// guess: a pair has no more patterns than paths, and hubs give it more paths than the mean degree does.
func (p *Params) Estimate(size sdk.Size) (int64, error) {
	const bytesPerEdge, bytesPerNode, bytesPerValue, mostPerRow = 32, 96, 16, 2000
	degree := 2 * float64(size.Edges) / float64(max(size.Nodes, 1))
	paths, patterns := 1.0, 1.0
	for range p.MaxLength - 1 {
		paths *= 2 * degree
		patterns *= 2 * float64(size.Relations)
	}
	perRow := int64(1 + min(paths, patterns, mostPerRow))
	counters := int64(min(float64(os.Getpagesize())*patterns, 8<<mostCounterBits))
	return counters + bytesPerEdge*int64(size.Edges) +
		bytesPerNode*int64(size.Nodes) + bytesPerValue*perRow*int64(size.Rows), nil
}
