package readers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Row is a row of one of a dataset's files of edges.
type Row struct {
	// Header and Cells are the user's own columns. The header is the same for all rows: that of the first
	// file, whose columns other files match by name. A format without columns has head, relation and tail,
	// and so have several sources.
	Header, Cells []string
	// Edge is the row's position in the dataset's edges. Rows that repeat or mirror each other share it.
	Edge int
}

// Restream reads the files of edges that d was loaded from again, and visits in their order the rows
// that became an edge. The visitor must not keep the cells.
func Restream(ctx context.Context, s Source, d *datasets.Dataset, visit func(Row) error) error {
	p, err := s.prepare(ctx, Options{})
	if err == nil {
		err = p.enter(ctx)
	}
	if err != nil {
		return err
	}
	var row Row
	seen := make([]bool, d.Edges.Len())
	for _, in := range p.with(edgeRoles...) {
		var columns []int
		err := in.statements(ctx, func(e *formats.Edge) error {
			relation := cmp.Or(e.Relation, in.Settings.Relation, formats.Link)
			t, found := d.FindTriple(e.Head.ID, relation, e.Tail.ID)
			if found {
				row.Edge, found = d.Edges.Search(t)
			}
			header, own := in.Header, e.Row
			if header == nil || len(p.Edges) > 1 {
				// Without columns of their own, repeats have nothing to add.
				found = found && !seen[row.Edge]
				header = []string{"head", "relation", "tail"}
				own = table.Row{Cells: []string{e.Head.ID, relation, e.Tail.ID}}
			}
			if !found || e.Class != formats.True {
				return nil
			}
			if row.Header == nil {
				row.Header = header
			}
			if columns == nil {
				columns = matchColumns(row.Header, header)
			}
			row.Cells, seen[row.Edge] = row.Cells[:0], true
			for _, column := range columns {
				row.Cells = append(row.Cells, own.Cell(column))
			}
			return visit(row)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// matchColumns gives each column of a header its position in another, or -1.
func matchColumns(wanted, header []string) (columns []int) {
	for i, name := range wanted {
		if i >= len(header) || header[i] != name {
			i = slices.IndexFunc(header, func(other string) bool { return strings.EqualFold(other, name) })
		}
		columns = append(columns, i)
	}
	return columns
}
