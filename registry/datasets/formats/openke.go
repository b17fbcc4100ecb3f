package formats

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// OpenKE's rows are head, tail, relation. The newer layout has a count on its first line and numbers,
// which entity2id.txt and relation2id.txt name. The older one has the names themselves.

func isOpenKE(ctx context.Context, f *File, lines []string) bool {
	first := openKECells(lines[0])
	if len(first) == 1 && isInteger(first[0]) && len(lines) > 1 {
		second := values(openKECells(lines[1]))
		return len(second) == 3 && second.all(isInteger)
	}
	list, found := f.sibling("relation2id.txt")
	if !found || len(first) != 3 {
		return false
	}
	if values(first).all(isInteger) && strings.Contains(f.Name(), "2id.txt") {
		return true
	}
	names, err := readOpenKENames(ctx, list)
	for _, name := range names {
		if name == first[2] {
			return err == nil
		}
	}
	return false
}

func accompanyOpenKE(f *File) {
	f.adopt(entitiesCompanion, "entity2id.txt")
	f.adopt(relationsCompanion, "relation2id.txt")
}

// openKECells splits at tabs if these part all three cells, as a name may hold blanks.
func openKECells(line string) []string {
	line = strings.TrimSpace(line)
	if strings.Count(line, "\t") == 2 {
		return table.Dialect{Delimiter: '\t'}.Split(make([]string, 0, 3), line)
	}
	return strings.Fields(line)
}

// openKERows visits the rows below the count, if there is one, and checks that they are as many.
func openKERows(ctx context.Context, file table.File, visit func(number int, line string) error) error {
	count, rows := -1, 0
	err := file.Lines(ctx, func(number int, line string) error {
		line = strings.TrimSpace(line)
		if line == "" {
			return nil
		}
		if rows == 0 && count < 0 && isInteger(line) {
			count = atoi(line)
			return nil
		}
		rows++
		return visit(number, line)
	})
	if err == nil && count >= 0 && count != rows {
		return file.Problem(1, "announces %d rows and has %d; get the whole file, or correct the count", count, rows)
	}
	return err
}

// readOpenKENames reads rows of name and number.
func readOpenKENames(ctx context.Context, file table.File) (map[int]string, error) {
	names := map[int]string{}
	return names, openKERows(ctx, file, func(number int, line string) error {
		cut := strings.LastIndexAny(line, " \t")
		id, err := strconv.Atoi(line[cut+1:])
		if cut < 0 || err != nil {
			return file.Problem(number, "a row must be a name and its number")
		}
		if _, taken := names[id]; taken {
			return file.Problem(number, "the number %d has two names; keep one", id)
		}
		names[id] = strings.TrimSpace(line[:cut])
		return nil
	})
}

func readOpenKE(ctx context.Context, f *File, visit func(*Edge) error) (err error) {
	f.Description, f.Header = "OpenKE triples: head, tail, relation", []string{"head", "tail", "relation"}
	roles := [3]string{entitiesCompanion, entitiesCompanion, relationsCompanion}
	names := map[string]map[int]string{}
	for _, role := range roles[1:] {
		if file, found := f.Companions[role]; found {
			names[role], err = readOpenKENames(ctx, file)
			if err != nil {
				return err
			}
		}
	}
	lists := [3]map[int]string{names[roles[0]], names[roles[1]], names[roles[2]]}
	e, numbered := newEdge(), false
	return openKERows(ctx, f.File, func(number int, line string) error {
		cells := openKECells(line)
		if len(cells) != 3 || slices.Contains(cells, "") {
			return f.Problem(number, "has %d columns; an OpenKE row is head, tail and relation", len(cells))
		}
		if e.Line == 0 {
			numbered = values(cells).all(isInteger)
			if numbered && len(names) == 2 {
				f.Description += ", named by entity2id.txt and relation2id.txt"
			}
		}
		for i, cell := range cells {
			if numbered && lists[i] != nil {
				id, err := strconv.Atoi(cell)
				cells[i] = lists[i][id]
				if err != nil || cells[i] == "" {
					return f.Problem(number, "%.40q is not a number that %s lists; the files must be of one dataset",
						cell, f.Companions[roles[i]].Name())
				}
			}
		}
		e.Row = table.Row{Line: number, Cells: cells}
		e.Head.ID = cells[0]
		e.Tail.ID = cells[1]
		e.Relation = cells[2]
		return visit(e)
	})
}
