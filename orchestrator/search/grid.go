package search

// Grid tries every combination of lists, the last axis changing fastest. It takes no ranges.
const Grid = "grid"

type grid struct {
	blind
	space Space
	tried int
}

func newGrid(space Space, _ Options) Strategy { return &grid{space: space} }

func (g *grid) Ask() (Point, bool) {
	if float64(g.tried) >= g.space.Size() {
		return nil, false
	}
	point, rest := make(Point, len(g.space)), g.tried
	for i := len(point) - 1; i >= 0; i-- {
		point[i] = float64(rest % g.space[i].Choices)
		rest /= g.space[i].Choices
	}
	g.tried++
	return point, true
}
