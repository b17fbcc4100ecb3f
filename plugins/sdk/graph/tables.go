package graph

import (
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Table is what is known about some nodes apart from their edges: their attributes, or their similarities.
// Exactly one of Attributes and Similarity is set.
//
// A table is the same in all folds, and also has rows for nodes that a fold holds out. It never changes once it is
// built: its arrays may be read-only mapped files, and its Memo keeps values derived from them. Pass it by pointer.
type Table struct {
	// Name is the table's key under `dataset.attributes` or `dataset.similarities`. No two tables share one.
	Name string
	// Nodes are those that have a row, in ascending order. Row i is about Nodes[i].
	Nodes      []int32
	Attributes *Attributes
	Similarity *Similarity
	Memo
}

// Attributes has a row of numbers for each node of its table. A missing value is NaN. A bit is 0 or 1, and a category
// is a column of bits for each of its values.
type Attributes struct {
	Columns npy.Strings
	block.Matrix
}

// Similarity is a square matrix, whose rows and columns both stand for the nodes of its table. Higher is more alike.
// It need not be symmetric, and has no NaN. Exactly one of Dense and Sparse is set; what Sparse leaves out is 0.
type Similarity struct {
	Dense  *block.Matrix
	Sparse *block.CSR
}

// Row writes row i into dst, which has a place for each node of the table.
func (s *Similarity) Row(i int, dst []float32) {
	block.Block{Dense: s.Dense, Sparse: s.Sparse}.Row(i, dst)
}

// At is the similarity of row i to row j.
func (s *Similarity) At(i, j int) float32 {
	if s.Dense != nil {
		return s.Dense.Row(i)[j]
	}
	columns, values := s.Sparse.Row(i)
	if k, found := slices.BinarySearch(columns, int32(j)); found {
		return values[k]
	}
	return 0
}

// RowOf finds the row of a node, if it has one.
func (t *Table) RowOf(node int32) (row int, found bool) { return slices.BinarySearch(t.Nodes, node) }

// Tables are the tables of a call, in the order of their names.
type Tables []*Table

// Named is the table of that name, or nil.
func (ts Tables) Named(name string) *Table {
	if at := slices.IndexFunc(ts, func(t *Table) bool { return t.Name == name }); at >= 0 {
		return ts[at]
	}
	return nil
}

// Write stores the table in d, without its name. Arrays that are whole mapped files are linked, not copied.
func (t *Table) Write(d *npy.Dir) {
	npy.Share(d, "nodes", t.Nodes)
	switch {
	case t.Attributes != nil:
		npy.ShareStrings(d, "columns", t.Attributes.Columns)
		npy.Share(d, "attributes", t.Attributes.Data, t.Attributes.Rows, t.Attributes.Cols)
	case t.Similarity.Dense != nil:
		npy.Share(d, "similarity", t.Similarity.Dense.Data, len(t.Nodes), len(t.Nodes))
	default:
		npy.Share(d, "start", t.Similarity.Sparse.Start)
		npy.Share(d, "index", t.Similarity.Sparse.Index)
		npy.Share(d, "value", t.Similarity.Sparse.Value)
	}
}

// ReadTable maps what [Table.Write] stored.
func ReadTable(name string, d *npy.Dir) *Table {
	t := &Table{Name: name, Nodes: npy.Read[int32](d, "nodes")}
	rows := 0
	switch {
	case d.Has("attributes"):
		t.Attributes = &Attributes{npy.ReadStrings(d, "columns"), block.ReadMatrix(d, "attributes")}
		rows = t.Attributes.Rows
	case d.Has("similarity"):
		t.Similarity = &Similarity{Dense: new(block.ReadMatrix(d, "similarity"))}
		rows = t.Similarity.Dense.Rows
	default:
		t.Similarity = &Similarity{Sparse: &block.CSR{
			Cols:  len(t.Nodes),
			Start: npy.Read[int64](d, "start"),
			Index: npy.Read[int32](d, "index"),
			Value: npy.Read[float32](d, "value"),
		}}
		rows = t.Similarity.Sparse.Rows()
	}
	if rows != len(t.Nodes) {
		d.Fail(fmt.Errorf("%s has %d rows for %d nodes", d.Path, rows, len(t.Nodes)))
	}
	return t
}
