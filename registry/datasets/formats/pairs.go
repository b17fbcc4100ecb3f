package formats

import (
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

var pairRoles = []role{head, tail, weight}

// ListsPairs reports whether a file of similarities has rows of id, id and value, and so is no square matrix.
func (f *File) ListsPairs(ctx context.Context) (bool, error) {
	const longestPair = 4 << 10
	l := f.layout()
	switch {
	case l.Format == "matrix" || f.Format == "npy" || f.Format == "npz" || l.RowIDs+l.ColumnIDs != "":
		return false, nil
	case l.Format == "edgelist" || slices.ContainsFunc(pairRoles, f.states):
		return true, nil
	case f.Format != "xlsx" && f.Format != "parquet":
		lines, err := f.FirstLines(ctx)
		if err != nil || len(lines) > 0 && len(lines[len(lines)-1]) > longestPair {
			return false, err
		}
	}
	t, err := f.openTable(ctx)
	if err != nil {
		return false, nil //nolint:nilerr // a matrix has its own way to find the delimiter, and its own errors
	}
	if !f.arePairs(t.Sample) {
		return false, nil
	}
	if top := t.Sample[0]; len(top.Cells) == 3 && top.Cell(0)+top.Cell(1) == "" && !t.Headed {
		f.Settings.Skip = max(l.Skip, top.Line) // pandas' header of a stacked matrix names the values alone
	}
	return true, nil
}

// arePairs reports whether rows have two columns of texts, or two of whole numbers and are too many for a square.
func (f *File) arePairs(rows sample) bool {
	if slices.ContainsFunc(rows[:min(len(rows), 30)], func(row table.Row) bool {
		return namesColumns(row, pairRoles, nil) && row.Width() < 8 && row.Cell(0) != "" && !hasDigit(row.Cell(1))
	}) {
		return true
	}
	cells := f.Cells()
	_, width := rows.shape()
	lower, texts := rows[len(rows)/2:], 0
	for i := range min(width, 4) {
		if lower.column(i).all(cells.IsText) {
			texts++
		}
	}
	full := slices.DeleteFunc(slices.Clone(rows), func(row table.Row) bool { return row.Width() != width })
	return width >= 3 && texts >= 2 ||
		width == 3 && len(full) > width && full[1:].column(0).all(isInteger) && full[1:].column(1).all(isInteger)
}

// Pairs visits rows of id, id and value. A value may be negative, or missing.
func (f *File) Pairs(ctx context.Context, visit func(line int, from, to string, value float32) error) error {
	c, err := f.openColumns(ctx, pairRoles, f.guessPairColumns)
	if err != nil {
		return err
	}
	f.Description, f.ValueName = "pairs in "+c.describe(), c.name(c.of[weight])
	cells := f.Cells()
	cells.FindPoint(c.rows.column(c.of[weight]))
	return f.eachRow(ctx, c, []role{head, tail}, func(row table.Row) error {
		if len(row.Cells) <= c.of[weight] && !c.Padded {
			return f.lacks(c, row, weight)
		}
		cell := row.Cell(c.of[weight])
		value, err := cells.Number(cell)
		if err != nil {
			return f.Ask(row.Line, fmt.Sprintf("the similarity %.40q %v", cell, err), f.MissingAnswer(cell))
		}
		return visit(row.Line, row.Cells[c.of[head]], row.Cells[c.of[tail]], value)
	})
}

// guessPairColumns takes the one column of fractions for the values, and the others in their order.
func (f *File) guessPairColumns(c *columns) error {
	free := slices.DeleteFunc(c.free(), func(i int) bool {
		return c.headed() && isIndexName(c.name(i)) && c.rows.column(i).all(isInteger)
	})
	fractions := slices.DeleteFunc(slices.Clone(free), func(i int) bool {
		return !c.rows.column(i).mostly(isNumber) || c.rows.column(i).all(isInteger)
	})
	if len(fractions) == 1 && !c.has(weight) && (c.headed() || len(free) > len(pairRoles)) {
		c.set(weight, fractions[0])
		free = slices.DeleteFunc(free, func(i int) bool { return i == fractions[0] })
	}
	lacking := slices.DeleteFunc(slices.Clone(pairRoles), c.has)
	if ends := c.entities(); len(ends) == len(lacking) && c.has(weight) {
		free = ends
	}
	if len(free) != len(lacking) && len(lacking) > 0 {
		return f.Ask(c.Sample[0].Line, "cannot tell which columns are the two nodes and their similarity",
			advice.If("it lists pairs with a similarity").Set("columns.head", advice.Open("COLUMN")).
				Set("columns.tail", advice.Open("COLUMN")).Set("columns.weight", advice.Open("COLUMN")))
	}
	for i, r := range lacking {
		c.set(r, free[i])
	}
	return nil
}
