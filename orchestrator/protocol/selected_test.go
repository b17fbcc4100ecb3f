package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// Links fall at random on 600 diseases, and each disease in the data has an edge of another relation. Of those that
// got no link, the data has none, a few or all.
func TestOtherEdgesCoverNoNodeThatWasSelectedForItsLinks(t *testing.T) {
	for unlinked, selected := range map[int]bool{0: true, 10: true, 600: false} {
		rng := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		var linked [600]bool
		for range 900 {
			disease := rng.IntN(len(linked))
			linked[disease] = true
			fmt.Fprintf(&text, "drug%d:drug treats disease%d:disease\n", rng.IntN(100), disease)
		}
		left := unlinked
		for disease, hasLink := range linked {
			if !hasLink {
				left--
			}
			if hasLink || left >= 0 {
				fmt.Fprintf(&text, "disease%d:disease affects organ:organ\n", disease)
			}
		}
		d := datasetOf(sdktest.Graph(text.String()))
		for _, kind := range []string{"random", "kfold", "cold-head"} {
			f := foldOf(t, d, "relations: [treats], split: {kind: "+kind+"}", learner)
			for _, part := range append(f.Parts, Part{Rows: f.Test, Edits: f.Edits}) {
				near := neighbours(part.Edits.Apply(d.Graph).Edges.Unpack())
				lacksLink := func(row graph.Triple) bool { return len(near[row.Tail]) < 2 }
				if found := slices.ContainsFunc(part.Rows.Unpack(), lacksLink); found == selected {
					t.Errorf("%s, up to %d diseases without a link: rows of such a disease: %v", kind, unlinked, found)
				}
			}
		}
	}
}
