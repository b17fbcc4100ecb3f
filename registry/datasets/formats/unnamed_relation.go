package formats

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// AskSharedRelation doubts that two files which name no relation have the same one, unless their headers say so.
// Pairs of drugs and genes beside pairs of genes and diseases would make drugs and diseases one type.
func (f *File) AskSharedRelation(other *File) error {
	a, b := f.columns, other.columns
	if a != nil && b != nil && a.namesEndsOf(b) {
		return nil
	}
	var name any = advice.Open("NAME")
	if a != nil && a.kind(head) != "" && a.kind(tail) != "" {
		name = a.kind(head) + "_" + a.kind(tail)
	}
	message := fmt.Sprintf("names no relation, nor does %s, so their edges would be of one", filepath.Base(other.Path))
	return f.Ask(0, message, advice.If("it has a relation of its own").Set("relation", name),
		advice.If("both have the same relation").Set("relation", Link))
}

// namesEndsOf reports whether two headers say what their ends hold, and say the same, in either order.
func (c *columns) namesEndsOf(other *columns) bool {
	same := func(own, theirs role) bool {
		name := c.name(c.of[own])
		return isOneKind(c.kind(own), other.kind(theirs)) || name != "" && name == other.name(other.of[theirs])
	}
	if c.callsEndsByRole() {
		return false
	}
	return same(head, head) && same(tail, tail) || same(head, tail) && same(tail, head)
}
