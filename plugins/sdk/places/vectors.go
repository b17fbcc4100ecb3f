package places

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk/block"
)

// A tile of scores stays in the processor's cache until it is counted.
const tileQueries, tileCandidates = 128, 512

// Query asks for the places of some targets. They and the excluded are positions among the candidates.
type Query struct {
	// Row is the query's among the vectors.
	Row     int32
	Targets []int
	// Excluded include the targets.
	Excluded []int
}

// Finite reports whether the vectors are so short that all their scores are finite, as [ByVectors] needs.
func Finite(v *block.Vectors) bool {
	const most = 1e37
	return kernel.Dot(v.Queries.Data, v.Queries.Data) < most && kernel.Dot(v.Nodes.Data, v.Nodes.Data) < most
}

// ByVectors gives the place of each target of each query, one after the other, among some nodes.
func ByVectors(
	ctx context.Context, threads int, v *block.Vectors, candidates []int32, queries []Query,
) ([]Place, error) {
	c := &contest{Vectors: v, candidates: candidates}
	c.excluded = make([][]pair, parallel.Count(len(candidates), tileCandidates))
	for i, q := range queries {
		for _, at := range q.Excluded {
			c.excluded[at/tileCandidates] = append(c.excluded[at/tileCandidates], pair{int32(i), int32(at)})
		}
		c.rows, c.first = append(c.rows, q.Row), append(c.first, len(c.targets))
		for _, target := range q.Targets {
			c.targets = append(c.targets, pair{int32(i), int32(target)})
		}
	}
	c.first, c.scores = append(c.first, len(c.targets)), make([]float32, len(c.targets))
	counters := make([]counter, max(threads, 1))
	for i := range counters {
		counters[i] = counter{contest: c, places: make([]Place, len(c.targets))}
	}
	err := parallel.Chunks(ctx, threads, len(c.targets), tileCandidates, func(worker, from, to int) {
		counters[worker].scorePairs(c.scores[from:to], c.targets[from:to])
	})
	if err != nil {
		return nil, err
	}
	c.rounded = c.round()
	err = parallel.Chunks(ctx, threads, len(candidates), tileCandidates, func(worker, from, to int) {
		if c.rounded == nil || !counters[worker].screen(from, to) {
			counters[worker].count(from, to)
		}
	})
	for _, other := range counters[1:] {
		counters[0].add(other.places)
	}
	return counters[0].places, err
}

// pair has positions among the queries and among the candidates.
type pair struct{ query, candidate int32 }

// contest is some queries with the same candidates.
type contest struct {
	*block.Vectors
	candidates, rows []int32
	// excluded has, for each run of candidates that a tile takes, the pairs in the order of their queries.
	excluded [][]pair
	// The targets of query i start at first[i], and have these scores.
	first   []int
	targets []pair
	scores  []float32
	rounded *roundedQueries
}

// counter is one worker's share of the places, and its memory.
type counter struct {
	*contest
	places            []Place
	left, right, tile []float32
	screening
}

func (c *counter) add(places []Place) {
	for i, p := range places {
		c.places[i].add(p)
	}
}

// count adds some candidates to all places.
func (c *counter) count(from, to int) {
	nodes := gather(&c.right, c.Nodes, c.candidates[from:to])
	excluded := c.excluded[from/tileCandidates]
	for top := 0; top < len(c.rows); top += tileQueries {
		tile := c.score(gather(&c.left, c.Queries, c.rows[top:min(top+tileQueries, len(c.rows))]), nodes)
		excluded = mask(tile, top, from, excluded)
		for i := range tile.Rows {
			for target := c.first[top+i]; target < c.first[top+i+1]; target++ {
				c.places[target].add(Among(tile.Row(i), nil, c.scores[target]))
			}
		}
	}
}

// mask puts NaN, which no comparison counts, for the excluded pairs in a tile that starts at a query and a candidate.
// It returns the pairs of later queries.
func mask(tile kernel.View, top, from int, excluded []pair) []pair {
	for ; len(excluded) > 0 && int(excluded[0].query) < top+tile.Rows; excluded = excluded[1:] {
		tile.Row(int(excluded[0].query) - top)[int(excluded[0].candidate)-from] = float32(math.NaN())
	}
	return excluded
}

// score sets each query against each node. A score's bits depend on its two vectors alone.
func (c *counter) score(queries, nodes kernel.View) kernel.View {
	tile := shape(&c.tile, queries.Rows, nodes.Rows)
	switch c.Operator {
	case block.Product:
		kernel.Gemm(tile, queries, nodes.T())
		return tile
	case block.AbsDifference:
		kernel.AbsDistances(tile, queries, nodes.T(), nil)
	default:
		kernel.SquaredDistances(tile, queries, nodes.T(), nil)
	}
	kernel.Scale(tile.Data, -1, tile.Data)
	return tile
}

// scorePairs takes its scores from the diagonals of small tiles, since a kernel for one pair sums in another order.
func (c *counter) scorePairs(scores []float32, pairs []pair) {
	const size = 8
	var rows, nodes [size]int32
	for from := 0; from < len(pairs); from += size {
		n := min(size, len(pairs)-from)
		for i, p := range pairs[from : from+n] {
			rows[i], nodes[i] = c.rows[p.query], c.candidates[p.candidate]
		}
		tile := c.score(gather(&c.left, c.Queries, rows[:n]), gather(&c.right, c.Nodes, nodes[:n]))
		for i := range n {
			scores[from+i] = tile.At(i, i)
		}
	}
}

func shape(buffer *[]float32, rows, cols int) kernel.View {
	*buffer = slices.Grow((*buffer)[:0], rows*cols)
	return kernel.Shape(*buffer, rows, cols)
}

func gather(buffer *[]float32, table block.Matrix, rows []int32) kernel.View {
	picked := shape(buffer, len(rows), table.Cols)
	for i, row := range rows {
		copy(picked.Row(i), table.Row(int(row)))
	}
	return picked
}
