package readers

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// draft is a dataset in the making. Its nodes and relations are in the order of their names, but it
// still has those that end up without an edge.
type draft struct {
	*builder
	// order gives each node its number in builder.nodes, and setOf its entry in nodes.sets.
	order, setOf  []int32
	names         []string
	inferredTypes bool
	// mixedOrder names the relations whose two sides were inferred from rows in either order.
	mixedOrder []string
	// leanings says, by relation and type, by how many rows the type is more often the head than the tail.
	leanings map[[2]string]int
	// These have an entry for each relation.
	symmetric, mirrored []bool
	inverse             []int32

	graph, given, curated edgeList
	duplicates            int
	sources               *datasets.Sources
}

// build makes the dataset of what was read.
func (b *builder) build(ctx context.Context) (*datasets.Dataset, error) {
	d := b.sorted()
	steps := []func() error{
		d.assignTypes, d.declareMirrors, d.countLeanings, d.settleDocuments, d.keepFileRows, d.findSharedNumbers,
		d.findMergedNumberings, d.mergeAll, d.filterTypes, d.detectMirrors, d.countDocuments, d.filterWeights,
		d.dropFalseNegatives, d.mergeFileRows, d.findTurnedFiles, d.traceSources,
	}
	for _, step := range steps {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return nil, err
		}
	}
	dataset := d.finish()
	b.noteLookAlikes(dataset)
	b.countJoins(dataset)
	for _, step := range []func(context.Context, *datasets.Dataset) error{
		b.checkWeighedSources, d.checkLabels, d.readAllowedTypes, b.readExternal,
		b.ask, b.readTestNodes, b.readGroups,
	} {
		if err := step(ctx, dataset); err != nil {
			return nil, err
		}
	}
	dataset.Summary = datasets.Summary{
		Nodes: dataset.NumNodes(), Edges: dataset.Edges.Len(), Relations: len(dataset.Relations), Duplicates: d.duplicates,
		Notes: append([]string{}, b.notes...), Titles: dataset.Titles(), Sources: b.sourceCounts(),
	}
	return dataset, nil
}

// sorted numbers nodes and relations by name.
func (b *builder) sorted() *draft {
	order, nodePlace := b.nodes.ids.Sorted()
	relations, relationPlace := b.relations.Sorted()
	parts := slices.Concat(b.edges.parts, b.negatives.parts, b.labels.parts)
	bulk.InParallel(b.threads, len(parts), func(_ *struct{}, i int) { parts[i].renumber(nodePlace, relationPlace) })
	n := len(relations)
	d := &draft{
		builder: b, order: order, symmetric: make([]bool, n), mirrored: make([]bool, n),
		inverse: slices.Repeat([]int32{-1}, n),
	}
	for _, relation := range relations {
		d.names = append(d.names, b.relations.Text(relation))
	}
	return d
}

func (d *draft) weighing() datasets.Weighing {
	return datasets.Weighing{Sum: d.counted, MinWeight: float32(d.MinWeight)}
}

func (d *draft) lists() []*edgeList { return []*edgeList{&d.graph, &d.given, &d.curated} }

// mergeInto fills one of the lists. Only the graph's rows have weights.
func (d *draft) mergeInto(list *edgeList, parts []edgeList) {
	m := merger{symmetric: d.symmetric, threads: d.threads}
	if list == &d.graph {
		m.weighing = d.weighing()
	}
	*list = m.merge(parts)
}

func (d *draft) mergeAll() error {
	if first := &d.edges.parts[0]; d.counted && first.weights == nil {
		first.weights = slices.Repeat([]float32{1}, first.Len())
	}
	for i, p := range []*edgeBuffer{&d.edges, &d.negatives, &d.labels} {
		d.mergeInto(d.lists()[i], p.parts)
	}
	d.duplicates = d.statements - d.graph.Len()
	switch {
	case d.counted:
	case d.graph.weights != nil:
		d.noteCount(d.duplicates, "repeated edges merged, with their largest weight")
	default:
		d.noteCount(d.duplicates, "repeated edges merged")
	}
	return nil
}

