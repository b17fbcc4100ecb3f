package datasets

import (
	"slices"
	"sort"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// FindNode gives the number of the node with an identifier.
func (d *Dataset) FindNode(id string) (int32, bool) {
	node := sort.Search(d.NumNodes(), func(i int) bool { return string(d.IDs.View(i)) >= id })
	return int32(node), node < d.NumNodes() && string(d.IDs.View(node)) == id
}

// FindRelation gives the number of the relation with a name.
func (d *Dataset) FindRelation(name string) (int32, bool) {
	// Relations of nearest neighbours follow the dataset's own, whatever their names.
	own := len(d.Relations)
	for ; own > 0 && d.Relations[own-1].Table != ""; own-- {
		if d.Relations[own-1].Name == name {
			return int32(own - 1), true
		}
	}
	relation, found := slices.BinarySearchFunc(d.Relations[:own], name, func(r graph.Relation, name string) int {
		return strings.Compare(r.Name, name)
	})
	return int32(relation), found
}

// FindTriple gives the canonical triple of some names.
func (d *Dataset) FindTriple(head, relation, tail string) (graph.Triple, bool) {
	h, hasHead := d.FindNode(head)
	r, hasRelation := d.FindRelation(relation)
	t, hasTail := d.FindNode(tail)
	if !hasHead || !hasRelation || !hasTail {
		return graph.Triple{}, false
	}
	return d.Canonical(graph.Triple{Head: h, Relation: r, Tail: t}), true
}

// RelationNames lists the relations in their order.
func (d *Dataset) RelationNames() (names []string) {
	for _, relation := range d.Relations {
		names = append(names, relation.Name)
	}
	return names
}

// twins are the other triples that state the same fact.
func (d *Dataset) twins(t graph.Triple) (forms []graph.Triple) {
	if d.Mirrored[t.Relation] {
		forms = append(forms, graph.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head})
	}
	if inverse := d.Inverse[t.Relation]; inverse >= 0 {
		forms = append(forms, d.Canonical(graph.Triple{Head: t.Tail, Relation: inverse, Tail: t.Head}))
	}
	return forms
}

// Knows reports whether a pair or a twin of it is an edge or an example of the dataset.
func (d *Dataset) Knows(t graph.Triple) bool {
	for _, form := range append(d.twins(t), t) {
		for _, list := range []graph.Triples{d.Edges, d.Labels.Triples, d.Negatives} {
			if list.Contains(form) {
				return true
			}
		}
	}
	return false
}
