package netgan

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix/walktest"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) {
	walktest.Run(t, Plugin,
		`"iterations": 600, "every": 20, "batch": 64, "length": 4, "dim": 8, "units": 8, "critic_units": 8`,
		`"iterations": 5, "critic_steps": 2, "p": 2, "q": 0.5`)
}

// Adam's first step moves each weight that has a gradient by its rate.
func TestLayersLearnAtTheirShareOfTheRates(t *testing.T) {
	p := sdktest.Params(t, Plugin, `{"length": 4, "lr": 0.1, "critic_lr": 0.2, "layer_lr_share": 0.25}`).(*params)
	graph := sdktest.Graph("a b\nb c\nc d").Neighbors()
	before, after := newTrainer(p, graph, parallel.NewTeam(1), 1), newTrainer(p, graph, parallel.NewTeam(1), 1)
	if err := after.iterate(t.Context(), 1, nil); err != nil {
		t.Fatal(err)
	}
	check := func(name string, from, to kernel.View, rate float64) {
		if step := floats.Distance(widen(flat(from)), widen(flat(to)), math.Inf(1)); math.Abs(step-rate) > 0.01*rate {
			t.Errorf("%s moved by up to %v, not %v", name, step, rate)
		}
	}
	check("the generator's up", before.generator.up, after.generator.up, 0.1)
	check("the generator's down", before.generator.down, after.generator.down, 0.1)
	check("the generator's LSTM", before.generator.lstm, after.generator.lstm, 0.025)
	check("the critic's down", before.critic.down, after.critic.down, 0.2)
	check("the critic's LSTM", before.critic.lstm, after.critic.lstm, 0.05)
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
