package stages

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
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

func (j *job) listOutside(_ context.Context, config protocol.Config) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	var sets []record.ExternalSet
	var lists []sdk.Triples
	for i, set := range dataset.External {
		rows, counts := externalRows(dataset, config, set)
		j.Report.Logf("%v", counts)
		d := j.out(fmt.Sprint(partAnswers, "/", i))
		rows.Write(d, "")
		sdk.WriteLabels(d, rows.Labels)
		sets, lists = append(sets, counts), append(lists, rows.Triples)
	}
	j.out(partAnswers).WriteJSON("sets", sets)
	sdk.Union(lists...).Write(j.out(partTest), "")
	return nil
}

func externalRows(dataset *datasets.Dataset, config protocol.Config, set datasets.External) (sdk.Examples, record.ExternalSet) {
	targets := config.Targets(dataset.Schema)
	asked := func(triples sdk.Triples, keep func(row int) bool) sdk.Triples {
		return triples.Filter(func(row int) bool { return slices.Contains(targets, triples.Relation[row]) && keep(row) })
	}
	positives := asked(set.Triples, func(row int) bool { return set.Labels[row] == 1 })
	negatives := asked(set.Triples, func(row int) bool { return set.Labels[row] == 0 })
	otherRelations, against := set.Len()-positives.Len()-negatives.Len(), "its own negatives"
	// A pair that the graph states in another way is no test, in either class.
	known, stated := protocol.Facts(dataset, config), positives.Len()+negatives.Len()
	restatedBy := protocol.RestatedBy(dataset, config)
	unstated := func(list sdk.Triples) sdk.Triples {
		return list.Filter(func(row int) bool {
			return !known.Contains(list.At(row)) && restatedBy(list.At(row)) == nil
		})
	}
	positives, negatives = unstated(positives), unstated(negatives)
	stated -= positives.Len() + negatives.Len()
	if negatives.Len() == 0 {
		others := set.Candidates
		if against = "its other candidates"; others.Len() == 0 {
			others, against = typedPairs(dataset.Schema, slices.Compact(slices.Clone(positives.Relation)))
		}
		negatives = unstated(asked(others, func(row int) bool { return !positives.Contains(others.At(row)) }))
	}
	return sdk.Labelled(positives.Unpack(), negatives.Unpack()), record.ExternalSet{
		Name: set.Name, Positives: positives.Len(), Negatives: negatives.Len(), Against: against,
		Known: set.Known + stated, Unmatched: set.Unmatched, OtherRelations: otherRelations,
	}
}

// typedPairs lists the pairs whose types fit the relations, or a fixed random sample if they are too many.
func typedPairs(schema *sdk.Schema, relations []int32) (pairs sdk.Triples, what string) {
	what = "the other typed pairs"
	var all []sdk.Triple
	for _, relation := range relations {
		heads, tails := schema.Sides(relation)
		grid := sdk.Pairs{Grid: &sdk.Grid{Relation: relation, Anchors: heads, Candidates: tails}}
		random, count := rand.New(rand.NewPCG(uint64(relation), 0)), min(grid.Len(), mostTypedPairs/len(relations))
		for row := range count {
			if count < grid.Len() {
				row, what = random.IntN(grid.Len()), "a random sample of the other typed pairs"
			}
			if t := grid.At(row); t.Head != t.Tail {
				all = append(all, schema.Canonical(t))
			}
		}
	}
	return sdk.SortedSet(all), what
}
