// Package experiments holds ready specs.
package experiments

import _ "embed"

// Quickstart is the spec that `linklab init` writes.
//
//go:embed quickstart.yaml
var Quickstart string
