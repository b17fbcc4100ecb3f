package stages

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// mostTypedPairs bounds the typed pairs that stand in for an external set's negatives.
const mostTypedPairs = 1_000_000

// ExternalPairs lists the pairs of all external sets as one list, and apart from it each set's rows and labels.
func ExternalPairs(dataset *runner.Stage, config protocol.Config) *runner.Stage {
	in := datasetInputs(dataset)
	in["external"] = dataset.Part("external")
	return newStage(KindExternalPairs, "", config.ForFold(), in)
}

func (j *job) listExternalPairs(_ context.Context, config protocol.Config) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	var sets []record.ExternalSet
	var lists []graph.Triples
	for i, set := range dataset.External {
		rows, counts, err := externalRows(dataset, config, set)
		if err != nil {
			return err
		}
		j.Report.Logf("%v", counts)
		d := j.out(fmt.Sprint(answersDir, "/", i))
		rows.Write(d, "")
		graph.WriteLabels(d, rows.Labels)
		sets = append(sets, counts)
		lists = append(lists, rows.Triples)
	}
	j.out(answersDir).WriteJSON("sets", sets)
	graph.Union(lists...).Write(j.out(testDir), "")
	return nil
}

func externalRows(
	dataset *datasets.Dataset, config protocol.Config, set datasets.External,
) (_ graph.Examples, _ record.ExternalSet, err error) {
	targets := config.Targets(dataset.Schema)
	asked := func(triples graph.Triples, keep func(row int) bool) graph.Triples {
		return triples.Filter(func(row int) bool {
			return slices.Contains(targets, triples.Relation[row]) && keep(row)
		})
	}
	positives := asked(set.Triples, func(row int) bool { return set.Labels[row] == 1 })
	negatives := asked(set.Triples, func(row int) bool { return set.Labels[row] == 0 })
	otherRelations := set.Len() - positives.Len() - negatives.Len()
	against := "its own negatives"
	// A pair that the graph states in another way is no test, in either class.
	known, stated := protocol.Facts(dataset, config), positives.Len()+negatives.Len()
	restatedBy := protocol.RestatedBy(dataset, config)
	unstated := func(list graph.Triples) graph.Triples {
		return list.Filter(func(row int) bool {
			return !known.Contains(list.At(row)) && restatedBy(list.At(row)) == nil
		})
	}
	positives, negatives = unstated(positives), unstated(negatives)
	stated -= positives.Len() + negatives.Len()
	if negatives.Len() == 0 {
		others := set.Candidates
		against = "its other candidates"
		if others.Len() == 0 {
			others, against, err = typedPairs(dataset, config, positives)
		}
		negatives = unstated(asked(others, func(row int) bool { return !positives.Contains(others.At(row)) }))
	}
	return graph.Labelled(positives.Unpack(), negatives.Unpack()), record.ExternalSet{
		Name: set.Name, Positives: positives.Len(), Negatives: negatives.Len(), Against: against,
		Known: set.Known + stated, Unmatched: set.Unmatched, OtherRelations: otherRelations,
	}, err
}

// typedPairs lists the pairs whose types fit the relations of some positives, or a fixed random sample if they are
// too many.
func typedPairs(
	d *datasets.Dataset, config protocol.Config, positives graph.Triples,
) (pairs graph.Triples, what string, _ error) {
	relations := slices.Compact(slices.Clone(positives.Relation))
	what = "the other typed pairs"
	var all []graph.Triple
	for _, relation := range relations {
		grids, err := protocol.ExternalGrids(d, config, positives.Slice(positives.Span(relation)))
		if err != nil {
			return pairs, what, err
		}
		total := 0
		for _, grid := range grids {
			total += graph.Pairs{Grid: grid}.Len()
		}
		random, share := rand.New(rand.NewPCG(uint64(relation), 0)), mostTypedPairs/len(relations)
		for _, grid := range grids {
			pairs := graph.Pairs{Grid: grid}
			count := pairs.Len() * min(share, total) / max(total, 1)
			for row := range count {
				if count < pairs.Len() {
					row = random.IntN(pairs.Len())
					what = "a random sample of the other typed pairs"
				}
				if t := pairs.At(row); t.Head != t.Tail {
					all = append(all, d.Canonical(t))
				}
			}
		}
	}
	return graph.SortedSet(all), what, nil
}
