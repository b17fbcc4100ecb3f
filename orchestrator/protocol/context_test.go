package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// A source of new drugs that treat nothing, and of more edges for the old ones, must leave the test as it was.
func TestASourceWithoutTheTargetChangesNoHeldOutRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var base, lab strings.Builder
	for range 300 {
		fmt.Fprintf(&base, "d%d:drug treats s%d:disease\n", rng.IntN(120), rng.IntN(40))
		fmt.Fprintf(&lab, "d%d:drug wraps g%d:gene\n", rng.IntN(400), rng.IntN(40))
	}
	alone, joined := datasetOf(sdktest.Graph(base.String())), datasetOf(sdktest.Graph(base.String()+lab.String()))
	joined.Sources = &datasets.Sources{
		Names: []string{"base", "lab"}, Sets: [][]int32{{0}, {1}}, SetOf: joined.Edges.Relation,
	}
	spell := func(d *datasets.Dataset, f *Fold) (rows []string) {
		for _, t := range slices.Concat(f.Valid.Unpack(), f.Test.Unpack()) {
			rows = append(rows, d.IDs.At(int(t.Head))+d.IDs.At(int(t.Tail)))
		}
		return rows
	}
	for _, split := range []string{"cover: true", "cover: false", "kind: kfold", "kind: cold-head", "kind: cold-tail"} {
		for _, keys := range []string{"negatives: typed", "negatives: any", "task: rank, candidates: typed"} {
			config := fmt.Sprintf("relations: [treats], split: {%s}, %s", split, keys)
			want, got := foldOf(t, alone, config, learner), foldOf(t, joined, config, learner)
			if !slices.Equal(spell(joined, got), spell(alone, want)) {
				t.Errorf("%s: the rows differ", config)
			}
			if len(got.Candidates.Test) != alone.NumNodes() {
				t.Errorf("%s: %d candidates, not %d", config, len(got.Candidates.Test), alone.NumNodes())
			}
			isNew := func(row graph.Triple) bool {
				_, found := alone.FindNode(joined.IDs.At(int(row.Head)))
				return !found
			}
			if slices.ContainsFunc(got.Train.Unpack(), isNew) {
				t.Errorf("%s: a training row has a new drug", config)
			}
		}
	}
}
