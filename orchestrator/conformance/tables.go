package conformance

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// syntheticTables make a table of each kind. All tell the communities apart, and lack every twentieth node.
var syntheticTables = map[string]func(p *problem, nodes []int32) *sdk.Table{
	"bits": (*problem).bits, "numbers": (*problem).numbers,
	"similarity": (*problem).denseSimilarity, "sparse": (*problem).sparseSimilarity,
}

// writtenTables are those that the plugin reads. One that a param names, and that is of no known kind, has bits.
func (h *harness) writtenTables() []*wire.Table {
	if h.tables != nil || !h.plugin.Uses.Tables {
		return h.tables
	}
	named, onlyThese := h.plugin.NamedTables(json.RawMessage(h.params))
	var names []string
	for _, name := range named {
		names = append(names, name.Table)
	}
	if !onlyThese {
		names = slices.AppendSeq(names, maps.Keys(syntheticTables))
	}
	slices.Sort(names)
	var nodes []int32
	for node := range int32(h.problem.vectors.Rows) {
		if node%20 != 7 {
			nodes = append(nodes, node)
		}
	}
	for _, name := range slices.Compact(names) {
		build, known := syntheticTables[name]
		if !known {
			build = (*problem).bits
		}
		table := h.problem.renumbered(build(h.problem, nodes))
		h.tables = append(h.tables, &wire.Table{Name: name, Dir: h.disk.input("a table", table.Write)})
	}
	return h.tables
}

func attributeTable(nodes []int32, columns int, value func(node int32, column int) float32) *sdk.Table {
	a := &sdk.Attributes{Matrix: sdk.NewMatrix(len(nodes), columns)}
	for j := range columns {
		a.Columns.Append("c" + strconv.Itoa(j))
		for row, node := range nodes {
			a.Row(row)[j] = value(node, j)
		}
	}
	return &sdk.Table{Nodes: nodes, Attributes: a}
}

// bits has two columns for each community, one of which only some of its nodes have.
func (p *problem) bits(nodes []int32) *sdk.Table {
	return attributeTable(nodes, 2*p.vectors.Cols, func(node int32, column int) float32 {
		if p.vectors.Row(int(node))[column/2] > 1+float32(column%2)/10 {
			return 1
		}
		return 0
	})
}

func (p *problem) numbers(nodes []int32) *sdk.Table {
	return attributeTable(nodes, p.vectors.Cols, func(node int32, column int) float32 {
		if node%30 == 11 && column == 0 {
			return float32(math.NaN())
		}
		return p.vectors.Row(int(node))[column]
	})
}

// likeness is the cosine of two nodes' vectors.
func (p *problem) likeness(a, b int32) float32 {
	var product, ofA, ofB float64
	for j, x := range p.vectors.Row(int(a)) {
		y := p.vectors.Row(int(b))[j]
		product += float64(x * y)
		ofA += float64(x * x)
		ofB += float64(y * y)
	}
	return float32(product / math.Sqrt(ofA*ofB))
}

func (p *problem) denseSimilarity(nodes []int32) *sdk.Table {
	const mostNodes = 1000
	nodes = nodes[:min(len(nodes), mostNodes)]
	values := attributeTable(nodes, len(nodes), func(a int32, b int) float32 { return p.likeness(a, nodes[b]) })
	return &sdk.Table{Nodes: nodes, Similarity: &sdk.Similarity{Dense: &values.Attributes.Matrix}}
}

// sparseSimilarity lists the pairs within a community.
func (p *problem) sparseSimilarity(nodes []int32) *sdk.Table {
	sparse := &sdk.CSR{Cols: len(nodes), Start: []int64{0}}
	for _, node := range nodes {
		first, _ := slices.BinarySearch(nodes, node/community*community)
		for j := first; j < len(nodes) && nodes[j]/community == node/community; j++ {
			sparse.Index = append(sparse.Index, int32(j))
			sparse.Value = append(sparse.Value, p.likeness(node, nodes[j]))
		}
		sparse.Start = append(sparse.Start, int64(len(sparse.Index)))
	}
	return &sdk.Table{Nodes: nodes, Similarity: &sdk.Similarity{Sparse: sparse}}
}
