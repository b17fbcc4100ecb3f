package netgan

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// The oracle here is both networks as their definition reads: in float64, one walk at a time, on
// one-hot rows, and differentiated by finite differences alone.

var small = shape{nodes: 5, length: 3, dim: 2, units: 3, criticUnits: 2}

// plain reads a network's views from other weights, which are laid out as all is.
type plain struct {
	all     []float32
	weights []float64
}

func (p plain) times(v kernel.View, x []float64) []float64 {
	own, y := p.weights[cap(p.all)-cap(v.Data):], make([]float64, v.Rows)
	for i := range y {
		for j, value := range x {
			y[i] += own[i*v.RowStep+j*v.ColStep] * value
		}
	}
	return y
}

func (p plain) layer(v kernel.View, inputs ...[]float64) []float64 {
	return p.times(v, append(slices.Concat(inputs...), 1))
}

func (p plain) lstm(v kernel.View, x, hidden, memory []float64) {
	sums, n := p.layer(v, x, hidden), len(memory)
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	for k := range memory {
		memory[k] = sigmoid(sums[n+k])*memory[k] + sigmoid(sums[k])*math.Tanh(sums[3*n+k])
		hidden[k] = sigmoid(sums[2*n+k]) * math.Tanh(memory[k])
	}
}

func (p plain) rating(c *critic, rows []float64) float64 {
	hidden, memory := make([]float64, small.criticUnits), make([]float64, small.criticUnits)
	for row := range slices.Chunk(rows, small.nodes) {
		p.lstm(c.lstm, p.times(c.down, row), hidden, memory)
	}
	return p.times(c.output, hidden)[0]
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, value := range x {
		wide[i] = float64(value)
	}
	return wide
}

func tanh(x []float64) []float64 {
	for i := range x {
		x[i] = math.Tanh(x[i])
	}
	return x
}

func oneHot(walks walkSet, walk int) []float64 {
	rows := make([]float64, small.length*small.nodes)
	for t := range walks {
		rows[t*small.nodes+int(walks[t][walk])] = 1
	}
	return rows
}

// randomNetworks have weights large enough to bend every activation.
func randomNetworks(r *parallel.Rand) (*generator, *critic) {
	g := small.newGenerator()
	c := small.newCritic()
	r.FillUniform(g.all, 1)
	r.FillUniform(c.all, 1.5)
	for _, table := range []kernel.View{g.up, g.down, c.down} {
		for k := range table.Rows {
			clear(table.Row(k)[small.nodes:])
		}
	}
	return g, c
}

func checkGradient(t *testing.T, got []float32, loss func([]float64) float64, weights []float32) {
	t.Helper()
	want := fd.Gradient(nil, loss, widen(weights), &fd.Settings{Formula: fd.Central, Step: 1e-4})
	largest := floats.Norm(want, math.Inf(1))
	if largest < 1e-3 {
		t.Fatalf("the gradient is only %v", largest)
	}
	for i := range want {
		if math.Abs(float64(got[i])-want[i]) > 2e-3*math.Abs(want[i])+5e-5*largest {
			t.Errorf("weight %d has the gradient %v, not %v", i, got[i], want[i])
		}
	}
}

