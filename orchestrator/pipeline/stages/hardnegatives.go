package stages

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
)

// rivalsPerQuery trades a reranker's training time against how well it sees each shortlist.
const rivalsPerQuery = 20

type rivalsArgs struct {
	Recipe   recipe
	Protocol protocol.Config
	Top      int
	Parts    int
	Seed     uint64
}

func (a rivalsArgs) withoutPaths() any {
	a.Recipe = a.Recipe.anywhere()
	return a
}

// HardNegatives makes a reranker's rows. It will only ever see the first extractor's best candidates, so
// its negatives are drawn from those, in place of the fold's random ones.
func HardNegatives(first Extractor, top int, dataset, fold *runner.Stage, config protocol.Config, seed uint64) *runner.Stage {
	alone := first.Alone()
	alone.Dataset = dataset
	in := withRows(alone.withDataset(alone.Inputs()), fold, partTrain, partValid)
	in[partTurned] = fold.Part(partTurned)
	first.withParts(in, fold)
	s := newStage(KindHardNegatives, alone.Name(), rivalsArgs{alone.recipe(), config.ForFold(), top, len(first.Parts), seed}, in)
	s.Parallel = true
	return s
}

func (j *job) findRivals(ctx context.Context, args rivalsArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	m := j.model(args.Recipe, "")
	search := j.search(m, dataset, args.Protocol)
	// Rivals are most of what a held-out pair will be ranked against. If held-out pairs were spared,
	// a learner would find them as the ones that it never saw as false.
	known := []sdk.Triples{j.rows(partTrain).Positives()}
	for share := range m.Parts[0].Extractors[0].Fits {
		known = append(known, sdk.ReadTriples(j.in(graphInput(0, share)), ""))
	}
	search.Known = protocol.Stated(dataset, args.Protocol, sdk.Union(known...))
	find := func(fitted *model.Model, from, to string) (sdk.Examples, error) {
		fitted.Runtime, search.Score = m.Runtime, fitted.Score
		reached, rivals, err := search.HardNegatives(ctx, j.rows(from).Positives(), args.Top, rivalsPerQuery, args.Seed)
		rows := sdk.Labelled(reached.Unpack(), rivals.Unpack())
		j.writeRows(to, rows)
		return rows, err
	}
	var classes [2][]sdk.Triple
	for k := range args.Parts {
		rows, err := find(j.model(args.Recipe, partPrefix(k)), partPrefix(k)+partTrain, PartRows(k))
		if err != nil {
			return err
		}
		for i, label := range rows.Labels {
			classes[label] = append(classes[label], rows.At(i))
		}
	}
	rows := sdk.Labelled(classes[1], classes[0])
	if args.Parts > 0 {
		j.writeRows(partTrain, rows)
	} else if rows, err = find(m, partTrain, partTrain); err != nil {
		return err
	}
	if rows.Len() == 0 {
		return fmt.Errorf("no training positive is among the %d best candidates of %s, so there is nothing to learn from: "+
			"raise rerank, or put another extractor first", args.Top, args.Recipe.Extractors[0].Plugin)
	}
	search.Known = sdk.Union(search.Known, protocol.Stated(dataset, args.Protocol, j.rows(partValid).Positives()))
	_, err = find(m, partValid, partValid)
	return err
}
