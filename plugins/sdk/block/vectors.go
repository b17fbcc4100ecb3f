package block

import (
	"fmt"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Vectors stand for the scores of some queries against all nodes. With the operator [Product], a score is the sum of
// the combination of the query's row and the node's. With [AbsDifference] or [SquaredDifference] it is minus that sum.
type Vectors struct {
	Queries, Nodes Matrix
	Operator       Operator
}

// WriteVectors stores vectors, which may be nil, as two tables that are named by the operator and "nodes".
func WriteVectors(d *npy.Dir, v *Vectors) {
	var tables []Embedding
	if v != nil {
		tables = []Embedding{{Name: string(v.Operator), Vectors: v.Queries}, {Name: "nodes", Vectors: v.Nodes}}
	}
	WriteEmbeddings(d, tables)
}

// ReadVectors maps what [WriteVectors] stored for so many queries and nodes.
func ReadVectors(d *npy.Dir, queries, nodes int) *Vectors {
	tables := ReadEmbeddings(d)
	if len(tables) == 0 {
		return nil
	}
	v := &Vectors{tables[0].Vectors, tables[len(tables)-1].Vectors, Operator(tables[0].Name)}
	switch {
	case v.Operator != Product && v.Operator != AbsDifference && v.Operator != SquaredDifference:
		d.Fail(fmt.Errorf("its vectors have the operator %q, where %s, %s or %s is due",
			v.Operator, Product, AbsDifference, SquaredDifference))
	case len(tables) != 2 || v.Queries.Rows != queries || v.Nodes.Rows != nodes ||
		v.Queries.Cols != v.Nodes.Cols || v.Nodes.Cols == 0:
		d.Fail(fmt.Errorf("its vectors must be two tables of one width, with rows for %d queries and for %d nodes",
			queries, nodes))
	default:
		return v
	}
	return nil
}

// WriteTerms stores a table with a row for each query, and a column for each node.
func WriteTerms(d *npy.Dir, terms Matrix) {
	WriteEmbeddings(d, []Embedding{{Name: "terms", Vectors: terms}})
}

// ReadTerms maps what [WriteTerms] stored for so many queries and nodes.
func ReadTerms(d *npy.Dir, queries, nodes int) Matrix {
	tables := ReadEmbeddings(d)
	if len(tables) != 1 || tables[0].Vectors.Rows != queries || tables[0].Vectors.Cols != nodes {
		d.Fail(fmt.Errorf("its terms must be one table, of %d queries by %d nodes", queries, nodes))
		return Matrix{}
	}
	return tables[0].Vectors
}