func TestCriticGradient(t *testing.T) {
	r := parallel.Stream(1)
	_, c := randomNetworks(&r)
	tr := criticBatch{
		real: make(walkSet, small.length), fake: make(walkSet, small.length), share: 1.0 / shardSize, penalty: 10,
	}
	for walk := range shardSize {
		tr.interpolation[walk] = r.Float32()
		for step := range small.length {
			tr.real[step][walk], tr.fake[step][walk] = int32(r.IntN(small.nodes)), int32(r.IntN(small.nodes))
		}
	}
	tr.gram = kernel.Shape(make([]float32, small.dim*small.dim), small.dim, small.dim)
	kernel.Gemm(tr.gram, c.down, c.down.T())
	loss := func(weights []float64) (total float64) {
		rating := func(rows []float64) float64 { return plain{c.all, weights}.rating(c, rows) }
		for walk, interpolation := range tr.interpolation {
			real, fake := oneHot(tr.real, walk), oneHot(tr.fake, walk)
			total += rating(fake) - rating(real)
			floats.Scale(1-float64(interpolation), real)
			floats.AddScaled(real, float64(interpolation), fake)
			slope := fd.Gradient(nil, rating, real, &fd.Settings{Formula: fd.Central, Step: 1e-4})
			total += 10 * math.Pow(floats.Norm(slope, 2)-1, 2)
		}
		return total / shardSize
	}
	j := newCriticPass(small, c)
	j.differentiate(small.newCritic(), &tr) // what a pass leaves behind must not reach the next
	got := small.newCritic()
	distance, penalty := j.differentiate(got, &tr)
	if want := loss(widen(c.all)); math.Abs(penalty-distance-want) > 1e-4*want {
		t.Errorf("the loss is %v, not %v", penalty-distance, want)
	}
	checkGradient(t, got.all, loss, c.all)
}

// relaxed makes one walk from given noise. Each choice is one-hot, plus how far its softmax has
// moved from that in anchors; it returns the rows and the softmaxes.
func (p plain) relaxed(
	g *generator, noise []float64, gumbels [][]float64, temperature float64, anchors [][]float64,
) (rows []float64, soft [][]float64) {
	seed := tanh(p.layer(g.fromNoise, noise))
	hidden := tanh(p.layer(g.toHidden, seed))
	memory := tanh(p.layer(g.toMemory, seed))
	input := make([]float64, small.dim)
	for t, gumbel := range gumbels {
		p.lstm(g.lstm, input, hidden, memory)
		y := p.layer(g.up.ColRange(0, small.nodes).T(), hidden)
		for node := range y {
			y[node] = math.Exp((y[node] + gumbel[node]) / temperature)
		}
		floats.Scale(1/floats.Sum(y), y)
		row, anchor := make([]float64, small.nodes), y
		if anchors != nil {
			anchor = anchors[t]
		}
		floats.SubTo(row, y, anchor)[floats.MaxIdx(anchor)]++
		rows, soft = append(rows, row...), append(soft, y)
		input = p.times(g.down, row)
	}
	return rows, soft
}

func TestGeneratorGradient(t *testing.T) {
	const temperature = 1.7
	r := parallel.Stream(2)
	g, c := randomNetworks(&r)
	f := newGeneratorPass(small, g)
	j := newCriticPass(small, c)
	got := small.newGenerator()
	f.differentiate(small.newGenerator(), j, &r, temperature, 1) // what a pass leaves behind must not reach the next
	replay := r
	f.differentiate(got, j, &r, temperature, 1.0/shardSize)

	var noises [shardSize][]float64
	var gumbels, anchors [shardSize][][]float64
	for i := range noiseDim * shardSize {
		noises[i%shardSize] = append(noises[i%shardSize], float64(replay.Normal()))
	}
	for i := range small.length * shardSize {
		gumbel := make([]float32, small.nodes)
		kernel.AddGumbel(gumbel, replay.Uint64())
		gumbels[i%shardSize] = append(gumbels[i%shardSize], widen(gumbel))
	}
	for walk := range shardSize {
		var rows []float64
		rows, anchors[walk] = plain{g.all, widen(g.all)}.relaxed(g, noises[walk], gumbels[walk], temperature, nil)
		if !slices.Equal(rows, oneHot(f.walks, walk)) {
			t.Fatalf("walk %d differs", walk)
		}
	}
	criticPass := plain{c.all, widen(c.all)}
	checkGradient(t, got.all, func(weights []float64) (total float64) {
		for walk := range shardSize {
			rows, _ := plain{g.all, weights}.relaxed(g, noises[walk], gumbels[walk], temperature, anchors[walk])
			total -= criticPass.rating(c, rows) / shardSize
		}
		return total
	}, g.all)
}
