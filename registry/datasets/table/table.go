package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

const (
	// The first rows, up to so many or so many bytes, are looked at to tell a table's layout.
	sampleRows, sampleBytes = 1000, 16 << 20
	maxColumns              = 16_384
)

// Row is a row that has a value. Its cells share memory with other rows: clone what is kept.
type Row struct {
	Line  int // from 1
	Cells []string
}

// Cell is the cell of a column, or empty if the row has no such column.
func (r Row) Cell(column int) string {
	if uint(column) < uint(len(r.Cells)) {
		return r.Cells[column]
	}
	return ""
}

// Width is the number of cells up to the last that has a value.
func (r Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

// Filled is the number of cells that have a value.
func (r Row) Filled() (n int) {
	for _, cell := range r.Cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// Table is a file of rows.
type Table struct {
	File
	// Kind describes it, as in "tab-separated text".
	Kind string
	// Sample holds the first rows.
	Sample []Row
	// Whole says that the sample has all rows.
	Whole bool
	// Headed says that the first row is a header for certain.
	Headed bool
	// Typed says that the file has types for its columns, and its own way to say that a value is missing.
	Typed bool
	// Lists are the columns whose cells are lists, with "|" between the items.
	Lists []int
	// Padded says that a row may lack its last cells if they are empty, as in a workbook.
	Padded bool
	// Caption is the last comment above the rows that has a cell for each column. It may be their header.
	Caption Row
	// Comments counts the comment lines that the last reading met among the rows.
	Comments int

	rows func(context.Context, func(Row) error) error
}

// Rows visits each row, from the first. The visitor may return Stop.
func (t *Table) Rows(ctx context.Context, visit func(Row) error) error {
	err := t.rows(ctx, func(row Row) error {
		if len(row.Cells) > maxColumns {
			return t.tooWide(row.Line)
		}
		return visit(row)
	})
	if errors.Is(err, Stop) {
		return nil
	}
	return err
}

func (t *Table) tooWide(line int) error {
	message := fmt.Sprintf("has more columns than the limit of %d for a table", maxColumns)
	if len(t.Sample) == sampleRows {
		return t.Problem(line, "%s; has it lost its line ends?", message)
	}
	return t.Ask(line, message, advice.If("it is a wide matrix of numbers").Set("format", "matrix"))
}

// sampled fills in the sample.
func (t *Table) sampled(ctx context.Context) (*Table, error) {
	size := 0
	t.Whole = true
	err := t.Rows(ctx, func(row Row) error {
		for _, cell := range row.Cells {
			size += len(cell) + 16
		}
		t.Sample = append(t.Sample, Row{row.Line, slices.Clone(row.Cells)})
		if len(t.Sample) == sampleRows || size > sampleBytes {
			t.Whole = false
			return Stop
		}
		return nil
	})
	if err == nil && len(t.Sample) == 0 {
		err = t.Problem(0, "is empty; it needs at least one row")
	}
	return t, err
}
