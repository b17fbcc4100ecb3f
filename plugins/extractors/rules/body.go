package rules

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// longest is the most edges in the body of a closed rule.
const longest = 5

// A body packs the labels of a path, the last in the lowest bits, so shorter bodies sort first.
// The body 0 has no edge: it joins a node to itself.
type body uint64

// encoding packs and unpacks the bodies of a schema.
type encoding struct {
	schema    *sdk.Schema
	labelBits int
}

func (e encoding) reverse(l label) label { return relations.Reverse(e.schema, l) }

// labelsOf has a relation's two labels, or the one of a symmetric relation.
func (e encoding) labelsOf(relation int32) []label {
	return slices.Compact([]label{forward(relation), e.reverse(forward(relation))})
}

// room is the most labels that a body can hold.
func (e encoding) room() int { return min(64/e.labelBits, longest) }

func (e encoding) extend(b body, l label) body { return b<<e.labelBits | body(l) }

func (e encoding) length(b body) int { return (bits.Len64(uint64(b)) + e.labelBits - 1) / e.labelBits }

func (e encoding) labelAt(b body, i int) label {
	return label(b >> (e.labelBits * (e.length(b) - 1 - i)) & (1<<e.labelBits - 1))
}

// flip is the body of the same paths, read from their other end.
func (e encoding) flip(b body) (flipped body) {
	for ; b != 0; b >>= e.labelBits {
		flipped = e.extend(flipped, e.reverse(label(b&(1<<e.labelBits-1))))
	}
	return flipped
}

// bodySet is a hash set that, unlike a map, is emptied in a time that does not depend on how large it once was.
type bodySet struct {
	list  []body
	slots []body // 0 is a free slot
	used  []int
}

func (s *bodySet) add(b body) {
	if 2*len(s.list) >= len(s.slots) {
		s.grow()
	}
	const golden = 0x9e3779b97f4a7c15
	mask := len(s.slots) - 1
	at := int((b^b>>29)*golden>>32) & mask
	for ; s.slots[at] != 0; at = (at + 1) & mask {
		if s.slots[at] == b {
			return
		}
	}
	s.slots[at] = b
	s.list, s.used = append(s.list, b), append(s.used, at)
}

func (s *bodySet) grow() {
	old := s.list
	*s = bodySet{slots: make([]body, max(2*len(s.slots), 64))}
	for _, b := range old {
		s.add(b)
	}
}

func (s *bodySet) clear() {
	for _, at := range s.used {
		s.slots[at] = 0
	}
	s.list, s.used = s.list[:0], s.used[:0]
}
