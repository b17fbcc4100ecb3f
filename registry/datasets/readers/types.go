package readers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/nodetypes"
)

// assignTypes gives each node the types that the files state, or else those that its identifier or its edges show.
func (d *draft) assignTypes() error {
	d.setOf = make([]int32, len(d.order))
	if err := d.checkNodeTable(); err != nil {
		return err
	}
	switch {
	case d.nodes.sets.types.Len() > 0:
		for node, number := range d.order {
			d.setOf[node] = d.nodes.of(number).types
		}
		d.typeNewNodes()
	case d.typesByPrefix():
	default:
		d.inferTypes()
	}
	return d.typeAddedNodes()
}

// checkNodeTable refuses a table of nodes that is about other identifiers than the edges.
func (d *draft) checkNodeTable() error {
	table := d.input(roleNodes)
	if table == nil {
		return nil
	}
	for _, part := range d.edges.parts {
		for i := range part.Len() {
			if d.nodes.of(d.order[part.Head[i]]).listed || d.nodes.of(d.order[part.Tail[i]]).listed {
				return nil
			}
		}
	}
	return table.askNodeTable(d.nodes.ids.Text(d.order[d.edges.parts[0].Head[0]]))
}

func (in *input) askNodeTable(example string) error {
	return in.Ask(0, fmt.Sprintf("lists none of the edges' nodes, such as %.60q", example), formats.NamingID())
}

// typesByPrefix reads the types from identifiers such as Gene::1017, if all are so.
func (d *draft) typesByPrefix() bool {
	for node, number := range d.order {
		prefix, _, found := strings.Cut(d.nodes.ids.Text(number), "::")
		set, err := d.nodes.sets.with(0, prefix)
		if !found || set == 0 || err != nil {
			return false
		}
		d.setOf[node] = set
	}
	return true
}

func (d *draft) typeNames(set int32) []string {
	if set == 0 {
		return []string{nodetypes.Untyped}
	}
	return d.nodes.sets.names(set)
}

// typesIn gives the names of each set that some nodes have, and all these names, sorted.
func (d *draft) typesIn(setOf []int32) (sets map[int32][]string, types []string) {
	sets = map[int32][]string{}
	for i, set := range setOf {
		if (i == 0 || set != setOf[i-1]) && sets[set] == nil {
			sets[set] = d.typeNames(set)
			types = append(types, sets[set]...)
		}
	}
	slices.Sort(types)
	return sets, slices.Compact(types)
}

// keptByType says for each node whether `node_types` and `drop_node_types` keep it.
func (d *draft) keptByType() ([]bool, error) {
	sets, types := d.typesIn(d.setOf)
	err := cmp.Or(checkNames("node_types", "type", d.NodeTypes, types),
		checkNames("drop_node_types", "type", d.DropNodeTypes, types))
	if err != nil {
		return nil, err
	}
	keptSets := make([]bool, d.nodes.sets.texts.Len())
	for set, names := range sets {
		hasOne := func(of []string) bool {
			return slices.ContainsFunc(of, func(name string) bool { return slices.Contains(names, name) })
		}
		keptSets[set] = (d.NodeTypes == nil || hasOne(d.NodeTypes)) && !hasOne(d.DropNodeTypes)
	}
	kept := make([]bool, len(d.setOf))
	for node, set := range d.setOf {
		kept[node] = keptSets[set]
	}
	return kept, nil
}

// schemaOf lays out some nodes with their types.
func (d *draft) schemaOf(nodes []int32) *sdk.Schema {
	n := len(nodes)
	s := &sdk.Schema{
		IDs:       npy.Strings{Ends: make([]int64, 0, n), Bytes: make([]byte, 0, d.nodes.ids.Bytes())},
		Names:     npy.Strings{Ends: make([]int64, 0, n)},
		TypeSetOf: make([]int32, n),
	}
	withoutType := 0
	numbers := make([]int32, n)
	for i, node := range nodes {
		numbers[i] = d.order[node]
	}
	for i, id := range d.nodes.ids.Texts(numbers) {
		node, number := nodes[i], numbers[i]
		s.IDs.Append(id)
		if int(number) < len(d.nodes.facts) {
			s.Names.Append(d.nodes.names.Text(d.nodes.facts[number].name))
		} else {
			s.Names.Append("")
		}
		s.TypeSetOf[i] = d.setOf[node]
		if d.setOf[node] == 0 {
			withoutType++
		}
	}
	d.noteCount(withoutType, "nodes of which no type is known, and which have the type %s", nodetypes.Untyped)
	numberTypes(s, d)
	return s
}

// numberTypes turns the schema's entries in the draft's sets into entries in its own, which are sorted.
func numberTypes(s *sdk.Schema, d *draft) {
	sets, types := d.typesIn(s.TypeSetOf)
	s.Types = types
	place := make([]int32, d.nodes.sets.texts.Len())
	byNames := func(a, b int32) int { return slices.Compare(sets[a], sets[b]) }
	for _, set := range slices.SortedFunc(maps.Keys(sets), byNames) {
		var numbers []int32
		for _, name := range sets[set] {
			number, _ := slices.BinarySearch(types, name)
			numbers = append(numbers, int32(number))
		}
		if last := len(s.TypeSets) - 1; last < 0 || !slices.Equal(s.TypeSets[last], numbers) {
			s.TypeSets = append(s.TypeSets, numbers)
		}
		place[set] = int32(len(s.TypeSets) - 1)
	}
	for i, set := range s.TypeSetOf {
		s.TypeSetOf[i] = place[set]
	}
}

// inferTypes looks at all splits: a node that is new in the test needs a type too, or it would be in
// no negative, and that would give its label away. Plugins get [datasets.Dataset.SchemaOf] instead.
func (d *draft) inferTypes() {
	var rows []sdk.Triples
	for _, part := range d.edges.parts {
		rows = append(rows, part.Triples)
	}
	for _, part := range d.labels.parts {
		rows = append(rows, part.Filter(func(i int) bool { return part.marks[i] == markedTrue }))
	}
	idOf := func(node int32) string { return d.nodes.ids.Text(d.order[node]) }
	in, found := nodetypes.Infer(len(d.order), d.names, rows, idOf)
	for _, r := range found.Mixed {
		d.mixedOrder = append(d.mixedOrder, d.names[r])
		d.notef("the links of %q join two sides, although its rows have them in either order", d.names[r])
	}
	d.noteCount(found.Guessed, "nodes whose side is a guess, as no link joins them to the rest (`nodes` gives types)")
	d.eachMatrix(in.AddMatrix)
	var others []sdk.Triples
	for _, part := range slices.Concat(d.negatives.parts, d.labels.parts) {
		others = append(others, part.Triples)
	}
	in.AddFalse(others)
	names, typeOf := in.Types()
	sets := make([]int32, len(names))
	for i, name := range names {
		if name != nodetypes.Untyped {
			sets[i] = d.nodes.sets.texts.Add(name)
		}
	}
	for node, i := range typeOf {
		d.setOf[node] = sets[i]
	}
	d.inferredTypes = true
}
