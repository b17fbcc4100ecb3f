package relations

import (
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// A Label is a relation and the direction in which a path crosses it. No label is 0.
type Label int32

// Forward is the label that leads from a relation's heads to its tails.
func Forward(relation int32) Label { return Label(2*relation + 2) }

// Relation is the relation that the label crosses.
func (l Label) Relation() int32 { return int32(l)/2 - 1 }

// IsBackward reports whether the label leads from tails to heads.
func (l Label) IsBackward() bool { return l&1 == 1 }

// LabelLimit is above every label.
func LabelLimit(schema *sdk.Schema) int { return int(Forward(int32(len(schema.Relations)))) }

// Reverse is the label of the same edge, crossed the other way.
func Reverse(schema *sdk.Schema, l Label) Label {
	if schema.Relations[l.Relation()].Symmetric {
		return l
	}
	return l ^ 1
}

// OwnLabels gives the labels, from head to tail, of the edges that state a fact of the relation: its
// own and its inverse's, which is 0 if there is none. They are no evidence for the fact.
func OwnLabels(schema *sdk.Schema, relation int32) [2]Label {
	labels := [2]Label{Forward(relation)}
	if inverse, ok := Inverse(schema, relation); ok {
		labels[1] = Reverse(schema, Forward(inverse))
	}
	return labels
}

// Edge is the edge, as a graph lists it, by which the label leads from one node to another.
func (l Label) Edge(schema *sdk.Schema, from, to int32) sdk.Triple {
	if l.IsBackward() {
		from, to = to, from
	}
	return schema.Canonical(sdk.Triple{Head: from, Relation: l.Relation(), Tail: to})
}

// Arrow is the label as a pattern has it, such as `<-DaG-`.
func (l Label) Arrow(schema *sdk.Schema) string {
	relation := schema.Relations[l.Relation()]
	shaft := "-" + graph.QuoteInPattern(relation.Name, "") + "-"
	switch {
	case relation.Symmetric:
		return shaft
	case l.IsBackward():
		return "<" + shaft
	}
	return shaft + ">"
}
