package readers

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// origin is a source of edges: the files under `edges` that share a name.
type origin struct {
	datasets.SourceCounts
	files []*input
}

// countSource reads a file of edges, and counts its rows for its source. Files come in the order of their sources.
func (b *builder) countSource(in *input, read func() error) error {
	if len(b.origins) == 0 || b.origins[len(b.origins)-1].Name != in.Settings.Name {
		b.origins = append(b.origins, &origin{SourceCounts: datasets.SourceCounts{Name: in.Settings.Name}})
	}
	o, before := b.origins[len(b.origins)-1], b.statements
	o.files = append(o.files, in)
	in.from = b.edges.size
	err := read()
	in.to = b.edges.size
	kept := b.statements - before
	o.Kept += kept
	o.Unmapped += in.Unmapped
	o.Filtered += in.Filtered + in.offered - kept
	return err
}

func (b *builder) hasSeveralSources() bool { return b.Edges != nil && len(b.origins) > 1 }

// keepFileRows holds on to the triples of each of several files under a key, which merging lets go of.
func (d *draft) keepFileRows() error {
	for _, role := range graphRoles {
		files := d.with(role)
		for _, in := range files {
			if len(files) > 1 {
				in.rows = d.rowsOf(in)
			}
		}
	}
	return nil
}

// rowsOf gives a file's triples as it has them. It must come before they are merged.
func (d *draft) rowsOf(in *input) (rows []edgeList) {
	for at := in.from; at < in.to; {
		part, start := d.edges.parts[at/partSize], at%partSize
		end := min(part.Len(), start+in.to-at)
		rows = append(rows, edgeList{Triples: part.Slice(start, end)})
		at += end - start
	}
	return rows
}

// mergeFileRows gives each of these files its sorted edges, once it is known which relations are symmetric.
func (d *draft) mergeFileRows() error {
	for _, in := range d.inputs {
		if in.rows != nil {
			in.edges = merger{symmetric: d.symmetric, threads: d.threads}.merge(in.rows).Triples
		}
	}
	return nil
}

// traceSources finds the sources of each edge of the finished graph.
func (d *draft) traceSources() error {
	if !d.hasSeveralSources() {
		return nil
	}
	s := &datasets.Sources{Sets: [][]int32{{}}, SetOf: make([]int32, d.graph.Len())}
	for source, o := range d.origins {
		s.Names = append(s.Names, o.Name)
		var rows []edgeList
		for _, in := range o.files {
			rows = append(rows, edgeList{Triples: in.edges})
		}
		own := rows[0]
		if len(rows) > 1 {
			own = merger{symmetric: d.symmetric, threads: d.threads}.merge(rows)
		}
		// with gives each earlier set the one that also has this source, or 0 until that is needed.
		with, edge := make([]int32, len(s.Sets)), 0
		for i := range own.Len() {
			var found bool
			edge, found = seek(d.graph.Triples, edge, own.At(i))
			if !found {
				continue
			}
			set := s.SetOf[edge]
			if with[set] == 0 {
				with[set] = int32(len(s.Sets))
				s.Sets = append(s.Sets, append(slices.Clone(s.Sets[set]), int32(source)))
			}
			s.SetOf[edge] = with[set]
		}
	}
	d.sources = s
	return nil
}

// seek searches a sorted list for a triple that is most often the one after the last found.
func seek(list sdk.Triples, last int, t sdk.Triple) (int, bool) {
	if next := last + 1; next < list.Len() && list.At(next) == t {
		return next, true
	}
	return list.Search(t)
}

// countJoins counts how each source meets the others.
func (b *builder) countJoins(d *datasets.Dataset) {
	if d.Sources == nil {
		return
	}
	const unseen, several = -1, -2
	s, ownerOf := d.Sources, slices.Repeat([]int32{unseen}, d.NumNodes())
	for edge, set := range s.SetOf {
		owner := s.Sets[set][0]
		for _, node := range [...]int32{d.Edges.Head[edge], d.Edges.Tail[edge]} {
			if len(s.Sets[set]) > 1 || ownerOf[node] != unseen && ownerOf[node] != owner {
				ownerOf[node] = several
			} else {
				ownerOf[node] = owner
			}
		}
	}
	for edge, set := range s.SetOf {
		head, tail := ownerOf[d.Edges.Head[edge]] == several, ownerOf[d.Edges.Tail[edge]] == several
		for _, source := range s.Sets[set] {
			o := b.origins[source]
			o.Edges++
			if len(s.Sets[set]) > 1 {
				o.Known++
			}
			if head && tail {
				o.Joined++
			} else if head || tail {
				o.HalfJoined++
			}
		}
	}
}

// sourceCounts is nil for a single source.
func (b *builder) sourceCounts() (counts []datasets.SourceCounts) {
	if !b.hasSeveralSources() {
		return nil
	}
	for _, o := range b.origins {
		counts = append(counts, o.SourceCounts)
	}
	return counts
}
