package main

import (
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
		in := start(t, "predict", spec, "--top", "0", "--workspace", filepath.Join(dir, "workspace"))
		if err := in.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &in.stderr)
		}
		var result struct {
			Predictions []struct{ Probability float64 }
		}
		testkit.Must(t, json.Unmarshal(in.stdout.Bytes(), &result))
		sum := 0.0
		for _, p := range result.Predictions {
			sum += p.Probability
		}
		if want := float64(known) / 4; math.Abs(sum-want) > 0.1*want {
			t.Errorf("%q: the probabilities add up to %.0f, want %.0f", method, sum, want)
		}
	}
}
