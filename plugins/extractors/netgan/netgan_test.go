package netgan

import (
	"math"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix/walktest"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) {
	walktest.Run(t, Plugin,
		`"iterations": 300, "every": 10, "batch": 64, "length": 4, "dim": 8, "units": 8, "critic_units": 8`,
		`"iterations": 5, "p": 2, "q": 0.5`)
}

func TestScoresAreTheCountsOfManyWalks(t *testing.T) {
	const shards = 2000
	g := sdktest.Graph("a b\nb c\nc d\nd e")
	p := sdktest.Params(t, Plugin, `{"length": 4, "dim": 3, "units": 3, "samples": 1024}`).(*params)
	tr := newTrainer(p, g.Neighbors(), parallel.NewTeam(1), 1)
	r := parallel.Stream(1)
	r.FillUniform(tr.generator.all, 1.5)
	tr.updateAverage(1)

	var counts [5][5]float64
	f := tr.workers[0].generatorPass
	for range shards {
		f.sampleRelaxed(&r, 1)
		for step := range p.Length - 1 {
			for walk, node := range f.walks[step] {
				counts[node][f.walks[step+1][walk]] += float64(tr.volume) / float64(shards*shardSize*(p.Length-1))
			}
		}
	}
	m, err := tr.matrix(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	grid := sdktest.Grid(g, 0, false)
	scores, err := m.Scores(t.Context(), 1, grid)
	for row, got := range scores {
		i, j := grid.At(row).Head, grid.At(row).Tail
		want := (counts[i][j] + counts[j][i]) / 2
		if err != nil || i != j && math.Abs(float64(got)-want) > 0.15*want+0.003 {
			t.Errorf("(%d, %d) scores %v, and is counted as %v (%v)", i, j, got, want, err)
		}
	}
}
