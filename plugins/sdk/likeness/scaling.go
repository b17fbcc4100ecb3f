package likeness

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// Scaling standardises attributes. Bits stay as they are. A missing value becomes 0, which for a number is its mean.
type Scaling struct {
	Mean []float64 `json:"mean"`
	// Factor is 0 for a number that all training nodes share.
	Factor []float64 `json:"factor"`
	// Gaps lists the columns in which some node has no value.
	Gaps    []int `json:"gaps"`
	AllBits bool  `json:"all_bits"`
	// Variance sums the variances of the scaled columns. It is 1 if they have none.
	Variance float32 `json:"variance"`
}

// farthest bounds a scaled value, so that sums of squares stay finite.
const farthest = 1e6

// Linked marks the nodes that have an edge, other than one to a table's nearest neighbour.
func Linked(g *sdk.Graph) []bool {
	linked := make([]bool, g.NumNodes())
	for i, relation := range g.Edges.Relation {
		if g.Relations[relation].Table == "" {
			linked[g.Edges.Head[i]] = true
			linked[g.Edges.Tail[i]] = true
		}
	}
	return linked
}

// Standardize finds the scaling of a table of attributes on the nodes that training marks. It takes all rows if
// training is nil or marks none of them.
func Standardize(t *sdk.Table, training []bool) *Scaling {
	if training != nil && !slices.ContainsFunc(t.Nodes, func(node int32) bool { return training[node] }) {
		training = nil
	}
	columns := make([]column, t.Attributes.Cols)
	for row, node := range t.Nodes {
		counts := training == nil || training[node]
		for j, value := range t.Attributes.Row(row) {
			columns[j].add(float64(value), counts)
		}
	}
	s := &Scaling{Mean: make([]float64, len(columns)), Factor: make([]float64, len(columns)), AllBits: true}
	total := 0.0
	for j, c := range columns {
		mean, variance := c.moments()
		switch {
		case !c.number:
			s.Factor[j] = 1
			total += variance
		case variance > 0:
			s.Mean[j], s.Factor[j] = mean, 1/math.Sqrt(variance)
			total++
		}
		s.AllBits = s.AllBits && !c.number
		if c.gap {
			s.Gaps = append(s.Gaps, j)
		}
	}
	s.Variance = float32(total)
	if total == 0 {
		s.Variance = 1
	}
	return s
}

// Apply writes a scaled row of attributes into dst.
func (s *Scaling) Apply(dst, row []float32) {
	for j, value := range row {
		scaled := (float64(value) - s.Mean[j]) * s.Factor[j]
		switch {
		case math.IsNaN(scaled):
			scaled = 0
		case math.Abs(scaled) > farthest:
			scaled = math.Copysign(farthest, scaled)
		}
		dst[j] = float32(scaled)
	}
}

// column gathers the moments of an attribute about its first value, which keeps a small spread around a large mean.
type column struct {
	count, first, sum, squares float64
	number, gap                bool
}

func (c *column) add(value float64, counts bool) {
	if math.IsNaN(value) {
		c.gap = true
		return
	}
	c.number = c.number || value != 0 && value != 1
	if !counts {
		return
	}
	if c.count == 0 {
		c.first = value
	}
	c.count++
	c.sum += value - c.first
	c.squares += (value - c.first) * (value - c.first)
}

func (c *column) moments() (mean, variance float64) {
	if c.count == 0 {
		return 0, 0
	}
	shift := c.sum / c.count
	return c.first + shift, max(c.squares/c.count-shift*shift, 0)
}
