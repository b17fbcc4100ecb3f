package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// timeMatrices fits an extractor to links0.npy, links1.npy and so on, with the similarities heads.npy and tails.npy.
// It leaves the scores of all cells in scores0.npy and so on. The times include writing and reading the model.
func timeMatrices(ctx context.Context, method any, threads int, path string) (any, error) {
	dir := npy.At(path)
	heads, tails := readTable(dir, "heads", 0), readTable(dir, "tails", sdk.ReadMatrix(dir, "heads").Rows)
	tables, grid := sdk.Tables{heads, tails}, &sdk.Grid{Anchors: heads.Nodes, Candidates: tails.Nodes}
	models, err := os.MkdirTemp(dir.Path, "models")
	if err != nil {
		return nil, err
	}
	var seconds []float64
	for fold := 0; dir.Has(fmt.Sprint("links", fold)); fold++ {
		g := graphOf(sdk.ReadMatrix(dir, fmt.Sprint("links", fold)))
		call := sdk.Call{Model: &sdk.Model{Dir: npy.Create(filepath.Join(models, fmt.Sprint(fold)))}, Threads: threads}

		start := time.Now()
		if err := method.(sdk.Extractor).Fit(ctx, &sdk.ExtractorFit{Call: call, Graph: g, Tables: tables}); err != nil {
			return nil, err
		}
		scores, err := method.(sdk.Scorer).Score(ctx, &sdk.Query{Call: call, Graph: g, Pairs: sdk.Pairs{Grid: grid}})
		seconds = append(seconds, time.Since(start).Seconds())

		if err := cmp.Or(err, call.Model.Close()); err != nil {
			return nil, err
		}
		npy.Write(dir, fmt.Sprint("scores", fold), scores, len(heads.Nodes), len(tails.Nodes))
	}
	return seconds, dir.Err()
}

// readTable reads the similarity of some nodes that follow each other.
func readTable(dir *npy.Dir, name string, first int) *sdk.Table {
	table := &sdk.Table{Name: name, Similarity: &sdk.Similarity{Dense: new(sdk.ReadMatrix(dir, name))}}
	for row := range table.Similarity.Dense.Rows {
		table.Nodes = append(table.Nodes, int32(first+row))
	}
	return table
}

// graphOf numbers the heads first, and then the tails.
func graphOf(links sdk.Matrix) *sdk.Graph {
	g := &sdk.Graph{Schema: &sdk.Schema{
		Types: []string{"head", "tail"}, TypeSets: [][]int32{{0}, {1}},
		TypeSetOf: append(make([]int32, links.Rows), slices.Repeat([]int32{1}, links.Cols)...),
		Relations: []sdk.Relation{{Name: "binds", Joins: [][2]int32{{0, 1}}}},
	}}
	for cell, value := range links.Data {
		if value != 0 {
			g.Edges.Append(sdk.Triple{Head: int32(cell / links.Cols), Tail: int32(links.Rows + cell%links.Cols)})
		}
	}
	return g
}
