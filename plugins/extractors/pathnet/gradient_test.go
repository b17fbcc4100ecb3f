package pathnet

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// untrained is a trainer whose weights are all random.
func untrained(t *testing.T, changes string, fit sdk.ExtractorFit) *trainer {
	t.Helper()
	trainer, err := sdktest.Params(t, Plugin, changes).(*Params).newTrainer(&fit)
	testkit.Must(t, err)
	r := parallel.Stream(7)
	for i := range trainer.weights {
		trainer.weights[i] += 0.1 * r.Normal()
	}
	return trainer
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 40, Edges: 60, Relations: 3, Symmetric: 1})
	tables := sdk.Tables{sdktest.RandomAttributes(1, "a", sdktest.Grid(g, 0, false).Grid.Anchors[5:], 3)}
	tr := untrained(t, `{"layers": 3}`, sdk.ExtractorFit{Graph: g, Tables: tables})
	blocks := map[string][]span{"inputs": {tr.inputs}}
	for query := range tr.Final {
		for row := range tr.queryRows {
			name := "query row " + string(rune('a'+row))
			blocks[name] = append(blocks[name], tr.queries.part(query*tr.queryRows+row, 1))
		}
	}
	for i, l := range tr.perLayer {
		for name, s := range map[string]span{"update": l.update, "norm": l.norm, "factors": l.factors, "pairs": l.pairs} {
			blocks[name+string(rune('0'+i))] = []span{s}
		}
	}
	p, links, reached := newPass(tr.network, tr.Budget), tr.links[:24], 0
	total, one := make([]float32, tr.size), tr.newGradient()
	loss := func(l link) float64 {
		p.hide(l)
		p.propagate(l.from, l.label)
		p.normalize(l.to, 8, parallel.Stream(1))
		return -float64(p.logShare(l.to))
	}
	for _, l := range links {
		loss(l)
		reached += number.OneIf(p.wasReached(l.to))
		p.lossGradient(one, l.to)
		one.addTo(total)
	}
	if reached == 0 || reached == len(links) {
		t.Fatalf("%d of the answers were reached, so a case is not tested", reached)
	}
	weights := slices.Clone(tr.weights)
	for name, spans := range blocks {
		// Along the gradient with random lengths, so that the slope stands clear of rounding.
		direction, r := make([]float32, tr.size), parallel.Stream(2)
		for _, s := range spans {
			for i := s.from; i < s.to; i++ {
				direction[i] = total[i] * r.Float32()
			}
		}
		length := sqrt(kernel.Dot(direction, direction))
		for _, s := range spans {
			for i := s.from; i < s.to; i++ {
				direction[i] = direction[i]/length + 0.02*r.Normal()
			}
		}
		const step = 2e-3
		slope := 0.0
		for _, sign := range []float32{1, -1} {
			kernel.Axpy(tr.weights, sign*step, direction)
			for _, l := range links {
				slope += float64(sign) * loss(l) / (2 * step)
			}
			copy(tr.weights, weights)
		}
		if want := float64(kernel.Dot(direction, total)); !(math.Abs(slope-want) <= 0.02*math.Abs(want)+2e-3) {
			t.Errorf("%s: the loss has the slope %.4f, and the gradient gives %.4f", name, slope, want)
		}
	}
}

func TestThinningKeepsEachShareOnAverage(t *testing.T) {
	shares, mean := []float32{0.5, 0.01, 0.002, 0.3, 0.09, 0, 0.098}, make([]float32, 7)
	const offsets = 1000
	for i := range offsets {
		thinned := slices.Clone(shares)
		thin(thinned, 0.1, (float32(i)+0.5)/offsets)
		kernel.Axpy(mean, 1.0/offsets, thinned)
		if slices.ContainsFunc(thinned, func(share float32) bool { return share > 0 && share < 0.1 }) {
			t.Fatalf("%v has a small share", thinned)
		}
	}
	for i, share := range shares {
		if math.Abs(float64(mean[i]-share)) > 2e-4 {
			t.Errorf("the share %v has the mean %v", share, mean[i])
		}
	}
}

// Skipping the slots without a gradient must give what the whole backward pass gives.
func TestSkippingInactiveSlotsLosesNothing(t *testing.T) {
	g := sdktest.Random(2, sdktest.Shape{Nodes: 60, Edges: 150, Relations: 2})
	tr := untrained(t, `{"layers": 4}`, sdk.ExtractorFit{Graph: g})
	p, one := newPass(tr.network, tr.Budget), tr.newGradient()
	gradientWith := func(others float32) []float32 {
		p.ask(tr.links[0])
		dLogits, total := slices.Repeat([]float32{others}, len(p.nodes)), make([]float32, tr.size)
		dLogits[p.reached-1], dLogits[p.reached/2] = 1, -1
		p.backward(one, dLogits, nil)
		one.addTo(total)
		return total
	}
	whole := gradientWith(1e-12)
	for i, got := range gradientWith(0) {
		if math.Abs(float64(got-whole[i])) > 1e-5 {
			t.Fatalf("weight %d has the gradient %v, and without skipping %v", i, got, whole[i])
		}
	}
}
