package nodetables

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// pair is the similarity of one node to another, both given by their places in a table.
type pair struct {
	from, to int32
	value    float32
	// line is where a file lists it. It is 0 for a value that was filled in, which gives way to any other.
	line int32
}

// readPairs hands the identifiers of rows of id, id and value to the matcher, and keeps the values.
func (f *file) readPairs(ctx context.Context, ids *matcher) (similaritySource, error) {
	var values []float32
	err := f.Pairs(ctx, func(line int, from, to string, value float32) error {
		values = append(values, value)
		return cmp.Or(ids.add(from, line), ids.add(to, line))
	})
	return func(_ context.Context, places []int32, _ int) (s similarities, _ error) {
		for i, value := range values {
			p := pair{places[2*i], places[2*i+1], value, ids.lines[2*i]}
			if f.input.Transpose {
				p.from, p.to = p.to, p.from
			}
			switch {
			case p.from < 0 || p.to < 0:
			case matrix.IsMissing(value):
				s.missing++
			default:
				s.pairs = append(s.pairs, p)
			}
		}
		if s.missing > 0 {
			f.notef(0, "pairs without a value, which count as not listed: %d", s.missing)
		}
		if len(s.pairs) == 0 {
			return s, f.Problem(int(ids.lines[0]), "has no row with a value and two nodes of the graph")
		}
		return s, f.settleListedDistances(s.pairs)
	}, err
}

// settleListedDistances is settleDistances for a list of pairs, whose header may name them too.
func (f *file) settleListedDistances(pairs []pair) error {
	var shown direction
	for _, p := range pairs {
		shown.add(p.value, p.from == p.to)
	}
	return f.settleDistances(func(yield func(*float32) bool) {
		for i := range pairs {
			if !yield(&pairs[i].value) {
				return
			}
		}
	}, shown.doubt(f.ValueName))
}

// joinPairs makes one similarity of the pairs of some files. A pair that is listed in one direction holds in both.
func joinPairs(files []*file, parts []similarities, nodes []int32, schema *graph.Schema) (*graph.Similarity, error) {
	var all []pair
	largest, selves := float32(1), make([]bool, len(nodes))
	for i, part := range parts {
		own, places := part.listed(), placesAmong(part.nodes, nodes)
		if at := sortPairs(own); at > 0 {
			return nil, files[i].Problem(int(own[at-1].line), "%s is repeated: line %d gives it another value; "+
				"keep one of the rows", spellPair(schema, part.nodes, own[at]), own[at].line)
		}
		for _, p := range own {
			p.from, p.to, largest = places[p.from], places[p.to], max(largest, p.value)
			selves[p.from] = selves[p.from] || p.from == p.to
			all = append(all, p)
			if part.dense == nil {
				all = append(all, pair{from: p.to, to: p.from, value: p.value})
			}
		}
	}
	listed := len(all)
	for node, has := range selves {
		if !has {
			all = append(all, pair{from: int32(node), to: int32(node), value: largest})
		}
	}
	files[0].noteSelves(len(all)-listed, largest)
	if at := sortPairs(all); at > 0 {
		return nil, files[0].Problem(0, "the files of its table give %s different values; keep one of them",
			spellPair(schema, nodes, all[at]))
	}
	return similarityOf(slices.CompactFunc(all, pair.joinsSame), len(nodes)), nil
}

// sortPairs puts a listed value before one that was filled in. It gives the position of the first listed value that
// contradicts the one before it, or 0.
func sortPairs(pairs []pair) (conflict int) {
	slices.SortFunc(pairs, func(a, b pair) int {
		if a.from != b.from {
			return int(a.from - b.from)
		}
		return int(cmp.Or(a.to-b.to, b.line-a.line))
	})
	for i := 1; i < len(pairs); i++ {
		if p, before := pairs[i], pairs[i-1]; p.joinsSame(before) && p.line > 0 && p.value != before.value {
			return i
		}
	}
	return 0
}

func (p pair) joinsSame(other pair) bool { return p.from == other.from && p.to == other.to }

func spellPair(schema *graph.Schema, nodes []int32, p pair) string {
	return fmt.Sprintf("the pair %.60q, %.60q", schema.IDs.At(int(nodes[p.from])), schema.IDs.At(int(nodes[p.to])))
}

// listed gives the pairs of a list, or the cells of a matrix that are not 0 or are on its diagonal.
func (s *similarities) listed() []pair {
	pairs := s.pairs
	for i := 0; s.dense != nil && i < s.dense.Rows; i++ {
		for j, value := range s.dense.Row(i) {
			if value != 0 || i == j {
				pairs = append(pairs, pair{int32(i), int32(j), value, 1})
			}
		}
	}
	return pairs
}

// similarityOf lays out sorted pairs in the form that takes less memory.
func similarityOf(pairs []pair, nodes int) *graph.Similarity {
	pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.value == 0 })
	if 2*len(pairs) >= nodes*nodes {
		dense := newMatrix(nodes, nodes)
		for _, p := range pairs {
			dense.Row(int(p.from))[p.to] = p.value
		}
		return &graph.Similarity{Dense: &dense}
	}
	sparse := &block.CSR{
		Cols: nodes, Start: make([]int64, nodes+1), Index: make([]int32, len(pairs)), Value: make([]float32, len(pairs)),
	}
	for i, p := range pairs {
		sparse.Index[i], sparse.Value[i] = p.to, p.value
		sparse.Start[p.from+1]++
	}
	for node := range nodes {
		sparse.Start[node+1] += sparse.Start[node]
	}
	return &graph.Similarity{Sparse: sparse}
}
