package sdktest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk"
)

// Attributes builds a table from the rows of some nodes, by their identifiers. Its columns are c0, c1 and so on.
func Attributes(g *sdk.Graph, name string, rows map[string][]float32) *sdk.Table {
	nodes, values := packRows(g, rows)
	return attributeTable(name, nodes, values)
}

// Similarity builds a dense table from the rows of some nodes. The columns are in the order of the identifiers.
func Similarity(g *sdk.Graph, name string, rows map[string][]float32) *sdk.Table {
	nodes, values := packRows(g, rows)
	return &sdk.Table{Name: name, Nodes: nodes, Similarity: &sdk.Similarity{Dense: &values}}
}

// RandomAttributes draws standard normal attributes for some ascending nodes.
func RandomAttributes(seed uint64, name string, nodes []int32, columns int) *sdk.Table {
	random := rand.New(rand.NewPCG(seed, 1))
	values := sdk.NewMatrix(len(nodes), columns)
	for i := range values.Data {
		values.Data[i] = float32(random.NormFloat64())
	}
	return attributeTable(name, nodes, values)
}

// RandomSimilarity draws a dense, symmetric similarity from 0 to 1 for some ascending nodes. Its diagonal is 1.
func RandomSimilarity(seed uint64, name string, nodes []int32) *sdk.Table {
	random := rand.New(rand.NewPCG(seed, 2))
	values := sdk.NewMatrix(len(nodes), len(nodes))
	for i := range nodes {
		values.Row(i)[i] = 1
		for j := range i {
			values.Row(i)[j] = random.Float32()
			values.Row(j)[i] = values.Row(i)[j]
		}
	}
	return &sdk.Table{Name: name, Nodes: nodes, Similarity: &sdk.Similarity{Dense: &values}}
}

// Sparse is a table with a dense similarity in the sparse form, which leaves out the zeros.
func Sparse(t *sdk.Table) *sdk.Table {
	sparse := &sdk.CSR{Cols: len(t.Nodes), Start: []int64{0}}
	for i := range t.Nodes {
		for j, value := range t.Similarity.Dense.Row(i) {
			if value != 0 {
				sparse.Index = append(sparse.Index, int32(j))
				sparse.Value = append(sparse.Value, value)
			}
		}
		sparse.Start = append(sparse.Start, int64(len(sparse.Index)))
	}
	return &sdk.Table{Name: t.Name, Nodes: t.Nodes, Similarity: &sdk.Similarity{Sparse: sparse}}
}

func packRows(g *sdk.Graph, rows map[string][]float32) (nodes []int32, values sdk.Matrix) {
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		nodes = append(nodes, Node(g, id))
		values.Data = append(values.Data, rows[id]...)
		values.Rows++
		values.Cols = len(rows[id])
	}
	if len(values.Data) != values.Rows*values.Cols {
		panic("sdktest: the rows differ in length")
	}
	return nodes, values
}

func attributeTable(name string, nodes []int32, values sdk.Matrix) *sdk.Table {
	attributes := &sdk.Attributes{Matrix: values}
	for column := range values.Cols {
		attributes.Columns.Append("c" + strconv.Itoa(column))
	}
	return &sdk.Table{Name: name, Nodes: nodes, Attributes: attributes}
}
