// Package graph holds graphs, pairs of nodes and labelled examples, and their files. It does not import gRPC.
package graph

import (
	"math"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Graph is what a method may learn from: it lacks every validation and test positive.
//
// A graph never changes once it is built: its arrays may be read-only mapped files, and its Memo keeps values
// derived from them. Every node and relation number in Edges is valid in the Schema. Pass it by pointer.
type Graph struct {
	*Schema
	// Edges are sorted and distinct. A symmetric relation has each edge once, with Head ≤ Tail.
	Edges Triples
	// Weights has one weight for each edge, or is nil if all are 1.
	Weights []float32
	// Times has the time from which each edge exists, or is nil if the data has none. Times are seconds since 1970,
	// or the file's own numbers. An edge without a time has [Undated].
	Times []float64
	Memo
	revisions *Revisions
}

// Undated is the time of an edge that has none.
var Undated = math.Inf(1)

// Schema holds the nodes and the relations, which are the same in all graphs of a dataset. Joins, and
// types that the data does not state, come from a graph's own edges.
// Nodes, types and relations are numbered in the order of their names, never of the input's lines.
type Schema struct {
	IDs       npy.Strings `json:"-"`
	Names     npy.Strings `json:"-"` // for each node; a name may be empty
	TypeSetOf []int32     `json:"-"` // for each node, its entry in TypeSets
	Types     []string    `json:"types"`
	TypeSets  [][]int32   `json:"type_sets"` // the distinct, non-empty, sorted sets of Types
	Relations []Relation  `json:"relations"`
}

// Relation is a kind of edge.
type Relation struct {
	// Name identifies the relation, as the data's files do.
	Name string `json:"name"`
	// Title is what people call it, if Name is a code: "treats" for CtD. Several relations may share one.
	Title     string `json:"title,omitempty"`
	Symmetric bool   `json:"symmetric"`
	// Inverse names the relation whose edge (tail, head) states the same fact, if there is one.
	// A directed relation whose edges are all mirrored names itself.
	Inverse string `json:"inverse,omitempty"`
	// Joins lists the (head type, tail type) pairs that the relation links; both ways if it is symmetric.
	Joins [][2]int32 `json:"joins"`
	// HeadTypes, if a symmetric relation only joins two sides such as drugs and diseases, are the types of the side
	// that counts as its heads.
	HeadTypes []int32 `json:"head_types,omitempty"`
	// Table names the table whose nearest neighbours its edges join, if they are no facts of the dataset. Such
	// relations come after all others, and are never predicted.
	Table string `json:"table,omitempty"`
	// Neighbors is how many nearest neighbours each node of that table is joined to.
	Neighbors int `json:"neighbors,omitempty"`
}

// Display is the relation as people are shown it: "treats (CtD)", or its name alone if it has no title.
func (r Relation) Display() string {
	if r.Title == "" || r.Title == r.Name {
		return r.Name
	}
	return r.Title + " (" + r.Name + ")"
}

// NumNodes is the number of nodes, with or without edges.
func (s *Schema) NumNodes() int { return len(s.TypeSetOf) }

// TypesOf lists a node's types.
func (s *Schema) TypesOf(node int32) []int32 { return s.TypeSets[s.TypeSetOf[node]] }

// Canonical is t as a list of edges holds it: the lower node first if its relation is symmetric.
func (s *Schema) Canonical(t Triple) Triple {
	if t.Head > t.Tail && s.Relations[t.Relation].Symmetric {
		t.Head, t.Tail = t.Tail, t.Head
	}
	return t
}

// Write stores the schema in d.
func (s *Schema) Write(d *npy.Dir) {
	d.WriteJSON("schema", s)
	npy.ShareStrings(d, "ids", s.IDs)
	npy.ShareStrings(d, "names", s.Names)
	npy.Share(d, "type_set", s.TypeSetOf)
}

// ReadSchema maps what [Schema.Write] stored.
func ReadSchema(d *npy.Dir) *Schema {
	s := &Schema{
		IDs: npy.ReadStrings(d, "ids"), Names: npy.ReadStrings(d, "names"), TypeSetOf: npy.Read[int32](d, "type_set"),
	}
	d.ReadJSON("schema", s)
	return s
}

// Find gives the position of the edge t, in either direction if its relation is symmetric.
func (g *Graph) Find(t Triple) (int, bool) { return g.Edges.Search(g.Canonical(t)) }

// Weight is the weight of edge i.
func (g *Graph) Weight(i int) float32 {
	if g.Weights == nil {
		return 1
	}
	return g.Weights[i]
}

// WriteEdges stores the edges with their weights and times in d. The schema is stored apart.
func (g *Graph) WriteEdges(d *npy.Dir) {
	g.Edges.Write(d, "")
	if g.Weights != nil {
		npy.Write(d, "weight", g.Weights)
	}
	if g.Times != nil {
		npy.Write(d, "time", g.Times)
	}
}

// ReadGraph maps what [Graph.WriteEdges] stored.
func ReadGraph(schema *Schema, edges *npy.Dir) *Graph {
	g := &Graph{Schema: schema, Edges: ReadTriples(edges, "")}
	if edges.Has("weight") {
		g.Weights = npy.Read[float32](edges, "weight")
	}
	if edges.Has("time") {
		g.Times = npy.Read[float64](edges, "time")
	}
	return g
}
