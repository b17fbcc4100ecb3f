package predict

import (
	"context"
	"errors"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func (d Domain) readPairs(ctx context.Context, file string, relations []int32) (graph.Examples, []error, error) {
	relation := int32(-1)
	if len(relations) == 1 {
		relation = relations[0]
	}
	return readers.ReadPairs(ctx, d.Dataset, file, relation)
}

// ReadPairs reads the pairs to score. A file without relations has the only one of those given.
func (d Domain) ReadPairs(ctx context.Context, file string, relations []int32) (graph.Triples, error) {
	pairs, unmatched, err := d.readPairs(ctx, file, relations)
	if more := len(unmatched) - mostListed; more > 0 {
		unmatched = append(unmatched[:mostListed], problem.InFile(file, 0, "and %s", text.Count(more, "more row")))
	}
	if err := errors.Join(err, errors.Join(unmatched...)); err != nil {
		return graph.Triples{}, err
	}
	for _, relation := range slices.Compact(slices.Clone(pairs.Relation)) {
		if _, err := d.Relation(d.Relations[relation].Name); err != nil {
			return graph.Triples{}, problem.InFile(file, 0, "%v", err)
		}
	}
	return pairs.Triples, nil
}

// Reference is an outside source of links, which counts how many of the new ones it confirms.
type Reference struct {
	// Counts has an entry for each relation that was asked about.
	Counts []Confirmations

	schema  *graph.Schema
	links   map[graph.Triple]bool
	counted map[graph.Triple]bool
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
		Counts: []Confirmations{}, schema: d.Schema, links: map[graph.Triple]bool{}, counted: map[graph.Triple]bool{},
	}
	for i, relation := range relations {
		pairs, unmatched, err := d.readPairs(ctx, file, []int32{relation})
		if err != nil {
			return nil, err
		}
		if len(unmatched) > 0 && i == 0 {
			d.Notef("left out %s with an entity that the dataset lacks; the first: %v",
				text.Count(len(unmatched), "row"), unmatched[0])
		}
		for _, link := range pairs.Positives().Unpack() {
			r.links[d.Canonical(link)] = true
		}
	}
	return r, nil
}

// Confirm reports whether the reference has a link, and counts it if it is new.
func (r *Reference) Confirm(f Prediction) bool {
	t := r.schema.Canonical(f.Triple)
	if !f.Known && !r.counted[t] {
		r.counted[t] = true
		name := r.schema.Relations[t.Relation].Name
		i := slices.IndexFunc(r.Counts, func(c Confirmations) bool { return c.Relation == name })
		if i < 0 {
			i = len(r.Counts)
			r.Counts = append(r.Counts, Confirmations{Relation: name})
		}
		r.Counts[i].New++
		if r.links[t] {
			r.Counts[i].Confirmed++
		}
	}
	return r.links[t]
}
