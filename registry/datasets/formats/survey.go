package formats

import (
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// GraphStats tells the questions about a file what became of its rows in the graph.
type GraphStats interface {
	// Degree counts the edges and labelled pairs of the node that an end's cell became. It is 0 if there is none.
	Degree(cell string, isTail bool) int
	// Nodes counts the nodes that have at least so many.
	Nodes(degree int) int
	// Name is what the files call that node, or empty.
	Name(cell string, isTail bool) string
	// LoneEdges counts the edges that share no node with another, and all edges.
	LoneEdges() (lone, all int)
	// Joined lists some identifiers that hold "|" or ";", if they can only be from this file.
	Joined() []string
}

var bothEnds = [2]role{head, tail}

// survey gathers from all rows of a table what the questions need, since files are often sorted
// and their first rows do not show it.
type survey struct {
	*columns
	count int
	marks []markUse
	// tallies are of the columns that may deny their rows.
	tallies []*tally
	// numbers has the ends at which each number stands, while the two ends may be numbered apart.
	numbers      map[int64]uint8
	sharedNumber table.Row
	// measurements are the columns that may tell links from other pairs. grid is kept only if there are some.
	measurements []measurement
	grid         grid
}

// tally has the distinct values of a column, as long as these are few.
type tally struct {
	column int
	values values
	many   bool
	// onlyDenials is for a column of many values, of which it keeps those that deny.
	onlyDenials bool
}

func (t *tally) add(value string) {
	const most = 24
	if t.many || slices.Contains(t.values, value) || t.onlyDenials && !isDenyingRemark(value) {
		return
	}
	t.values = append(t.values, strings.Clone(value))
	t.many = len(t.values) > most
}

func (f *File) newSurvey(c *columns) *survey {
	s := &survey{columns: c}
	for _, column := range f.mayDeny(c) {
		t := &tally{column: column}
		for _, row := range c.rows {
			t.add(row.Cell(column))
		}
		const fewestDenials = 3
		if !t.many || c.rows.column(column).count(isDenyingRemark) >= fewestDenials {
			s.tallies = append(s.tallies, &tally{column: column, onlyDenials: t.many})
		}
	}
	s.measurements = f.findMeasurements(c)
	if s.measurements != nil && c.rows.column(c.of[relation]).distinct() <= 1 {
		s.grid = grid{{}, {}}
	}
	if f.mayNumberEndsApart(c) {
		s.numbers = map[int64]uint8{}
	}
	return s
}

func (s *survey) observe(e *Edge) {
	s.count++
	if table.MayBeMark(e.Head.ID) || table.MayBeMark(e.Tail.ID) {
		s.observeMarks(e)
	}
	for _, t := range s.tallies {
		t.add(e.Cell(t.column))
	}
	if s.grid[0] != nil {
		s.grid.add(e)
	}
	if s.numbers != nil {
		s.observeNumbers(e)
	}
}

func (s *survey) observeNumbers(e *Edge) {
	const atBoth = 3
	for end, id := range [...]string{e.Head.ID, e.Tail.ID} {
		number, err := strconv.ParseInt(id, 10, 64)
		if err != nil {
			continue
		}
		s.numbers[number] |= 1 << end
		if s.numbers[number] == atBoth {
			s.numbers, s.sharedNumber = nil, table.Row{Line: e.Line, Cells: []string{strings.Clone(id)}}
			return
		}
	}
}
