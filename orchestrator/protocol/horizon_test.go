package protocol

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// In a random graph, the nodes without an edge are ends of more test positives than of negatives. The baseline's rows
// must show that as much as the test rows do.
func TestBaselineRowsOfATimeSplitHaveNewNodesAsTheTestDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var text strings.Builder
	for range 6000 {
		fmt.Fprintf(&text, "n%d links n%d\n", rng.IntN(6000), rng.IntN(6000))
	}
	d := datasetOf(sdktest.Graph(text.String()))
	for range d.Edges.Len() {
		d.Times = append(d.Times, float64(rng.IntN(100)))
	}
	// lift is the odds that an end of a positive has no edge, over those of a negative's.
	lift := func(rows graph.Examples, edits Edits) float64 {
		linked := neighbours(edits.Apply(d.Graph).Edges.Unpack())
		isNew := func(node int32) bool { return linked[node] == nil }
		odds := func(label uint8) float64 {
			ends := graph.TriplesOf(class(rows, label)...)
			unlinked := len(filter(slices.Concat(ends.Head, ends.Tail), isNew))
			return float64(unlinked) / float64(2*ends.Len()-unlinked)
		}
		return odds(1) / odds(0)
	}
	f := foldOf(t, d, "split: {kind: time}", Request{Seed: 1, Learner: true, Baseline: true})
	ofTest, ofParts := lift(f.Test, f.Edits), 0.0
	for _, part := range f.Parts {
		ofParts += lift(part.Rows, part.Edits) / float64(len(f.Parts))
	}
	if ofTest < 1.5 || math.Abs(math.Log(ofParts/ofTest)) > 0.25 {
		t.Errorf("the lift of new nodes is %.2f in the test, and %.2f in the parts", ofTest, ofParts)
	}
	if other := foldOf(t, d, "split: {kind: time}", learner); !slices.Equal(other.Test.Unpack(), f.Test.Unpack()) {
		t.Error("the baseline has other test rows")
	}
}
