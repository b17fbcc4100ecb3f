package formats

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// Cytoscape's SIF has on each line a node, a relation and any number of targets, or a node alone.

const sifTargets = 2

func isSIFEdge(cells []string) bool { return table.Row{Cells: cells}.Filled() > sifTargets }

// isSIF goes by the file's name, as a row of several targets looks like one with further columns. Tables are called
// so too: Hetionet's has a header, and others have a weight after the target.
func isSIF(ctx context.Context, f *File, lines []string) bool {
	isNamed := slices.Contains(strings.Split(strings.ToLower(filepath.Base(f.Name())), ".")[1:], "sif")
	if !isNamed || f.EarlierRules || f.namesEnds() || f.states(weight) || rowShape(isSIFEdge).delimiter(lines) == 0 {
		return false
	}
	if header := f.layout().Header; header != nil && *header {
		return false
	}
	t, err := f.shapedTable(ctx, isSIFEdge)
	if err != nil {
		return false
	}
	rows := sample(t.Sample)
	weighted := rows.column(sifTargets+1).all(isNumber) && !rows.column(sifTargets).all(isInteger)
	return !weighted && !hasSIFHeader(rows)
}

// hasSIFHeader reports whether one of the first rows names the ends, or is alone in naming the relation's column.
func hasSIFHeader(rows sample) bool {
	return slices.ContainsFunc(rows[:min(len(rows), mostTitles)], func(row table.Row) bool {
		name := row.Cell(1)
		isAlone := rows.column(1).count(func(cell string) bool { return cell == name }) == 1
		return namesColumns(row, edgeRoles, nil) || isAlone && len(name) > 1 && isKnownName(name, []role{relation})
	})
}

func (f *File) sifRows(ctx context.Context, visit func(table.Row) error) error {
	t, err := f.shapedTable(ctx, isSIFEdge)
	if err != nil {
		return err
	}
	return t.Rows(ctx, func(row table.Row) error {
		if row.Line <= f.layout().Skip {
			return nil
		}
		if width := row.Width(); width == sifTargets || row.Cell(0) == "" || width > 1 && row.Cell(1) == "" {
			return f.Problem(row.Line, "is neither a node alone, nor a node, a relation and its targets; complete or delete it")
		}
		return visit(row)
	})
}

func readSIF(ctx context.Context, f *File, visit func(*Edge) error) error {
	f.Description = "SIF: a node, a relation and its targets on each line"
	f.Symmetric = []string{"pp"} // Cytoscape's interaction of two proteins
	e, lone := newEdge(), 0
	err := f.sifRows(ctx, func(row table.Row) error {
		if row.Width() == 1 {
			lone++
			return nil
		}
		e.Line, e.Head.ID, e.Relation = row.Line, row.Cells[0], row.Cells[1]
		for _, e.Tail.ID = range row.Cells[sifTargets:] {
			if e.Tail.ID == "" {
				continue
			}
			if err := visit(e); err != nil {
				return err
			}
		}
		return nil
	})
	f.noteCount(lone, "lines with a node alone")
	return err
}

func readSIFNodes(ctx context.Context, f *File, visit func(Node) error) error {
	return f.sifRows(ctx, func(row table.Row) error {
		if row.Width() > 1 {
			return nil
		}
		return visit(Node{ID: row.Cells[0]})
	})
}
