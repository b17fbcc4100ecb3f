// Package matrix reads files that have a row for each node: adjacency matrices, similarities and attributes. It finds
// the identifiers of rows and columns, and parses numbers on several cores.
package matrix

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// MaxColumns is the most columns of a matrix.
const MaxColumns = 1 << 20

// Settings are what is known of a file before it is read.
type Settings struct {
	// Delimiter is 0 if it is to be found.
	Delimiter byte
	Header    *bool
	// Skip is the number of lines to pass over.
	Skip int
	// Missing are further cells that mean "no value".
	Missing []string
	// RowIDs and ColumnIDs, if they have a path, are files that list the identifiers.
	RowIDs, ColumnIDs table.File
	// IDColumn finds the column of the rows' identifiers among so many, under a header that may be empty.
	// It gives -1 to leave that to the data.
	IDColumn func(header table.Row, width int) (int, error)
	// NamesIDs reports whether a cell is a usual name for a column of identifiers.
	NamesIDs func(cell string) bool
}

// Matrix is a file whose layout is known.
type Matrix struct {
	// MayRepeat leaves it to the caller to deal with identifiers that name several rows or columns.
	MayRepeat bool
	table.File
	// Kind describes the file, as in "tab-separated text".
	Kind string
	// Header has a cell for each cell of a row. Its line is 0 if there is none.
	Header table.Row
	// Sample holds the first rows below the header.
	Sample []table.Row
	// Columns has an identifier or a name for each column of values.
	Columns []string
	// NumberedRows and NumberedColumns say that nothing names them, so that they count from 0.
	NumberedRows, NumberedColumns bool
	// Cells reads the values.
	Cells Cells

	settings Settings
	dialect  table.Dialect
	// A row has width cells. Its values are those from first on, without the one at id, which is -1 if there is none.
	width, first, id int
	// firstLine is that of the first row of values.
	firstLine int
	rowIDs    []string
	// statedRows is the number of rows that the file itself states, or 0.
	statedRows int
	// padded says that a row may leave out its last cells, as in a workbook.
	padded bool
	// source hands the rows to a scan.
	source func(context.Context, *scan) error
}

func newMatrix(file table.File, kind string, settings Settings) *Matrix {
	return &Matrix{File: file, Kind: kind, settings: settings, Cells: NewCells(settings.Missing), id: -1}
}

// OfTable reads a matrix from rows that are already split into cells.
func OfTable(ctx context.Context, t *table.Table, settings Settings) (*Matrix, error) {
	m := newMatrix(t.File, t.Kind, settings)
	if t.Headed {
		m.settings.Header = new(true)
	}
	m.padded = t.Padded
	arrange, sample := func(row table.Row) table.Row { return row }, slices.Clone(t.Sample)
	if last := sample[len(sample)-1].Cells; t.Typed && len(last) > 1 &&
		(sample[0].Cell(len(last)-1) == "" || m.Cells.IsText(last[len(last)-1]) && !m.Cells.IsText(last[0])) {
		arrange = indexFirst
	}
	for i, row := range sample {
		sample[i] = arrange(row)
	}
	m.source = func(ctx context.Context, s *scan) error {
		row := &Row{m: m, scratch: m.newScratch()}
		return t.Rows(ctx, func(r table.Row) error {
			if r.Line < m.firstLine {
				return nil
			}
			r = arrange(r)
			row.Line, row.cells, row.ID = r.Line, r.Cells, r.Cell(m.id)
			return s.take(row)
		})
	}
	if err := m.findLayout(sample, t.Caption); err != nil {
		return nil, err
	}
	return m, m.identify(ctx)
}

// indexFirst moves a row's last cell to its start. pandas writes a frame's index as the last column of a Parquet file.
func indexFirst(row table.Row) table.Row {
	last := len(row.Cells) - 1
	return table.Row{Line: row.Line, Cells: slices.Concat(row.Cells[last:], row.Cells[:last])}
}

