package formats

import (
	"context"
	"errors"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// errMatrix ends the reading of a table that has proved to be a matrix.
var errMatrix = errors.New("a matrix")

// readTableOrMatrix reads a table of edges, unless the spec or the file's first rows show it to be a matrix.
func readTableOrMatrix(ctx context.Context, f *File, visit func(*Edge) error) error {
	if l := f.layout(); l.Format != "matrix" && l.MatrixLayout == (MatrixLayout{}) {
		if err := readTable(ctx, f, visit); !errors.Is(err, errMatrix) {
			return err
		}
	}
	return readMatrix(ctx, f, visit)
}

// noticeMatrix gives errMatrix if a table's first rows prove it to be a matrix, and asks if it may be one.
func (f *File) noticeMatrix(ctx context.Context, t *table.Table) error {
	open := f.Format != "kgx" && slices.Contains([]string{"", "csv", "tsv", "xlsx", "parquet"}, f.layout().Format)
	if f.Purpose > Examples || f.Key == "" || f.EarlierRules || !open || f.states(head) || f.states(tail) {
		return nil
	}
	last := t.Sample[len(t.Sample)-1]
	if !slices.ContainsFunc(t.Sample[max(len(t.Sample)-2, len(t.Sample)/2):], func(row table.Row) bool {
		return f.holdsNumbers(t, row)
	}) {
		return nil
	}
	const widestTable = 4
	likeness := matrix.Unlike
	if m, err := matrix.OfTable(ctx, t, f.matrixSettings()); err == nil {
		likeness = m.Likeness()
	}
	switch {
	case likeness == matrix.Surely:
		return errMatrix
	case likeness == matrix.Unlike && last.Width() <= widestTable:
		return nil
	}
	return f.Ask(t.Sample[0].Line, "may be a matrix, as its columns hold numbers",
		advice.If("it has a row for each head and a column for each tail").Set("format", "matrix"),
		advice.If("each row is an edge, with values beside it").
			Set("columns.head", advice.Open("COLUMN")).Set("columns.tail", advice.Open("COLUMN")))
}

// holdsNumbers reports whether a row is an identifier and mostly numbers, in columns that the table's first rows
// do not name as those of edges.
func (f *File) holdsNumbers(t *table.Table, row table.Row) bool {
	cells, top := f.Cells(), t.Sample[0]
	// A sheet may start further right. pandas writes its index first, but last in Parquet.
	id := slices.IndexFunc(row.Cells, func(cell string) bool { return cell != "" })
	from, to := id+1, len(row.Cells)
	switch {
	case t.Typed && top.Cell(to-1) == "":
		id, from, to = to-1, 0, to-1
	case top.Cell(id) == "" && isInteger(row.Cell(id)) && cells.IsText(row.Cell(from)):
		id, from = from, from+1
	}
	const numbersPerText = 5
	texts := values(row.Cells[min(from, to):to]).count(cells.IsText)
	if to-from < 2 || (numbersPerText+1)*texts > to-from {
		return false
	}
	return !slices.ContainsFunc(t.Sample[:min(len(t.Sample), 30)], func(header table.Row) bool {
		entities := values(header.Cells).count(func(cell string) bool { return entityColumn.MatchString(plain(cell)) })
		return slices.ContainsFunc(header.Cells[min(from, len(header.Cells)):], namesEdgeColumn) ||
			(texts > 0 || !cells.IsText(row.Cell(id))) && (entities == 2 || namesColumns(header, edgeRoles, nil))
	})
}

// namesEdgeColumn reports whether a cell names a column of a table of edges, and is unlike an identifier.
func namesEdgeColumn(cell string) bool {
	_, hasRole := roleOf(plain(cell), edgeRoles)
	return hasRole && len(cell) > 1 && !hasDigit(cell) || namesIDs(cell)
}
