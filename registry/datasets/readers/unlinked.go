package readers

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// unlinked has the nodes that belong to the graph whether or not they have an edge, by their numbers in the nodeSet.
type unlinked struct {
	matrices []matrixNodes
	tables   []addedNodes
	// firstAdded is the number of the first node that a table adds.
	firstAdded int32
}

// matrixNodes are the heads and the tails of a matrix.
type matrixNodes struct {
	relation string
	ends     [2][]int32
}

// addedNodes are those of a file with `add_nodes`: the graph's own, and the new ones.
type addedNodes struct {
	key        string
	known, new []int32
}

// keep makes a node stay in the graph, and gives its number.
func (b *builder) keep(id string) (int32, error) {
	node := b.nodes.ids.Add(id)
	b.nodes.of(node).stays = true
	return node, b.nodes.checkNew(id)
}

// readSides keeps all rows and columns of a matrix whose edges have a relation, as those without a link are the new
// nodes that links are sought for.
func (b *builder) readSides(in *input, relation int32) error {
	if relation < 0 {
		return nil
	}
	m := matrixNodes{relation: b.relations.Text(relation)}
	err := in.Sides(func(end int, n formats.Node) error {
		node, err := b.keep(n.ID)
		if err == nil && n.Types != "" {
			_, err = b.nodes.describe(n, statement{in: in, isTail: end == 1})
		}
		if err != nil {
			return in.Problem(0, "%v", err)
		}
		m.ends[end] = append(m.ends[end], node)
		return nil
	})
	if m.ends[0] != nil {
		b.unlinked.matrices = append(b.unlinked.matrices, m)
	}
	return err
}

// readTableNodes adds the nodes of the tables that have `add_nodes`.
func (b *builder) readTableNodes(ctx context.Context) error {
	b.unlinked.firstAdded = int32(b.nodes.ids.Len())
	for _, t := range b.ownTables() {
		for position, in := range t.Inputs {
			if !in.AddNodes {
				continue
			}
			ids, err := t.IDs(ctx, position)
			if err != nil {
				return err
			}
			added := addedNodes{key: t.KeyOf(position)}
			for _, id := range ids {
				node, err := b.keep(id)
				switch {
				case err != nil:
					return problem.InFile(in.File, 0, "%v", err)
				case node < b.unlinked.firstAdded:
					added.known = append(added.known, node)
				default:
					added.new = append(added.new, node)
				}
			}
			if added.known == nil {
				return problem.InFile(in.File, 0, "its identifiers, such as %.60q, match no node of the graph, such as "+
					"%.60q; `add_nodes` needs some that do, to tell the type of the others", ids[:min(len(ids), 1)],
					b.nodes.ids.Text(0))
			}
			b.noteCount(len(added.new), "%s: nodes without an edge that `add_nodes` adds", added.key)
			b.unlinked.tables = append(b.unlinked.tables, added)
		}
	}
	return nil
}

// placeOf gives each number of the nodeSet its node in the draft.
func (d *draft) placeOf() []int32 {
	place := make([]int32, len(d.order))
	for node, number := range d.order {
		place[number] = int32(node)
	}
	return place
}

// eachMatrix visits the heads and the tails of all matrices.
func (d *draft) eachMatrix(visit func(relation int32, ends [2][]int32)) {
	for _, m := range d.unlinked.matrices {
		place := d.placeOf()
		var ends [2][]int32
		for end, numbers := range m.ends {
			for _, number := range numbers {
				ends[end] = append(ends[end], place[number])
			}
		}
		relation, _ := slices.BinarySearch(d.names, m.relation)
		visit(int32(relation), ends)
	}
}

// addedAmong gives the positions of the added nodes in a list of the draft's.
func (d *draft) addedAmong(nodes []int32) (positions []int32) {
	for i := 0; d.unlinked.tables != nil && i < len(nodes); i++ {
		if d.order[nodes[i]] >= d.unlinked.firstAdded {
			positions = append(positions, int32(i))
		}
	}
	return positions
}

// typeAddedNodes gives each node that a table has added the types that the table's other nodes share.
func (d *draft) typeAddedNodes() error {
	for _, added := range d.unlinked.tables {
		place := d.placeOf()
		var shared []string
		for _, number := range added.known {
			names := d.nodes.sets.names(d.setOf[place[number]])
			if shared == nil {
				shared = names
			} else if names != nil {
				shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(names, name) })
			}
		}
		set, err := d.nodes.sets.with(0, strings.Join(shared, "|"))
		if err != nil {
			return err
		}
		for _, number := range added.new {
			if node := place[number]; d.setOf[node] == 0 && set == 0 {
				return problem.AtKey("dataset."+added.key+".add_nodes", "the table's nodes share no type, so that of "+
					"%.60q is unknown; list the new nodes with their types under `nodes`", d.nodes.ids.Text(number))
			} else if d.setOf[node] == 0 {
				d.setOf[node] = set
			}
		}
	}
	return nil
}
