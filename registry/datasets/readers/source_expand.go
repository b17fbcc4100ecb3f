package readers

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
	"github.com/linklab/linklab/registry/datasets/nodetables"
)

// entries lists the entries of the catalogue that a source names, under `name` or among its edges.
func (s Source) entries() (entries []*entry) {
	for _, e := range catalogue {
		if e.Name == s.Name || slices.ContainsFunc(s.Edges, func(in Input) bool { return in.File == e.Name }) {
			entries = append(entries, e)
		}
	}
	return entries
}

// expanded has the files and settings of the catalogue's entries in place of their names. Each list of files is in
// the order of their names, so that the spec's order has no part in anything.
func (s Source) expanded() Source {
	if e := findEntry(s.Name); e != nil {
		base := e.source.mapPaths(locate)
		if s.Edges != nil {
			base = base.withoutEdges()
		}
		s = s.over(base)
	}
	var edges, nodes Inputs
	var brought Source
	tables := map[string]TableInputs{}
	for _, e := range (Source{Edges: s.Edges}).entries() {
		base := e.source.mapPaths(locate).mapInputs(func(_ string, in Input) Input {
			in.Catalogue = e.Name
			return in
		})
		for _, item := range s.Edges {
			if item.File == e.Name {
				if item.Where == nil && !slices.ContainsFunc(s.Edges, isFile) {
					item.Where = s.Where // there is nothing else that it could be meant for
				}
				edges = append(edges, base.edgesAs(item)...)
			}
		}
		nodes = append(nodes, base.Nodes...)
		// Entries that have a table of the same name each have it for their own nodes.
		base = base.withoutEdges().mapTables(func(t nodetables.Source) TableInputs {
			tables[t.Key()] = append(tables[t.Key()], t.Inputs...)
			return tables[t.Key()]
		})
		brought = base.over(brought)
	}
	if edges != nil {
		brought.Nodes, brought.Layout = nil, s.Layout
		s = s.over(brought)
	}
	files := slices.DeleteFunc(slices.Clone(s.Edges), func(in Input) bool { return !isFile(in) })
	s.Edges, s.Nodes = nameSources(slices.Concat(edges, files)), slices.Concat(nodes, s.Nodes)
	return s.mapLists(func(_ string, list Inputs) Inputs {
		slices.SortStableFunc(list, func(a, b Input) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
		})
		return list
	})
}

// isFile tells an item of `edges` from a name of the catalogue.
func isFile(in Input) bool { return findEntry(in.File) == nil }

func (s Source) withoutEdges() Source {
	s.Edges, s.Train, s.Valid, s.Test, s.Inference = nil, nil, nil, nil, nil
	s.TrainNegatives, s.ValidNegatives, s.TestNegatives = nil, nil, nil
	return s
}

// over lays the source's own keys over those of an entry. Maps and the lists of symmetric relations are joined.
func (s Source) over(base Source) Source {
	type fields Source
	var joined Source
	jsonform.Overlay((*fields)(&joined), base, s.withTableFilesOf(base))
	if s.Symmetric.Relations != nil {
		joined.Symmetric.Relations = slices.Concat(base.Symmetric.Relations, s.Symmetric.Relations)
	}
	return joined
}

// edgesAs gives an entry's files of edges, of all its given splits, the keys of the item that names it.
func (s Source) edgesAs(item Input) Inputs {
	type fields Input
	item.Name = cmp.Or(item.Name, item.File)
	edges := slices.Concat(s.Edges, s.Train, s.Valid, s.Test, s.Inference)
	for i, in := range edges {
		item.File = in.File
		edges[i] = Input{}
		jsonform.Overlay((*fields)(&edges[i]), in, item)
	}
	return edges
}

// nameSources calls each of several sources that has no name after its file, with the folder if another file is
// called the same.
func nameSources(edges Inputs) Inputs {
	if len(edges) == 1 {
		return edges
	}
	pathsOf := map[string][]string{}
	for _, in := range edges {
		base := filepath.Base(in.File)
		if in.Name == "" && !slices.Contains(pathsOf[base], in.File) {
			pathsOf[base] = append(pathsOf[base], in.File)
		}
	}
	for i, in := range edges {
		name := filepath.Base(in.File)
		if len(pathsOf[name]) > 1 {
			name = withFolder(in.File)
		}
		edges[i].Name = cmp.Or(in.Name, name)
	}
	return edges
}

// withFolder is a file's name after that of its folder.
func withFolder(path string) string {
	return filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
}
