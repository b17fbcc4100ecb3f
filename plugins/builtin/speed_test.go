package builtin

import (
	"os"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// BenchmarkGridSpeedup compares a grid with the list of its pairs.
func BenchmarkGridSpeedup(b *testing.B) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 2000, Edges: 20_000, Relations: 4})
	grid := sdktest.Grid(g, 0, false)
	grid.Grid.Anchors = grid.Grid.Anchors[:64]
	list := grid.AsList()
	changes := map[string]string{
		"paths": "", "neighbors": "", "complex": `{"epochs": 1}`, "deepwalk": `{"walks": 1}`, "cell": `{"steps": 1}`,
	}
	for _, plugin := range All {
		params, ok := changes[plugin.Name]
		if !ok {
			continue
		}
		b.Run(plugin.Name, func(b *testing.B) {
			method := sdktest.Params(b, plugin, params)
			e := sdktest.FitExtractor(b, method, sdk.ExtractorFit{Graph: g})
			if _, scores := method.(sdk.Scorer); scores {
				benchtest.Compare(b, func() { e.Score(list) }, func() { e.Score(grid) })
			} else {
				benchtest.Compare(b, func() { e.Transform(list) }, func() { e.Transform(grid) })
			}
		})
	}
}

// BenchmarkFileSpeedup is here because the SDK, which is copied into new plugins, cannot import benchtest.
func BenchmarkFileSpeedup(b *testing.B) {
	source, target := npy.At(b.TempDir()), npy.At(b.TempDir())
	npy.Write(source, "x", make([]float32, 1<<18))
	source.Fail(os.Chmod(source.File("x.npy"), 0o444))
	reading := func(open func(string) *npy.Dir) func() {
		return func() {
			d := open(source.Path)
			kernel.Sum(npy.Read[float32](d, "x"))
			source.Fail(d.Close())
		}
	}
	b.Run("directories kept mapped", func(b *testing.B) { benchtest.Compare(b, reading(npy.At), reading(npy.Borrow)) })
	writing := func(write func(*npy.Dir, string, []float32, ...int)) func() {
		return func() {
			write(target, "x", npy.Read[float32](source, "x"))
			target.Fail(os.Remove(target.File("x.npy")))
		}
	}
	b.Run("hard links", func(b *testing.B) { benchtest.Compare(b, writing(npy.Write), writing(npy.Share)) })
	if source.Close() != nil || target.Err() != nil {
		b.Fatal(source.Err(), target.Err())
	}
}
