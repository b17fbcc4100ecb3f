package nodetables

import (
	"iter"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// settleDistances turns a file's values into similarities if they are distances, and asks if they only seem to be.
// doubt says why they seem so, or is empty.
func (f *file) settleDistances(values iter.Seq[*float32], doubt string) error {
	stated := f.input.Distances
	if stated == nil && doubt != "" {
		return f.Ask(0, "may hold distances, as "+doubt,
			advice.If("lower values mean more alike").Set("distances", true),
			advice.If("higher values mean more alike").Set("distances", false))
	}
	if stated == nil || !*stated {
		return nil
	}
	// Distances within 0 and 1 keep their scale, so that Tanimoto's gives back his coefficient.
	scale := float32(1)
	for value := range values {
		if *value < 0 {
			return f.Problem(0, "has the distance %g, but no distance is negative", *value)
		}
		if !matrix.IsMissing(*value) {
			scale = max(scale, *value)
		}
	}
	for value := range values {
		*value = 1 - *value/scale
	}
	f.notef(0, "each distance d becomes the similarity 1 - d/%g", scale)
	return nil
}

// selfValues tells whether a file gives nodes a value with themselves, and always 0.
type selfValues struct{ zero, other bool }

func (s *selfValues) add(value float32) {
	s.zero = s.zero || value == 0
	s.other = s.other || value != 0 && !matrix.IsMissing(value)
}

func (s selfValues) doubt() string {
	if s.zero && !s.other {
		return "each node's value with itself is 0"
	}
	return ""
}
