package matrix

import (
	"slices"
	"strings"
)

// Likeness is how much a file that could also be a table of edges is like a matrix.
type Likeness int

// The degrees of likeness.
const (
	Unlike Likeness = iota
	Perhaps
	Surely
)

// Likeness judges the first rows, of which at least the last has only numbers after its first cell.
func (m *Matrix) Likeness() Likeness {
	const few, many = 3, 5
	var cells []string
	for _, row := range m.Sample {
		cells = m.valuesOf(cells, row.Cells)
	}
	ids, first := column(m.Sample, m.id), column(m.Sample, m.first)
	named := m.id >= 0 && count(ids, m.Cells.IsText) == len(ids)
	blankCorner := m.id >= 0 && m.Header.Line > 0 && m.Corner() == ""
	// Such numbers are seldom identifiers, as those in a table's second column would be.
	noTails := slices.ContainsFunc(first, func(cell string) bool { return named && cell == "0" || !isWhole(cell) })
	switch {
	case len(m.Columns) < 2 || !slices.ContainsFunc(cells, m.Cells.isValue):
		return Unlike
	case m.Header.Line == 0 && areBits(cells) && m.id < 0 && m.width >= many:
		return Surely
	case m.Header.Line == 0 && len(m.Columns) >= few && len(m.Sample) >= few && areBits(cells),
		m.Header.Line == 0 && m.id < 0 && len(m.Sample) == m.width && noTails:
		return Perhaps
	case m.Header.Line == 0:
		return Unlike
	case areBits(cells) && (named || blankCorner), named && (m.columnsAreNodes(ids) || blankCorner && m.width >= many):
		return Surely
	case named && (blankCorner || noTails && areDistinct(ids)), blankCorner && noTails:
		return Perhaps
	}
	return Unlike
}

// columnsAreNodes reports whether the columns have the rows' identifiers, or are codes of one kind, such as D00040.
func (m *Matrix) columnsAreNodes(ids []string) bool {
	const enough = 3
	stem := func(id string) string { return strings.TrimRight(id, "0123456789") }
	coded := func(id string) bool { return stem(id) != id && stem(id) == stem(m.Columns[0]) }
	isColumn := func(id string) bool { return slices.Contains(m.Columns, id) }
	return len(m.Columns) >= enough && count(m.Columns, coded) == len(m.Columns) || count(ids, isColumn) == len(ids)
}
