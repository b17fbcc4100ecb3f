package readers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// input is a file in one of a dataset's roles.
type input struct {
	*formats.File
	// offered counts the statements of the last reading, whatever their relation and label.
	offered int
	// from and to are the positions of a file's edges among all rows. If it is one of several, rows has them until
	// they are merged into edges, which are numbered as in the draft.
	from, to int
	rows     []edgeList
	edges    sdk.Triples
	// weighted says that some edge has another weight than 1.
	weighted bool
	// lacksRelation says that some edges got the relation `link` for want of another.
	lacksRelation bool
	// turnedIn is a relation whose edges run against those of the other files.
	turnedIn string
	// sharedNumber is the question about a number that another column may have for another kind of node.
	sharedNumber error
}

// rank is 1 for a file of the catalogue, which the others must fit, and else 0.
func (in *input) rank() int { return min(len(in.Settings.Catalogue), 1) }

// title is the file's role, with its name if it is one of several.
func (in *input) title(ofSeveral bool) string {
	if !ofSeveral {
		return in.Role
	}
	return in.Role + " (" + cmp.Or(in.Settings.Name, in.Settings.Catalogue, filepath.Base(in.Path)) + ")"
}

// statements visits the file's edges whose label is known, under the relations that `rename` gives them.
func (in *input) statements(ctx context.Context, visit func(*formats.Edge) error) error {
	rename, relations := in.Settings.Rename, map[string]bool{}
	known, unknown, unknownLine := 0, 0, 0
	in.offered = 0
	err := in.Edges(ctx, func(e *formats.Edge) error {
		in.offered++
		if len(rename) > 0 {
			if !relations[e.Relation] && len(relations) < maxRelations {
				relations[strings.Clone(e.Relation)] = true
			}
			name, kept := rename[e.Relation]
			if !kept {
				return nil
			}
			defer func(own string) { e.Relation = own }(e.Relation)
			e.Relation = name
		}
		if e.Class == formats.Unknown {
			unknown, unknownLine = unknown+1, cmp.Or(unknownLine, e.Line)
			return nil
		}
		known++
		return visit(e)
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(rename)) {
		if !relations[name] {
			return in.Problem(0, "rename: %s", problem.Unknown("relation", name, slices.Sorted(maps.Keys(relations))))
		}
	}
	if unknown > 0 && known == 0 {
		return in.AskLabelValues(unknownLine)
	}
	if unknown > 0 {
		in.Notes = append(in.Notes, fmt.Sprintf("%s: rows left out because their label is neither true nor false: %d",
			filepath.Base(in.Name()), unknown))
	}
	return nil
}

// relationOf is the relation of a statement. unnamed is that of a row which has none, if it is clear.
func (in *input) relationOf(e *formats.Edge, unnamed string) (string, error) {
	if name := cmp.Or(e.Relation, unnamed); name != "" {
		return name, nil
	}
	return "", in.Ask(e.Line, "names no relation, and the graph has several; add a column for it",
		advice.If("all its rows are of one relation").Set("relation", advice.Open("NAME")))
}
