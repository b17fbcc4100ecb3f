package readers

import (
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/internal/nodetypes"
)

// mirrorShare is the share of edges that must have a mirror for relations to count as symmetric or inverse.
const mirrorShare = 0.97

// declareMirrors applies what the formats and the spec say of symmetric and inverse relations.
func (d *draft) declareMirrors() error {
	known := slices.Concat(d.names, slices.Sorted(maps.Keys(d.seen)))
	titled := d.RelationNames.WithTitles(known)
	for _, e := range d.entries {
		titled = append(titled, e.source.Symmetric.Relations...) // `where` may have left them out
	}
	if err := checkNames("symmetric", "relation", d.Symmetric.Relations, titled); err != nil {
		return err
	}
	for r, name := range d.names {
		d.symmetric[r] = d.undirected[name] || d.listsRelation(d.Symmetric.Relations, name)
		if d.Symmetric.All != nil {
			d.symmetric[r] = *d.Symmetric.All
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Inverse)) {
		other := d.Inverse[name]
		if err := checkNames("inverse", "relation", []string{name, other}, known); err != nil {
			return err
		}
		r, s := int32(slices.Index(d.names, name)), int32(slices.Index(d.names, other))
		switch {
		case r < 0 || s < 0: // the spec drops it
		case r == s:
			d.symmetric[r] = true
		case d.inverse[r] >= 0 && d.inverse[r] != s || d.inverse[s] >= 0 && d.inverse[s] != r:
			return problem.AtKey("dataset.inverse", "%q or %q has two inverses; give each relation one", name, other)
		default:
			d.inverse[r], d.inverse[s] = s, r
		}
	}
	return nil
}

// detectMirrors finds the symmetric and inverse relations that nobody declared.
func (d *draft) detectMirrors() error {
	var symmetric, inverse []string
	edges := d.graph.Triples
	if d.MinWeight > 0 {
		edges = edges.Filter(d.isHeavy)
	}
	// Labels may complete the mirrors that the edges lack, or list one way only what the edges have both ways.
	views := []sdk.Triples{edges}
	labels := d.curated.Filter(func(i int) bool { return d.curated.marks[i]&markedTrue != 0 })
	if labels.Len() > 0 {
		m := merger{symmetric: d.symmetric, threads: d.threads}
		views = append(views, m.merge([]edgeList{{Triples: edges}, {Triples: labels}}).Triples)
	}
	unpaired := func(r, s int32) bool { return r != s && d.inverse[r] < 0 && d.inverse[s] < 0 }
	pairUp := func(r, s int32) {
		d.inverse[r], d.inverse[s] = s, r
		inverse = append(inverse, d.names[r]+" and "+d.names[s])
	}
	for _, facts := range views {
		candidates := d.mirrorCandidates(facts, facts)
		for _, pair := range candidates {
			if r := pair[0]; r == pair[1] && !d.symmetric[r] && !d.mirrored[r] && d.mirrors(facts, r, r) {
				d.mirrored[r] = true
				symmetric = append(symmetric, d.names[r])
			}
		}
		for _, pair := range candidates {
			if r, s := pair[0], pair[1]; unpaired(r, s) && d.mirrors(facts, r, s) && d.mirrors(facts, s, r) {
				pairUp(r, s)
			}
		}
	}
	for _, pair := range d.mirrorCandidates(labels, edges) {
		if r, s := pair[0], pair[1]; unpaired(r, s) && (d.restatesLabels(edges, r, s) || d.restatesLabels(edges, s, r)) {
			pairUp(r, s)
		}
	}
	if len(symmetric) > 0 {
		d.notef("the data shows these relations to be symmetric: %s", listed(symmetric))
	}
	if len(inverse) > 0 {
		d.notef("the data shows these relations to be each other's inverse: %s", listed(inverse))
	}
	// Given splits stay as given, and `symmetric: false` keeps the directions.
	if len(symmetric) > 0 && d.graph.marks == nil && d.Symmetric.All == nil {
		d.mergeMirrors()
	}
	return nil
}

// mergeMirrors makes the mirrored relations symmetric, and so one edge of each and its mirror.
func (d *draft) mergeMirrors() {
	for r := range d.symmetric {
		d.symmetric[r], d.mirrored[r] = d.symmetric[r] || d.mirrored[r], false
	}
	d.duplicates += d.graph.Len()
	for _, list := range d.lists() {
		d.mergeInto(list, []edgeList{list.unmerged()})
	}
	d.duplicates -= d.graph.Len()
}

