package places

import (
	"math"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk/block"
)

// Products are screened in 16-bit integers, which takes half the time. The error of such a product has a bound, and
// the few candidates that lie within it of a target are scored again in float32. So the places are exactly the same.

// fewestScreened is the number of queries from which rounding the candidates pays.
var fewestScreened = 256

// rescoredShare is the greatest share of scores for which scoring them again, one by one, costs less than all at once.
const rescoredShare = 1.0 / 256

// rounding turned a vector into whole numbers, which lie within a distance of the scaled vector.
type rounding struct {
	scale    float32
	distance float64
}

type roundedQueries struct {
	kernel.Rounded
	roundings []rounding
}

// screening is a worker's memory.
type screening struct {
	nodes kernel.Rounded
	// clear counts for each target the candidates that surely beat it. Those in doubt are each a target's rival.
	clear    []Place
	doubtful []pair
	rivalOf  []int
	rescored []float32
}

// round gives nil if screening does not pay.
func (c *contest) round() *roundedQueries {
	if c.Operator != block.Product || !kernel.CanRound() || min(len(c.rows), len(c.candidates)) < fewestScreened {
		return nil
	}
	r := &roundedQueries{roundings: make([]rounding, len(c.rows))}
	r.AsRows(len(c.rows), c.Queries.Cols)
	for i, row := range c.rows {
		scale := scaleOf(c.Queries, row)
		r.roundings[i] = rounding{scale, r.Set(i, scale, c.Queries.Row(int(row)))}
	}
	return r
}

// sumError bounds the error of a float32 product of two vectors of length 1, with room for a few more roundings.
func sumError(width int) float64 { return float64(width+8) / (1 << 23) }

// scaleOf stretches the longest of some rows to [kernel.RoundedNorm]. It is 0, which leaves all in doubt, for rows
// whose products may underflow.
func scaleOf(table block.Matrix, rows ...int32) float32 {
	var squares float32
	for _, row := range rows {
		squares = max(squares, kernel.Dot(table.Row(int(row)), table.Row(int(row))))
	}
	if squares < 1e-20 {
		return 0
	}
	return float32(kernel.RoundedNorm / math.Sqrt(float64(squares)) / (1 + sumError(table.Cols)))
}

// tolerance bounds the difference between the product of two rounded vectors and their scaled float32 score.
func tolerance(a, b rounding, width int) float64 {
	const norm = kernel.RoundedNorm
	slack := math.Sqrt(float64(width)) * (1.0/500 + sumError(width))
	first, second := a.distance+slack, b.distance+slack
	return (first+second)*norm + first*second + sumError(width)*norm*norm
}

// screen is [counter.count] in integers. It gives up, and has added nothing, if too many scores are in doubt.
func (c *counter) screen(from, to int) bool {
	nodes := c.roundNodes(c.candidates[from:to])
	c.clear = slices.Grow(c.clear[:0], len(c.targets))[:len(c.targets)]
	c.doubtful, c.rivalOf = c.doubtful[:0], c.rivalOf[:0]
	excluded, most := c.excluded[from/tileCandidates], int(rescoredShare*float64(len(c.rows)*(to-from)))
	tile := shape(&c.tile, kernel.RoundedStep, tileCandidates).ColRange(0, to-from)
	for top := 0; top < len(c.rows); top += kernel.RoundedStep {
		tile.Rows = min(kernel.RoundedStep, len(c.rows)-top)
		kernel.RoundedGemm(tile, &c.rounded.Rounded, top, &c.nodes)
		excluded = mask(tile, top, from, excluded)
		for i := range tile.Rows {
			c.screenRow(tile.Row(i), top+i, from, nodes)
			if len(c.doubtful) > most {
				return false
			}
		}
	}
	c.add(c.clear)
	scores := shape(&c.rescored, 1, len(c.doubtful)).Data
	c.scorePairs(scores, c.doubtful)
	for i, target := range c.rivalOf {
		c.places[target].add(Among(scores[i:i+1], nil, c.scores[target]))
	}
	return true
}

// roundNodes gives them one scale, and returns the greatest distance.
func (c *counter) roundNodes(nodes []int32) rounding {
	r := rounding{scale: scaleOf(c.Nodes, nodes...)}
	c.nodes.AsColumns(len(nodes), c.Nodes.Cols)
	for i, node := range nodes {
		r.distance = max(r.distance, c.nodes.Set(i, r.scale, c.Nodes.Row(int(node))))
	}
	return r
}

func (c *counter) screenRow(row []float32, query, from int, nodes rounding) {
	own := c.rounded.roundings[query]
	scale, doubt := float64(own.scale)*float64(nodes.scale), tolerance(own, nodes, c.Nodes.Cols)
	for target := c.first[query]; target < c.first[query+1]; target++ {
		score := scale * float64(c.scores[target])
		low, high := float32(score-doubt), float32(score+doubt)
		atLeast, above := kernel.Count(row, low, high)
		c.clear[target].Better = above
		for at := 0; atLeast > above; atLeast-- {
			at += firstWithin(row[at:], low, high)
			c.doubtful, c.rivalOf = append(c.doubtful, pair{int32(query), int32(from + at)}), append(c.rivalOf, target)
			at++
		}
	}
}

// firstWithin finds a value from low to high, of which there must be one.
func firstWithin(values []float32, low, high float32) (at int) {
	const step = 64
	for ; at+step < len(values); at += step {
		if atLeast, above := kernel.Count(values[at:at+step], low, high); atLeast > above {
			break
		}
	}
	for number.OneIf(values[at] >= low) == number.OneIf(values[at] > high) {
		at++
	}
	return at
}
