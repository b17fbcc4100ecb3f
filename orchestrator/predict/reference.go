package predict

import (
	"context"
	"slices"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Reference is an outside source of links, which counts how many of the new ones it confirms.
type Reference struct {
	// Counts has an entry for each relation that was asked about.
	Counts []Confirmations

	schema *graph.Schema
	links  map[graph.Triple]bool
	// counted has a bit for each link, in words of 64 tails, since a list may have most of a relation's pairs.
	counted map[graph.Triple]uint64
}

// Confirmations counts the distinct new links of a relation.
type Confirmations struct {
	Relation  string `json:"relation"`
	New       int    `json:"new"`
	Confirmed int    `json:"confirmed"`
}

// ReadReference reads a file of links, or gives nil for no file. If the file names no relations, its
// pairs stand for each of those given. Rows about entities that the dataset lacks can confirm nothing.
func (d Domain) ReadReference(ctx context.Context, file string, relations []int32) (*Reference, error) {
	if file == "" {
		return nil, nil
	}
	r := &Reference{
		Counts: []Confirmations{}, schema: d.Schema, links: map[graph.Triple]bool{}, counted: map[graph.Triple]uint64{},
	}
	for i, relation := range relations {
		entries, err := readers.ReadPairs(ctx, d.Dataset, file, relation)
		if err != nil {
			return nil, err
		}
		var unmatched []Unmatched
		for _, entry := range entries {
			link, miss := d.match(file, entry)
			if miss != nil {
				unmatched = append(unmatched, *miss)
			} else if entry.True {
				r.links[d.Canonical(link)] = true
			}
		}
		if len(unmatched) > 0 && i == 0 {
			d.Notef("left out %s with an entity that the dataset lacks; the first: %v",
				text.Count(len(unmatched), "row"), unmatched[0].Cause)
		}
	}
	return r, nil
}

// Has reports whether the reference has a link.
func (r *Reference) Has(t graph.Triple) bool { return r.links[r.schema.Canonical(t)] }

// Count counts a link once, if it is new. A nil reference counts nothing.
func (r *Reference) Count(f Prediction) {
	if r == nil || f.Known {
		return
	}
	word := r.schema.Canonical(f.Triple)
	bit := uint64(1) << (word.Tail % 64)
	word.Tail /= 64
	if r.counted[word]&bit != 0 {
		return
	}
	r.counted[word] |= bit
	name := r.schema.Relations[f.Relation].Name
	i := slices.IndexFunc(r.Counts, func(c Confirmations) bool { return c.Relation == name })
	if i < 0 {
		i = len(r.Counts)
		r.Counts = append(r.Counts, Confirmations{Relation: name})
	}
	r.Counts[i].New++
	if r.Has(f.Triple) {
		r.Counts[i].Confirmed++
	}
}
