package formats

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/registry/datasets/table"
)

// rowShape tells the rows of a format that has its own columns and no header.
type rowShape func(cells []string) bool

// delimiter is the one under which most of some lines have the shape, or 0 if none has. Such formats are written
// with tabs, and a spreadsheet may have saved them otherwise.
func (fits rowShape) delimiter(lines []string) (best byte) {
	most := 0
	for _, delimiter := range []byte{'\t', ',', ';', '|', table.Blanks} {
		dialect := table.Dialect{Delimiter: delimiter}
		rows := values(lines).count(func(line string) bool { return fits(dialect.Split(nil, line)) })
		if rows > 0 && delimiter == '\t' {
			return delimiter
		}
		if rows > most {
			best, most = delimiter, rows
		}
	}
	return best
}

// mostTitles is how many lines may stand above the first row of such a format.
const mostTitles = 5

// starts reports whether one of a file's first lines has the shape.
func (fits rowShape) starts(lines []string) bool {
	return fits.delimiter(lines[:min(len(lines), mostTitles)]) != 0
}

// shapedTable opens the file with the delimiter that it states, or else the one that gives its rows their shape.
func (f *File) shapedTable(ctx context.Context, fits rowShape) (*table.Table, error) {
	lines, err := f.FirstLines(ctx)
	if err != nil {
		return nil, err
	}
	delimiter := cmp.Or(table.Delimiters[f.layout().Delimiter], fits.delimiter(lines), '\t')
	return table.Text(ctx, f.File, table.Dialect{Delimiter: delimiter})
}

// shapedRows visits the rows of such a format. Titles or a header may stand above them, and comments anywhere.
// A row of another shape is refused with the sentence that describes the right one.
func (f *File) shapedRows(
	ctx context.Context, fits, isComment rowShape, sentence string, visit func(table.Row) error,
) error {
	t, err := f.shapedTable(ctx, fits)
	if err != nil {
		return err
	}
	refuse := func(row table.Row) error { return f.Problem(row.Line, "%s; correct or delete it", sentence) }
	var titles []table.Row
	started := false
	err = t.Rows(ctx, func(row table.Row) error {
		switch {
		case row.Line <= f.layout().Skip, isComment != nil && isComment(row.Cells):
			return nil
		case started && !fits(row.Cells):
			return refuse(row)
		case started:
			return visit(row)
		case fits(row.Cells):
			started = true
			if at := slices.IndexFunc(titles, func(title table.Row) bool { return areAlike(title, row) }); at >= 0 {
				return refuse(titles[at])
			}
			return visit(row)
		case len(titles) == mostTitles:
			return refuse(titles[0])
		}
		titles = append(titles, table.Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
		return nil
	})
	if err == nil && !started && titles != nil {
		return refuse(titles[0])
	}
	f.noteCount(len(titles), "lines above the first row, taken for titles or a header")
	return err
}

// areAlike tells a damaged row from a title: it has two cells of the shapes that a sound row has there.
func areAlike(row, sound table.Row) bool {
	alike := 0
	for i, cell := range row.Cells {
		if cell != "" && shape(cell) == shape(sound.Cell(i)) {
			alike++
		}
	}
	return alike >= 2
}

// namesEnds reports whether the spec says where the file's ends are, which makes it a plain table.
func (f *File) namesEnds() bool { return f.states(head) || f.states(tail) }

// ownPrefix is what a format puts before the identifiers of an end, unless `prefix` or `map` makes the graph's.
func (f *File) ownPrefix(end int, prefix string) string {
	if t := f.translations()[end]; t.prefix != "" || t.mappings != nil {
		return ""
	}
	return prefix
}
