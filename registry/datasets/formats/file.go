// Package formats has a reader for each kind of file. All of them hand out the same edges and nodes,
// as text, and know nothing of how these become a graph.
package formats

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/registry/datasets/table"
)

// Link is the relation of a file that names none.
const Link = "link"

// Edge is a statement of a file. Its texts share memory with the file's other rows: clone what is kept.
type Edge struct {
	// Row holds the file's own cells, under File.Header.
	table.Row
	Head, Tail Node
	Relation   string // empty if the file names none
	Weight     float32
	Time       float64  // NaN if there is none
	Dated      bool     // the time is a date, in seconds
	Documents  []string // those in which the ends occur together
	Class      Class
}

// newEdge is a true edge of weight 1 without a time.
func newEdge() *Edge { return &Edge{Weight: 1, Time: math.NaN()} }

// Class says what a row holds of its edge.
type Class uint8

// The classes.
const (
	True Class = iota
	False
	Unknown
)

// Node is an identifier, with whatever else the file says of it.
type Node struct {
	ID, Name string
	// Types are separated by "|".
	Types string
	// Source is the vocabulary of the identifier.
	Source string
	// Line is that of a node in a table of nodes.
	Line int
}

// Purpose is what a file is read for.
type Purpose int

// The purposes.
const (
	Graph     Purpose = iota // all edges
	Split                    // the edges of a given split
	Examples                 // labels, external pairs, negatives
	NodeList                 // names and types
	TypePairs                // the types that relations may join
)

// File is an input on its way to being read.
type File struct {
	table.File
	Settings Input
	// Role is the file's key in the spec.
	Role string
	// Shared is the layout that the spec gives for the whole dataset.
	Shared  Layout
	Purpose Purpose
	// Like is the dataset's first file of edges. Its names for the ends hold in this file too, and its
	// order of columns in a split without a header.
	Like *File
	// OptionalLabel says that the column which Shared names for labels may be that of another file.
	OptionalLabel bool
	// LabelByNameOnly says that labels matter too little to look for them under other names.
	LabelByNameOnly bool
	// DropGeneric leaves out the statements about generic concepts.
	DropGeneric bool
	// Identifiers is the dataset's key of that name.
	Identifiers string
	// EarlierRules reads the file as it was read before there were questions.
	EarlierRules bool

	// Format and Companions, the files that are read with this one, are set by Detect.
	Format     string
	Companions map[string]table.File
	// members are the files of the archive that this one is in.
	members []string
	// translated is made at its first use.
	translated []*translation

	Findings
}

// Findings are what a reader learned of its file.
type Findings struct {
	// Description says how the file was understood.
	Description string
	// Header names the cells of the rows.
	Header []string
	// ValueName is the header of the values in a list of pairs, in small letters and without punctuation.
	ValueName string
	// Counted says that weights are counts of mentions, which add up.
	Counted bool
	// GuessedDocuments has the titles of the columns that were taken for documents by their names alone.
	GuessedDocuments string
	// Symmetric lists the relations that the format defines as symmetric.
	Symmetric []string
	Notes     []string
	// Filtered counts the rows that `where` or `missing` left out, and Unmapped those that `map` did.
	Filtered, Unmapped int

	columns *columns
	survey  *survey
	// measured is nil unless the file is a matrix that seems to hold measurements.
	measured *measurement
	// sides are the heads and the tails of a matrix.
	sides [2][]Node
	// filtersRows says that `where` is being applied.
	filtersRows bool
}

func (f *File) notef(format string, args ...any) {
	f.Notes = append(f.Notes, filepath.Base(f.Name())+": "+fmt.Sprintf(format, args...))
}

// noteCount notes how many times something happened, if it did.
func (f *File) noteCount(count int, what string) {
	if count > 0 {
		f.notef("%s: %d", what, count)
	}
}

// edgeSource reads a file's statements.
type edgeSource func(visit func(*Edge) error) error

// withSharedRows adds to a file's layout the dataset's keys about its text and rows. Identifiers are translated
// alike in all files, while `encoding` and `where` are those of the edges.
func (f *File) withSharedRows(own Layout) Layout {
	if f.Purpose != TypePairs {
		own.Prefix = cmp.Or(own.Prefix, f.Shared.Prefix)
		if own.Map.isZero() {
			own.Map = f.Shared.Map
		}
	}
	if f.Purpose <= Split {
		own.Encoding = cmp.Or(own.Encoding, f.Shared.Encoding)
		if own.Where == nil {
			own.Where = f.Shared.Where
		}
	}
	return own
}

// Edges visits the file's statements. The visitor must not keep the Edge.
func (f *File) Edges(ctx context.Context, visit func(*Edge) error) error {
	r, err := f.reader()
	if r.edges == nil {
		return cmp.Or(err, f.Problem(0, "a file of the format %s holds no edges; give it as `nodes`", f.Format))
	}
	f.Findings = Findings{}
	if err := f.readMappings(ctx); err != nil {
		return err
	}
	read := func(visit func(*Edge) error) error { return r.edges(ctx, f, visit) }
	return f.translateEdges(f.filterEdges(read))(f.eachUnweighted(visit))
}

// Nodes visits the nodes that the file lists.
func (f *File) Nodes(ctx context.Context, visit func(Node) error) error {
	r, err := f.reader()
	if r.nodes == nil {
		return cmp.Or(err,
			f.Problem(0, "a file of the format %s is no list of nodes; `nodes` takes a table of id, name and types", f.Format))
	}
	if err := f.readMappings(ctx); err != nil {
		return err
	}
	f.Filtered, f.Unmapped = 0, 0
	err = f.translateNodes(func(visit func(Node) error) error { return r.nodes(ctx, f, visit) }, visit)
	if err == nil && f.Purpose == NodeList && f.Settings.Where != nil && !f.filtersRows {
		return f.Problem(0, "`where` does not apply to the format %s; `node_types` picks nodes by type", f.Format)
	}
	return err
}

// HasNodes reports whether a file of edges also lists nodes.
func (f *File) HasNodes() bool {
	_, has := f.Companions[nodesCompanion]
	return f.Purpose <= Split && (has || slices.Contains([]string{"npz", "ntriples", "sif"}, f.Format))
}

// OnlyAnnotates reports whether the nodes that the file lists are part of the graph only if they have
// an edge. MRSTY lists all of the UMLS, and RDF has labels for its relations too. Where heads and tails are
// translated apart, only an edge shows which of the two a node is.
func (f *File) OnlyAnnotates() bool {
	return f.Format == "mrsty" || f.Format == "ntriples" || f.translatesEndsApart()
}
