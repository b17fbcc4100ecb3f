package matrix

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// ReadIDs reads a file with an identifier for each of so many rows or columns of a matrix.
func (s Settings) ReadIDs(ctx context.Context, file, matrix table.File, want int, what string) ([]string, error) {
	ids, err := listIDs(ctx, file)
	if err != nil {
		return nil, err
	}
	if len(ids) == want+1 && s.headsIDs(ids[0], ids[1:]) {
		ids = ids[1:]
	}
	if len(ids) != want {
		return nil, file.Problem(0, "lists %d identifiers, and %s has %d %s; it needs one a line for each, in their order",
			len(ids), matrix.Base(), want, what)
	}
	return ids, nil
}

// headsIDs reports whether the first line of a list is its header. pandas calls an unnamed column 0, and R calls it x.
func (s Settings) headsIDs(first string, ids []string) bool {
	coded := func(id string) bool { return strings.ContainsAny(id, "0123456789") }
	return s.NamesIDs(first) || first == "x" || first == "0" && !slices.ContainsFunc(ids, isWhole) ||
		!coded(first) && count(ids, coded) == len(ids)
}

// listIDs reads an array, or text with an identifier on each line, or with all of them on one. Of a table it takes the
// first column that does not number the rows.
func listIDs(ctx context.Context, file table.File) ([]string, error) {
	start, err := file.Start(int64(len(arrayMagic)))
	if err != nil {
		return nil, err
	}
	if IsArray(start) {
		return arrayIDs(file)
	}
	var lines []string
	err = file.Lines(ctx, func(_ int, line string) error {
		if strings.Trim(line, " \t,;") != "" && !table.IsRemark(line) {
			lines = append(lines, line)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows := splitAlike(lines)
	if len(rows) == 1 {
		return rows[0].Cells, nil
	}
	ids := column(rows, 0)
	if len(rows) > 0 && rows[len(rows)-1].Width() > 1 && (CountsUp(ids) || CountsUp(ids[1:])) {
		return column(rows, 1), nil
	}
	return ids, nil
}

// splitAlike splits lines at the delimiter that gives them all the same number of cells. Without one, a line is a cell.
func splitAlike(lines []string) []table.Row {
	rows := make([]table.Row, len(lines))
	split := func(delimiter byte) (alike bool) {
		for i, line := range lines {
			rows[i].Cells = table.Dialect{Delimiter: delimiter}.Split(nil, line)
			if delimiter != '\n' && (len(rows[i].Cells) < 2 || len(rows[i].Cells) != len(rows[0].Cells)) {
				return false
			}
		}
		return true
	}
	_ = slices.ContainsFunc([]byte("\t,;\n"), split)
	return rows
}
