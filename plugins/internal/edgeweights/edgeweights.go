// Package edgeweights tells the user when a method takes no account of the edges' weights.
package edgeweights

import (
	"slices"
	"sort"

	"github.com/linklab/linklab/plugins/sdk"
)

// Differ says whether some weights are not all equal.
func Differ(weights []float32) bool {
	return len(weights) > 0 && slices.Min(weights) < slices.Max(weights)
}

// NoteIgnored adds a note to the result, unless all weights are equal and so nothing is lost.
// It names the method, because a result may combine several. Only the data's own weights count, and not those of
// the edges to nearest neighbours, which come last.
func NoteIgnored(fit *sdk.ExtractorFit, method string) {
	g := fit.Graph
	own := sort.Search(len(g.Weights), func(i int) bool { return g.Relations[g.Edges.Relation[i]].Table != "" })
	if Differ(g.Weights[:own]) {
		fit.Report.Logf("the weights of the edges are ignored by %s", method)
	}
}

// NoteUnless is [NoteIgnored] for a method with the param `weighted`, if that is off.
func NoteUnless(weighted bool, fit *sdk.ExtractorFit, method string) {
	fit.Report.Unused(fit.Graph.Weights == nil, "weighted")
	if !weighted {
		NoteIgnored(fit, method+"; the param `weighted: true` uses them")
	}
}
