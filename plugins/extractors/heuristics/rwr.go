package heuristics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// RWR is the random walk with restart, also known as personalised PageRank. It follows edges in both
// directions, in proportion to their weights.
var RWR = sdk.Plugin{
	Name:    "rwr",
	Summary: "Random walk with restart: how often a walk from either node is found at the other",
	Version: "2", Inductive: true,
	New:   func() any { return &rwr{Restart: 0.15, Tolerance: 1e-6, MaxWork: 100} },
	Space: sdk.Space{"restart": sdk.LogRange(0.05, 0.9)},
}

type rwr struct {
	Restart   float64 `json:"restart" jsonschema:"minimum=0.01,exclusiveMaximum=1" jsonschema_description:"The probability with which each step returns to the start."`
	Tolerance float64 `json:"tolerance" jsonschema:"minimum=0.0000001,maximum=0.1" jsonschema_description:"The error allowed in the geometric mean of the two directions' probabilities."`
	MaxWork   float64 `json:"max_work" jsonschema:"minimum=0" jsonschema_description:"Refuse a set of pairs if its walks times the graph's links are more than this many billions. 0 is no limit."`
}

// steepness puts the point at which the features level off at a hundredth of what chance gives.
const steepness = 100

// Fit has nothing to learn.
func (rwr) Fit(context.Context, *sdk.ExtractorFit) error { return nil }

// Transform gives the probability of each direction, and their lift over a walk that never restarts,
// which is the same for both. Each is a logarithm that levels off.
func (r rwr) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	block := newBlock(q.Pairs.Len(), "log walk from head", "log walk from tail", "log walk lift")
	w := r.walksOn(q.Graph)
	squash := func(overChance float64) float32 {
		return float32(math.Log1p(steepness*overChance) / math.Log(steepness))
	}
	nodes := float64(q.Graph.NumNodes())
	return []sdk.Block{block}, w.each(ctx, q, func(row int, pair sdk.Triple, v visits) {
		fromHead, fromTail := ends(q.Graph, pair.Relation, v.fromHead, v.fromTail)
		features := block.Dense.Row(row)
		features[0], features[1], features[2] = squash(nodes*fromHead), squash(nodes*fromTail), squash(v.lift)
	})
}

// Score adds the probabilities of both directions.
func (r rwr) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	scores := make([]float32, q.Pairs.Len())
	return scores, r.walksOn(q.Graph).each(ctx, q, func(row int, _ sdk.Triple, v visits) {
		scores[row] = float32(v.fromHead + v.fromTail)
	})
}

// Estimate counts the plain graph, its system, the tables of a few workers, and the rows.
func (rwr) Estimate(size sdk.Size) (int64, error) {
	const bytesPerEdge, bytesPerRow, workers = 88, 56, 4
	const bytesPerNode = 120 + workers*2*4*kernel.GatherWidth
	return bytesPerEdge*int64(size.Edges) + bytesPerNode*int64(size.Nodes) + bytesPerRow*int64(size.Rows), nil
}

// visits are the probabilities that the walk from one end of a pair is at the other.
type visits struct{ fromHead, fromTail, lift float64 }

// each visits the rows whose ends a walk joins. It does not join a node with itself.
func (w *walks) each(ctx context.Context, q *sdk.Query, visit func(row int, pair sdk.Triple, v visits)) error {
	sources, rowsOf := w.sources(q)
	if err := w.checkWork(len(sources)); err != nil {
		return err
	}
	between, err := w.between(ctx, q, sources, rowsOf)
	if err != nil {
		return err
	}
	return eachRow(ctx, q, func(row int, pair sdk.Triple) {
		if pair.Head != pair.Tail && between[row] > 0 {
			visit(row, pair, w.visitsOf(w.graph.Canonical(pair), between[row]))
		}
	})
}

