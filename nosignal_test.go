package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

var (
	noSignalEvery = flag.Int("nosignal.every", 29, "run one in this many cases of TestNoSignal; 1 runs all")
	noSignalSeed  = flag.Uint64("nosignal.seed", 1, "the seed of its graphs and folds")
)

// noSignalMethods has a small member of each family of methods. A new method or split joins these lists.
var noSignalMethods = []string{
	"{extractor: paths, learner: logistic}",
	"{extractor: rwr}",
	noSignalPathNet,
	noSignalRules,
	"{name: stack, extractor: [paths, degree, neighbors, rwr], learner: {plugin: forest, params: {trees: 30}}}",
	"{extractor: {plugin: complex, params: {dim: 8, epochs: 4}}}",
	"{extractor: {plugin: node2vec, params: {dim: 16, walks: 2, length: 10}}, learner: logistic}",
	"{extractor: {plugin: cell, params: {steps: 20}}}",
}

// noSignalInductive is how many of the first methods can score another graph.
const noSignalInductive = 5

const noSignalRules = "{extractor: {plugin: rules, params: {max_length: 2, constants: 20}}}"

const noSignalRulesLearner = "{extractor: {plugin: rules, params: {max_length: 2, constants: 20}}, learner: logistic}"

const noSignalPathNet = "{extractor: {plugin: pathnet, params: {layers: 2, senders: 8, messages: 100, epochs: 1}}}"

const noSignalReranker = `{name: reranker, learner: {plugin: boost, params: {trees: 20}}, rerank: 50,
  extractor: [{plugin: complex, use: score, params: {dim: 8, epochs: 4}}, neighbors, degree]}`

const noSignalBlend = `{name: blend, extractor: [rwr, {plugin: complex, params: {dim: 8, epochs: 4}},
  {plugin: rules, params: {max_length: 2, constants: 20}}]}`

var noSignalSplits = []string{
	"random", "kfold", "cold-head", "cold-tail", "time", "given", "cold-both", "cold-folds", "groups", "area", "dates",
	"inductive", "inference",
}

// noSignalKeys are the keys of the splits that are more than a kind with 2 repeats.
var noSignalKeys = map[string]string{
	"kfold":      "kind: kfold, repeats: 3",
	"time":       "kind: time, repeats: 1",
	"given":      "kind: given, repeats: 1",
	"inference":  "kind: given, repeats: 1",
	"cold-both":  "kind: cold-both, test: 0.4, valid: 0.15, repeats: 3",
	"cold-folds": "kind: cold-head, folds: 3",
	"groups":     "kind: cold-head, groups: groups.tsv, repeats: 2",
	"area":       "kind: cold-tail, groups: groups.tsv, test_nodes: area.txt, repeats: 2",
	"dates":      "kind: time, valid_from: 2008, test_from: 2012, repeats: 1",
}

// noSignalCase is a graph under a protocol.
type noSignalCase struct {
	graph       noSignalGraph
	task, split string
	more        string
}

func noSignalCases() (cases []noSignalCase) {
	for _, graph := range noSignalGraphs {
		// A given split by pair leaks documents, and made false edges lack them: the one is counted, the other refused.
		documents := graph.name == "documents"
		for _, split := range noSignalSplits {
			if (split == "given" || split == "inference") && documents {
				continue
			}
			for _, negatives := range []string{"typed", "any", "corrupt", "degree"} {
				cases = append(cases, noSignalCase{graph, "classify", split, "negatives: " + negatives})
			}
			const allPairs = "imbalance: {train: '1:4', test: all}, metrics: [map]"
			cases = append(cases, noSignalCase{graph, "classify", split, allPairs})
			for _, more := range []string{"candidates: all, imbalance: '1:2'",
				"candidates: typed, negatives: typed, imbalance: '1:4'"} {
				cases = append(cases, noSignalCase{graph, "rank", split, more})
			}
			if split != "random" && split != "kfold" || documents {
				continue
			}
			for _, more := range []string{"unlabelled: all", "unlabelled: untested", "unlabelled: none, noise_kind: uniform"} {
				cases = append(cases, noSignalCase{graph, "denoise", split, more})
			}
		}
	}
	return cases
}

