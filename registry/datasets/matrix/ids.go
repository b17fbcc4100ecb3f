package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// ReadIDs reads a file with an identifier for each of so many rows or columns of a matrix.
func (s Settings) ReadIDs(ctx context.Context, file, matrix table.File, want int, what string) ([]string, error) {
	ids, err := listIDs(ctx, file)
	if err != nil {
		return nil, err
	}
	var header string
	if len(ids) > 1 && (s.isHeaderOfIDs(ids[0], ids[1:]) || len(ids) == want+1 && mayHeadIDs(ids[0], ids[1:])) {
		header, ids = ids[0], ids[1:]
	}
	if len(ids) != want {
		return nil, s.miscounted(file, matrix, header, len(ids), want, what)
	}
	return ids, nil
}

// miscounted is the error of a file that lists another number of identifiers than a matrix wants.
func (s Settings) miscounted(file, matrix table.File, header string, got, want int, what string) error {
	listed := fmt.Sprintf("lists %d identifiers", got)
	if header != "" {
		listed += fmt.Sprintf(" below the header %.60q", header)
	}
	message := fmt.Sprintf("%s, and %s has %d %s; it needs one a line for each, in their order",
		listed, matrix.Base(), want, what)
	if got == want-1 && header != "" {
		message += "; if that header is an identifier, put a line with the word id above it"
	}
	if got == want-1 && what == "rows" && s.Header == nil {
		return file.Ask(0, message, advice.If("the matrix starts with a header").Set("header", true))
	}
	return file.Problem(0, "%s", message)
}

// isHeaderOfIDs reports whether the first line of a list is its header, whatever the list's length. Taken for an
// identifier, it would give each row that of the row before. pandas calls an unnamed column 0, and R calls it x.
func (s Settings) isHeaderOfIDs(first string, ids []string) bool {
	return s.NamesIDs(first) || first == "0" && !slices.ContainsFunc(ids, isWhole) ||
		first == "x" && count(ids, hasDigit) == len(ids)
}

// mayHeadIDs reports whether the first line of a list that has one too many is unlike the rest.
func mayHeadIDs(first string, ids []string) bool {
	return first == "x" || !hasDigit(first) && count(ids, hasDigit) == len(ids)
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