// filterTypes applies `node_types` and `drop_node_types`.
func (d *draft) filterTypes() error {
	if d.NodeTypes == nil && d.DropNodeTypes == nil {
		return nil
	}
	kept, err := d.keptByType()
	if err != nil {
		return err
	}
	for _, list := range d.lists() {
		dropped := list.keep(func(i int) bool { return kept[list.Head[i]] && kept[list.Tail[i]] })
		if list == &d.graph {
			d.noteCount(dropped, "edges left out for the types of their nodes")
		}
	}
	for node, number := range d.order {
		facts := d.nodes.of(number)
		facts.stays = facts.stays && kept[node]
	}
	return nil
}

// isHeavy reports whether an edge of the graph reaches `min_weight`.
func (d *draft) isHeavy(i int) bool { return d.graph.weight(i) >= float32(d.MinWeight) }

// filterWeights applies `min_weight`. It comes after the last merge, so that an edge is judged on all its rows.
func (d *draft) filterWeights() error {
	if d.graph.weights == nil && d.MinWeight > 1 {
		return problem.AtKey("dataset.min_weight", "the edges have no weights%s", advice.Lines(d.inputs[0].Key,
			advice.If("a column, by name or number, has the weights").Set("columns.weight", advice.Open("COLUMN"))))
	}
	if d.MinWeight > 0 {
		d.noteCount(d.graph.keep(d.isHeavy), "edges left out by min_weight")
	}
	if d.graph.Len() == 0 {
		return problem.AtKey("dataset", "no edge is left; loosen `min_weight`, `node_types` or `drop_node_types`")
	}
	return nil
}

// dropFalseNegatives keeps the promise that no negative is a known positive.
func (d *draft) dropFalseNegatives() error {
	dropped := d.given.keep(func(i int) bool { return !d.graph.Contains(d.given.At(i)) })
	d.noteCount(dropped, "given negatives left out because they are also given as true")
	return nil
}

// finish drops the nodes and relations that nothing uses, and lays out the rest.
func (d *draft) finish() *datasets.Dataset {
	usedNodes, usedRelations := make([]bool, len(d.order)), make([]bool, len(d.names))
	for _, list := range d.lists() {
		for i, relation := range list.Relation {
			usedNodes[list.Head[i]], usedRelations[relation], usedNodes[list.Tail[i]] = true, true, true
		}
	}
	if len(d.nodes.facts) > 0 {
		for node, number := range d.order {
			usedNodes[node] = usedNodes[node] || d.nodes.of(number).stays
		}
	}
	nodes, nodePlace := compact(usedNodes)
	relations, relationPlace := compact(usedRelations)
	if len(nodes) < len(usedNodes) || len(relations) < len(usedRelations) {
		for _, list := range d.lists() {
			list.renumber(nodePlace, relationPlace)
		}
	}
	dataset := &datasets.Dataset{
		Graph: &sdk.Graph{
			Schema: d.schemaOf(nodes), Edges: d.graph.Triples, Weights: d.graph.weights, Times: d.times(),
		},
		Splits: d.graph.marks, Negatives: d.given.Triples, NegativeSplits: d.given.marks,
		Labels: examplesOf(d.curated), InferredTypes: d.inferredTypes, Dated: d.withDates != nil, Sources: d.sources,
	}
	for _, r := range relations {
		relation := sdk.Relation{Name: d.names[r], Title: d.RelationNames[d.names[r]], Symmetric: d.symmetric[r]}
		dataset.Relations = append(dataset.Relations, relation)
		dataset.Mirrored = append(dataset.Mirrored, d.mirrored[r])
		dataset.Inverse = append(dataset.Inverse, -1)
		if inverse := d.inverse[r]; inverse >= 0 {
			dataset.Inverse[relationPlace[r]] = relationPlace[inverse]
		}
	}
	dataset.Mentions, dataset.Added = d.mentionsOf(dataset), d.addedAmong(nodes)
	d.nameTwins(dataset)
	d.findAllJoins(dataset)
	return dataset
}

// compact lists the used numbers, and gives each its place in that list, or -1.
func compact(used []bool) (kept, place []int32) {
	kept, place = make([]int32, 0, len(used)), make([]int32, len(used))
	for i, is := range used {
		place[i] = -1
		if is {
			place[i] = int32(len(kept))
			kept = append(kept, int32(i))
		}
	}
	return kept, place
}

// examplesOf labels a list that is marked by class. What is marked both ways is true.
func examplesOf(list edgeList) sdk.Examples {
	examples := sdk.Examples{Triples: list.Triples, Labels: make([]uint8, list.Len())}
	for i, mark := range list.marks {
		examples.Labels[i] = mark & markedTrue
	}
	return examples
}
