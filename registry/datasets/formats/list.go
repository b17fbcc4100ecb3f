package formats

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

const maxListRows = 2_000_000

// ListReadings gives the rows of a list in each way in which it can be read, the plainest first. Names hold blanks and
// commas, so only those who know the names can tell whether a line of text is one cell or several.
func (f *File) ListReadings(ctx context.Context) (readings [][]table.Row, _ error) {
	if err := f.Detect(ctx); err != nil {
		return nil, err
	}
	if err := f.Enter(ctx); err != nil {
		return nil, err
	}
	delimiters := []string{"tab", "comma", "semicolon", "pipe"}
	if f.Format == "parquet" || f.Format == "xlsx" {
		delimiters = delimiters[:1]
	}
	for i, delimiter := range delimiters {
		f.Settings.Delimiter = delimiter
		t, err := f.openTable(ctx)
		if err != nil {
			return nil, err
		}
		if i > 0 && !isDivided(t.Sample) {
			continue
		}
		rows, err := f.allRows(ctx, t)
		if err != nil {
			return nil, err
		}
		readings = append(readings, rows)
	}
	return readings, nil
}

// isDivided reports whether two rows or more, and all but the titles above them, have the same number of cells.
func isDivided(rows []table.Row) bool {
	first := slices.IndexFunc(rows, func(row table.Row) bool { return len(row.Cells) > 1 })
	if first < 0 || len(rows)-first < max(2, first) {
		return false
	}
	return !slices.ContainsFunc(rows[first:], func(row table.Row) bool { return len(row.Cells) != len(rows[first].Cells) })
}

func (f *File) allRows(ctx context.Context, t *table.Table) (rows []table.Row, _ error) {
	err := t.Rows(ctx, func(row table.Row) error {
		if len(rows) == maxListRows {
			return f.Problem(row.Line, "has more rows than the limit of %d for a list", maxListRows)
		}
		cells := make([]string, row.Width())
		for i := range cells {
			cells[i] = strings.Clone(row.Cells[i])
		}
		rows = append(rows, table.Row{Line: row.Line, Cells: cells})
		return nil
	})
	return rows, err
}

// NamesNodeColumn reports whether a cell is a usual header of a column of nodes, such as "id" or "Drug name".
func NamesNodeColumn(cell string) bool {
	return isKnownName(cell, []role{head, tail, nodeID, nodeName})
}
