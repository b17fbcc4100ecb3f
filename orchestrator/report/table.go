package report

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/compare"
)

// table is one that the page's script lets the reader sort and filter.
type table struct {
	Caption string
	// Key says which run each number in brackets stands for.
	Key []string
	// Folded hides the table behind its caption.
	Folded bool
	// Wide keeps each cell on one line.
	Wide bool
	// Paged shows only the first rows at first.
	Paged bool
	// menus are the headers of the columns whose values the reader can pick from a menu.
	menus []string
	compare.Table
}

func newTable(caption, align string, header ...string) table {
	return table{Caption: caption, Table: compare.Table{Header: header, Align: align}}
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, compare.Row{Cells: cells}) }

// IsNumber reports whether a column is set flush right.
func (t table) IsNumber(column int) bool { return t.Align[column] == 'r' }

// HasMenu reports whether a column's values can be picked from a menu.
func (t table) HasMenu(column int) bool { return slices.Contains(t.menus, t.Header[column]) }

// browsed is a long table that is read by picking values of some columns.
func (t table) browsed(menus ...string) table {
	t.Paged, t.menus = true, menus
	return t.withoutEmptyColumns()
}

// withoutEmptyColumns drops what was computed for no row.
func (t table) withoutEmptyColumns() table {
	for column := len(t.Header) - 1; column > 0; column-- {
		filled := func(row compare.Row) bool { return row.Cells[column] != "" && row.Cells[column] != compare.Missing }
		if slices.ContainsFunc(t.Rows, filled) {
			continue
		}
		t.Header, t.Align = slices.Delete(t.Header, column, column+1), t.Align[:column]+t.Align[column+1:]
		for i, row := range t.Rows {
			t.Rows[i].Cells = slices.Delete(row.Cells, column, column+1)
		}
	}
	return t
}

// mentions reports whether a method's name in the table has a run's number.
func (t table) mentions(mark string) bool {
	has := func(cell string) bool { return strings.Contains(cell, " "+mark) }
	return has(t.Caption) || slices.ContainsFunc(t.Header, has) ||
		!t.Paged && slices.ContainsFunc(t.Rows, func(row compare.Row) bool { return has(row.Cells[0]) })
}
