package linkmatrix

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

// Side is the heads or the tails of a relation, numbered by their place in Nodes. A one-sided relation has one Side,
// which stands for both.
type Side struct {
	// Nodes are those with a link on this side, and those without one that the side's table has.
	Nodes []int32
	// Links has a row for each node, which lists its partners on the other side.
	Links *sdk.CSR
	// Similarity is symmetric, with 1 on its diagonal. It has no rows if the side has no table.
	Similarity sdk.Matrix

	table *sdk.Table
}

// Partners lists the nodes of the other side that node i is linked to.
func (s *Side) Partners(i int) []int32 { return s.Links.Index[s.Links.Start[i]:s.Links.Start[i+1]] }

// Nearest lists the k other nodes that are most similar to node i, or fewer if no more are similar at all.
func (s *Side) Nearest(i, k int) []int32 {
	if s.table == nil {
		return nil
	}
	return likeness.Nearest(s.Similarity.Row(i), k, func(j int) bool { return j == i })
}

// oneSided says that a relation has no head and no tail, as among proteins that interact.
func oneSided(r *sdk.Relation) bool { return r.Symmetric && !r.TwoSided() }

// sidesOf finds the sides of a relation, without their similarities. They have no nodes if it has no edges.
func (p *Params) sidesOf(g *sdk.Graph, tables sdk.Tables, relation int32) (heads, tails *Side, err error) {
	r, edges := &g.Relations[relation], orientedEdges(g, relation)
	if edges.Len() == 0 {
		return &Side{}, &Side{}, nil
	}
	typedHeads, typedTails := g.Fitting(relation).Ends()
	hasEdge := likeness.Linked(g)
	newSide := func(param, name string, ends, fitting, opposite []int32) (*Side, error) {
		linked := distinct(ends)
		table, err := likeness.Covering(tables, name, linked)
		if err != nil && name != "" {
			return nil, problem.New("`%s: %s` does not fit the %ss of %q: %v; name another table, or leave it out",
				param, name, param, r.Name, err)
		}
		if table == nil {
			return &Side{Nodes: linked}, nil
		}
		// A table may hold nodes of all kinds. Types that come from edges say nothing of a node without any.
		belonging := slices.DeleteFunc(slices.Clone(table.Nodes), func(node int32) bool {
			return !has(fitting, node) && (hasEdge[node] || has(opposite, node))
		})
		return &Side{Nodes: distinct(linked, belonging), table: table}, nil
	}
	var tailErr error
	switch {
	case !oneSided(r):
		heads, err = newSide("head", p.Head, edges.Head, typedHeads, typedTails)
		tails, tailErr = newSide("tail", p.Tail, edges.Tail, typedTails, typedHeads)
	case p.Head != "" && p.Tail != "" && p.Head != p.Tail:
		err = problem.New("%q is symmetric, so `head` and `tail` must name the same table", r.Name)
	default:
		heads, err = newSide("head", cmp.Or(p.Head, p.Tail), edges.Head, typedHeads, typedTails)
		tails = heads
	}
	if err := cmp.Or(err, tailErr); err != nil {
		return nil, nil, err
	}
	link(heads, tails, edges)
	return heads, tails, nil
}

// orientedEdges lists a relation's edges from head to tail, and both ways if it is one-sided.
func orientedEdges(g *sdk.Graph, relation int32) (edges sdk.Triples) {
	for i, end := g.Edges.Span(relation); i < end; i++ {
		edge := g.Oriented(g.Edges.At(i))
		edges.Append(edge)
		if oneSided(&g.Relations[relation]) {
			edges.Append(sdk.Triple{Head: edge.Tail, Relation: relation, Tail: edge.Head})
		}
	}
	return edges
}

// link gives both sides their links.
func link(heads, tails *Side, edges sdk.Triples) {
	cells := make([]int64, edges.Len())
	for i := range cells {
		row, _ := slices.BinarySearch(heads.Nodes, edges.Head[i])
		column, _ := slices.BinarySearch(tails.Nodes, edges.Tail[i])
		cells[i] = int64(row)<<32 | int64(column)
	}
	cells = distinct(cells)
	links := &sdk.CSR{Cols: len(tails.Nodes), Start: make([]int64, len(heads.Nodes)+1)}
	for _, cell := range cells {
		links.Start[cell>>32+1]++
	}
	links.Allocate()
	for i, cell := range cells {
		links.Index[i], links.Value[i] = int32(cell), 1
	}
	heads.Links, tails.Links = links, links.Transpose()
}

// note tells the user where a side's similarity is lacking.
func (s *Side) note(report sdk.Reporter, method, nodes string) {
	switch {
	case s.table == nil:
		report.Logf("no similarity or attributes have the %s, so %s knows them by their links alone", nodes, method)
	case likeness.Covered(s.table, s.Nodes) < len(s.Nodes):
		report.Logf("%q lacks some %s, so %s knows those by their links alone", s.table.Name, nodes, method)
	}
}

func distinct[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

func has(sorted []int32, node int32) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
