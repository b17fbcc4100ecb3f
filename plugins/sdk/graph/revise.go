package graph

import (
	"hash/maphash"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// Revisions keeps the values of [Revise] from one of a process's graphs for the next.
type Revisions struct{ latest sync.Map }

// Attach makes g one of those graphs.
func (r *Revisions) Attach(g *Graph) { g.revisions = r }

type revision[T any] struct {
	value T
	nodes int
	// digests tell the edges of each relation.
	digests []uint64
}

// Revise is [Once] for a value derived from a graph's edges, without their weights. The graphs of a run's folds and
// parts mostly differ in a few relations. So if the process has made the value for another graph with as many nodes
// and relations, build gets that one, and may change it; changed marks the relations whose edges differ. Otherwise
// old is T's zero value, and all are marked. The value must not point into the graph's arrays.
func Revise[T any](g *Graph, build func(old T, changed []bool) T) T {
	current, _ := Once(&g.Memo, func() (revision[T], error) {
		next := revision[T]{nodes: g.NumNodes()}
		changed := slices.Repeat([]bool{true}, len(g.Relations))
		if g.revisions == nil {
			next.value = build(next.value, changed)
			return next, nil
		}
		next.digests = digestsOf(g)
		stored, _ := g.revisions.latest.LoadAndDelete(reflect.TypeFor[T]())
		if old, ok := stored.(revision[T]); ok && old.nodes == next.nodes && len(old.digests) == len(changed) {
			for r := range changed {
				changed[r] = old.digests[r] != next.digests[r]
			}
			next.value = old.value
		}
		next.value = build(next.value, changed)
		g.revisions.latest.Store(reflect.TypeFor[T](), next)
		return next, nil
	})
	return current.value
}

var digestSeed = maphash.MakeSeed()

func digestsOf(g *Graph) []uint64 {
	type digests []uint64
	all, _ := Once(&g.Memo, func() (digests, error) {
		digest := func(nodes []int32) uint64 {
			return maphash.Bytes(digestSeed,
				unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(nodes))), 4*len(nodes)))
		}
		all := make(digests, len(g.Relations))
		for r, relation := range g.Relations {
			edges := g.Edges.Slice(g.Edges.Span(int32(r)))
			all[r] = maphash.Comparable(digestSeed, struct {
				heads, tails uint64
				symmetric    bool
			}{digest(edges.Head), digest(edges.Tail), relation.Symmetric})
		}
		return all, nil
	})
	return all
}
