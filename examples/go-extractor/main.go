// Command linklab-plugin-neighborhood is an extractor in a module of its own. It describes a pair
// by the kinds of edge at each end, as a sparse block whose columns have names.
package main

import (
	"context"
	"math"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func main() {
	sdk.Serve(sdk.Plugin{
		Name:    "neighborhood",
		Summary: "How many edges of each relation the head and the tail have",
		Version: "1",
		New:     func() any { return &neighborhood{MinSupport: 5} },
	})
}

type neighborhood struct {
	MinSupport int `json:"min_support" jsonschema:"minimum=1" jsonschema_description:"Keep a column only if this many training pairs have it."`
}

// Fit counts the edges of each node in each relation.
func (*neighborhood) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	counts := sdk.NewMatrix(fit.Graph.NumNodes(), len(fit.Graph.Relations))
	for i := range fit.Graph.Edges.Len() {
		edge := fit.Graph.Edges.At(i)
		counts.Row(int(edge.Head))[edge.Relation]++
		counts.Row(int(edge.Tail))[edge.Relation]++
	}
	counts.Write(fit.Model.Dir, "counts")
	return nil
}

// Transform sets the head's counts beside the tail's.
func (n *neighborhood) Transform(ctx context.Context, query *sdk.Query) ([]sdk.Block, error) {
	counts := sdk.ReadMatrix(query.Model.Dir, "counts")
	table := &sdk.CSR{Cols: 2 * counts.Cols, Start: []int64{0}}
	for i := range query.Pairs.Len() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pair := query.Pairs.At(i)
		for side, node := range []int32{pair.Head, pair.Tail} {
			for relation, count := range counts.Row(int(node)) {
				if count > 0 {
					table.Index = append(table.Index, int32(side*counts.Cols+relation))
					table.Value = append(table.Value, float32(math.Log1p(float64(count))))
				}
			}
		}
		table.Start = append(table.Start, int64(len(table.Index)))
	}
	return []sdk.Block{{Sparse: table, Columns: columnNames(query.Graph), MinSupport: n.MinSupport}}, nil
}

func columnNames(g *sdk.Graph) (names npy.Strings) {
	for _, side := range []string{"head", "tail"} {
		for _, relation := range g.Relations {
			names.Append(side + " " + relation.Name)
		}
	}
	return names
}
