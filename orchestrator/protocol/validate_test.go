package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

func TestConfigSurvivesJSON(t *testing.T) {
	for _, text := range append(protocols, "threshold: 0.5, baseline: false, split: {valid: 0, cover: false}",
		"imbalance: {train: '1:4'}", "task: denoise") {
		c, err := configOf(t, text).Resolve(tangled())
		testkit.Must(t, err)
		data, err := json.Marshal(c)
		testkit.Must(t, err)
		back := Default()
		testkit.Must(t, json.Unmarshal(data, &back))
		if again, _ := back.Resolve(tangled()); !reflect.DeepEqual(again, c) {
			t.Errorf("%s: got %+v, want %+v", text, again, c)
		}
	}
}

func TestBadInputNamesTheKeyAndWhatToDo(t *testing.T) {
	var star strings.Builder
	for leaf := range 50 {
		fmt.Fprintf(&star, "hub leaf%d\n", leaf)
	}
	labelled := func(yes, no []int, more ...graph.Triple) *datasets.Dataset {
		d := tangled()
		from, _ := d.Edges.Span(treats)
		at := func(positions []int) (list []graph.Triple) {
			for _, i := range positions {
				list = append(list, d.Edges.At(from+i))
			}
			return list
		}
		d.Labels = graph.Labelled(at(yes), append(at(no), more...))
		return d
	}
	plain, timeless := tangled(), tangled()
	clear(timeless.Times)
	first, _ := plain.Edges.Span(treats)
	edge := plain.Edges.At(first)
	cases := []struct {
		data                *datasets.Dataset
		config, key, advice string
	}{
		{plain, "imbalance: 70", "protocol.imbalance", "in quotes"},
		{plain, "imbalance: {train: '1:0'}", "protocol.imbalance.train", "above 0"},
		{plain, "imbalance: '1:1e30'", "protocol.imbalance", "lower the ratio"},
		{plain, "imbalance: '1:100000'", "protocol.imbalance", "lower the ratio"},
		{plain, "noise: 'NaN:1'", "protocol.noise", "not a ratio"},
		{plain, "threshold: 2", "protocol.threshold", "between 0 and 1"},
		{plain, "split: {test: 2.5}", "protocol.split.test", "whole count"},
		{plain, "split: {test: 0.9}", "protocol.split.test", "lower"},
		{plain, "split: {test: 1e18}", "protocol.split.test", "lower"},
		{plain, "split: {test: 0.0001}", "protocol.split.test", "no test pair"},
		{plain, "split: {kind: given}", "protocol.split.kind", "dataset.train"},
		{timeless, "split: {kind: time}", "protocol.split.kind", "same time"},
		{plain, "relations: [treat]", "protocol.relations", `did you mean "treats"`},
		{plain, "negatives: given", "protocol.negatives", "use typed"},
		{plain, "graph: disjoint, examples: 5000", "protocol.examples", "lower the count"},
		{plain, "graph: without-examples, split: {kind: kfold, repeats: 5000}", "protocol.split.repeats", "lower"},
		{plain, "annotation: '1:1'", "protocol.annotation", "task: denoise"},
		{grid(20, 100), "graph: without-examples", "protocol.examples", "smaller share"},
		{grid(20, 100), "connected: 2", "protocol.connected", "raise the length"},
		{grid(5, 23), "imbalance: '1:10'", "protocol.imbalance", "need 50, but at most 2"},
		{datasetOf(sdktest.Graph(star.String())), "task: classify", "protocol.split.cover", "split.cover: false"},
		{
			datasetOf(sdktest.Graph(star.String())), "split: {kind: cold-head, test: 49, valid: 0}", "protocol.split.kind",
			"another kind",
		},
		{withLabels(tangled(), true), "imbalance: '1:50'", "protocol.imbalance", "negatives: typed"},
		{grid(10, 60), "task: denoise", "protocol.noise", "more noise than free pairs"},
		{plain, "task: denoise, noise: '1:5000', noise_kind: uniform", "protocol.noise", "lower the ratio"},
		{plain, "task: denoise, annotation: '1:5000'", "protocol.annotation", "label more"},
		{labelled([]int{0, 1, 2}, nil), "task: denoise", "dataset.labels", "both classes"},
		{
			labelled([]int{0, 1}, []int{2}, graph.Triple{Head: 0, Relation: treats, Tail: 1}), "task: denoise", "dataset.labels",
			"the graph lacks 1",
		},
		{
			labelled([]int{0, 1}, []int{2}, graph.Triple{Head: edge.Tail, Relation: treatedBy, Tail: edge.Head}),
			"task: denoise", "dataset.labels", "correct one",
		},
	}
	for _, c := range cases {
		_, err := Make(c.data, configOf(t, c.config), learner)
		if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Key != c.key || !strings.Contains(p.Message, c.advice) {
			t.Errorf("%s: got %v, want a problem at %s that says %q", c.config, err, c.key, c.advice)
		}
	}
}

