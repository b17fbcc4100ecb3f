package skipgram

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/nodevectors/vectortest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractors(t *testing.T) {
	t.Run("deepwalk", func(t *testing.T) { vectortest.Run(t, DeepWalk, `{"dim": 16}`) })
	t.Run("node2vec", func(t *testing.T) {
		vectortest.Run(t, Node2Vec, `{"dim": 21, "p": 4, "q": 0.5, "negatives": 7}`)
	})
	t.Run("line", func(t *testing.T) { vectortest.Run(t, Line, `{"dim": 21}`) })
}

// All chunks of a round move each hub, and without damping their sum diverges.
func TestHubsStaySteady(t *testing.T) {
	const leaves, groups, hubsPerGroup = 9000, 3, 10
	g := &sdk.Graph{Schema: &sdk.Schema{TypeSetOf: make([]int32, leaves+groups*hubsPerGroup)}}
	hub := func(group, i int32) int32 { return leaves + group%groups*hubsPerGroup + i%hubsPerGroup }
	for leaf := range int32(leaves) {
		g.Edges.Append(sdk.Triple{Head: leaf, Tail: hub(leaf, leaf/3)})
		g.Edges.Append(sdk.Triple{Head: leaf, Tail: hub(leaf, leaf/30)})
	}
	e := sdktest.FitExtractor(t, sdktest.Params(t, DeepWalk, `{"dim": 16, "walks": 3, "window": 10}`),
		sdk.ExtractorFit{Graph: g})
	if s := e.Score(sdktest.List(sdk.Triple{Tail: hub(0, 5)}, sdk.Triple{Tail: hub(1, 5)})); s[0] < s[1]+0.2 {
		t.Errorf("a leaf scores %v with a hub of its own group, and %v with another", s[0], s[1])
	}
}

func TestStarReachesItsOptimum(t *testing.T) {
	const leaves, negatives, chunks = 9000, 5, 1200
	g := &sdk.Graph{Schema: &sdk.Schema{TypeSetOf: make([]int32, 1+leaves)}}
	for leaf := range int32(leaves) {
		g.Edges.Append(sdk.Triple{Tail: 1 + leaf})
	}
	sampler := newEdgeSampler(g.Neighbors())
	tr := newTrainer(parallel.NewTeam(1), 1, sampler.frequencies, 16, negatives, false)
	if err := errors.Join(tr.start(t.Context(), sampler.frequencies),
		tr.run(t.Context(), 0, chunks, schedule{0.1, chunks}, sampler.plan)); err != nil {
		t.Fatal(err)
	}
	vectors, contexts := tr.finish()
	var mean float64
	for leaf := 1; leaf <= leaves; leaf++ {
		mean += float64(kernel.Dot(vectors.Row(0), contexts.Row(leaf))) / leaves
	}
	// The best logit sets the odds of a leaf being the hub's neighbour against its being noise.
	leafNoise := math.Pow(leaves, 0.25) / (1 + math.Pow(leaves, 0.25))
	if want := -math.Log(negatives * leafNoise); math.Abs(mean-want) > 0.15 {
		t.Errorf("the mean logit is %.2f, not %.2f", mean, want)
	}
}

func TestPairsFollowTheWindow(t *testing.T) {
	const length, window, rounds = 12, 4, 4000
	team := parallel.NewTeam(1)
	frequencies := slices.Repeat([]float32{1.0 / length}, length)
	walk := make([]int32, length)
	for i := range walk {
		walk[i] = int32(i)
	}
	c := newTrainer(team, 1, frequencies, 16, 5, false).chunks[0]
	var counts [length][length]float64
	for round := range rounds {
		c.reset(round)
		(&walkParams{Window: window}).planWalk(c, walk, slices.Repeat([]float32{1}, length))
		from := int32(0)
		for i, centre := range c.centres {
			for _, input := range c.inputs[from:c.ends[i]] {
				counts[c.rows[centre]-length][c.rows[input]]++
			}
			from = c.ends[i]
		}
	}
	for i := range length {
		for j := range length {
			want := max(window+1-math.Abs(float64(i-j)), 0) / window
			if i == j {
				want = 0
			}
			if got := counts[i][j] / rounds; math.Abs(got-want) > 0.04 {
				t.Errorf("%d meets %d in %v of the walks, not %v", i, j, got, want)
			}
		}
	}
}

func TestFrequenciesFollowDegrees(t *testing.T) {
	g := sdktest.Graph("a b\na c\na d\nb c\nalone", "link")
	text := newCorpus(parallel.NewTeam(1), 1, walks.New(g.Neighbors(), 1, 1), 200)
	text.count = 1000
	frequencies, err := text.frequencies(t.Context(), g.NumNodes())
	for node, got := range frequencies {
		want := float64(g.Neighbors().Degree(int32(node))) / 8
		if err != nil || math.Abs(float64(got)-want) > 0.03*want {
			t.Errorf("node %d has %v, not %v (%v)", node, got, want, err)
		}
	}
}

func TestFailures(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 200, Edges: 1000, Relations: 1})
	for _, plugin := range []sdk.Plugin{Node2Vec, Line} {
		fit := func(ctx context.Context, params string) error {
			call := sdk.Call{Model: sdk.ModelAt(t.TempDir()), Threads: 1}
			return sdktest.Params(t, plugin, params).(sdk.Extractor).Fit(ctx, &sdk.ExtractorFit{Call: call, Graph: g})
		}
		if err := fit(t.Context(), `{"dim": 16, "lr": 10}`); err == nil ||
			!strings.Contains(err.Error(), "lower `lr`") {
			t.Errorf("%s with a huge rate: %v", plugin.Name, err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := fit(cancelled, `{"epochs": 10000}`); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", plugin.Name, err)
		}
	}
}
