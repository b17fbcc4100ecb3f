package formats

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// AskSharedRelation doubts that two tables which name no relation have the same one, if their headers name other
// kinds of node. Pairs of drugs and genes beside pairs of genes and diseases would make drugs and diseases one type.
func (f *File) AskSharedRelation(other *File) error {
	a, b := f.columns, other.columns
	if a == nil || b == nil || a.has(relation) || b.has(relation) || f.Settings.Relation+other.Settings.Relation != "" {
		return nil
	}
	differ := func(first, second role) bool {
		return areTwoKinds(a.kind(head), b.kind(first)) || areTwoKinds(a.kind(tail), b.kind(second))
	}
	if !differ(head, tail) || !differ(tail, head) {
		return nil
	}
	message := fmt.Sprintf("joins %s to %s, and %s joins %s to %s, but neither names a relation, so they would have one",
		a.title(a.of[head]), a.title(a.of[tail]), filepath.Base(other.Path), b.title(b.of[head]), b.title(b.of[tail]))
	return f.Ask(0, message, advice.If("it has a relation of its own").Set("relation", a.kind(head)+"_"+a.kind(tail)))
}
