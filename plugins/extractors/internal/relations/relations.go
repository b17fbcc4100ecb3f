// Package relations finds the relations that are predicted and their inverses, and labels their two directions.
package relations

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// Inverse gives the number of a relation's inverse, if it has one.
func Inverse(schema *sdk.Schema, relation int32) (int32, bool) {
	name := schema.Relations[relation].Inverse
	if name == "" {
		return 0, false
	}
	i := slices.IndexFunc(schema.Relations, func(r sdk.Relation) bool { return r.Name == name })
	return int32(i), i >= 0
}

// Predicted lists the relations of the training rows, or all if there are none.
func Predicted(fit *sdk.ExtractorFit) (relations []int32) {
	for relation := range int32(len(fit.Graph.Relations)) {
		if fit.Train.Len() == 0 || slices.Contains(fit.Train.Relation, relation) {
			relations = append(relations, relation)
		}
	}
	return relations
}
