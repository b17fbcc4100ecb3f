package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/linklab/linklab/plugins/sdk"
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
	for _, in := range p.with(roleEdges, roleTrain, roleValid, roleTest) {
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

// ReadPairs reads a table of head, [relation,] tail about a dataset, in the file's order. Nodes go by
// identifier, or else by a name that only one has. relation is that of a file which names none, or -1.
// A row is labelled 1 unless the file gives it another label than true. unmatched has
// a problem for each row that names something unknown.
func ReadPairs(
	ctx context.Context, d *datasets.Dataset, file string, relation int32,
) (pairs sdk.Examples, unmatched []error, _ error) {
	in := &input{
		File: &formats.File{File: table.File{Path: file}, Role: "pairs", Purpose: formats.Examples, LabelByNameOnly: true},
	}
	if err := in.Detect(ctx); err != nil {
		return pairs, nil, err
	}
	if err := in.Enter(ctx); err != nil {
		return pairs, nil, err
	}
	find := nodeFinder(d)
	err := in.Edges(ctx, func(e *formats.Edge) error {
		t := sdk.Triple{Relation: relation}
		var fault string
		t.Head, fault = find(e.Head.ID)
		if fault == "" {
			t.Tail, fault = find(e.Tail.ID)
		}
		if e.Relation != "" {
			var err error
			t.Relation, err = d.RelationCalled(e.Relation)
			if err != nil {
				return in.Problem(e.Line, "%v", err)
			}
		}
		switch {
		case t.Relation < 0:
			return in.Problem(e.Line, "names no relation, and the graph has several; add a column `relation`")
		case fault != "":
			unmatched = append(unmatched, in.Problem(e.Line, "%s", fault))
		default:
			pairs.Append(t)
			pairs.Labels = append(pairs.Labels, classMark(e.Class)&markedTrue)
		}
		return nil
	})
	return pairs, unmatched, err
}

// nodeFinder finds a node by identifier or by name, or says why it cannot.
func nodeFinder(d *datasets.Dataset) func(text string) (node int32, fault string) {
	const several = -1
	byName := sync.OnceValue(func() map[string]int32 {
		nodes := map[string]int32{}
		for node := range d.Names.Len() {
			name := strings.ToLower(d.Names.At(node))
			if _, taken := nodes[name]; taken {
				nodes[name] = several
			} else {
				nodes[name] = int32(node)
			}
		}
		return nodes
	})
	return func(text string) (int32, string) {
		if node, found := d.FindNode(text); found {
			return node, ""
		}
		switch node, found := byName()[strings.ToLower(text)]; {
		case !found:
			return 0, fmt.Sprintf("no node has the identifier or the name %.100q", text)
		case node == several:
			return 0, fmt.Sprintf("several nodes have the name %.100q; give the identifier", text)
		default:
			return node, ""
		}
	}
}