// write makes the case's files, and gives the path of its spec.
func (c noSignalCase) write(t *testing.T, rng *rand.Rand) string {
	dir, edges := t.TempDir(), c.graph.draw(rng)
	files := map[string][]randomEdge{"edges": edges}
	switch c.split {
	case "given":
		files = givenSplitsOf(rng, edges)
	case "inference":
		files = withInference(givenSplitsOf(rng, edges), givenSplitsOf(rng, c.graph.draw(rng)))
	case "dates":
		files["edges"] = withBackground(rng, edges)
	case "groups", "area":
		groups, area := groupsOf(rng, edges)
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "groups.tsv"), groups, 0o666))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "area.txt"), area, 0o666))
	}
	var dataset []string
	for role, edges := range files {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, role+".tsv"), tableOf(edges), 0o666))
		dataset = append(dataset, role+": "+role+".tsv")
	}
	if c.graph.name == "documents" || c.graph.name == "sparse" || c.graph.name == "symmetric"+withTables {
		dataset = append(dataset, "symmetric: [links]")
	}
	all, hasTables := noSignalMethods, strings.HasSuffix(c.graph.name, withTables)
	if hasTables {
		all = noSignalTableMethods
		dataset = append(dataset, writeRandomTables(t, rng, dir, files)...)
	}
	methods := strings.Join(all, ", ")
	if c.split == "inductive" || c.split == "inference" {
		methods = strings.Join(all[:noSignalInductive], ", ") + ", " + noSignalRulesLearner
	} else if c.task == "rank" && !hasTables {
		methods += ", " + noSignalReranker + ", " + noSignalBlend
	}
	spec := fmt.Sprintf("dataset: {%s}\nseed: %d\nmethods: [%s]\n", strings.Join(dataset, ", "), *noSignalSeed, methods) +
		fmt.Sprintf("protocol: {relations: [links], task: %s, split: {%s}, %s}\n",
			c.task, cmp.Or(noSignalKeys[c.split], "kind: "+c.split+", repeats: 2"), c.more)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "spec.yaml"), []byte(spec), 0o666))
	return filepath.Join(dir, "spec.yaml")
}

// TestNoSignal checks that no method leads the baseline on graphs whose edges are random, and that none can tell test
// positives from their matched negatives. The bounds are about four standard errors of one split.
func TestNoSignal(t *testing.T) {
	t.Parallel()
	for i, c := range noSignalCases() {
		if (i+int(*noSignalSeed))%*noSignalEvery != 0 {
			continue
		}
		t.Run(strings.Join([]string{c.graph.name, c.task, c.split, c.more}, ","), func(t *testing.T) {
			t.Parallel()
			means := runForMeans(t, c.write(t, rand.New(rand.NewPCG(*noSignalSeed, uint64(i)))))
			metric, mostLead := "auroc", 0.06
			if c.task == "rank" {
				metric, mostLead = "mrr", 0.02
			}
			for method, mean := range means {
				t.Logf("%s: %s leads by %.3f, matched_auroc %.3f",
					method, metric, mean[metric]-means["degree"][metric], mean["matched_auroc"])
				if !(mean[metric]-means["degree"][metric] <= mostLead) {
					t.Errorf("%s has the %s %.3f, and the baseline %.3f", method, metric, mean[metric], means["degree"][metric])
				}
				if lead := mean["map"] - means["degree"]["map"]; lead > 0.03 {
					t.Errorf("%s leads the baseline's map by %.3f", method, lead)
				}
				if matched, defined := mean["matched_auroc"]; defined && math.Abs(matched-0.5) > 0.06 {
					t.Errorf("%s has the matched_auroc %.3f", method, matched)
				}
			}
		})
	}
}

// Every node here has a link, most have few, and all are equally likely to get one. So not even degrees tell anything,
// unless a node that the split leaves without a link gives its held-out one away.
// Half of the tails have an edge of another relation, and a few have no more than that.
func TestNoSignalInANodeWithoutALink(t *testing.T) {
	t.Parallel()
	edges := randomEdges(rand.New(rand.NewPCG(*noSignalSeed, 0)), 3000, uniform("c", 2000), uniform("d", 2000))
	for _, e := range edges {
		if e.tail[len(e.tail)-1]%2 == 0 {
			edges = append(edges, randomEdge{head: e.tail, relation: "is", tail: "kind" + e.tail[len(e.tail)-1:], weight: 1})
		}
	}
	for stray := range 20 {
		edges = append(edges, randomEdge{head: fmt.Sprint("d", 2000+stray), relation: "is", tail: "kind0", weight: 1})
	}
	for split, givesAway := range map[string]bool{
		"kind: random": false, "kind: kfold": false, "kind: cold-head": false, "kind: kfold, cover: false": true,
	} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "edges.tsv"), string(tableOf(edges)))
		means := runForMeans(t, writeFile(t, filepath.Join(dir, "spec.yaml"), `dataset: edges.tsv
methods: [{name: trees, extractor: degree, learner: {plugin: forest, params: {trees: 10}}}]
protocol: {relations: [links], split: {repeats: 3, `+split+"}}"))
		trees, baseline := means["trees"]["auroc"], means["degree"]["auroc"]
		if math.Abs(baseline-0.5) > 0.05 != givesAway || !(trees-baseline < 0.05) {
			t.Errorf("%s: the AUROC is %.3f, and the baseline's %.3f", split, trees, baseline)
		}
	}
}

