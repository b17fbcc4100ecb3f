package paths

import (
	"math/bits"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

type label = relations.Label

// A pattern packs a path's labels and, between them, the classes of its inner nodes, the last label
// in the lowest bits. Patterns thus sort by length first. The start of a pattern is packed alike.
type pattern uint64

// patternBits is the most that a pattern may take. The top bit is left for a mark.
const patternBits = 63

// hash spreads patterns evenly over the numbers of so many bits.
func (p pattern) hash(bits int) int {
	const golden = 0x9e3779b97f4a7c15
	p *= golden
	return int((p ^ p>>32) * golden >> (64 - bits))
}

// encoding packs and unpacks the patterns of one graph. A class is what stands for an inner
// node: a set of types, a type, or the one class that all nodes share.
type encoding struct {
	schema               *sdk.Schema
	kind                 string
	classes              int
	classesOfSet         [][]int32
	labelBits, classBits int
}

func newEncoding(schema *sdk.Schema, kind string, maxLength int) (*encoding, error) {
	a := &encoding{schema: schema, kind: kind, classes: 1, classesOfSet: make([][]int32, len(schema.TypeSets))}
	for set, types := range schema.TypeSets {
		switch kind {
		case compound:
			a.classesOfSet[set] = []int32{int32(set)}
			a.classes = len(schema.TypeSets)
		case primitive:
			a.classesOfSet[set] = types
			a.classes = len(schema.Types)
		default:
			a.classesOfSet[set] = []int32{0}
		}
	}
	a.labelBits, a.classBits = bits.Len(uint(relations.LabelLimit(schema)-1)), bits.Len(uint(a.classes-1))
	if a.stepBits() > 32 || a.labelBits+(maxLength-1)*a.stepBits() > patternBits {
		return nil, problem.New("paths: %d relations and %d kinds of node make too many patterns of %d edges: "+
			"lower max_length, or set patterns to primitive or predicates", len(schema.Relations), a.classes, maxLength)
	}
	return a, nil
}

func (a *encoding) classesOf(node int32) []int32 { return a.classesOfSet[a.schema.TypeSetOf[node]] }

// stepBits is the size of a step: an inner node's class and the label that leaves it.
func (a *encoding) stepBits() int { return a.classBits + a.labelBits }

func (a *encoding) withLabel(p pattern, l label) pattern { return p<<a.labelBits | pattern(l) }

func (a *encoding) withClass(p pattern, class int32) pattern { return p<<a.classBits | pattern(class) }

func (a *encoding) cutLabel(p pattern) (pattern, label) {
	return p >> a.labelBits, label(p & (1<<a.labelBits - 1))
}

func (a *encoding) cutClass(p pattern) (pattern, int32) {
	return p >> a.classBits, int32(p & (1<<a.classBits - 1))
}

// flip is the pattern of the same paths, read from their other end.
func (a *encoding) flip(p pattern) pattern {
	var flipped pattern
	for {
		rest, l := a.cutLabel(p)
		flipped = a.withLabel(flipped, relations.Reverse(a.schema, l))
		if rest == 0 {
			return flipped
		}
		var class int32
		p, class = a.cutClass(rest)
		flipped = a.withClass(flipped, class)
	}
}
