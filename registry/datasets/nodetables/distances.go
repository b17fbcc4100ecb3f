package nodetables

import (
	"iter"
	"regexp"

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

// direction has what a file's values show of whether higher means more alike.
type direction struct {
	selves, others mean
	negative       bool
}

type mean struct{ sum, count float64 }

func (m mean) value() float64 { return m.sum / max(m.count, 1) }

func (d *direction) add(value float32, withItself bool) {
	if matrix.IsMissing(value) {
		return
	}
	m := &d.others
	if withItself {
		m = &d.selves
	}
	m.sum += float64(value)
	m.count++
	d.negative = d.negative || value < 0
}

// The plain names of columns of distances, and of similarities.
var (
	distanceName   = regexp.MustCompile(`distance|dissim|^dist$`)
	similarityName = regexp.MustCompile(`^sim|sim$|similar|score|ident|corr|tanimoto|dice`)
)

// doubt says why the values may be distances, or is empty. name is the plain name of their column, if they have one.
func (d direction) doubt(name string) string {
	switch {
	case distanceName.MatchString(name):
		return "its header says so"
	case d.selves.count > 0 && d.selves.sum == 0:
		return "each node's value with itself is 0"
	case d.selves.count > 0 && d.selves.value() < d.others.value():
		return "a node's value with itself is lower than with others"
	case d.selves.count == 0 && !d.negative && !similarityName.MatchString(name):
		return "neither a header nor a node's value with itself shows that higher means more alike"
	}
	return ""
}
