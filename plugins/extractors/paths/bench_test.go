package paths

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// BenchmarkTransform times, on one thread and from the bare list of edges, the features of the
// pairs in the folders `list` and `grid` of LINKLAB_BENCH_FOLD, and leaves them there.
// bench/hetionet.py makes that folder. As in a run, the grid gets the columns of the list.
func BenchmarkTransform(b *testing.B) {
	root := os.Getenv("LINKLAB_BENCH_FOLD")
	if root == "" {
		b.Skip("LINKLAB_BENCH_FOLD is not set")
	}
	graphDir, params := npy.At(root), Plugin.New().(*Params)
	schema := sdk.ReadSchema(graphDir)
	var columns []npy.Strings
	for _, name := range []string{"list", "grid"} {
		dir := npy.At(filepath.Join(root, name))
		pairs := sdk.ReadPairs(dir)
		var blocks []sdk.Block
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var err error
				query := &sdk.Query{
					Graph: sdk.ReadGraph(schema, graphDir), Pairs: pairs, Training: columns == nil, Columns: columns,
				}
				blocks, err = params.Transform(b.Context(), query)
				if err != nil {
					b.Fatal(err)
				}
			}
		})
		sdk.WriteBlocks(dir, blocks)
		if dir.Err() != nil || graphDir.Err() != nil {
			b.Fatal(dir.Err(), graphDir.Err())
		}
		columns = []npy.Strings{blocks[0].Columns}
	}
}
