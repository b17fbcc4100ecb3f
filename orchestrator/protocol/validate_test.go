package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

func TestConfigSurvivesJSON(t *testing.T) {
	for _, text := range append(protocols, "threshold: 0.5, baseline: false, split: {valid: 0, cover: false}", "imbalance: {train: '1:4'}", "task: denoise") {
		c, err := configOf(t, text).Resolve(tangled())
		must(t, err)
		data, err := json.Marshal(c)
		must(t, err)
		back := Default()
		must(t, json.Unmarshal(data, &back))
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
	labelled := func(yes, no []int, more ...sdk.Triple) *datasets.Dataset {
		d := tangled()
		from, _ := d.Edges.Span(treats)
		at := func(positions []int) (list []sdk.Triple) {
			for _, i := range positions {
				list = append(list, d.Edges.At(from+i))
			}
			return list
		}
		d.Labels = examples(at(yes), append(at(no), more...))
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
		{plain, "examples: 5000", "protocol.examples", "lower the count"},
		{plain, "graph: without-examples, split: {kind: kfold, repeats: 5000}", "protocol.split.repeats", "lower"},
		{plain, "annotation: '1:1'", "protocol.annotation", "task: denoise"},
		{grid(20, 100), "graph: without-examples", "protocol.examples", "smaller share"},
		{grid(20, 100), "connected: 2", "protocol.connected", "raise the length"},
		{grid(5, 23), "imbalance: '1:10'", "protocol.imbalance", "need 50, but at most 2"},
		{datasetOf(sdktest.Graph(star.String())), "task: classify", "protocol.split.cover", "split.cover: false"},
		{datasetOf(sdktest.Graph(star.String())), "split: {kind: cold-head, test: 49, valid: 0}", "protocol.split.kind", "another kind"},
		{withLabels(tangled(), true), "imbalance: '1:50'", "protocol.imbalance", "negatives: typed"},
		{grid(10, 60), "task: denoise", "protocol.noise", "more noise than free pairs"},
		{plain, "task: denoise, noise: '1:5000', noise_kind: uniform", "protocol.noise", "lower the ratio"},
		{plain, "task: denoise, annotation: '1:5000'", "protocol.annotation", "label more"},
		{labelled([]int{0, 1, 2}, nil), "task: denoise", "dataset.labels", "both classes"},
		{labelled([]int{0, 1}, []int{2}, sdk.Triple{Head: 0, Relation: treats, Tail: 1}), "task: denoise", "dataset.labels", "the graph lacks 1"},
		{labelled([]int{0, 1}, []int{2}, sdk.Triple{Head: edge.Tail, Relation: treatedBy, Tail: edge.Head}), "task: denoise", "dataset.labels", "correct one"},
	}
	for _, c := range cases {
		_, err := Make(c.data, configOf(t, c.config), learner)
		if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Key != c.key || !strings.Contains(p.Message, c.advice) {
			t.Errorf("%s: got %v, want a problem at %s that says %q", c.config, err, c.key, c.advice)
		}
	}
}
