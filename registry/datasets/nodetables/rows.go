package nodetables

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// surveyRows is the first pass over a matrix that has a row for each node. A column that starts with numbers needs no
// survey, as text in it is an error.
func (f *file) surveyRows(ctx context.Context, m *matrix.Matrix, ids *matcher) (*attributeSource, error) {
	if err := ids.checkHeader(m); err != nil {
		return nil, err
	}
	columns, err := f.newColumns(m.Columns)
	if err != nil {
		return nil, err
	}
	var surveyed []int
	for i, c := range columns {
		c.surveyed = c.surveyed && (c.stated || !m.HoldsNumbers(i))
		if c.surveyed {
			surveyed = append(surveyed, i)
		}
	}
	err = m.Rows(ctx, func(row *matrix.Row) error {
		if surveyed != nil {
			cells, err := row.Cells()
			if err != nil {
				return err
			}
			for _, i := range surveyed {
				columns[i].see(&m.Cells, cells[i], row.Line)
			}
		}
		return ids.add(row.ID, row.Line)
	})
	fill := func(ctx context.Context, places []int32, values block.Matrix) (int, error) {
		return f.fillRows(ctx, m, columns, places, values)
	}
	return &attributeSource{columns, fill}, err
}

func (f *file) fillRows(
	ctx context.Context, m *matrix.Matrix, columns []*column, places []int32, values block.Matrix,
) (int, error) {
	var missing atomic.Int64
	plain := !slices.ContainsFunc(columns, func(c *column) bool { return c.content != numbers })
	place := func(row *matrix.Row) error {
		if row.Index >= len(places) {
			return f.Problem(row.Line, "has grown while it was read")
		}
		row.Place = int(places[row.Index])
		return nil
	}
	err := m.Scan(ctx, f.threads, place, func(row *matrix.Row) (err error) {
		dst := values.Row(row.Place)
		if plain {
			var numbers []float32
			numbers, err = row.Numbers()
			copy(dst, numbers)
		}
		if !plain || err != nil { // reading the cells again gives the advice for a column
			err = f.writeCells(m, row, columns, dst)
		}
		if row.MayLackValues() {
			missing.Add(int64(countMissing(dst)))
		}
		return err
	})
	return int(missing.Load()), err
}

func (f *file) writeCells(m *matrix.Matrix, row *matrix.Row, columns []*column, dst []float32) error {
	cells, err := row.Cells()
	for i := 0; i < len(cells) && err == nil; i++ {
		err = f.cellProblem(columns[i], cells[i], row.Line, columns[i].write(&m.Cells, dst, cells[i]))
	}
	return err
}

// surveyTransposed is the first pass over a matrix of numbers that has a column for each node. Its rows are put in the
// order of their names, unless they have none.
func (f *file) surveyTransposed(ctx context.Context, m *matrix.Matrix, ids *matcher) (*attributeSource, error) {
	if f.input.Categories != nil {
		return nil, f.Problem(0, "`transpose` is for a matrix of numbers; delete `categories`, or turn the file")
	}
	for _, id := range m.Columns {
		if err := ids.add(id, m.Header.Line); err != nil {
			return nil, err
		}
	}
	titles, err := m.RowIDs(ctx)
	if err != nil {
		return nil, err
	}
	byRow, err := f.newColumns(titles)
	if err != nil {
		return nil, err
	}
	for _, c := range byRow {
		c.surveyed = false
	}
	columns := slices.Clone(byRow)
	if !m.NumberedRows {
		slices.SortFunc(columns, func(a, b *column) int { return strings.Compare(a.title, b.title) })
	}
	fill := func(ctx context.Context, places []int32, values block.Matrix) (int, error) {
		err := m.Rows(ctx, func(row *matrix.Row) error {
			if row.Index >= len(byRow) || byRow[row.Index].content == unused {
				return nil
			}
			numbers, err := row.Numbers()
			for i, place := range places {
				if place >= 0 {
					values.Row(int(place))[byRow[row.Index].start] = numbers[i]
				}
			}
			return err
		})
		return countMissing(values.Data), err
	}
	return &attributeSource{columns, fill}, nil
}
