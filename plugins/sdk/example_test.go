package sdk_test

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// popularity is an extractor with one param.
type popularity struct {
	Scale float32 `json:"scale" jsonschema:"exclusiveMinimum=0" jsonschema_description:"Multiplies each degree."`
}

func (*popularity) Fit(context.Context, *sdk.ExtractorFit) error { return nil }

func (p *popularity) Transform(_ context.Context, query *sdk.Query) ([]sdk.Block, error) {
	table := sdk.NewMatrix(query.Pairs.Len(), 1)
	for i := range table.Data {
		table.Data[i] = p.Scale * float32(query.Graph.Neighbors().Degree(query.Pairs.At(i).Tail))
	}
	return []sdk.Block{{Dense: &table}}, nil
}

var plugin = sdk.Plugin{
	Name:    "popularity",
	Summary: "The degree of the tail",
	Version: "1",
	New:     func() any { return &popularity{Scale: 1} },
}

// A plugin's main function is one call.
func ExampleServe() {
	sdk.Serve(plugin)
}

func ExampleExtractor() {
	graph := sdktest.Graph("aspirin treats pain \n morphine treats pain \n insulin treats diabetes")
	params, _ := plugin.Params(`{"scale": 10}`)
	pairs := sdktest.List(
		sdktest.Triple(graph, "insulin", "treats", "pain"),
		sdktest.Triple(graph, "aspirin", "treats", "diabetes"),
	)
	blocks, _ := params.(sdk.Extractor).Transform(context.Background(), &sdk.Query{Graph: graph, Pairs: pairs})
	fmt.Println(blocks[0].Dense.Data)
	// Output: [20 10]
}

func ExampleFactored() {
	vectors := sdk.Matrix{Rows: 3, Cols: 2, Data: []float32{1, 2, 3, 4, 5, 6}}
	grid := &sdk.Grid{Anchors: []int32{0}, Candidates: []int32{1, 2}}
	block := sdk.Block{Factored: &sdk.Factored{
		Left: vectors, LeftIndex: grid.Anchors,
		Right: vectors, RightIndex: grid.Candidates,
		Operator: sdk.Product, Grid: true,
	}}
	row := make([]float32, block.Width())
	for i := range block.Rows() {
		block.Row(i, row)
		fmt.Println(row)
	}
	// Output:
	// [3 8]
	// [5 12]
}

func ExampleOnce() {
	type index struct{ edges int }
	graph := sdktest.Graph("a b \n b c")
	for range 2 {
		kept, _ := sdk.Once(&graph.Memo, func() (index, error) {
			fmt.Println("building")
			return index{graph.Edges.Len()}, nil
		})
		fmt.Println(kept.edges)
	}
	// Output:
	// building
	// 2
	// 2
}
