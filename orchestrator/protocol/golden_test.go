package protocol

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/registry/datasets"
)

var update = flag.Bool("update", false, "write testdata/folds.golden anew")

// withGivenSplits assigns the edges of a dataset to given splits, twins apart.
func withGivenSplits(d *datasets.Dataset) *datasets.Dataset {
	for i := range d.Edges.Len() {
		split := []datasets.Split{datasets.Test, datasets.Valid, datasets.Train, datasets.Train, datasets.Train}[i%5]
		d.Splits = append(d.Splits, split)
	}
	return d
}

// pinned is the edges and the weights of some edits.
func pinned(e Edits) any {
	return struct{ removed, added, addedWeights, weights any }{e.Removed, e.Added, e.AddedWeights, e.Weights}
}

// TestFoldsKeepTheirRows pins the folds that users have published figures on. A change to a line of
// the golden file needs a word in CHANGELOG.md.
func TestFoldsKeepTheirRows(t *testing.T) {
	data := map[string]*datasets.Dataset{
		"edges": tangled(), "given": withGivenSplits(tangled()),
		"labels": withLabels(tangled(), true), "annotated": withLabels(tangled(), false),
	}
	var cases [][2]string
	for _, graph := range []string{"rotate", "train", "disjoint", "without-examples, examples: 0.5"} {
		for _, kind := range []string{"random", "kfold", "cold-head", "cold-tail", "time"} {
			cases = append(cases, [2]string{"edges", fmt.Sprintf("graph: %s, split: {kind: %s}", graph, kind)})
		}
		for _, more := range []string{
			"negatives: any", "negatives: corrupt, candidates: typed", "negatives: degree", `noise: "2:1"`,
			`relations: [treats], imbalance: "1:3"`, "connected: 3", "split: {cover: false}", "task: rank",
		} {
			cases = append(cases, [2]string{"edges", "graph: " + graph + ", " + more})
		}
		cases = append(cases, [2]string{"given", "graph: " + graph}, [2]string{"labels", "graph: " + graph})
	}
	cases = append(cases,
		[2]string{"given", "graph: examples-from-valid"},
		[2]string{"edges", "task: denoise"},
		[2]string{"edges", "task: denoise, graph: disjoint, unlabelled: untested, noise_kind: uniform"},
		[2]string{"annotated", "task: denoise, split: {kind: kfold}"},
		[2]string{"annotated", "task: denoise, graph: disjoint, unlabelled: none"},
	)
	for _, kind := range []string{"kfold", "cold-head", "cold-tail"} {
		cases = append(cases, [2]string{"edges", "graph: rotate, split: {kind: " + kind + ", cover: false}"})
	}
	digest := func(value any) string { return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, value))) }
	var lines strings.Builder
	for _, c := range cases {
		f := foldOf(t, data[c[0]], c[1], Request{Seed: 7, Repeat: 1, Learner: true})
		graph := struct{ removed, added, weights any }{f.Edits.Removed, f.Edits.Added, f.Edits.AddedWeights}
		if f.Parts != nil {
			var parts []any
			for _, part := range f.Parts {
				parts = append(parts, struct{ rows, edits any }{part.Rows, pinned(part.Edits)})
			}
			graph.removed = []any{pinned(f.Edits), parts}
		}
		fmt.Fprintf(&lines, "graph %s test %s matched %s valid %s train %s  %s {%s}\n",
			digest(graph), digest(f.Test), digest(f.Matched), digest(f.Valid), digest(f.Train), c[0], c[1])
	}
	const file = "testdata/folds.golden"
	if *update {
		testkit.Must(t, os.WriteFile(file, []byte(lines.String()), 0o666))
	}
	golden, err := os.ReadFile(file)
	testkit.Must(t, err)
	for line := range strings.Lines(lines.String()) {
		if !strings.Contains(string(golden), line) {
			t.Errorf("%s lacks\n%s", file, line)
		}
	}
}