// anyDataset is a tiny, often dense graph that may come with splits, times, labels and negatives.
func anyDataset(t *rapid.T) *datasets.Dataset {
	draw := func(name string, from, to int) int { return rapid.IntRange(from, to).Draw(t, name) }
	shape := sdktest.Shape{
		Nodes: draw("nodes", 2, 25), Edges: draw("edges", 3, 120), Relations: draw("relations", 1, 3),
		Symmetric: draw("symmetric", 0, 1), Types: draw("types", 1, 3),
	}
	d := datasetOf(sdktest.Random(uint64(draw("seed", 0, 1000)), shape))
	others := sdktest.Random(1001, shape).Edges.Unpack()
	for i := range d.Edges.Len() {
		d.Times = append(d.Times, float64(i*7%5))
	}
	switch draw("extras", 0, 4) {
	case 1:
		d.Labels = graph.Labelled(d.Edges.Unpack()[:d.Edges.Len()/2], d.Edges.Unpack()[d.Edges.Len()/2:])
	case 2:
		d.Labels = graph.Labelled(others, nil)
	case 3:
		withSplits(d, datasets.Train, datasets.Test, datasets.Train, datasets.Train<<draw("valid", 0, 1))
		fallthrough
	case 4:
		d.Negatives = graph.SortedSet(filter(others, func(t graph.Triple) bool { _, found := d.Find(t); return !found }))
	}
	return d
}

func TestAnyProtocolGivesASoundFoldOrAProblem(t *testing.T) {
	choices := [][]string{
		{
			"task: rank", "task: denoise", "task: denoise, unlabelled: untested",
			"task: denoise, unlabelled: none, annotation: '4:1'",
		},
		{
			"split: {kind: kfold, repeats: 3}", "split: {kind: cold-head}", "split: {kind: cold-tail}", "split: {kind: time}",
			"split: {cover: false, valid: 0}", "split: {valid: 3}",
		},
		{"graph: train", "graph: rotate", "graph: disjoint", "graph: without-examples", "graph: examples-from-valid"},
		{"examples: 0.5", "examples: 1", "examples: 4"},
		{"negatives: any", "negatives: corrupt", "negatives: corrupt, candidates: typed", "negatives: degree"},
		{"imbalance: '3:1'", "imbalance: {train: '1:2'}"}, {"connected: 1", "connected: 3"}, {
			"noise: '3:1'", "noise: '1:1', noise_kind: uniform",
		},
	}
	rapid.Check(t, func(rt *rapid.T) {
		d, keys := anyDataset(rt), []string{}
		for _, values := range choices {
			if rapid.IntRange(0, 2).Draw(rt, "set") == 0 {
				keys = append(keys, rapid.SampledFrom(values).Draw(rt, "key"))
			}
		}
		c := configOf(t, strings.Join(keys, ", "))
		f, err := Make(d, c, Request{Learner: rapid.Bool().Draw(rt, "learner"), Rows: true})
		if err != nil {
			if !problem.Is(err) {
				rt.Fatal(err)
			}
			return
		}
		g, rows := f.Edits.Apply(d.Graph), slices.Concat(f.Train.Unpack(), f.Valid.Unpack(), f.Test.Unpack())
		if c.Task == Rank { // training negatives are blind to the other rows
			rows = slices.Concat(class(f.Train, 1), f.Valid.Unpack(), f.Test.Unpack())
		}
		if a := f.Audit; len(setOf(rows)) != len(rows) || graph.SortedSet(g.Edges.Unpack()).Len() != a.GraphEdges ||
			!(a.Overlap > 0) || math.IsInf(a.Overlap, 0) ||
			a.Test.Positives == 0 || a.Train.Positives == 0 || a.Train.Negatives == 0 ||
			a.Test.Negatives == 0 && c.Task != Rank {
			rt.Fatalf("rows or edges are repeated or missing: %+v", a)
		}
		for _, row := range slices.Concat(f.Valid.Unpack(), f.Test.Unpack(), f.Matched.Unpack()) {
			if _, found := g.Find(row); found != (c.Task == Denoise && c.Unlabelled == "") {
				rt.Fatalf("the held-out row %v is an edge: %t", row, found)
			}
		}
	})
}
