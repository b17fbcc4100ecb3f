// Package index selects from a slice by a list of positions.
package index

import "slices"

// IsRun reports whether ascending rows follow each other without a gap.
func IsRun(rows []int32) bool { return len(rows) > 0 && int(rows[len(rows)-1]-rows[0]) == len(rows)-1 }

// Pick is the values at ascending positions, without a copy if they are a run.
func Pick[T any](values []T, rows []int32) []T {
	if IsRun(rows) {
		return slices.Clip(values[rows[0] : int(rows[0])+len(rows)])
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
