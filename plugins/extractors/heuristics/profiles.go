package heuristics

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// steps are the degrees from which an indicator is 1. With them a linear model can follow any curve.
var steps = []int32{1, 2, 3, 4, 6, 10, 20, 50}

// profiles has each node's degrees in every relation. A pair's features are the sum of a vector for each end, even if
// it is an edge, so that a linear model's score is a sum of a term for each end.
type profiles struct {
	graph *sdk.Graph
	// degrees has a row for each node and, at 2*relation, the edges that leave it; then those that arrive.
	// An edge without a direction leaves both its ends.
	degrees *sdk.CSR
	bySide  *sideDegrees
	names   npy.Strings
}

// The roles of an end. Each has its own run of columns: the degree in the pair's relation, the degree in all
// together, each as a logarithm and as steps, and then the logarithm for each relation and direction.
var roles = []string{"head", "tail", "either end"}

func profilesOf(g *sdk.Graph) *profiles {
	p, _ := sdk.Once(&g.Memo, func() (*profiles, error) {
		bySide := sdk.Revise(g, func(old *sideDegrees, changed []bool) *sideDegrees {
			return countSides(g, old, changed)
		})
		return &profiles{g, bySide.Transpose(), bySide, profileColumns(g.Schema)}, nil
	})
	return p
}

// sideDegrees is the transpose of [profiles.degrees].
type sideDegrees struct{ sdk.CSR }

// countSides counts the degrees in the changed relations, and takes the others from old.
func countSides(g *sdk.Graph, old *sideDegrees, changed []bool) *sideDegrees {
	table := &sideDegrees{sdk.CSR{Cols: g.NumNodes(), Start: []int64{0}}}
	if old != nil {
		table.Index, table.Value = make([]int32, 0, len(old.Index)*9/8), make([]float32, 0, len(old.Index)*9/8)
	}
	counts := make([]int32, g.NumNodes())
	addRow := func(lists ...[]int32) {
		row, start := table.Rows(), len(table.Index)
		if !changed[row/2] {
			nodes, degrees := old.Row(row)
			table.Index, table.Value = append(table.Index, nodes...), append(table.Value, degrees...)
		} else {
			table.Index = count(table.Index, counts, lists)
			for _, node := range table.Index[start:] {
				table.Value = append(table.Value, float32(counts[node]))
				counts[node] = 0
			}
		}
		table.Start = append(table.Start, int64(len(table.Index)))
	}
	for r, relation := range g.Relations {
		edges := g.Edges.Slice(g.Edges.Span(int32(r)))
		if relation.Symmetric {
			addRow(edges.Head, edges.Tail)
			addRow()
		} else {
			addRow(edges.Head)
			addRow(edges.Tail)
		}
	}
	return table
}

// count adds up the nodes of some lists, and appends each to found when it is first met.
func count(found, counts []int32, lists [][]int32) []int32 {
	for _, nodes := range lists {
		for _, node := range nodes {
			if counts[node] == 0 {
				found = append(found, node)
			}
			counts[node]++
		}
	}
	return found
}

func profileColumns(schema *sdk.Schema) (names npy.Strings) {
	for _, role := range roles {
		for _, what := range []string{"degree", "degree in all relations"} {
			names.Append(fmt.Sprintf("%s: log %s", role, what))
			for _, step := range steps {
				names.Append(fmt.Sprintf("%s: %s of %d or more", role, what, step))
			}
		}
		for _, relation := range schema.Relations {
			names.Append(fmt.Sprintf("%s: log out-degree in %s", role, relation.Name))
			names.Append(fmt.Sprintf("%s: log in-degree in %s", role, relation.Name))
		}
	}
	return names
}

// transform gives all features or else just the logarithms of the degrees in the pair's own relation.
func (p *profiles) transform(ctx context.Context, pairs sdk.Pairs, all bool) ([]sdk.Block, error) {
	table := &sdk.CSR{Cols: p.names.Len(), Start: make([]int64, 1, pairs.Len()+1)}
	var head, tail []entry
	describe := p.describeOwn
	if all {
		describe = p.describe
	}
	for row := range pairs.Len() {
		if row%(1<<16) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		t := pairs.At(row)
		role, own := p.roleOf(t.Relation, false)
		head = describe(head[:0], t.Head, role, own)
		role, own = p.roleOf(t.Relation, true)
		tail = describe(tail[:0], t.Tail, role, own)
		appendSum(table, head, tail)
	}
	return []sdk.Block{{Sparse: table, Columns: p.names}}, nil
}

// roleOf gives the role of one end of a relation, and its column of degrees.
func (p *profiles) roleOf(relation int32, isTail bool) (role int, own int32) {
	switch {
	case p.graph.Relations[relation].Symmetric:
		return 2, 2 * relation
	case isTail:
		return 1, 2*relation + 1
	}
	return 0, 2 * relation
}

type entry struct {
	column int32
	value  float32
}

// describeOwn appends the first of the features that describe does.
func (p *profiles) describeOwn(list []entry, node int32, role int, own int32) []entry {
	columns, degrees := p.degrees.Row(int(node))
	if k, found := slices.BinarySearch(columns, own); found {
		return append(list, entry{int32(role * p.names.Len() / len(roles)), log1p(degrees[k])})
	}
	return list
}

// describe appends the features of a node in a role, in ascending order. own is its column of degrees in the pair.
func (p *profiles) describe(list []entry, node int32, role int, own int32) []entry {
	columns, degrees := p.degrees.Row(int(node))
	var inOwn, inAll float32
	for k, column := range columns {
		inAll += degrees[k]
		if column == own {
			inOwn = degrees[k]
		}
	}
	at := int32(role * p.names.Len() / len(roles))
	for _, degree := range [2]float32{inOwn, inAll} {
		list = appendDegree(list, at, degree)
		at += 1 + int32(len(steps))
	}
	for k, column := range columns {
		list = append(list, entry{at + column, log1p(degrees[k])})
	}
	return list
}

// appendDegree appends the logarithm of a degree and its steps, in the columns from one on.
func appendDegree(list []entry, at int32, degree float32) []entry {
	if degree > 0 {
		list = append(list, entry{at, log1p(degree)})
	}
	for k := 0; k < len(steps) && degree >= float32(steps[k]); k++ {
		list = append(list, entry{at + 1 + int32(k), 1})
	}
	return list
}

// smallLogs spares the usual degrees their logarithm.
var smallLogs = func() []float32 {
	logs := make([]float32, 256)
	for n := range logs {
		logs[n] = float32(math.Log1p(float64(n)))
	}
	return logs
}()

func log1p(degree float32) float32 {
	if int(degree) < len(smallLogs) {
		return smallLogs[int(degree)]
	}
	return float32(math.Log1p(float64(degree)))
}

// appendSum adds a row that is the sum of two ascending lists.
func appendSum(table *sdk.CSR, a, b []entry) {
	for len(a) > 0 || len(b) > 0 {
		if len(a) == 0 || len(b) > 0 && b[0].column < a[0].column {
			a, b = b, a
		}
		next := a[0]
		a = a[1:]
		if len(b) > 0 && b[0].column == next.column {
			next.value = next.value + b[0].value
			b = b[1:]
		}
		table.Index, table.Value = append(table.Index, next.column), append(table.Value, next.value)
	}
	table.Start = append(table.Start, int64(len(table.Index)))
}
