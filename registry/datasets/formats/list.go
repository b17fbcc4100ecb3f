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
		if i > 0 && !isDivided(t.Sample) || delimiter == "comma" && hasCommasInNames(readings[0], t.Sample) {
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

// isDivided reports whether most rows, and two at least, have the same number of cells, and more than one.
func isDivided(rows []table.Row) bool {
	counts := map[int]int{}
	for _, row := range rows {
		width := len(row.Cells)
		counts[width]++
		if width > 1 && counts[width] >= 2 && 2*counts[width] > len(rows) {
			return true
		}
	}
	return false
}

// hasCommasInNames reports whether lines are like "Arthritis, Rheumatoid", whose first word may name another node:
// each has a blank after its first comma, and no header divides them.
func hasCommasInNames(lines, divided []table.Row) bool {
	isHeader := func(row table.Row) bool { return row.Width() > 1 && slices.ContainsFunc(row.Cells, NamesNodeColumn) }
	return !isHeader(divided[0]) && !slices.ContainsFunc(lines, func(line table.Row) bool {
		_, rest, found := strings.Cut(line.Cell(0), ",")
		return found && !strings.HasPrefix(rest, " ")
	})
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