// checkWork refuses what would take long, since each walk covers the whole graph.
func (w *walks) checkWork(sources int) error {
	links := len(w.Index) / 2
	billions := float64(sources) * float64(links) / 1e9
	if w.MaxWork == 0 || billions <= w.MaxWork {
		return nil
	}
	return fmt.Errorf("rwr would walk all %d links from each of %d nodes, which makes %.3g billion and is over "+
		"`max_work` (%g): score fewer pairs with a smaller `split.test` and `split.valid`, use neighbors, "+
		"or set `max_work: 0` and wait", links, sources, billions, w.MaxWork)
}

// sources lists the nodes to walk from, and the rows that each answers: a walk from one end gives both
// directions. A pair that is an edge also needs the return visits of its other end.
func (w *walks) sources(q *sdk.Query) ([]int32, [][]int) {
	rowsOf := make([][]int, len(w.strength))
	var sources []int32
	for row := range q.Pairs.Len() {
		pair := q.Pairs.At(row)
		own := w.ownEdges(pair)
		if w.isCut(pair, own) {
			continue
		}
		source, other := pair.Head, pair.Tail
		if w.startsAtTail(q.Pairs, pair) {
			source, other = other, source
		}
		rowsOf[source] = append(rowsOf[source], row)
		if len(rowsOf[source]) == 1 {
			sources = append(sources, source)
		}
		if own.weight > 0 && w.returns[other] == 0 {
			sources = append(sources, other)
		}
	}
	// Sources of a like strength need about as many sweeps, and a batch takes those of its slowest.
	slices.SortFunc(sources, func(a, b int32) int {
		return cmp.Or(cmp.Compare(w.strength[a], w.strength[b]), cmp.Compare(a, b))
	})
	return slices.Compact(sources), rowsOf
}

// startsAtTail picks the end that more pairs are likely to share: that on a side with far fewer nodes, or else the
// stronger one, whose walk also takes fewer sweeps. It does not look at the other rows of a list, since the two ends'
// errors differ.
func (w *walks) startsAtTail(pairs sdk.Pairs, pair sdk.Triple) bool {
	if pairs.Grid != nil {
		return pairs.Grid.AnchorsAreTails
	}
	if !w.graph.Relations[pair.Relation].Symmetric {
		degrees := w.degrees[pair.Relation]()
		if heads, tails := degrees.asHead.distinct, degrees.asTail.distinct; 2*max(heads, tails) > 3*min(heads, tails) {
			return tails < heads
		}
	}
	head, tail := w.strength[pair.Head], w.strength[pair.Tail]
	return tail > head || tail == head && pair.Tail < pair.Head
}

// isCut says that no walk joins the pair, because an end has no edge, or nothing but the pair's own edges leads across.
func (w *walks) isCut(pair sdk.Triple, own ownEdges) bool {
	return w.strength[pair.Head] == 0 || w.strength[pair.Tail] == 0 ||
		own.alone && w.bridges()[[2]int32{min(pair.Head, pair.Tail), max(pair.Head, pair.Tail)}]
}

// visitsOf turns a pair's entry of G into probabilities. Taking the pair's own edges out changes four
// entries of G's inverse, so Woodbury's identity gives the new entry from the pair's 2 × 2 block of G.
func (w *walks) visitsOf(pair sdk.Triple, between float64) visits {
	head, tail, volume := w.strength[pair.Head], w.strength[pair.Tail], w.volume
	if own := w.ownEdges(pair).weight; own > 0 {
		atHead, atTail := w.returns[pair.Head], w.returns[pair.Tail]
		det := atHead*atTail - between*between
		a, b, across := atTail/det-own, atHead/det-own, between/det-own*(1-w.Restart)
		head, tail, volume = head-own, tail-own, volume-2*own
		if across <= 0 || a*b <= across*across || min(head, tail) <= 0 {
			return visits{}
		}
		between = across / (a*b - across*across)
	}
	between *= w.Restart
	return visits{between * tail, between * head, between * volume}
}
