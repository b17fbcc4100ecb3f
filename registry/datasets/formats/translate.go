package formats

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Prefixes are put before a file's identifiers.
type Prefixes struct {
	Head string `json:"head,omitempty"`
	Tail string `json:"tail,omitempty"`
	ID   string `json:"id,omitempty" jsonschema_description:"For a table of nodes."`
}

// Maps turn a file's identifiers into others.
type Maps struct {
	Head Mappings `json:"head,omitempty"`
	Tail Mappings `json:"tail,omitempty"`
	ID   Mappings `json:"id,omitempty" jsonschema_description:"For a table of nodes."`
}

func (m Maps) isZero() bool { return len(m.Head)+len(m.Tail)+len(m.ID) == 0 }

// MapPaths gives a copy of the maps in which change has replaced each path.
func (m Maps) MapPaths(change func(string) string) Maps {
	for _, mappings := range []*Mappings{&m.Head, &m.Tail, &m.ID} {
		*mappings = slices.Clone(*mappings)
		for i := range *mappings {
			(*mappings)[i].File = change((*mappings)[i].File)
		}
	}
	return m
}

// translation turns the identifiers in one column of a file into the graph's: by `map`, and then by `prefix`.
type translation struct {
	role     role
	prefix   string
	mappings Mappings
	// targets is read from the mappings at their first use.
	targets map[string][]target
	ids     []string
}

// translations has those of the head and the tail, or for a table of nodes that of its identifiers.
func (f *File) translations() []*translation {
	if f.translated == nil {
		l := f.layout()
		f.translated = []*translation{
			{role: head, prefix: l.Prefix.Head, mappings: l.Map.Head},
			{role: tail, prefix: l.Prefix.Tail, mappings: l.Map.Tail},
		}
		if f.Purpose == NodeList {
			f.translated = []*translation{{role: nodeID, prefix: l.Prefix.ID, mappings: l.Map.ID}}
		}
	}
	return f.translated
}

func (f *File) translates() bool {
	return slices.ContainsFunc(f.translations(), func(t *translation) bool { return t.prefix != "" || t.mappings != nil })
}

// translatesEndsApart reports whether an identifier becomes another node as a head than as a tail.
func (f *File) translatesEndsApart() bool {
	ends := f.translations()
	return len(ends) == 2 && (ends[0].prefix != ends[1].prefix || !slices.Equal(ends[0].mappings, ends[1].mappings))
}

// EachMapping visits the paths of the file's tables of identifiers, with the role that each is for.
func (f *File) EachMapping(visit func(role, path string)) {
	for _, t := range f.translations() {
		for _, m := range t.mappings {
			visit(t.role.String(), m.File)
		}
	}
}

// checkTranslations refuses the keys of `prefix` and `map` that the file has no column for.
func (f *File) checkTranslations() error {
	own := f.Settings.Layout
	ofEnds := own.Prefix.Head+own.Prefix.Tail != "" || len(own.Map.Head)+len(own.Map.Tail) > 0
	switch {
	case f.Purpose == NodeList && ofEnds:
		return f.Problem(0, "is a table of nodes, for which `prefix` and `map` take the key `id`")
	case f.Purpose != NodeList && (own.Prefix.ID != "" || own.Map.ID != nil):
		return f.Problem(0, "is a file of pairs, for which `prefix` and `map` take the keys `head` and `tail`")
	}
	return nil
}

func (f *File) readMappings(ctx context.Context) error {
	for _, t := range f.translations() {
		if t.targets != nil || t.mappings == nil {
			continue
		}
		t.targets = map[string][]target{}
		for i, m := range t.mappings {
			own := &mappingTable{m, table.File{Path: m.File, Key: f.mappingKey(t, i)}}
			if err := own.read(ctx, t.targets); err != nil {
				return err
			}
		}
	}
	return nil
}

// mappingKey is the dotted key at which the spec has one of a translation's mappings.
func (f *File) mappingKey(t *translation, position int) string {
	key := "map." + t.role.String()
	if !f.Settings.Map.isZero() {
		key = f.Key + "." + key
	}
	if len(t.mappings) > 1 {
		key += fmt.Sprint(".", position)
	}
	return key
}

