package protocol

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// Half of the drugs have one link, so the cover would leave fewer validation positives than a sweep needs.
func TestTheCoverLeavesEnoughValidationPositivesToChoose(t *testing.T) {
	var text strings.Builder
	for drug := range 200 {
		for k := range 1 + drug%2 {
			fmt.Fprintf(&text, "drug%d:drug treats disease%d:disease\n", drug, (drug+k)%21)
		}
	}
	d := datasetOf(sdktest.Graph(text.String()))
	if f := foldOf(t, d, "split: {kind: kfold, valid: 10}", learner); f.Audit.Valid.Positives != LeastToSelect {
		t.Errorf("%d validation positives are left, want %d", f.Audit.Valid.Positives, LeastToSelect)
	}
}

// The rows are those without the cover, less the pairs of both classes that have an end without an edge.
func TestFoldsAndColdSplitsHaveNoRowOfANodeThatTheyLeaveWithoutAnEdge(t *testing.T) {
	d := tangled()
	for kind, warmEnds := range map[string]func(graph.Triple) []int32{
		"kfold":     func(t graph.Triple) []int32 { return []int32{t.Head, t.Tail} },
		"cold-head": func(t graph.Triple) []int32 { return []int32{t.Tail} },
		"cold-tail": func(t graph.Triple) []int32 { return []int32{t.Head} },
	} {
		coveredIn := func(edits Edits) func(graph.Triple) bool {
			near := neighbours(edits.Apply(d.Graph).Edges.Unpack())
			return func(t graph.Triple) bool {
				return !slices.ContainsFunc(warmEnds(t), func(node int32) bool { return len(near[node]) == 0 })
			}
		}
		config := "relations: [treats], imbalance: {test: all}, split: {kind: " + kind
		with, without := foldOf(t, d, config+"}", learner), foldOf(t, d, config+", cover: false}", learner)
		for label := range uint8(2) {
			all := class(without.Test, label)
			want := filter(all, coveredIn(without.Edits))
			if got := class(with.Test, label); !slices.Equal(got, want) || label == 0 && len(want) == len(all) {
				t.Errorf("%s tests %d rows of the class %d, want %d of %d", kind, len(got), label, len(want), len(all))
			}
		}
		if got, want := with.Audit.Untestable, without.Audit.Test.Positives-with.Audit.Test.Positives; got != want {
			t.Errorf("%s counts %d positives that it leaves out, want %d", kind, got, want)
		}
		for _, part := range append(with.Parts, Part{Rows: with.Valid, Edits: with.Edits}) {
			if rows := part.Rows.Unpack(); len(filter(rows, coveredIn(part.Edits))) != len(rows) {
				t.Errorf("%s has a training or validation row with an end without an edge", kind)
			}
		}
	}
}
