package spec

import (
	"regexp"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
)

const (
	valid = "dataset: demo\nextractor: transe\n"
	ten   = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]"
)

// Each line of want is a part of one line of the error.
var mistakeCases = []struct {
	spec string
	sets []string
	want string
}{
	{spec: "# nothing\n", want: "spec.yaml: the spec is empty"},
	{spec: "- a\n", want: ":1: a spec is a map"},
	{spec: "seed: 1\n", want: "no `dataset`\nno `extractor`"},
	{spec: valid + "---\nseed: 2\n", want: ":3: a second YAML document"},
	{spec: valid + "seed: 1\nseed: 2\n", want: `:4: the key "seed" is already on line 3`},
	{spec: valid + "protocol:\n\ttask: rank\n", want: ":4: not valid YAML"},
	{spec: valid + "name: &a [*a]\n", want: "nest more than 32 deep"},
	{spec: valid + "name: " + strings.Repeat("[", 40) + strings.Repeat("]", 40), want: "nest more than 32 deep"},
	{spec: "a: &a " +
		ten + "\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c]\n" +
		"e: &e [*d,*d,*d,*d,*d,*d,*d,*d]\nf: [*e,*e,*e,*e,*e,*e,*e,*e]", want: "at most 200000 values"},
	{spec: valid + "seed: 010\n", want: ":3: seed: must be a whole number, not \"010\"; drop the leading zero"},
	{
		spec: "extractor: degree\ndataset:\n  name: hetionett",
		want: `:3: dataset.name: unknown dataset "hetionett"; did you mean "hetionet"?`,
	},
	{spec: "extractor: degree\ndataset: {edgse: e.tsv}", want: `did you mean "edges"?`},
	{spec: valid + "seed: '5'", want: "remove the quotes"},
	{spec: "```yaml\n" + valid, want: ":1: not valid YAML"},
	{spec: valid + "seed: -1\n", want: "must be at least 0"},
	{spec: valid + "protocol: {imbalance: 70}\n", want: ":3: protocol.imbalance: 70 is a bare number"},
	{spec: valid + "protocol: {connected: 1e30}\n", want: ":3: protocol: a value is out of range"},
	{spec: valid + "protocol.task: rank\n", want: `write "task" nested under "protocol"`},
	{spec: valid + "slurm: {time: \"1\\n#SBATCH -x\"}\n", want: "A time limit is"},
	{spec: `dataset: demo
prtocl: {}
protocol:
  split: {tests: 0.2}
  imbalance: ten
extractor:
- plugin: transe
  params:
    dim: 64.5
    lr: .nan
    marign: 1
- {plugin: paths, params: {value: cont}}
learner: logistc
sweep: {select: aupr}
`, want: `:2: unknown key "prtocl"; did you mean "protocol"?
:4: protocol.split: unknown key "tests"; did you mean "test"?
:5: protocol.imbalance: "ten" is not a ratio
:9: extractor.params.dim: must be a whole number, not 64.5
:10: extractor.params.lr: must be a number, not ".nan"
:11: extractor.params: unknown transe param "marign"; did you mean "margin"?
:12: extractor.params.value: unknown value "cont"; did you mean "count"?
:13: learner: unknown learner "logistc"; did you mean "logistic"?
:14: sweep.select: for the task classify, unknown validation metric "aupr"`},
	{spec: "dataset: demo\nextractor: paths\n", want: ":2: extractor: paths has no score of its own; add a learner"},
	{spec: "dataset: demo\nextractor: [degree, transe]\n", want: "need a learner"},
	{
		spec: "dataset: demo\nextractor: [transe, transe]\nlearner: degree",
		want: "two extractors are called\ndegree belongs under `extractor`",
	},
	{
		spec: "dataset: demo\nextractor: {plugin: transe, cross_fit: 3}\nlearner: tree\nrerank: 5",
		want: "add `use: score`\nonly the task rank",
	},
	{spec: valid + "learner: {command: python x.py}", want: "learner.command: must be a list"},
	{spec: valid + "learner: [tree]", want: "learner: must be text or a map, not a list"},
	{spec: valid + "methods: [{extractor: degree}]", want: "cannot stand beside `methods`"},
	{
		spec: "dataset: demo\nmethods:\n- extractor: transe\n- extractor: transe\n- {name: degree, extractor: transe}",
		want: ":4: methods: two methods\n:5: name: \"degree\" is the name of the baseline",
	},
	{spec: valid +
		"sweep:\n  grid:\n    extractor.params.dim:\n    - 8\n    - 8.5\n    extractor.params.dims: [1, 2]\n" +
		"    prtocl.task: [rank]\n    seed: []\n    extractor.trans.params.lr: [1]",
		want: ":7: extractor.params.dim: must be a whole\n:8: extractor.params: unknown transe param \"dims\"\n" +
			":9: prtocl.task: unknown start\n:10: sweep.grid.seed: must list at least 1\n" +
			":11: extractor.trans.params.lr: unknown extractor or key \"trans\"; did you mean \"transe\"?"},
	{spec: valid + "sweep: {grid: {extractor.params.dim: [1], extractor.transe.params.dim: [2]}}", want: "swept twice"},
	{
		spec: "dataset: demo\nextractor: [transe, node2vec]\nlearner: tree\nsweep: {grid: {extractor.params.dim: [1]}}",
		want: "name one, as in extractor.transe.params.dim",
	},
	{
		spec: "dataset: demo\nmethods: [{extractor: transe}, {extractor: degree}]\n" +
			"sweep: {grid: {extractor.params.q: [1]}}", want: "unknown transe param",
	},
	{
		spec: valid + "sweep: {grid: {seed: &t " +
			ten +
			", rerank: *t, extractor.params.dim: *t, extractor.params.lr: *t, extractor.params.margin: *t, " +
			"protocol.connected: *t}}", want: ":3: sweep: makes 1e+06 settings",
	},
	{
		spec: valid + "sweep: {random: {trials: 5, extractor.params.lr: {min: 0, max: 1, log: true}}}",
		want: "min must be above 0",
	},
	{spec: valid + "sweep: {random: {extractor.params.lr: {min: 0}}}", want: "needs `trials`\nneeds `max`"},
	{
		spec: valid, sets: []string{
			"seed", "protocol.splt.test=1", "extractor.params.dim=x",
		},
		want: "--set: \"seed\" is not key=value\n--set extractor.params.dim: extractor.params.dim: must be a whole\n" +
			"--set protocol.splt.test: protocol: unknown key \"splt\"",
	},
	{
		spec: valid + "sweep: {grid: {protocol.imbalance: ['1:1']}}", sets: []string{"protocol.imbalance.test=1:2"},
		want: "the sweep sets all of protocol.imbalance",
	},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakeCases {
		_, err := tryLoad(t, c.spec, c.sets...)
		pattern := "^.*" + strings.ReplaceAll(regexp.QuoteMeta(c.want), "\n", ".*\n.*") + ".*$"
		if !problem.Is(err) || !regexp.MustCompile(pattern).MatchString(err.Error()) {
			t.Errorf("%s\ngot:\n%v\nwant:\n%s", c.spec, err, c.want)
		}
	}
}

func TestHugeSpecIsRefused(t *testing.T) {
	if _, err := tryLoad(t, valid+strings.Repeat("# comment\n", maxBytes/10)); !problem.Is(err) ||
		!strings.Contains(err.Error(), "at most 2 MiB") {
		t.Error(err)
	}
}
