package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// The prior says that a fifth of the true links are unknown, so the probabilities of all free pairs must add up to a
// quarter of the known ones. Here all evidence lies in the target's own edges, of which a part's graph has fewer, and
// a third of the drugs have no edge.
func TestProbabilitiesAddUpToTheUnknownLinks(t *testing.T) {
	t.Parallel()
	const drugs, linkedDrugs, targets, families = 150, 100, 100, 5
	rng := rand.New(rand.NewPCG(1, 2))
	var edges, nodes strings.Builder
	known := 0
	for drug := range drugs {
		fmt.Fprintf(&nodes, "d%d,drug\n", drug)
		for target := range targets {
			if drug < linkedDrugs && drug%families == target%families && rng.Float64() < 0.4 {
				fmt.Fprintf(&edges, "d%d,binds,t%d\n", drug, target)
				known++
			}
		}
	}
	for target := range targets {
		fmt.Fprintf(&nodes, "t%d,target\n", target)
	}
	for _, method := range []string{"extractor: paths\nlearner: logistic", "extractor: rwr"} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "edges.csv"), "head,relation,tail\n"+edges.String())
		writeFile(t, filepath.Join(dir, "nodes.csv"), "id,type\n"+nodes.String())
		spec := writeFile(t, filepath.Join(dir, "spec.yaml"), "dataset: {edges: edges.csv, nodes: nodes.csv}\n"+method)
		sum := sumOfProbabilities(t, spec)
		if want := float64(known) / 4; math.Abs(sum-want) > 0.1*want {
			t.Errorf("%q: the probabilities add up to %.0f, want %.0f", method, sum, want)
		}
	}
}

// Drugs of one family are alike and bind the same targets. The last fifth are new: linklab gets none of their links.
// Under any split their probabilities must add up to those links, also among the best, and from a saved model.
// Each drug also has a target of its own, which linklab knows only if it knows the drug's links.
func TestProbabilitiesOfNewNodesHold(t *testing.T) {
	t.Parallel()
	const drugs, linkedDrugs, targets, families, chance = 200, 160, 50, 10, 0.6
	rng := rand.New(rand.NewPCG(3, 4))
	var edges, likeness, nodes strings.Builder
	chances := map[[2]string]float64{}
	for drug := range drugs {
		fmt.Fprintf(&nodes, "d%d,drug\n", drug)
		if drug < linkedDrugs {
			fmt.Fprintf(&edges, "d%d,binds,own%[1]d\n", drug)
			fmt.Fprintf(&nodes, "own%d,target\n", drug)
		}
		for other := range drugs {
			if other < drug && other%families == drug%families {
				fmt.Fprintf(&likeness, "d%d,d%d,%.3f\n", drug, other, 0.4+0.4*rng.Float64())
			}
		}
		for target := range targets {
			if drug%families != target%families {
				continue
			}
			chances[[2]string{fmt.Sprint("d", drug), fmt.Sprint("t", target)}] = chance
			if rng.Float64() < chance && drug < linkedDrugs {
				fmt.Fprintf(&edges, "d%d,binds,t%d\n", drug, target)
			}
		}
	}
	for target := range targets {
		fmt.Fprintf(&nodes, "t%d,target\n", target)
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "nodes.csv"), "id,type\n"+nodes.String())
	writeFile(t, filepath.Join(dir, "edges.csv"), "head,relation,tail\n"+edges.String())
	writeFile(t, filepath.Join(dir, "alike.csv"), "a,b,similarity\n"+likeness.String())
	output := func(args ...string) []byte {
		in := start(t, append(args, "--workspace", filepath.Join(dir, "workspace"))...)
		if err := in.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &in.stderr)
		}
		return in.stdout.Bytes()
	}
	ask := []string{"--top", "0"}
	for drug := linkedDrugs; drug < drugs; drug++ {
		ask = append(ask, "--head", fmt.Sprint("d", drug))
	}
	const (
		dataset = "\ndataset: {edges: edges.csv, similarities: {alike: {file: alike.csv, distances: false, neighbors: 5"
		added   = dataset + ", add_nodes: true}}}"
		listed  = dataset + "}}, nodes: nodes.csv}"
	)
	for _, method := range []string{
		"extractor: kronrls\nprotocol: {split: {kind: cold-head}}" + added, "extractor: paths\nlearner: logistic" + listed,
	} {
		spec := writeFile(t, filepath.Join(dir, "spec.yaml"), method)
		model := filepath.Join(dir, "model.zip")
		output("export", spec, "model", "--out", model)
		answer := output(append([]string{"predict", model}, ask...)...)
		if !bytes.Equal(answer, output(append([]string{"predict", spec}, ask...)...)) {
			t.Errorf("%q: the saved model answers otherwise", method)
		}
		var result struct {
			Predictions []struct {
				Head, Tail  struct{ ID string }
				Probability float64
			}
		}
		testkit.Must(t, json.Unmarshal(answer, &result))
		for _, top := range []int{30, 120, len(result.Predictions)} {
			sum, found := 0.0, 0.0
			for _, p := range result.Predictions[:top] {
				sum += p.Probability
				found += chances[[2]string{p.Head.ID, p.Tail.ID}]
			}
			if math.Abs(sum-found) > 0.15*found {
				t.Errorf("%q: the top %d probabilities add up to %.0f, and %.0f links are expected", method, top, sum, found)
			}
		}
	}
}

