package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// askDirection sets labels, external pairs, given splits and their negatives against the edges to learn from.
func (q *inquiry) askDirection(ctx context.Context, in *input) error {
	d, split := q.graph, splitOf[in.Role]
	if pairs, isExternal := q.externalPairs[in]; isExternal {
		return checkClasses(d, in, pairs, d.Edges, d.Labels.Positives())
	}
	if in.turnedIn != "" && !in.statesEnds() {
		return in.askTurned(in.turnedIn)
	}
	if in.Role != roleLabels && (split == 0 || in.Role == roleTrain || in.Role == roleInference) {
		return nil
	}
	states, err := q.statedBy(ctx, in)
	if err != nil {
		return err
	}
	own := func(list sdk.Triples, splits []datasets.Split) sdk.Triples {
		return list.Filter(func(i int) bool { return splits[i]&split != 0 && states(list.At(i)) })
	}
	switch in.Role {
	case roleLabels:
		labels := sdk.Examples{Triples: d.Labels.Filter(func(i int) bool { return states(d.Labels.At(i)) })}
		for i, label := range d.Labels.Labels {
			if states(d.Labels.At(i)) {
				labels.Labels = append(labels.Labels, label)
			}
		}
		return cmp.Or(checkClasses(d, in, labels, d.Edges),
			checkReversedEdges(d, in, labels.Positives(), q.Symmetric.Relations))
	case roleValid, roleTest:
		train := d.Edges.Filter(func(i int) bool { return d.Splits[i]&datasets.Train != 0 })
		return checkDirection(d, in, own(d.Edges, d.Splits), train)
	case roleTrainNegatives, roleValidNegatives, roleTestNegatives:
		return checkDirection(d, in, own(d.Negatives, d.NegativeSplits), d.Edges)
	}
	return nil
}

// statedBy tells the pairs of a file from those of the others under its key, so that only a turned file is doubted.
func (q *inquiry) statedBy(ctx context.Context, in *input) (func(sdk.Triple) bool, error) {
	if len(q.with(in.Role)) == 1 {
		return func(sdk.Triple) bool { return true }, nil
	}
	stated := map[sdk.Triple]bool{}
	err := in.statements(ctx, func(e *formats.Edge) error {
		relation := cmp.Or(e.Relation, unnamedRelation(q.graph, in))
		if t, found := q.graph.FindTriple(e.Head.ID, relation, e.Tail.ID); found {
			stated[t] = true
		}
		return nil
	})
	return func(t sdk.Triple) bool { return stated[t] }, err
}

// checkClasses checks the direction of each class, as random false pairs would hide true ones that are turned.
func checkClasses(d *datasets.Dataset, in *input, examples sdk.Examples, edges ...sdk.Triples) error {
	negatives := examples.Filter(func(i int) bool { return examples.Labels[i] == 0 })
	return cmp.Or(checkDirection(d, in, examples.Positives(), edges...), checkDirection(d, in, negatives, edges...))
}

func (in *input) statesEnds() bool { return in.Settings.Columns.Head != formats.Column{} }

// checkDirection refuses a file whose sorted pairs join the tails of a directed relation to its
// heads, as they do when its columns stand the other way round.
func checkDirection(d *datasets.Dataset, in *input, pairs sdk.Triples, edges ...sdk.Triples) error {
	if in.statesEnds() || pairs.Len() == 0 {
		return nil
	}
	counts := newEndCounts(d.NumNodes())
	for r, relation := range d.Relations {
		own := ofRelation(pairs, r)
		if relation.Symmetric || own.Len() == 0 {
			continue
		}
		for _, list := range edges {
			counts.add(ofRelation(list, r), 1)
		}
		if counts.areTurned(own, d.Mirrored[r]) {
			return in.askTurned(relation.Name)
		}
		for _, list := range edges {
			counts.add(ofRelation(list, r), -1)
		}
	}
	return nil
}

func (in *input) askTurned(relation string) error {
	return in.AskTurned(fmt.Sprintf("its heads are the graph's tails of %q, and its tails the heads", relation))
}

// findTurnedFiles sets each of several files of the graph against the others under its key.
func (d *draft) findTurnedFiles() error {
	for _, role := range graphRoles {
		files := d.with(role)
		if len(files) < 2 {
			continue
		}
		counts := newEndCounts(len(d.order))
		for r, name := range d.names {
			if d.symmetric[r] {
				continue
			}
			for _, in := range turnedAmong(files, counts, r, d.mirrored[r]) {
				in.turnedIn = cmp.Or(in.turnedIn, name)
			}
		}
	}
	return nil
}

// turnedAmong lists the files whose edges of a relation run against the others'. It borrows counts, which are empty.
func turnedAmong(files []*input, counts *endCounts, relation int, mirrored bool) (turned []*input) {
	for _, in := range files {
		counts.add(ofRelation(in.edges, relation), 1)
	}
	for _, in := range files {
		own := ofRelation(in.edges, relation)
		counts.add(own, -1)
		if counts.areTurned(own, mirrored) {
			turned = append(turned, in)
		}
		counts.add(own, 1)
	}
	for _, in := range files {
		counts.add(ofRelation(in.edges, relation), -1)
	}
	if len(turned) < 2 {
		return turned
	}
	// Of files that run against each other, the catalogue's or else the largest is taken to be right.
	main := slices.MaxFunc(files, func(x, y *input) int {
		return cmp.Or(x.rank()-y.rank(), ofRelation(x.edges, relation).Len()-ofRelation(y.edges, relation).Len())
	})
	return slices.DeleteFunc(turned, func(in *input) bool { return in == main })
}

// checkReversedEdges refuses true labels that are a directed relation's edges turned round, since
// each would leave its answer in the graph. stated are the relations that the spec calls symmetric.
func checkReversedEdges(d *datasets.Dataset, in *input, labels sdk.Triples, stated []string) error {
	if in.statesEnds() {
		return nil
	}
	for r, relation := range d.Relations {
		if relation.Symmetric || d.Mirrored[r] {
			continue
		}
		own, turned := labels.Slice(labels.Span(int32(r))), 0
		for i := range own.Len() {
			t := own.At(i)
			if !d.Edges.Contains(t) && d.Edges.Contains(sdk.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head}) {
				turned++
			}
		}
		if turned >= fewestTurned && 2*turned > own.Len() {
			message := fmt.Sprintf("%d of its %d true pairs of %q are edges of the graph turned round",
				turned, own.Len(), relation.Name)
			symmetric := append(slices.Clone(stated), relation.Name)
			return in.AskTurned(message, advice.If("the relation has no direction").Set("symmetric", symmetric).ForDataset())
		}
	}
	return nil
}
