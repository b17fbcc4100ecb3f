package matrix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// findLayout tells titles, the header and the column of identifiers from the first rows. caption is the last comment
// above them.
func (m *Matrix) findLayout(rows []table.Row, caption table.Row) error {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row table.Row) bool { return row.Line <= m.settings.Skip })
	if len(rows) == 0 {
		return m.Problem(0, "is empty; it needs at least one row")
	}
	for _, row := range rows {
		m.Cells.FindPoint(row.Cells[1:])
	}
	usual := m.measure(rows)
	if m.width > MaxColumns {
		return m.tooWide(rows[0].Line)
	}
	top := m.top(rows, usual)
	headed, err := m.isHeader(rows[top], rows[top+1:])
	if err != nil {
		return err
	}
	m.Sample = rows[top:]
	switch {
	case headed && len(m.Sample) == 1:
		return m.AskHeader(rows[top].Line, "has a header and no rows")
	case headed:
		m.Sample = m.Sample[1:]
		err = m.setHeader(rows[top])
	case m.settings.Header != nil:
	case m.isCaption(caption):
		err = m.setHeader(caption)
	case top > 0 && rows[top-1].Filled() > 1 && rows[top-1].Line == rows[top].Line-1:
		err = m.raggedHeader(rows[top-1])
	}
	if err != nil {
		return err
	}
	m.firstLine = m.Sample[0].Line
	return m.findIDs()
}

// measure finds the columns that are in use, and gives the usual number of cells of a row.
func (m *Matrix) measure(rows []table.Row) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		if n := len(row.Cells); row.Filled() > 1 {
			counts[n]++
			if counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
				usual = n
			}
		}
	}
	usual = max(usual, 1)
	m.first = usual - 1
	for _, row := range rows {
		if len(row.Cells) == usual {
			m.width = max(m.width, row.Width())
			m.first = min(m.first, slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" }))
		}
	}
	return usual
}

// top is the position of the first row that is no title.
func (m *Matrix) top(rows []table.Row, usual int) int {
	top := max(0, slices.IndexFunc(rows, func(row table.Row) bool {
		fits := len(row.Cells) == usual || row.Width() == m.width || row.Width() == m.width-1
		return fits && (row.Filled() > 1 || row.Cell(m.first) == "") || m.Cells.areNumbers(row.Cells[1:])
	}))
	// A title may have as many cells as a row, and then the header is below it.
	for top+2 < len(rows) {
		title, next := rows[top], rows[top+1]
		words, numbers := m.overNumbers(next, rows[top+2:])
		apart := next.Line > title.Line+1 || next.Filled() > title.Filled()
		isHeader := words > numbers && (next.Cell(m.first) == "" || apart && !m.Cells.areNumbers(title.Cells[1:]))
		if !isHeader {
			break
		}
		top++
	}
	return top
}

// overNumbers counts the words and the numbers that a row has above columns of numbers.
func (m *Matrix) overNumbers(row table.Row, below []table.Row) (words, numbers int) {
	const enough = 1000
	for i := m.first + 1; i < min(m.width, enough); i++ {
		cells := column(below, i)
		switch {
		case count(cells, m.Cells.isValue) <= count(cells, m.Cells.IsText):
		case m.Cells.IsText(row.Cell(i)):
			words++
		case m.Cells.isValue(row.Cell(i)):
			numbers++
		}
	}
	return words, numbers
}

// isHeader reports whether the first row names the columns.
func (m *Matrix) isHeader(row table.Row, below []table.Row) (bool, error) {
	if m.settings.Header != nil {
		return *m.settings.Header, nil
	}
	corner := row.Cell(m.first)
	words, numbers := m.overNumbers(row, below)
	names := row.Cells[min(m.first+1, row.Width()):row.Width()]
	switch {
	case corner == "":
		return words > 0 || areDistinct(names), nil
	case m.settings.NamesIDs(corner), words > 0 && words >= numbers:
		return true, nil
	case numbers == 0 && slices.ContainsFunc(names, m.Cells.IsText):
		return !m.recurs(row, below) && (row.Width() < m.width || !hasDigit(corner)), nil
	case m.settings.ColumnIDs.Path != "", !areWholeAndDistinct(names):
		return false, nil
	case len(row.Cells) == m.width-1 && areWholeAndDistinct(row.Cells) && len(row.Cells) > 1 &&
		areDistinct(column(below, 0)) && !areBits(column(below, 0)):
		return true, nil // R's header has no cell above the identifiers
	case len(names) < 2 || areBits(names) || !m.Cells.IsText(corner) && !isWhole(corner):
		return false, nil
	case CountsUp(names) && len(names) > 2, m.standsOut(names, below):
		return true, nil
	case !m.Cells.IsText(corner) && len(names) < 8:
		return false, nil
	}
	return false, m.AskHeader(row.Line, "could be a row, or name the columns by numbers")
}

// AskHeader asks whether a line is the header.
func (m *Matrix) AskHeader(line int, doubt string) error {
	return m.Ask(line, doubt, advice.If("the line has the values of a node").Set("header", false),
		advice.If("the line has the columns' identifiers").Set("header", true))
}

// recurs reports whether a cell of a row stands in its column again.
func (m *Matrix) recurs(row table.Row, below []table.Row) bool {
	for i, cell := range row.Cells {
		if cell != "" && slices.Contains(column(below, i), cell) {
			return true
		}
	}
	return false
}

