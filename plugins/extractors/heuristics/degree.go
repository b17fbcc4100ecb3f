package heuristics

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/sdk"
)

// Degree measures popularity. The baseline is a logistic model of its features of all relations.
var Degree = sdk.Plugin{
	Name:    "degree",
	Summary: "How many edges of the relation the head and the tail have: popularity alone",
	Version: "1", Inductive: true,
	New: func() any { return &degree{Relations: "own"} },
}

type degree struct {
	Relations string `json:"relations" jsonschema:"enum=own,enum=target,enum=all" jsonschema_description:"Whose degrees are features: own has those of the pair's relation without the pair itself. The baseline takes target, which has these with it, or all, which adds every other relation's."`
}

// Fit has nothing to learn.
func (degree) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteIgnored(fit, "degree")
	return nil
}

// Transform gives log(1 + degree) of both ends.
func (d degree) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	if d.Relations == "all" || d.Relations == "target" {
		return profilesOf(q.Graph).transform(ctx, q.Pairs, d.Relations == "all")
	}
	block := newBlock(q.Pairs.Len(), "log head degree", "log tail degree")
	degrees := degreesOf(q.Graph)
	return []sdk.Block{block}, eachRow(ctx, q, func(row int, pair sdk.Triple) {
		head, tail := degrees[pair.Relation]().without(pair)
		head, tail = ends(q.Graph, pair.Relation, head, tail)
		features := block.Dense.Row(row)
		features[0], features[1] = float32(math.Log1p(head)), float32(math.Log1p(tail))
	})
}

// Score is (1 + the head's degree)(1 + the tail's).
func (degree) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	scores := make([]float32, q.Pairs.Len())
	degrees := degreesOf(q.Graph)
	return scores, eachRow(ctx, q, func(row int, pair sdk.Triple) {
		head, tail := degrees[pair.Relation]().without(pair)
		scores[row] = float32((1 + head) * (1 + tail))
	})
}

// relationDegrees counts the edges of one relation at each node, on either side.
type relationDegrees struct {
	graph          *sdk.Graph
	asHead, asTail nodeCounts
}

// degreesOf gives, for each relation, a function that counts its degrees on first use.
func degreesOf(g *sdk.Graph) []func() *relationDegrees {
	all, _ := sdk.Once(&g.Memo, func() ([]func() *relationDegrees, error) {
		all := make([]func() *relationDegrees, len(g.Relations))
		for relation := range all {
			all[relation] = sync.OnceValue(func() *relationDegrees { return countDegrees(g, int32(relation)) })
		}
		return all, nil
	})
	return all
}

func countDegrees(g *sdk.Graph, relation int32) *relationDegrees {
	edges := g.Edges.Slice(g.Edges.Span(relation))
	if !g.Relations[relation].Symmetric {
		return &relationDegrees{g, countNodes(edges.Head), countNodes(edges.Tail)}
	}
	nodes := slices.Clone(edges.Head)
	for i, tail := range edges.Tail {
		if tail != edges.Head[i] {
			nodes = append(nodes, tail)
		}
	}
	both := countNodes(nodes)
	return &relationDegrees{g, both, both}
}

// without gives the degrees of a pair's ends, not counting the pair itself.
func (d *relationDegrees) without(pair sdk.Triple) (head, tail float64) {
	head, tail = d.asHead.at(pair.Head), d.asTail.at(pair.Tail)
	if head > 0 && tail > 0 {
		if _, isEdge := d.graph.Find(pair); isEdge {
			return head - 1, tail - 1
		}
	}
	return head, tail
}

// nodeCounts counts how often nodes occur in a list. It is a table over the nodes if that is not
// much longer than the list, and a map otherwise, so that many small relations stay small.
type nodeCounts struct {
	table    []int32
	sparse   map[int32]int32
	distinct int
}

// smallTable is the length of a table that is allowed for any list.
var smallTable = 1 << 16

func countNodes(nodes []int32) (c nodeCounts) {
	if len(nodes) == 0 || int(slices.Max(nodes)) > smallTable+16*len(nodes) {
		c.sparse = map[int32]int32{}
		for _, node := range nodes {
			c.sparse[node]++
		}
		c.distinct = len(c.sparse)
		return c
	}
	c.table = make([]int32, slices.Max(nodes)+1)
	for _, node := range nodes {
		c.table[node]++
		if c.table[node] == 1 {
			c.distinct++
		}
	}
	return c
}

func (c nodeCounts) at(node int32) float64 {
	if int(node) < len(c.table) {
		return float64(c.table[node])
	}
	return float64(c.sparse[node])
}