// identify names the columns, and reads the files of identifiers.
func (m *Matrix) identify(ctx context.Context) (err error) {
	if m.width > MaxColumns {
		return m.tooWide(m.firstLine)
	}
	count := len(m.valuesOf(nil, make([]string, m.width)))
	switch {
	case count == 0:
		return m.Ask(m.firstLine, "has identifiers and no values",
			advice.If("the values follow another delimiter").Set("delimiter", advice.Open("NAME")))
	case m.settings.ColumnIDs.Path != "":
		m.Columns, err = m.settings.ReadIDs(ctx, m.settings.ColumnIDs, m.File, count, "columns")
	case m.Header.Line > 0:
		m.Columns = m.valuesOf(nil, m.Header.Cells)
	default:
		m.NumberedColumns = true
		for i := range count {
			m.Columns = append(m.Columns, strconv.Itoa(i))
		}
	}
	m.NumberedRows = m.id < 0 && m.settings.RowIDs.Path == ""
	if err != nil || m.settings.RowIDs.Path == "" {
		return err
	}
	rows, err := m.Count(ctx)
	if err == nil {
		m.rowIDs, err = m.settings.ReadIDs(ctx, m.settings.RowIDs, m.File, rows, "rows")
	}
	return err
}

func (m *Matrix) tooWide(line int) error {
	return m.Problem(line, "has more columns than the limit of %d", MaxColumns)
}

// valuesOf appends those cells of a row that are values.
func (m *Matrix) valuesOf(values, cells []string) []string {
	for i := m.first; i < m.width; i++ {
		if i != m.id {
			values = append(values, table.Row{Cells: cells}.Cell(i))
		}
	}
	return values
}

// HoldsNumbers reports whether the first cells of a column of values are numbers, and no strings of bits.
func (m *Matrix) HoldsNumbers(values int) bool {
	at := m.first + values
	if m.id >= m.first && at >= m.id {
		at++
	}
	cells := column(m.Sample, at)
	mayBeBits := func(cell string) bool { return len(cell) > 1 && IsBitString(cell) || m.Cells.IsBlank(cell) }
	return m.Sample == nil || m.Cells.areNumbers(cells) && count(cells, mayBeBits) < len(cells) &&
		!slices.ContainsFunc(cells, func(cell string) bool { return len(cell) >= 16 && IsBitString(cell) })
}

// RowIDs lists the identifiers of the rows, and refuses one that is repeated.
func (m *Matrix) RowIDs(ctx context.Context) (ids []string, err error) {
	lineOf := map[string]int{}
	err = m.Rows(ctx, func(row *Row) error {
		if earlier, repeated := lineOf[row.ID]; repeated && !m.MayRepeat {
			return Repeated(m.File, row.ID, row.Line, earlier)
		}
		ids = append(ids, strings.Clone(row.ID))
		lineOf[ids[row.Index]] = row.Line
		return nil
	})
	return ids, err
}

// Corner is the header's cell above the rows' identifiers.
func (m *Matrix) Corner() string { return m.Header.Cell(m.id) }

// Count is the number of rows.
func (m *Matrix) Count(ctx context.Context) (rows int, err error) {
	err = m.Rows(ctx, func(*Row) error {
		rows++
		return nil
	})
	return rows, err
}

// CheckColumns refuses columns that lack an identifier or share one.
func (m *Matrix) CheckColumns() error {
	file, line := m.File, m.Header.Line
	if m.settings.ColumnIDs.Path != "" {
		file, line = m.settings.ColumnIDs, 0
	}
	if at := slices.Index(m.Columns, ""); at >= 0 {
		return file.Problem(line, "column %d of the values has no name; give it one, or delete it", at+1)
	}
	seen := make(map[string]int, len(m.Columns))
	for i, id := range m.Columns {
		if earlier, repeated := seen[id]; repeated && !m.MayRepeat {
			return file.Problem(line, "%.60q is repeated: it names the columns %d and %d of the values; keep one of them",
				id, earlier+1, i+1)
		}
		seen[id] = i
	}
	return nil
}

// Repeated is the error for a row whose identifier an earlier row has.
func Repeated(file table.File, id string, line, earlier int) error {
	return file.Problem(line, "the identifier %.60q is repeated: line %d has it too; keep one of the rows", id, earlier)
}

// Description says where the identifiers were found.
func (m *Matrix) Description() string {
	rows, columns := fmt.Sprint("named in column ", m.id+1), fmt.Sprint("named on line ", m.Header.Line)
	switch {
	case m.NumberedRows:
		rows = "numbered from 0"
	case m.rowIDs != nil:
		rows = "named by " + m.settings.RowIDs.Base()
	}
	switch {
	case m.NumberedColumns:
		columns = "numbered from 0"
	case m.settings.ColumnIDs.Path != "":
		columns = "named by " + m.settings.ColumnIDs.Base()
	}
	return fmt.Sprintf("%s; rows are %s, and columns are %s", m.Kind, rows, columns)
}
