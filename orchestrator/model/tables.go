package model

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets"
)

// fits yields those of all members.
func (e *Ensemble) fits(yield func(*Fit) bool) {
	for m := range e.everyMember {
		all := [][]Fit{m.First}
		for _, part := range m.Parts {
			for _, extractor := range part.Extractors {
				all = append(all, extractor.Fits)
			}
		}
		for _, fits := range all {
			for k := range fits {
				if !yield(&fits[k]) {
					return
				}
			}
		}
	}
}

// TableNames lists the tables that the model holds.
func (s *Saved) TableNames() []string { return slices.Sorted(maps.Keys(s.tableDirs())) }

// tableDirs has the folders of the tables that the model reads, or finds nearest neighbours in, by their names.
func (s *Saved) tableDirs() map[string]string {
	dirs := map[string]string{}
	maps.Copy(dirs, s.NeighborTables)
	for fit := range s.fits {
		maps.Copy(dirs, fit.Tables)
	}
	return dirs
}

// moveTables gives the model its tables for the nodes of a new graph: those that are given, or else its own rows.
func (s *Saved) moveTables(a *alignment, given sdk.Tables) (moved sdk.Tables, err error) {
	dirs, names := s.tableDirs(), s.TableNames()
	for _, t := range given {
		if dirs[t.Name] == "" {
			return nil, problem.New("the model does not use this table: %s", problem.Unknown("table", t.Name, names))
		}
	}
	for i, name := range names {
		in, out := npy.At(dirs[name]), npy.Create(filepath.Join(s.dir, fmt.Sprint("table-", i)))
		old := graph.ReadTable(name, in)
		if in.Err() != nil || !s.holdsNodes(old.Nodes) {
			return nil, damaged("its table %s is not one of its nodes", name)
		}
		t := given.Named(name)
		if t == nil {
			t = renumbered(old, a.nodes)
		} else if t, err = withColumnsOf(old, t); err != nil {
			return nil, err
		}
		t.Write(out)
		if err := errors.Join(in.Err(), out.Close()); err != nil {
			return nil, err
		}
		moved = append(moved, t)
		dirs[name] = out.Path
	}
	for fit := range s.fits {
		for name := range fit.Tables {
			fit.Tables[name] = dirs[name]
		}
	}
	return moved, nil
}

// renumbered keeps the rows of the nodes that have a new number. Both numberings follow the identifiers' order.
func renumbered(old *sdk.Table, numbers []int32) *sdk.Table {
	t := &sdk.Table{Name: old.Name}
	var rows []int32
	places := slices.Repeat([]int32{block.Absent}, len(old.Nodes))
	for row, node := range old.Nodes {
		if numbers[node] >= 0 {
			places[row] = int32(len(rows))
			rows = append(rows, int32(row))
			t.Nodes = append(t.Nodes, numbers[node])
		}
	}
	switch {
	case old.Attributes != nil:
		values := sdk.Block{Dense: &old.Attributes.Matrix}.Pick(rows).Dense
		t.Attributes = &sdk.Attributes{Columns: old.Attributes.Columns, Matrix: *values}
	case old.Similarity.Sparse != nil:
		t.Similarity = &sdk.Similarity{Sparse: old.Similarity.Sparse.Project(rows, places, len(rows))}
	default:
		values := sdk.NewMatrix(len(rows), len(rows))
		for i, row := range rows {
			for j, column := range rows {
				values.Row(i)[j] = old.Similarity.At(int(row), int(column))
			}
		}
		t.Similarity = &sdk.Similarity{Dense: &values}
	}
	return t
}

// withColumnsOf gives a new table the columns of the one that the model was trained with, by their names.
// A value of a category that no new node has is a column of zeros.
func withColumnsOf(old, t *sdk.Table) (*sdk.Table, error) {
	switch {
	case old.Attributes == nil && t.Attributes == nil:
		return t, nil
	case old.Attributes == nil:
		return nil, problem.New("the model knows %s as a similarity; give it as similarities.%[1]s", t.Name)
	case t.Attributes == nil:
		return nil, problem.New("the model knows %s as attributes; give them as attributes.%[1]s", t.Name)
	}
	// places has each new column, and under "NAME=" one of each category's, which shows where that is missing.
	places := map[string]int{}
	for j := range t.Attributes.Cols {
		places[categoryOf(t.Attributes.Columns.At(j))] = j
		places[t.Attributes.Columns.At(j)] = j
	}
	respelled := respelledCategories(old.Attributes, t.Attributes)
	values := sdk.NewMatrix(len(t.Nodes), old.Attributes.Cols)
	for j := range values.Cols {
		name, factor := old.Attributes.Columns.At(j), float32(1)
		place, found := places[name]
		if !found {
			place, found = respelled[plainColumn(name)]
		}
		if !found {
			factor = 0 // keeps a NaN
			place, found = places[categoryOf(name)]
		}
		if !found {
			return nil, problem.New("the table %s lacks the column %q, which the model was trained with", t.Name, name)
		}
		for row := range values.Rows {
			values.Row(row)[j] = factor * t.Attributes.Row(row)[place]
		}
	}
	attributes := &sdk.Attributes{Columns: old.Attributes.Columns, Matrix: values}
	return &sdk.Table{Name: t.Name, Nodes: t.Nodes, Attributes: attributes}, nil
}

// respelledCategories has the place of each new column that is no old one, by its plain name. A category is named
// after one of its spellings, and a further row may bring another.
func respelledCategories(old, given *sdk.Attributes) map[string]int {
	known, places := map[string]bool{}, map[string]int{}
	for j := range old.Cols {
		known[old.Columns.At(j)] = true
	}
	for j := range given.Cols {
		if name := given.Columns.At(j); !known[name] {
			places[plainColumn(name)] = j
		}
	}
	return places
}

// plainColumn is a column's name with the plain form of its category, if it has one.
func plainColumn(name string) string {
	title := categoryOf(name)
	return title + datasets.PlainCategory(name[len(title):])
}

// categoryOf is a column's name up to its first "=", or all of it.
func categoryOf(column string) string { return strings.SplitAfterN(column, "=", 2)[0] }

// withNeighbors finds anew the edges of the relations of nearest neighbours, which a graph names and lacks.
func withNeighbors(ctx context.Context, g *sdk.Graph, tables sdk.Tables, threads int) (*sdk.Graph, error) {
	schema, relations := *g.Schema, g.Relations
	schema.Relations = slices.DeleteFunc(slices.Clone(relations), func(r sdk.Relation) bool { return r.Table != "" })
	g = &sdk.Graph{Schema: &schema, Edges: g.Edges, Weights: g.Weights, Times: g.Times}
	for _, relation := range relations[len(schema.Relations):] {
		t := tables.Named(relation.Table)
		if t == nil {
			return nil, damaged("it lacks the table of the relation %s", relation.Name)
		}
		edges, err := datasets.NeighborEdges(ctx, t, relation.Neighbors, threads)
		if err != nil {
			return nil, err
		}
		g = datasets.WithNeighbors(g, relation, edges)
	}
	return g, nil
}