// of gives what an identifier becomes, until the next call.
func (t *translation) of(id string) ([]string, error) {
	t.ids = t.ids[:0]
	if t.mappings == nil {
		t.ids = append(t.ids, t.prefix+id)
		return t.ids, nil
	}
	targets := t.targets[id]
	if len(targets) > 1 {
		switch targets[1].table.Several {
		case "none":
			return nil, nil
		case "":
			return nil, ambiguity(id, targets[0], targets[1])
		}
	}
	for _, target := range targets {
		t.ids = append(t.ids, t.prefix+target.id)
	}
	return t.ids, nil
}

func ambiguity(id string, first, second target) error {
	place := fmt.Sprint("line ", first.line)
	if first.table != second.table {
		place += " of " + first.table.File
	}
	message := fmt.Sprintf("%.60q has two targets, %.60q here and %.60q on %s", id, second.id, first.id, place)
	return second.table.file.Ask(second.line, message,
		advice.If("a row holds for all targets").Set("several", "all"),
		advice.If("such rows are to be left out").Set("several", "none"))
}

// translator counts what one reading of a file could not translate.
type translator struct {
	*File
	kept int
	// first describes the first row that was left out, which is on firstLine.
	first     string
	firstLine int
	// firstKey is that of the mapping which lacks it.
	firstKey string
}

// lacks counts a row whose identifier has no target.
func (t *translator) lacks(line int, column *translation, id string) {
	t.Unmapped++
	if t.first == "" {
		t.firstKey = t.mappingKey(column, 0)
		var names []string
		for _, m := range column.mappings {
			names = append(names, filepath.Base(m.File))
		}
		t.firstLine = line
		t.first = fmt.Sprintf("the %s %.60q has no target in %s", column.role, id, strings.Join(names, ", "))
	}
}

func (t *translator) finish() error {
	switch {
	case t.Unmapped == 0:
	case t.kept == 0:
		return t.Problem(t.firstLine, "`map` leaves no row: %s%s", t.first, advice.Lines(t.firstKey,
			advice.If("the mapping runs from its second column to its first").Set("from", 2).Set("to", 1)))
	case t.firstLine > 0:
		t.notef("rows left out as unmapped, the first on line %d (%s): %d", t.firstLine, t.first, t.Unmapped)
	default:
		t.notef("rows left out as unmapped (%s): %d", t.first, t.Unmapped)
	}
	return nil
}

// translateEdges applies `map` and `prefix` to the ends of some edges.
func (f *File) translateEdges(read edgeSource) edgeSource {
	if !f.translates() {
		return read
	}
	return func(visit func(*Edge) error) error {
		t := translator{File: f}
		if err := read(func(e *Edge) error { return t.visitEdge(e, visit) }); err != nil {
			return err
		}
		return t.finish()
	}
}

func (t *translator) visitEdge(e *Edge, visit func(*Edge) error) error {
	var ends [2][]string
	own := [2]string{e.Head.ID, e.Tail.ID}
	for i, column := range t.translations() {
		var err error
		ends[i], err = column.of(own[i])
		if err != nil {
			return err
		}
		if len(ends[i]) == 0 {
			t.lacks(e.Line, column, own[i])
			return nil
		}
	}
	t.kept++
	for _, e.Head.ID = range ends[0] {
		for _, e.Tail.ID = range ends[1] {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	e.Head.ID, e.Tail.ID = own[0], own[1] // a reader may set an end once for several edges
	return nil
}

// translateNodes applies `map` and `prefix` to listed nodes. Those that a file of edges lists may be either end,
// and only its edges are counted and checked.
func (f *File) translateNodes(read func(func(Node) error) error, visit func(Node) error) error {
	if !f.translates() {
		return read(visit)
	}
	t, isTable := translator{File: f}, f.Purpose == NodeList
	err := read(func(n Node) error {
		own := n.ID
		for _, column := range f.translations() {
			ids, err := column.of(own)
			if err != nil && isTable {
				return err
			}
			if len(ids) == 0 && isTable {
				t.lacks(0, column, own)
			}
			for _, n.ID = range ids {
				t.kept++
				if err := visit(n); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.finish()
}