// Half of the drugs bind nothing, the others lose a fifth of their links, and all keep an edge of another relation.
// kronrls scores a drug without a link by its neighbours, yet such drugs' probabilities must sum to their lost links.
func TestProbabilitiesOfNodesThatMostlyHaveNoLinkHold(t *testing.T) {
	t.Parallel()
	const drugs, families, targetsOfFamily, chance, lost = 600, 20, 3, 0.6, 0.2
	rng := rand.New(rand.NewPCG(5, 6))
	var edges, likeness, unlinked strings.Builder
	for drug := range drugs {
		family, links := drug%families, 0
		fmt.Fprintf(&edges, "d%d,is,kind%d,drug,kind\n", drug, family)
		for other := family; other < drug; other += families {
			fmt.Fprintf(&likeness, "d%d,d%d,%.3f\n", drug, other, 0.4+0.4*rng.Float64())
		}
		for target := range targetsOfFamily {
			if drug < drugs/2 && rng.Float64() < chance*(1-lost) {
				fmt.Fprintf(&edges, "d%d,binds,t%d-%d,drug,target\n", drug, family, target)
				links++
			}
		}
		if links == 0 {
			fmt.Fprintf(&unlinked, "d%d\n", drug)
		}
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "edges.csv"), "head,relation,tail,head_type,tail_type\n"+edges.String())
	writeFile(t, filepath.Join(dir, "alike.csv"), likeness.String())
	heads := writeFile(t, filepath.Join(dir, "heads.txt"), unlinked.String())
	want := drugs / 2 * targetsOfFamily * chance * lost * math.Pow(1-chance*(1-lost), targetsOfFamily-1)
	for _, method := range []string{"extractor: kronrls", "extractor: paths\nlearner: logistic"} {
		spec := writeFile(t, filepath.Join(dir, "spec.yaml"), method+`
dataset: {edges: edges.csv, similarities: {alike: {file: alike.csv, distances: false}}}
protocol: {relations: [binds]}`)
		if sum := sumOfProbabilities(t, spec, "--heads", heads); math.Abs(sum-want) > 0.3*want {
			t.Errorf("%q: the probabilities add up to %.0f, want %.0f", method, sum, want)
		}
	}
}

// Each drug binds a few genes, and treats the disease of such a gene by chance. So some drugs treat nothing, mostly
// those with few such genes, and none is new. A fifth of the links are lost. The probabilities of the drugs without a
// link must add up to their lost links, on a graph with enough rows for the main ensemble and on a smaller one.
func TestProbabilitiesOfNodesThatLackALinkByChanceHold(t *testing.T) {
	t.Parallel()
	const genes, genesWithDisease, chance, lost = 120, 70, 0.7, 0.2
	for _, drugs := range []int{600, 150} {
		rng := rand.New(rand.NewPCG(7, 8))
		var edges, unlinked strings.Builder
		for gene := range genesWithDisease {
			fmt.Fprintf(&edges, "g%d,causes,s%[1]d,gene,disease\n", gene)
		}
		want := 0.0
		for drug := range drugs {
			links, candidates := 0, 0.0
			for _, gene := range rng.Perm(genes)[:2+rng.IntN(8)] {
				fmt.Fprintf(&edges, "d%d,binds,g%d,drug,gene\n", drug, gene)
				if gene >= genesWithDisease {
					continue
				}
				candidates++
				if rng.Float64() < chance*(1-lost) {
					fmt.Fprintf(&edges, "d%d,treats,s%d,drug,disease\n", drug, gene)
					links++
				}
			}
			if links == 0 {
				fmt.Fprintf(&unlinked, "d%d\n", drug)
				want += candidates * chance * lost / (1 - chance*(1-lost))
			}
		}
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "edges.csv"), "head,relation,tail,head_type,tail_type\n"+edges.String())
		spec := writeFile(t, filepath.Join(dir, "spec.yaml"), `dataset: edges.csv
protocol: {relations: [treats]}
extractor: {plugin: paths, params: {max_length: 2}}
learner: logistic`)
		sum := sumOfProbabilities(t, spec, "--heads", writeFile(t, filepath.Join(dir, "heads.txt"), unlinked.String()))
		t.Logf("of %d drugs, the probabilities add up to %.1f, want %.1f", drugs, sum, want)
		if math.Abs(sum-want) > 0.25*want {
			t.Fail()
		}
	}
}

func sumOfProbabilities(t *testing.T, spec string, flags ...string) (sum float64) {
	workspace := filepath.Join(filepath.Dir(spec), "workspace")
	in := start(t, append([]string{"predict", spec, "--top", "0", "--workspace", workspace}, flags...)...)
	if err := in.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &in.stderr)
	}
	var result struct {
		Predictions []struct{ Probability float64 }
	}
	testkit.Must(t, json.Unmarshal(in.stdout.Bytes(), &result))
	for _, p := range result.Predictions {
		sum += p.Probability
	}
	return sum
}
