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

// crowded has two independent relations, so dense that chance gives many edges another between their ends.
func crowded() *datasets.Dataset {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range 3000 {
		n := rng.Perm(100)
		fmt.Fprintf(&text, "n%d r%d n%d\n", n[0], rng.IntN(2), n[1])
	}
	return datasetOf(sdktest.Graph(text.String()))
}

// shareJoined is the share of some pairs that have an edge between their ends.
func shareJoined(pairs []graph.Triple, g *graph.Graph) float64 {
	on := relationsOn(g.Edges)
	return float64(len(filter(pairs, func(t graph.Triple) bool { return len(on[pairOf(t)]) > 0 }))) / float64(len(pairs))
}

func TestBeingNeighborsSaysNothingOfAnInductiveTestRow(t *testing.T) {
	d := crowded()
	f := foldOf(t, d, "split: {kind: inductive, test: 0.3}", Request{Seed: 1})
	g := f.Inference.Apply(d.Graph)
	if yes, no := shareJoined(class(f.Test, 1), g), shareJoined(class(f.Test, 0), g); yes < 0.7*no || no < 0.7*yes {
		t.Errorf("%.2f of the positives and %.2f of the negatives are neighbours", yes, no)
	}
}

func TestGivenSplitsWithoutNeighborsGetNoSuchNegatives(t *testing.T) {
	for _, byPair := range []bool{false, true} {
		d := crowded()
		for _, edge := range d.Edges.Unpack() {
			if byPair {
				edge = graph.Triple{Head: pairOf(edge)[0], Tail: pairOf(edge)[1]}
			}
			splits := []datasets.Split{datasets.Test, datasets.Valid, datasets.Train, datasets.Train, datasets.Train}
			d.Splits = append(d.Splits, splits[hashOf(edge)%5])
		}
		for _, config := range []string{
			"negatives: typed", "negatives: corrupt", "imbalance: all", "graph: without-examples, examples: 0.1",
		} {
			f := foldOf(t, d, config, learner)
			negatives := slices.Concat(class(f.Test, 0), class(f.Valid, 0), f.Matched.Unpack())
			if share := shareJoined(negatives, f.Edits.Apply(d.Graph)); (share == 0) != byPair {
				t.Errorf("by pair: %t, %s: %.2f of the held-out negatives are neighbours", byPair, config, share)
			}
		}
		notes := strings.Join(foldOf(t, d, "task: rank", Request{}).Audit.Notes, "\n")
		if strings.Contains(notes, "a neighbour is no answer") != byPair {
			t.Errorf("by pair: %t; the notes of a ranking are %q", byPair, notes)
		}
	}
}
