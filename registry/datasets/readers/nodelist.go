package readers

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

// ReadNodeList reads a list with an identifier or a name on each line, in the file's order and with its repeats.
// Of a table it takes the column that names the most nodes that fit; fits may be nil. A header, and titles above it,
// are left out. An entry that names no node, or several, has a Fault. It is an error if none names a node.
func ReadNodeList(
	ctx context.Context, d *datasets.Dataset, file string, fits func(node int32) bool,
) ([]ListEntry, error) {
	if fits == nil {
		fits = func(int32) bool { return true }
	}
	content, err := listFile(file)
	if err != nil {
		return nil, err
	}
	f := &formats.File{File: content, Role: "list", Purpose: formats.Examples}
	readings, err := f.ListReadings(ctx)
	if err != nil {
		return nil, err
	}
	var best listColumn
	var others []listColumn
	for _, rows := range readings {
		columns := listColumns(d, rows, fits)
		for _, column := range columns {
			if column.fitting > best.fitting || column.fitting == best.fitting && column.found > best.found {
				best, others = column, columns
			}
		}
	}
	if best.found == 0 {
		last := readings[0][len(readings[0])-1]
		return nil, f.Problem(last.Line, "no node has the identifier or the name %.100q, and no other line names one; "+
			"write one on each line, such as %.60q", strings.Join(last.Cells, " "), d.IDs.At(exampleNode(d, fits)))
	}
	for _, other := range others {
		if 2*other.fitting > best.fitting && other.contradicts(best) {
			return nil, f.Problem(0, "columns %d and %d name different nodes; keep one column, with one node on each line",
				min(best.number, other.number), max(best.number, other.number))
		}
	}
	return best.body(d, fits), nil
}

// listFile is the file at a path, or standard input for "-". That is held in memory, since it is read more than once.
func listFile(path string) (file table.File, err error) {
	const mostBytes = 256 << 20
	file.Path = path
	if path == stdinPath {
		file.Data, err = io.ReadAll(io.LimitReader(os.Stdin, mostBytes+1))
	}
	if len(file.Data) > mostBytes {
		return file, file.Problem(0, "standard input has more than the limit of %d MiB; name a file", mostBytes>>20)
	}
	return file, err
}

func exampleNode(d *datasets.Dataset, fits func(node int32) bool) int {
	for node := range d.NumNodes() {
		if fits(int32(node)) {
			return node
		}
	}
	return 0
}

// listColumn is a column that may be the list.
type listColumn struct {
	number  int
	entries []ListEntry
	// found counts the entries that name a node, and fitting those that name one that fits.
	found, fitting int
}

func listColumns(d *datasets.Dataset, rows []table.Row, fits func(node int32) bool) []listColumn {
	const mostColumns = 32
	var texts []string
	width := 0
	for _, row := range rows {
		cells := row.Cells[:min(len(row.Cells), mostColumns)]
		texts = append(texts, cells...)
		width = max(width, len(cells))
	}
	lookup, columns := NewLookup(d, texts...), make([]listColumn, width)
	for i := range columns {
		c := &columns[i]
		c.number = i + 1
		for _, row := range rows {
			entry := ListEntry{row.Line, row.Cell(i), lookup.Find(row.Cell(i), fits)}
			if entry.Text == "" {
				// The row stays in the list, under the words that it has.
				entry.Text = strings.TrimSpace(strings.Join(row.Cells, " "))
			}
			c.entries = append(c.entries, entry)
			c.found += min(len(entry.Nodes), 1)
			if slices.ContainsFunc(entry.Nodes, fits) {
				c.fitting++
			}
		}
	}
	return columns
}

// contradicts reports whether two columns name different nodes in most of the rows in which both name some.
func (c listColumn) contradicts(other listColumn) bool {
	lead := 0
	for i, entry := range c.entries {
		theirs := other.entries[i].Nodes
		switch {
		case entry.Nodes == nil || theirs == nil:
		case slices.ContainsFunc(entry.Nodes, func(node int32) bool { return slices.Contains(theirs, node) }):
			lead--
		default:
			lead++
		}
	}
	return lead > 0
}

// body gives the entries below the header, if one stands above the first node that fits.
func (c listColumn) body(d *datasets.Dataset, fits func(node int32) bool) []ListEntry {
	for i, entry := range c.entries {
		if slices.ContainsFunc(entry.Nodes, fits) {
			break
		}
		isType := func(name string) bool { return strings.EqualFold(name, entry.Text) }
		if formats.NamesNodeColumn(entry.Text) || slices.ContainsFunc(d.Types, isType) {
			return c.entries[i+1:]
		}
	}
	return c.entries
}
