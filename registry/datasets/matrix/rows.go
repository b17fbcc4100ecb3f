package matrix

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Row is a row of values. It and all that it gives are valid only while it is being visited.
type Row struct {
	// Line counts from 1. In an array it is the row's position.
	Line int
	// Index is the row's position among the rows of values, from 0.
	Index int
	ID    string
	// Place is where a scan's first visitor wants the row to go. If it is negative, the row is passed over.
	Place int

	m *Matrix
	// A row is a line, whose values start with rest; or it is cells; or decode gives its numbers.
	line, rest string
	cells      []string
	decode     func(dst []float32, index int)
	// plain says that all its cells were plain numbers.
	plain bool
	*scratch
}

// scratch is the memory that one thread uses for row after row.
type scratch struct {
	numbers       []float32
	split, values []string
}

func (m *Matrix) newScratch() *scratch { return &scratch{numbers: make([]float32, len(m.Columns))} }

// scan is one pass over the rows.
type scan struct {
	threads     int
	place, fill func(*Row) error
	count       int
}

// Rows visits the rows in their order.
func (m *Matrix) Rows(ctx context.Context, visit func(*Row) error) error {
	return m.Scan(ctx, 1, visit, nil)
}

// Scan hands place each row in order. Unless place passes over it, the row then goes to fill, which runs on several
// threads at once. The error is that of the first row that has one.
func (m *Matrix) Scan(ctx context.Context, threads int, place, fill func(*Row) error) error {
	s := &scan{threads: threads, place: place, fill: fill}
	if err := m.source(ctx, s); err != nil {
		return err
	}
	if s.count == 0 {
		return m.Problem(0, "has no row of values")
	}
	if m.statedRows > 0 && s.count != m.statedRows {
		return m.Problem(1, "says that it has %d rows, but has %d; if it is not cut short, correct the number",
			m.statedRows, s.count)
	}
	return nil
}

// admit numbers and names a row, and has it placed.
func (s *scan) admit(row *Row) error {
	m := row.m
	row.Index, row.Place = s.count, 0
	s.count++
	switch {
	case row.Index < len(m.rowIDs):
		row.ID = m.rowIDs[row.Index]
	case m.id < 0:
		row.ID = strconv.Itoa(row.Index)
	case row.ID == "":
		return m.Problem(row.Line, "the row has no identifier in column %d; give it one, or delete the row", m.id+1)
	}
	return s.place(row)
}

// take does both steps of a scan at once.
func (s *scan) take(row *Row) error {
	if err := s.admit(row); err != nil || s.fill == nil || row.Place < 0 {
		return err
	}
	return s.fill(row)
}

// Cells gives the row's values as text, one for each column.
func (r *Row) Cells() ([]string, error) {
	m, cells := r.m, r.cells
	if r.decode != nil {
		r.values = r.values[:0]
		for _, number := range r.decoded() {
			r.values = append(r.values, strconv.FormatFloat(float64(number), 'f', -1, 32))
		}
		return r.values, nil
	}
	if r.line != "" {
		r.split = m.dialect.Split(r.split[:0], r.line)
		cells = r.split
	}
	if width := (table.Row{Cells: cells}).Width(); width > m.width || len(cells) < m.width && !m.padded {
		if width > MaxColumns {
			return nil, m.tooWide(r.Line)
		}
		return nil, m.Problem(r.Line, "is ragged: the row has %d cells where the others have %d; complete or correct it",
			max(width, min(len(cells), m.width)), m.width)
	}
	r.values = m.valuesOf(r.values[:0], cells)
	return r.values, nil
}

// Numbers gives the row's values, one for each column.
func (r *Row) Numbers() ([]float32, error) {
	m := r.m
	r.plain = false
	var err error
	switch {
	case r.decode != nil:
		if at := slices.IndexFunc(r.decoded(), IsInfinite); at >= 0 {
			err = m.CellProblem(r.Line, at, "Inf", decimal.ErrTooLarge)
		}
	case r.rest == "" || !r.parseRest():
		err = r.parseCells()
	}
	m.Cells.HideMarks(r.numbers)
	return r.numbers, err
}

// MayLackValues is false if Numbers surely gave no Missing.
func (r *Row) MayLackValues() bool { return !r.plain || r.m.Cells.missingNumbers != nil }

func (r *Row) decoded() []float32 {
	r.decode(r.numbers, r.Index)
	return r.numbers
}

// parseRest is the quick way through a line. It gives up on quotes and on mistakes.
func (r *Row) parseRest() bool {
	delimiter, cells := r.m.dialect.Delimiter, &r.m.Cells
	numbers, rest := r.numbers, r.rest
	for {
		count, size := decimal.Run(numbers, rest, delimiter, cells.point)
		numbers, r.plain = numbers[count:], count == len(r.numbers)
		if size > len(rest) {
			return len(numbers) == 0
		}
		if len(numbers) == 0 {
			return strings.Trim(rest[size:], " "+string(delimiter)) == ""
		}
		cell, after, more := strings.Cut(strings.TrimLeft(rest[size:], " "), string(delimiter))
		number, err := cells.number(strings.TrimRight(cell, " "))
		if err != nil || cell == "" && delimiter == table.Blanks {
			return false
		}
		numbers[0] = number
		numbers, rest = numbers[1:], after
		if !more {
			return len(numbers) == 0
		}
	}
}

func (r *Row) parseCells() error {
	cells, err := r.Cells()
	for i, cell := range cells {
		if r.numbers[i], err = r.m.Cells.number(cell); err != nil {
			return r.m.CellProblem(r.Line, i, cell, err)
		}
	}
	return err
}

// CellProblem is a mistake in a cell, which the cause completes to a sentence.
func (m *Matrix) CellProblem(line, column int, cell string, cause error) error {
	return m.Ask(line, fmt.Sprintf("%.40q in the column %.60q %v", cell, m.Columns[column], cause),
		MissingAnswer(m.settings.Missing, cell))
}