func listed(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return strings.Join(names, ", ")
}

// mirrorCandidates lists, sorted, the pairs of relations (r, s) where the edges of s mirror one of a
// few probed pairs of r. That all these are among the 3% without a mirror has a chance of 1 in 10^18.
func (d *draft) mirrorCandidates(probed, edges sdk.Triples) [][2]int32 {
	if probed.Len() == 0 {
		return nil
	}
	const probes, filterBits = 12, 18
	scramble := func(x uint64) uint64 { x *= 0x9e3779b97f4a7c15; return (x ^ x>>32) * 0xd6e8feb86659fd93 }
	wanted := map[uint64][]int32{}
	var filter [1 << filterBits]bool
	want := func(r, head, tail int32) {
		key := uint64(head)<<32 | uint64(tail)
		if askers := wanted[key]; len(askers) == 0 || askers[len(askers)-1] != r {
			wanted[key] = append(askers, r)
			filter[scramble(key)>>(64-filterBits)] = true
		}
	}
	for r := range int32(len(d.names)) {
		from, to := probed.Span(r)
		for probe := range min(probes, to-from) {
			i := from + probe
			if to-from > probes {
				i = from + int(scramble(uint64(probe+1))>>1%uint64(to-from))
			}
			want(r, probed.Tail[i], probed.Head[i])
			if d.symmetric[r] {
				want(r, probed.Head[i], probed.Tail[i])
			}
		}
	}
	found := nodetypes.PairSet{}
	for i, s := range edges.Relation {
		if key := uint64(edges.Head[i])<<32 | uint64(edges.Tail[i]); filter[scramble(key)>>(64-filterBits)] {
			for _, r := range nearest(wanted[key], s) {
				found[[2]int32{min(r, s), max(r, s)}] = true
			}
		}
	}
	return found.Sorted()
}

// nearest bounds the work where thousands of relations join one pair of nodes.
func nearest(sorted []int32, relation int32) []int32 {
	const reach = 64
	at, _ := slices.BinarySearch(sorted, relation)
	return sorted[max(0, at-reach):min(len(sorted), at+reach)]
}

// mirrors reports whether nearly all facts of r, self-loops aside, have their mirror in s.
func (d *draft) mirrors(facts sdk.Triples, r, s int32) bool {
	pairs, found := 0, 0
	edges, others := facts.Slice(facts.Span(r)), facts.Slice(facts.Span(s))
	for i, head := range edges.Head {
		mirror := sdk.Triple{Head: edges.Tail[i], Relation: s, Tail: head}
		if mirror.Head == mirror.Tail {
			continue
		}
		if d.symmetric[s] && mirror.Head > mirror.Tail {
			mirror.Head, mirror.Tail = mirror.Tail, mirror.Head
		}
		pairs++
		if others.Contains(mirror) {
			found++
		} else if float64(edges.Len()-pairs+found) < mirrorShare*float64(edges.Len()) {
			return false
		}
	}
	return pairs > 0 && float64(found) >= mirrorShare*float64(pairs)
}

// restatesLabels reports whether s has, reversed, nearly all true labels of r and few of its false
// ones. Labels are a sample, so s may well have more edges.
func (d *draft) restatesLabels(edges sdk.Triples, r, s int32) bool {
	var all, restated [markedTrue | markedFalse + 1]float64
	for i, to := d.curated.Span(r); i < to && !d.symmetric[r] && !d.symmetric[s]; i++ {
		mark := d.curated.marks[i]
		all[mark]++
		if edges.Contains(sdk.Triple{Head: d.curated.Tail[i], Relation: s, Tail: d.curated.Head[i]}) {
			restated[mark]++
		}
	}
	return all[markedTrue] >= fewestTurned && restated[markedTrue] >= mirrorShare*all[markedTrue] &&
		2*restated[markedFalse] <= all[markedFalse]
}

// nameTwins tells plugins which relations restate each other. What was only detected in given splits is
// kept from them: it rests on test edges, and those splits keep their twins.
func (d *draft) nameTwins(dataset *datasets.Dataset) {
	generated := dataset.Splits == nil
	for r := range dataset.Relations {
		relation := &dataset.Relations[r]
		if inverse := dataset.Inverse[r]; inverse >= 0 {
			name := dataset.Relations[inverse].Name
			if generated || d.Inverse[relation.Name] == name || d.Inverse[name] == relation.Name {
				relation.Inverse = name
			}
		} else if generated && dataset.Mirrored[r] {
			relation.Inverse = relation.Name
		}
	}
}
