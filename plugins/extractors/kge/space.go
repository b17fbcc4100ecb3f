package kge

import "github.com/linklab/linklab/plugins/sdk"

// The search spaces leave out epochs, which suit the graph by default and set the cost of a trial. The ranges of lr and
// negatives are those of the default optimizer and sampler.
var (
	commonSpace = sdk.Space{
		"dim":            sdk.OneOf(64, 128, 256, 512),
		"lr":             sdk.LogRange(0.05, 1).When("optimizer", "adagrad"),
		"penalty_weight": sdk.LogRange(0.005, 0.2),
		"negatives":      sdk.OneOf(64, 128, 256).When("loss", softmaxLoss),
		"reciprocal":     sdk.OneOf(false, true),
	}
	productSpace = commonSpace.With(sdk.Space{"relation_weight": sdk.Range(0, 2)})
	// A matrix for each relation costs the square of dim.
	matrixSpace = commonSpace.With(sdk.Space{"dim": sdk.OneOf(32, 64, 128)})
)
