package protocol

import (
	"errors"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Hidden is what one method's graphs lack beyond a fold's edits. No row depends on it, so results stay paired.
type Hidden struct {
	Relations []int32 `json:",omitempty"`
	// Sources lose the edges that no other source states.
	Sources []int32 `json:",omitempty"`
}

// Hide finds relations, or else sources, by their names. A relation takes its inverse along, since that states the
// same facts.
func Hide(d *datasets.Dataset, names []string) (h Hidden, err error) {
	for _, name := range names {
		relation, err := d.RelationCalled(name)
		if err == nil {
			h.Relations = append(h.Relations, relation)
			if inverse := d.Inverse[relation]; inverse >= 0 {
				h.Relations = append(h.Relations, inverse)
			}
			continue
		}
		if d.Sources == nil {
			return h, err
		}
		source, noSource := d.Sources.Find(name)
		if noSource != nil {
			return h, errors.New(err.Error() + "; " + noSource.Error())
		}
		h.Sources = append(h.Sources, source)
	}
	h.Relations = slices.Compact(slices.Sorted(slices.Values(h.Relations)))
	h.Sources = slices.Compact(slices.Sorted(slices.Values(h.Sources)))
	if !h.IsEmpty() && !h.leavesAnEdge(d) {
		return h, errors.New("leaves the graph no edge; hide less")
	}
	return h, nil
}

// IsEmpty reports whether nothing is hidden.
func (h Hidden) IsEmpty() bool { return len(h.Relations)+len(h.Sources) == 0 }

// tests says which relations are hidden, and which edges by their positions.
func (h Hidden) tests(d *datasets.Dataset) (isHidden []bool, hides func(position int) bool) {
	isHidden = make([]bool, len(d.Relations))
	for _, relation := range h.Relations {
		isHidden[relation] = true
	}
	onlyInHidden := func(int) bool { return false }
	if h.Sources != nil {
		onlyInHidden = d.Sources.OnlyIn(h.Sources...)
	}
	return isHidden, func(position int) bool { return isHidden[d.Edges.Relation[position]] || onlyInHidden(position) }
}

func (h Hidden) leavesAnEdge(d *datasets.Dataset) bool {
	_, hides := h.tests(d)
	for position := range d.Edges.Len() {
		if !hides(position) {
			return true
		}
	}
	return false
}

// Apply gives edits that also take the hidden edges out, and the made edges of hidden relations.
func (h Hidden) Apply(e Edits, d *datasets.Dataset) Edits {
	if h.IsEmpty() {
		return e
	}
	isHidden, hides := h.tests(d)
	before := e
	e.Removed, e.Added, e.AddedWeights = nil, graph.Triples{}, nil
	for position := range d.Edges.Len() {
		wasRemoved := len(before.Removed) > 0 && int(before.Removed[0]) == position
		if wasRemoved {
			before.Removed = before.Removed[1:]
		}
		if wasRemoved || hides(position) {
			e.Removed = append(e.Removed, int32(position))
		}
	}
	for i, relation := range before.Added.Relation {
		if isHidden[relation] {
			continue
		}
		e.Added.Append(before.Added.At(i))
		if before.AddedWeights != nil {
			e.AddedWeights = append(e.AddedWeights, before.AddedWeights[i])
		}
	}
	return e
}