// Most heads here have one link, and all have edges of another relation. The cover cannot keep a head that has lost
// its link out of the test, so the baseline must make as much of that cue as any method.
func TestNoSignalBeyondTheBaselineWhereMostLinksAreAnOnlyOne(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(*noSignalSeed, 0))
	var edges []randomEdge
	for i := range 2500 {
		head := fmt.Sprint("c", i)
		for _, tail := range rng.Perm(150)[:1+rng.IntN(7)/6] {
			edges = append(edges, randomEdge{head: head, relation: "links", tail: fmt.Sprint("d", tail), weight: 1})
		}
		edges = append(edges, randomEdge{head: head, relation: "causes", tail: fmt.Sprint("s", rng.IntN(100)), weight: 1})
	}
	for _, protocol := range []string{
		"split: {repeats: 2}", "split: {kind: kfold, repeats: 3}", "split: {kind: cold-tail, repeats: 2}",
		"split: {repeats: 2}, task: rank",
	} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "edges.tsv"), string(tableOf(edges)))
		means := runForMeans(t, writeFile(t, filepath.Join(dir, "spec.yaml"), `dataset: edges.tsv
methods: [{extractor: rwr}, {name: trees, extractor: degree, learner: {plugin: forest, params: {trees: 10}}}]
protocol: {relations: [links], `+protocol+"}"))
		for method, mean := range means {
			if mean["auroc"]-means["degree"]["auroc"] > 0.04 || mean["mrr"]-means["degree"]["mrr"] > 0.02 ||
				!(mean["auroc"]+mean["mrr"] > 0) {
				t.Errorf("%s: %s has %v, and the baseline %v", protocol, method, mean, means["degree"])
			}
		}
	}
}

// The best of many trials leads on the validation rows by chance. None of that may reach the test rows, whether each
// repeat has its own search or the first searches for all.
func TestNoSignalAfterASearch(t *testing.T) {
	t.Parallel()
	edges := randomEdges(rand.New(rand.NewPCG(*noSignalSeed, 0)), 3000, uniform("c", 150), uniform("d", 150))
	for _, split := range []string{"kind: kfold, repeats: 3", "kind: time, repeats: 3"} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "edges.tsv"), string(tableOf(edges)))
		means := runForMeans(t, writeFile(t, filepath.Join(dir, "spec.yaml"), `dataset: edges.tsv
methods: [{extractor: {plugin: complex, params: {dim: 4, epochs: 2, negatives: 8}}}, {extractor: rwr}]
sweep: {search: {trials: 12}}
protocol: {split: {`+split+"}}"))
		for method, mean := range means {
			if !(mean["auroc"]-means["degree"]["auroc"] <= 0.06) || math.Abs(mean["matched_auroc"]-0.5) > 0.06 {
				t.Errorf("%s: %s has %v, and the baseline the AUROC %.3f", split, method, mean, means["degree"]["auroc"])
			}
		}
	}
}

// runForMeans runs a spec, and gives each method's defined means by metric.
func runForMeans(t *testing.T, spec string) map[string]map[string]float64 {
	output := filepath.Join(filepath.Dir(spec), "run.json")
	newShell(t).run(`linklab run "$1" --json --jobs 1 >"$2"`, spec, output)
	text, err := os.ReadFile(output)
	testkit.Must(t, err)
	var run struct {
		Results []struct {
			Method  string
			Metrics map[string]struct{ Mean *float64 }
		}
	}
	testkit.Must(t, json.Unmarshal(text, &run))
	means := map[string]map[string]float64{}
	for _, result := range run.Results {
		means[result.Method] = map[string]float64{}
		for metric, estimate := range result.Metrics {
			if estimate.Mean != nil {
				means[result.Method][metric] = *estimate.Mean
			}
		}
	}
	return means
}
