package readers

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/nodetables"
	"github.com/linklab/linklab/registry/datasets/table"
)

// TableInputs are the files of a table of attributes or of similarities.
type TableInputs = nodetables.Inputs

// TableSource is a named table of attributes or of similarities. It is read apart from the graph.
type TableSource struct {
	nodetables.Source
	// Neighbors is the number of similar nodes that each of its nodes is to be linked to, or 0.
	Neighbors int `json:"neighbors,omitempty"`
}

// Tables lists the source's tables, with those of its catalogue entries, in the order of their names.
func (s Source) Tables() []TableSource { return s.expanded().ownTables() }

func (s Source) ownTables() (tables []TableSource) {
	s.mapTables(func(source nodetables.Source) TableInputs {
		t := TableSource{Source: source}
		for i, in := range t.Inputs {
			t.Neighbors, t.Inputs[i].Neighbors = max(t.Neighbors, in.Neighbors), 0
		}
		tables = append(tables, t)
		return nil
	})
	slices.SortStableFunc(tables, func(a, b TableSource) int { return strings.Compare(a.Name, b.Name) })
	return tables
}

// mapTables gives a copy of s in which change has replaced the files of each table. One without files is left out.
func (s Source) mapTables(change func(nodetables.Source) TableInputs) Source {
	apply := func(kind nodetables.Kind, tables map[string]TableInputs) (changed map[string]TableInputs) {
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			inputs := change(nodetables.Source{Kind: kind, Name: name, Inputs: slices.Clone(tables[name])})
			if len(inputs) > 0 && changed == nil {
				changed = map[string]TableInputs{}
			}
			if len(inputs) > 0 {
				changed[name] = inputs
			}
		}
		return changed
	}
	s.Attributes = apply(nodetables.Attributes, s.Attributes)
	s.Similarities = apply(nodetables.Similarities, s.Similarities)
	return s
}

func lacksFile(in nodetables.Input) bool { return in.File == "" }

// withTableFilesOf completes the tables that have keys and no file from those of the same names in base.
func (s Source) withTableFilesOf(base Source) Source {
	return s.mapTables(func(t nodetables.Source) TableInputs {
		known := slices.Clone(base.Attributes[t.Name])
		if t.Kind == nodetables.Similarities {
			known = slices.Clone(base.Similarities[t.Name])
		}
		if len(known) == 0 || len(t.Inputs) != 1 || !lacksFile(t.Inputs[0]) {
			return t.Inputs
		}
		for i, in := range known {
			known[i] = t.Inputs[0].Over(in)
		}
		return known
	})
}

// mapOtherPaths replaces the paths that no Input has: those of the dataset's layout and of its tables.
func (s Source) mapOtherPaths(change func(string) string) Source {
	s.Layout = s.MapPaths(change)
	return s.mapTables(func(t nodetables.Source) TableInputs { return mapTablePaths(t.Inputs, change) })
}

func mapTablePaths(inputs TableInputs, change func(string) string) (changed TableInputs) {
	for _, in := range inputs {
		changed = append(changed, in.MapPaths(change))
	}
	return changed
}

// forGraph keeps only the tables that add nodes, since the graph depends on no others.
func (s Source) forGraph() Source {
	return s.mapTables(func(t nodetables.Source) TableInputs {
		if !slices.ContainsFunc(t.Inputs, func(in nodetables.Input) bool { return in.AddNodes }) {
			return nil
		}
		for i := range t.Inputs {
			t.Inputs[i].Neighbors = 0
		}
		return t.Inputs
	})
}

// A table's name is part of a dotted key, of a relation's name and of a path.
var tableName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_ +-]{0,99}$`)

// validateTables finds the mistakes in the keys of an expanded source's tables.
func (s Source) validateTables() error {
	tables := s.ownTables()
	for i, t := range tables {
		switch {
		case !tableName.MatchString(t.Name):
			return problem.AtKey("dataset."+string(t.Kind),
				"%.60q cannot name a table; use up to 100 letters, digits, blanks, _, + and -", t.Name)
		case i > 0 && tables[i-1].Name == t.Name:
			return problem.AtKey("dataset."+t.Key(), "is also the name of a table of attributes; give each its own")
		case len(t.Inputs) == 0 || slices.ContainsFunc(t.Inputs, lacksFile):
			return problem.AtKey("dataset."+t.Key(), "needs a file")
		}
		for position, in := range t.Inputs {
			if key := in.Misplaced(t.Kind); key != "" {
				return problem.AtKey("dataset."+t.KeyOf(position)+"."+key, "does not apply to %s in this form", t.Kind)
			}
			holdsLinks := func(edges Input) bool { return edges.File == in.File && edges.Sheet == in.Sheet }
			if in.Sheet == "" && strings.HasSuffix(in.File, ".xlsx") {
				continue // each key has the sheet of its name
			}
			if slices.ContainsFunc(slices.Concat(s.Valid, s.Test), holdsLinks) ||
				len(s.Edges) == 1 && holdsLinks(s.Edges[0]) && s.Labels == nil {
				return problem.AtKey("dataset."+t.KeyOf(position),
					"is the file of the links to predict, and would give the test away; nothing is held out of a table")
			}
		}
	}
	return nil
}

// stored lists the table's files.
func (t TableSource) stored() (files []storedFile) {
	mapTablePaths(t.Inputs, func(path string) string {
		if !slices.ContainsFunc(files, func(f storedFile) bool { return f.Path == path }) {
			files = append(files, storedFile{table.File{Path: path}, t.Key()})
		}
		return path
	})
	return files
}

// Files lists the files that the table is read from, in the order of its summary's, without checksums.
func (t TableSource) Files() []datasets.File { return filesOf(t.stored()) }

// IdentifyTable hashes all that a table depends on, but for the graph's nodes: its settings and the content of its
// files, but not their paths or its neighbours. Identify downloads the catalogue's files.
func IdentifyTable(ctx context.Context, t TableSource, options Options) (key string, err error) {
	files, settings := t.stored(), t.Source
	settings.Inputs = mapTablePaths(t.Inputs, positionIn(files))
	sum := sha256.New()
	if err := json.NewEncoder(sum).Encode(settings); err != nil {
		return "", err
	}
	for _, file := range files {
		prints, err := fingerprints(ctx, file.File, options.threads())
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%x\n", prints)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// LoadTable reads a table against the nodes of a graph. Identifiers that are no node are counted and left out.
func LoadTable(
	ctx context.Context, t TableSource, schema *graph.Schema, options Options,
) (read *graph.Table, summary datasets.TableSummary, err error) {
	stored, files := t.stored(), t.Files()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return takeChecksums(ctx, files, stored) })
	group.Go(func() (err error) {
		read, summary, err = t.Read(ctx, schema, options.threads())
		return err
	})
	err = group.Wait()
	summary.Files = files
	return read, summary, err
}
