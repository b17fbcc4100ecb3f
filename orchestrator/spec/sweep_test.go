package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sweepCases = []struct {
	name, spec string
	sets       []string
	want       string
}{
	{name: "conditions against candidates", spec: `
extractor: degree
learner: logistic
sweep: {grid: {learner.params.c: [0.1, 1, 1.0], protocol.imbalance.train: ["1:1", 1:4]}}`, want: `
degree+logistic [protocol.imbalance.train:1:1]: {relations:own}{c:0.1} {relations:own}{c:1}
degree+logistic [protocol.imbalance.train:1:4]: {relations:own}{c:0.1} {relations:own}{c:1}
degree [protocol.imbalance.train:1:1]: {relations:all}{c:1}
degree [protocol.imbalance.train:1:4]: {relations:all}{c:1}`},
	{name: "seeds are never chosen among", spec: "extractor: degree\nsweep: {grid: {seed: [0, 1]}}", want: `
degree [seed:0]: {relations:all}{c:1}
degree [seed:1]: {relations:all}{c:1}`},
	{name: "select none", spec: `
methods: [{extractor: degree, learner: logistic}, {extractor: node2vec}]
sweep: {grid: {learner.params.c: [2, 3]}, select: none}`, want: `
degree+logistic [learner.params.c:2]: {relations:own}{c:2}
degree+logistic [learner.params.c:3]: {relations:own}{c:3}
node2vec [learner.params.c:2]: {dim:128,q:1}
node2vec [learner.params.c:3]: {dim:128,q:1}
degree [learner.params.c:2]: {relations:all}{c:1}
degree [learner.params.c:3]: {relations:all}{c:1}`},
	{name: "own axes multiply with those that apply", spec: `
protocol: {baseline: false}
methods:
- {extractor: [degree, node2vec], learner: logistic, sweep: {grid: {extractor.node2vec.params.q: [2, 4]}}}
- {extractor: degree, learner: tree}
sweep: {grid: {learner.params.c: [5, 6]}}`, want: `
degree+node2vec+logistic []: {relations:own}{dim:128,q:2}{c:5} {relations:own}{dim:128,q:4}{c:5} ` +
		`{relations:own}{dim:128,q:2}{c:6} {relations:own}{dim:128,q:4}{c:6}
degree+tree []: {relations:own}{max_depth:8}`},
	{name: "a swept plugin keeps the shared params only", spec: `
extractor: {plugin: transe, params: {dim: 8, margin: 2}}
sweep: {grid: {extractor.plugin: [transe, node2vec]}}`, want: `
transe|node2vec []: {dim:8,lr:0.001,margin:2} {dim:8,q:1}
degree []: {relations:all}{c:1}`},
	{name: "a swept plugin has its own defaults", spec: "extractor: transe\n" +
		"sweep: {grid: {extractor.plugin: [node2vec]}}", want: `
node2vec []: {dim:128,q:1}
degree []: {relations:all}{c:1}`},
	{name: "the baseline of denoise", spec: "extractor: node2vec\nprotocol: {task: denoise}", want: `
node2vec []: {dim:128,q:1}
degree []: {relations:all}{c:1}`},
	{name: "set pins an axis", spec: `
extractor: node2vec
sweep: {grid: {extractor.node2vec.params.q: [2, 4], seed: [1, 2]}, random: {trials: 3, extractor.params.dim: [1, 2]}}`,
		sets: []string{"extractor.params.q=3", "seed=7", "extractor.params.dim=4"}, want: `
node2vec []: {dim:4,q:3}
degree []: {relations:all}{c:1}`},
	{name: "set switches a plugin", spec: "extractor: degree\nlearner: {plugin: logistic, params: {c: 3}}",
		sets: []string{"learner.params.max_depth=2", "learner.plugin=tree", "protocol.baseline=false"}, want: `
degree+tree []: {relations:own}{max_depth:2}`},
	{name: "set reaches methods and sweeps", spec: "methods: [{extractor: degree, learner: logistic}, " +
		"{extractor: node2vec, learner: tree}]",
		sets: []string{
			"learner.params.c=4", "methods.node2vec+tree.learner=null", "sweep.grid.extractor.params.q=[5,6]",
		}, want: `
degree+logistic []: {relations:own}{c:4}
node2vec []: {dim:128,q:5} {dim:128,q:6}
degree []: {relations:all}{c:1}`},
}

func TestSweeps(t *testing.T) {
	for _, c := range sweepCases {
		t.Run(c.name, func(t *testing.T) {
			diff := cmp.Diff(strings.TrimSpace(c.want), outlineOf(load(t, "dataset: demo\n"+c.spec, c.sets...)))
			if diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSettingOneKeyKeepsAShorthand(t *testing.T) {
	study := load(t, "dataset: edges.tsv\nextractor: degree\nprotocol: {imbalance: '1:10'}",
		"protocol.imbalance.train=1:4", "dataset.edges.format=csv").Studies[0]
	im, edges := study.Protocol.Imbalance, study.Dataset.Edges
	if im.Train != "1:4" || im.Test != "1:10" || edges[0].Format != "csv" ||
		!strings.HasSuffix(edges[0].File, "/edges.tsv") {
		t.Errorf("got %+v and %+v", im, edges)
	}
}

func TestRandomSearch(t *testing.T) {
	search := func(seed, trials int, axes string) *Spec {
		return load(t, fmt.Sprintf("dataset: demo\nextractor: transe\nseed: %d\nsweep: {random: {trials: %d, %s}}",
			seed, trials, axes))
	}
	const dim, lr = "extractor.params.dim: {min: 2, max: 5}", "extractor.params.lr: {min: 1e-4, max: 1, log: true}"
	s := search(1, 400, dim+", "+lr)
	dims, small := map[int64]int{}, 0
	for _, c := range s.Studies[0].Candidates {
		dims[c.Params["extractor.params.dim"].(int64)]++
		if lr, _ := c.Params["extractor.params.lr"].(float64); lr < 0.01 {
			small++
		}
	}
	if len(s.Studies[0].Candidates) != 400 ||
		len(dims) != 4 || min(dims[2], dims[5]) < 70 || small < 160 || small > 240 {
		t.Errorf("dims %v; %d rates in the lower half", dims, small)
	}
	first, _, _ := strings.Cut(outlineOf(search(1, 10, lr+", "+dim)), "\n")
	if !strings.HasPrefix(outlineOf(s), first) {
		t.Error("the first trials depend on the order of keys or on the number of trials")
	}
	if strings.HasPrefix(outlineOf(search(2, 10, dim+", "+lr)), first) {
		t.Error("the draws ignore the seed")
	}
	for _, study := range search(1, 50, dim+", seed: [1, 2]").Studies[:2] {
		if len(study.Candidates) != 4 {
			t.Errorf("%v has %d candidates, not all 4", study.Condition, len(study.Candidates))
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	hundred := "[1"
	for i := 2; i <= 100; i++ {
		hundred += fmt.Sprint(", ", i)
	}
	const base = "dataset: demo\nextractor: transe\nlearner: logistic\n"
	for name, text := range map[string]string{
		"one":   base,
		"10000": base + "sweep: {grid: {extractor.params.dim: " + hundred + "], learner.params.c: " + hundred + "]}}",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := tryLoad(b, text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
