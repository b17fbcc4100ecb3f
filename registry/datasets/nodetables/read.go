package nodetables

import (
	"context"
	"fmt"
	"io"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

// maxValues is the most numbers of a table, which take 8 GiB.
const maxValues = 1 << 31

// Source is a named table and its files.
type Source struct {
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Inputs Inputs `json:"inputs"`
}

// Key is the table's dotted key under `dataset`.
func (s Source) Key() string { return string(s.Kind) + "." + s.Name }

// KeyOf is that of one of its files.
func (s Source) KeyOf(position int) string {
	if len(s.Inputs) == 1 {
		return s.Key()
	}
	return fmt.Sprint(s.Key(), ".", position)
}

// file is an input on its way to being read.
type file struct {
	*formats.File
	input   Input
	threads int
	// unmatched counts the identifiers that are no node.
	unmatched int
	// closer, unless it is nil, ends the reading.
	closer io.Closer
}

func (f *file) close() {
	if f.closer != nil {
		_ = f.closer.Close() // nothing was written
	}
}

func (s Source) open(ctx context.Context, position, threads int) (*file, error) {
	in := s.Inputs[position]
	f := &file{input: in, threads: threads, File: &formats.File{
		File: table.File{Path: in.File, Key: s.KeyOf(position), Encoding: in.Encoding}, Role: s.Name,
		Purpose: formats.NodeList, Settings: formats.Input{File: in.File, Layout: in.layout(s.Kind)},
	}}
	if err := f.Detect(ctx); err != nil {
		return nil, err
	}
	return f, f.Enter(ctx)
}

// notef notes something about a line of the file, or about the whole of it if line is 0.
func (f *file) notef(line int, format string, args ...any) {
	place := f.Base()
	if line > 0 {
		place = fmt.Sprint(place, ":", line)
	}
	f.Notes = append(f.Notes, place+": "+fmt.Sprintf(format, args...))
}

func (f *file) checkSize(rows, columns int) error {
	if rows*columns > maxValues {
		return f.Problem(0, "has %d values for the graph's nodes, which is past the limit of %d", rows*columns, maxValues)
	}
	return nil
}

// Read reads the table against the nodes of a graph. Its summary lacks the files.
func (s Source) Read(
	ctx context.Context, schema *graph.Schema, threads int,
) (*graph.Table, datasets.TableSummary, error) {
	summary := datasets.TableSummary{Name: s.Name, Kind: string(s.Kind)}
	var files []*file
	for position := range s.Inputs {
		f, err := s.open(ctx, position, threads)
		if err != nil {
			return nil, summary, err
		}
		defer f.close()
		files = append(files, f)
	}
	read := readAttributes
	if s.Kind == Similarities {
		read = readSimilarities
	}
	t, missing, err := read(ctx, files, schema)
	if err != nil {
		return nil, summary, err
	}
	t.Name = s.Name
	summary.Rows, summary.Columns, summary.Missing = len(t.Nodes), len(t.Nodes), missing
	if t.Attributes != nil {
		summary.Columns = t.Attributes.Cols
	}
	summary.Coverage = coverage(schema, t.Nodes)
	for _, f := range files {
		summary.Unmatched += f.unmatched
		summary.Notes = append(summary.Notes, f.Notes...)
		summary.Layouts = append(summary.Layouts, f.Key+": "+f.Description)
	}
	return t, summary, nil
}

// IDs lists the identifiers that one of the files has values for, after `map` and `prefix`.
func (s Source) IDs(ctx context.Context, position int) ([]string, error) {
	f, err := s.open(ctx, position, 1)
	if err != nil {
		return nil, err
	}
	defer f.close()
	ids, err := f.newMatcher(ctx, &graph.Schema{})
	if err != nil {
		return nil, err
	}
	if s.Kind == Similarities {
		_, err = f.similarityIDs(ctx, ids)
	} else {
		_, err = f.attributeIDs(ctx, ids)
	}
	return ids.unknownIDs(), err
}

// coverage counts the nodes of each type that has any among some.
func coverage(schema *graph.Schema, nodes []int32) (covered []datasets.Coverage) {
	all, some := make([]int, len(schema.TypeSets)), make([]int, len(schema.TypeSets))
	for _, set := range schema.TypeSetOf {
		all[set]++
	}
	for _, node := range nodes {
		some[schema.TypeSetOf[node]]++
	}
	types := make([]datasets.Coverage, len(schema.Types))
	for set, members := range schema.TypeSets {
		for _, t := range members {
			types[t].Nodes += all[set]
			types[t].Covered += some[set]
		}
	}
	for t, c := range types {
		if c.Covered > 0 {
			c.Type = schema.Types[t]
			covered = append(covered, c)
		}
	}
	return covered
}
