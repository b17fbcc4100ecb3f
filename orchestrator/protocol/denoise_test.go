package protocol

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestWhatTheGraphHoldsUnderDenoise(t *testing.T) {
	// Of a class of rows, the graph holds all (1) or none (0).
	type holds struct{ trainTrue, trainFalse, heldOut float64 }
	cases := []struct {
		unlabelled Unlabelled
		request    Request
		want       holds
	}{
		{AllEdges, learner, holds{1, 1, 1}}, {AllEdges, Request{Seed: 1, Rows: true}, holds{1, 0, 1}},
		{UntestedEdges, learner, holds{1, 0, 0}}, {UntestedEdges, Request{Seed: 1, Rows: true}, holds{1, 0, 0}},
		{NoEdges, learner, holds{1, 0, 0}}, {NoEdges, Request{Seed: 1, Rows: true}, holds{1, 0, 0}},
	}
	for _, curated := range []bool{false, true} {
		d := tangled()
		if curated {
			withLabels(d, false)
		}
		for _, c := range cases {
			for _, more := range []string{"", ", noise_kind: uniform", ", split: {kind: kfold}"} {
				config := "task: denoise, unlabelled: " + string(c.unlabelled) + more
				f := foldOf(t, d, config, c.request)
				edited := graphLinks(d, f)
				share := func(rows ...[]graph.Triple) float64 {
					all := slices.Concat(rows...)
					return float64(len(filter(all, func(t graph.Triple) bool { return edited[linkOf(t)] }))) / float64(len(all))
				}
				got := holds{
					share(class(f.Train, 1)), share(class(f.Train, 0)), share(f.Valid.Unpack(), f.Test.Unpack(), f.Matched.Unpack()),
				}
				if got != c.want {
					t.Errorf("%s, curated %t, %+v: the graph holds %+v, want %+v", config, curated, c.request, got, c.want)
				}
				for _, part := range f.Parts {
					edited := linkSet(part.Edits.Apply(d.Graph).Edges.Unpack())
					if slices.ContainsFunc(part.Rows.Unpack(), func(t graph.Triple) bool { return edited[linkOf(t)] }) {
						t.Errorf("%s: a part's graph holds one of its rows", config)
					}
				}
				if c.unlabelled == NoEdges && !c.request.Learner && len(edited) != f.Audit.Train.Positives {
					t.Errorf("%s: the graph has %d links beside %d training ones", config, len(edited), f.Audit.Train.Positives)
				}
				if !sameHeldOut(f, foldOf(t, d, config, Request{Seed: 1})) {
					t.Errorf("%s: the held-out rows depend on the method", config)
				}
			}
		}
	}
}

func TestDenoiseHasItsRatios(t *testing.T) {
	d := grid(100, 1000)
	f := foldOf(t, d, "task: denoise, labelled: 0.4, annotation: '3:1', noise: '1:3'", learner)
	if a := f.Audit; a.Test != (Counts{100, 100}) || a.Valid != (Counts{40, 40}) || a.Train != (Counts{260, 260}) ||
		a.GraphEdges != 1000+400+3*600 {
		t.Errorf("got %+v", a)
	}
	if a := foldOf(t, d, "task: denoise, annotation: '1:9', noise: none", learner).Audit; a.Train.Positives != 25 ||
		a.Valid.Positives != 25 || a.GraphEdges != 1500 {
		t.Errorf("with few training labels, got %+v", a)
	}
}

func TestMadeEdgesLookLikeRealOnes(t *testing.T) {
	d := tangled()
	real := linkSet(d.Edges.Unpack())
	for _, config := range []string{"task: denoise", "task: denoise, noise_kind: uniform", "noise: '1:1'"} {
		f := foldOf(t, d, config, learner)
		g := f.Edits.Apply(d.Graph)
		edges := g.Edges.Unpack()
		if !slices.Equal(edges, graph.SortedSet(edges).Unpack()) ||
			slices.ContainsFunc(f.Edits.Added.Unpack(), func(t graph.Triple) bool { return real[linkOf(t)] }) {
			t.Fatalf("%s: edges are out of order or repeated, or a made one is true", config)
		}
		copies := map[graph.Triple]float64{}
		for _, edge := range edges {
			copies[linkOf(edge)]++
		}
		for name, tell := range map[string]func(graph.Triple) float64{
			"weight": func(t graph.Triple) float64 { i, _ := g.Find(t); return float64(g.Weight(i)) },
			"twins":  func(t graph.Triple) float64 { return copies[linkOf(t)] },
		} {
			if got := auroc(filter(edges, func(t graph.Triple) bool { return real[linkOf(t)] }), f.Edits.Added.Unpack(),
				tell); math.Abs(got-0.5) > 0.02 {
				t.Errorf("%s: %s tell made edges with AUROC %.3f", config, name, got)
			}
		}
	}
}

func TestNoiseDoesNotFollowHeldOutEdges(t *testing.T) {
	d := datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 2000, Edges: 6000, Symmetric: 1}))
	if got, _ := meanAUROC(t, d, "noise: '1:4'", learner); math.Abs(got-0.5) > 0.03 {
		t.Errorf("degree has AUROC %.3f on a noisy graph without structure", got)
	}
}
