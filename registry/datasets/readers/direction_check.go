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

// fewestTurned is how many pairs it takes to tell that a file's ends are the other way round.
const fewestTurned = 10

// askDirection sets labels, external pairs, given splits and their negatives against the edges to learn from.
func (q *inquiry) askDirection(ctx context.Context, in *input) error {
	d, split := q.graph, splitOf[in.Role]
	if pairs, isExternal := q.externalPairs[in]; isExternal {
		return checkClasses(d, in, pairs, d.Edges, d.Labels.Positives())
	}
	if in.Role != roleLabels && (split == 0 || in.Role == roleTrain) {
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
	const lopsided, fewestSided = 10, 4
	// These hold, for each node, 1 + the latest relation that has it on that side.
	heads, tails := make([]int32, d.NumNodes()), make([]int32, d.NumNodes())
	for r, relation := range d.Relations {
		own, mark := pairs.Slice(pairs.Span(int32(r))), int32(r)+1
		if relation.Symmetric || own.Len() == 0 {
			continue
		}
		twoSided, known := true, 0
		for _, list := range edges {
			for i, to := list.Span(int32(r)); i < to; i++ {
				heads[list.Head[i]], tails[list.Tail[i]] = mark, mark
				twoSided = twoSided && tails[list.Head[i]] != mark && heads[list.Tail[i]] != mark
				known++
			}
		}
		along, against := 0, 0
		for i, head := range own.Head {
			if tail := own.Tail[i]; heads[head] == mark || tails[tail] == mark {
				along++
			} else if tails[head] == mark && heads[tail] == mark {
				against++
			}
		}
		// Where no node is at both ends, a few pairs tell, unless they are the mirrors that a symmetric relation has.
		crosses := twoSided && known >= fewestSided && against > max(1, along) && !d.Mirrored[r]
		if crosses || against >= fewestTurned && against > lopsided*along {
			return in.AskTurned(fmt.Sprintf("its heads are the graph's tails of %q, and its tails the heads", relation.Name))
		}
	}
	return nil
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
