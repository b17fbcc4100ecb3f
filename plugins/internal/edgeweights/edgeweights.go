// Package edgeweights tells the user when a method takes no account of the edges' weights.
package edgeweights

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// NoteIgnored adds a note to the result, unless all weights are equal and so nothing is lost.
// It names the method, because a result may combine several.
func NoteIgnored(fit *sdk.ExtractorFit, method string) {
	weights := fit.Graph.Weights
	if len(weights) > 0 && slices.Min(weights) < slices.Max(weights) {
		fit.Report.Logf("the weights of the edges are ignored by %s", method)
	}
}
