// Package relations finds the relation that states the same facts as another, from tail to head.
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
