package datasets

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
)

// noSide is the side of a node without an edge.
const noSide = -1

// inference makes one type of the sides of relations that share a node.
// Side 2r is the heads of relation r, and 2r+1 its tails.
type inference struct {
	relations []string
	// leader leads each side to the lowest of its type.
	leader []int32
	sideOf []int32 // for each node
	merges int
}

func newInference(nodes int, relations []string) *inference {
	in := &inference{relations: relations, leader: make([]int32, 2*len(relations)), sideOf: slices.Repeat([]int32{noSide}, nodes)}
	for side := range in.leader {
		in.leader[side] = int32(side)
	}
	return in
}

func (in *inference) find(side int32) int32 {
	for in.leader[side] != side {
		in.leader[side] = in.leader[in.leader[side]]
		side = in.leader[side]
	}
	return side
}

func (in *inference) merge(a, b int32) {
	if in.leader[a] != in.leader[b] {
		if a, b = in.find(a), in.find(b); a != b {
			in.leader[max(a, b)] = min(a, b)
			in.merges++
		}
	}
}

func (in *inference) add(edges sdk.Triples) {
	if in.merges == len(in.leader)-1 { // one type is left, whatever follows
		return
	}
	for end, nodes := range [...][]int32{edges.Head, edges.Tail} {
		for i, node := range nodes {
			if side, known := 2*edges.Relation[i]+int32(end), in.sideOf[node]; known == noSide {
				in.sideOf[node] = side
			} else {
				in.merge(side, known)
			}
		}
	}
}

// addFalse merges no types, but a node that has nothing else takes the lowest side that it is on.
func (in *inference) addFalse(parts []edgeList) {
	typed := slices.Clone(in.sideOf)
	for _, part := range parts {
		for i, r := range part.Relation {
			for end, node := range [...]int32{part.Head[i], part.Tail[i]} {
				if side := 2*r + int32(end); typed[node] == noSide && (in.sideOf[node] == noSide || side < in.sideOf[node]) {
					in.sideOf[node] = side
				}
			}
		}
	}
}

// types gives the sorted names of the types, each called after its lowest side, and each node's entry among them.
func (in *inference) types() (names []string, typeOf []int32) {
	typeOf = make([]int32, len(in.sideOf))
	nameOf := make([]string, 1+len(in.leader)) // from noSide on
	for node, side := range in.sideOf {
		if side == noSide {
			nameOf[0] = untyped
		} else if side = in.find(side); nameOf[1+side] == "" {
			nameOf[1+side] = strings.ReplaceAll(in.relations[side/2], "|", "/") + [...]string{".head", ".tail"}[side%2]
			names = append(names, nameOf[1+side])
		}
		typeOf[node] = 1 + side
	}
	if len(names) < 2 {
		clear(typeOf)
		return []string{onlyType}, typeOf
	}
	if nameOf[0] != "" {
		names = append(names, untyped)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	place := make([]int, len(nameOf))
	for i, name := range nameOf {
		place[i], _ = slices.BinarySearch(names, name)
	}
	for node, i := range typeOf {
		typeOf[node] = int32(place[i])
	}
	return names, typeOf
}

// inferTypes looks at all splits: a node that is new in the test needs a type too, or it would be in
// no negative, and that would give its label away. Plugins get [Dataset.SchemaOf] instead.
func (d *draft) inferTypes() {
	in := newInference(len(d.order), d.names)
	for _, part := range d.edges.parts {
		in.add(part.Triples)
	}
	for _, part := range d.labels.parts {
		in.add(part.Filter(func(i int) bool { return part.marks[i] == markedTrue }))
	}
	in.addFalse(slices.Concat(d.negatives.parts, d.labels.parts))
	names, typeOf := in.types()
	sets := make([]int32, len(names))
	for i, name := range names {
		if name != untyped {
			sets[i] = d.nodes.sets.texts.Add(name)
		}
	}
	for node, i := range typeOf {
		d.setOf[node] = sets[i]
	}
	d.inferredTypes = true
}

// SchemaOf is the schema for plugins that get only some edges. All that the dataset's own schema
// infers from all splits is inferred from these edges alone, so that it tells nothing of the others.
func (d *Dataset) SchemaOf(edges sdk.Triples, threads int) *sdk.Schema {
	s := *d.Schema
	s.Relations = slices.Clone(s.Relations)
	if d.InferredTypes {
		s.Types, s.TypeSetOf = d.typesShownBy(edges)
		s.TypeSets = make([][]int32, len(s.Types))
		for i := range s.TypeSets {
			s.TypeSets[i] = []int32{int32(i)}
		}
	}
	inParallel(threads, len(s.Relations), func(_ *struct{}, r int) {
		own := edges.Slice(edges.Span(int32(r)))
		// Joins stand if the data states them, or if there is only one, which any edge shows.
		stand := slices.Contains(d.StatedJoins, int32(r)) || len(s.Relations[r].Joins) <= 1 && own.Len() > 0
		if d.InferredTypes || !stand {
			findJoins(&s, r, own)
		}
	})
	return &s
}

func (d *Dataset) typesShownBy(edges sdk.Triples) (names []string, typeOf []int32) {
	in := newInference(d.NumNodes(), d.relationNames())
	for r, relation := range d.Relations {
		own := edges.Slice(edges.Span(int32(r)))
		// A symmetric edge is stored with its lower node first. Its ends' types still say how the file had it.
		switch {
		case !relation.Symmetric || own.Len() == 0:
		case d.TypeSetOf[own.Head[0]] == d.TypeSetOf[own.Tail[0]]:
			in.merge(2*int32(r), 2*int32(r)+1)
		default:
			own.Head, own.Tail = slices.Clone(own.Head), slices.Clone(own.Tail)
			for i, head := range own.Head {
				if d.TypeSetOf[head] > d.TypeSetOf[own.Tail[i]] {
					own.Head[i], own.Tail[i] = own.Tail[i], head
				}
			}
		}
		in.add(own)
	}
	return in.types()
}