// standsOut reports whether some distinct whole numbers are unlike the values of some rows, and so are identifiers.
// A few small numbers could be values by chance.
func (m *Matrix) standsOut(ids []string, rows []table.Row) bool {
	const enough = 8
	if len(ids) < enough && slices.ContainsFunc(ids, func(id string) bool { return len(id) < 2 }) {
		return false
	}
	var values []string
	for _, row := range rows[:min(len(rows), enough)] {
		values = append(values, row.Cells[min(m.first+1, len(row.Cells)):]...)
	}
	return areBits(values) || 2*count(values, isWhole) < count(values, m.Cells.isValue)
}

// isCaption reports whether a comment names the columns, as numpy.savetxt's header does. A sentence may have as many
// words as there are columns, but they have no digits.
func (m *Matrix) isCaption(caption table.Row) bool {
	if caption.Width() < 2 || caption.Width() != m.width && caption.Width() != m.width-1 {
		return false
	}
	return m.dialect.Delimiter != table.Blanks || m.settings.NamesIDs(caption.Cells[0]) ||
		count(caption.Cells[1:], hasDigit) == caption.Width()-1
}

func (m *Matrix) setHeader(header table.Row) error {
	corner := header.Cell(m.first)
	switch {
	case header.Width() == m.width:
	case header.Width() == m.width-1 && corner != "" && !m.settings.NamesIDs(corner):
		header.Cells = slices.Insert(slices.Clone(header.Cells), m.first, "")
	default:
		return m.raggedHeader(header)
	}
	m.Header = header
	return nil
}

func (m *Matrix) raggedHeader(header table.Row) error {
	return m.Problem(header.Line, "is ragged: this line has %d cells, and the rows below it have %d; "+
		"give each column its name, or delete the line if it is a title", header.Width(), m.width)
}

// findIDs finds the column of the rows' identifiers, if there is one.
func (m *Matrix) findIDs() (err error) {
	// pandas and R write their row numbers before a table's own column of identifiers.
	corner := m.Header.Cell(m.first)
	indexed := m.Header.Line > 0 && (corner == "" || strings.HasPrefix(corner, "Unnamed: ")) &&
		areWholeAndDistinct(column(m.Sample, m.first))
	m.id, err = m.settings.IDColumn(m.Header, m.width)
	switch {
	case err != nil:
		return err
	case m.id >= 0:
	case indexed && m.holdsIDs(m.first+1):
		m.id = m.first + 1
	case m.startsWithIDs():
		m.id = m.first
	case m.Header.Line > 0 && m.settings.RowIDs.Path == "":
		m.id = m.firstColumnOfIDs()
	}
	if indexed && m.id > m.first {
		m.first++
	}
	if m.id == m.first {
		m.first++
	}
	return nil
}

// holdsIDs reports whether a column is called like one of identifiers, or has another text in each row.
func (m *Matrix) holdsIDs(i int) bool {
	cells := column(m.Sample, i)
	return m.settings.NamesIDs(m.Header.Cell(i)) || count(cells, m.Cells.IsText) == len(cells) && areDistinct(cells)
}

func (m *Matrix) firstColumnOfIDs() int {
	for i := m.first; i < m.width; i++ {
		if m.holdsIDs(i) {
			return i
		}
	}
	return -1
}

// startsWithIDs reports whether the first cell of each row is its identifier.
func (m *Matrix) startsWithIDs() bool {
	cells, corner, headed := column(m.Sample, m.first), m.Header.Cell(m.first), m.Header.Line > 0
	switch {
	case headed && (corner == "" || m.settings.NamesIDs(corner)), 2*count(cells, m.Cells.IsText) > len(cells):
		return true
	case m.settings.RowIDs.Path != "", areBits(cells), !areWholeAndDistinct(cells):
		return false
	}
	return headed || CountsUp(cells) || m.standsOut(cells, m.Sample)
}

func column(rows []table.Row, i int) []string {
	cells := make([]string, len(rows))
	for r, row := range rows {
		cells[r] = row.Cell(i)
	}
	return cells
}

func count(cells []string, is func(string) bool) (n int) {
	for _, cell := range cells {
		if is(cell) {
			n++
		}
	}
	return n
}

func hasDigit(cell string) bool { return strings.ContainsAny(cell, "0123456789") }

func isWhole(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789") == "" }

// isBit reports whether a cell is 0, 1, true, false or empty, however it is written.
func isBit(cell string) bool {
	number, err := new(Cells{point: '.'}).number(cell)
	return cell == "" || err == nil && (number == 0 || number == 1)
}

func areBits(cells []string) bool { return count(cells, isBit) == len(cells) }

func areDistinct(cells []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}

// AreWhole reports whether all identifiers are whole numbers.
func AreWhole(ids []string) bool { return count(ids, isWhole) == len(ids) }

func areWholeAndDistinct(cells []string) bool { return AreWhole(cells) && areDistinct(cells) }

// Numbers reports whether some distinct identifiers only number their rows or columns, in any order.
func Numbers(ids []string) bool {
	return CountsUp(slices.SortedFunc(slices.Values(ids), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}))
}

// CountsUp reports whether some identifiers only number their rows or columns, from 0 or from 1.
func CountsUp(ids []string) bool {
	for i, id := range ids {
		if ids[0] != "0" && ids[0] != "1" || id != strconv.Itoa(i+int(ids[0][0]-'0')) {
			return false
		}
	}
	return len(ids) > 0
}
