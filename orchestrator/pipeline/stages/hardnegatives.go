package stages

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// negativesPerQuery trades a reranker's training time against how well it sees each shortlist.
const negativesPerQuery = 20

type hardNegativesArgs struct {
	Recipe   recipe
	Protocol protocol.Config
	Top      int
	Parts    int
	Seed     uint64
}

func (a hardNegativesArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

// HardNegatives makes a reranker's rows. It will only ever see the first extractor's best candidates, so
// its negatives are drawn from those, in place of the fold's random ones.
func HardNegatives(
	first Extractor, top int, dataset, fold *runner.Stage, config protocol.Config, seed uint64,
) *runner.Stage {
	alone := first.Alone()
	alone.Dataset = dataset
	in := withRows(alone.withDataset(alone.Inputs()), fold, trainDir, validDir)
	in[turnedDir] = fold.Part(turnedDir)
	first.withParts(in, fold)
	s := newStage(KindHardNegatives, alone.Name(),
		hardNegativesArgs{alone.recipe(), config.ForFold(), top, len(first.Parts), seed}, in)
	return calling(s, alone.steps()...)
}

func (j *job) findHardNegatives(ctx context.Context, args hardNegativesArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	m := j.model(args.Recipe, "")
	search := j.search(m, dataset, args.Protocol)
	// Hard negatives are most of what a held-out pair will be ranked against. If held-out pairs were spared,
	// a learner would find them as the ones that it never saw as false.
	known := []graph.Triples{j.rows(trainDir).Positives()}
	for share := range m.Parts[0].Extractors[0].Fits {
		known = append(known, graph.ReadTriples(j.in(graphInput(0, share)), ""))
	}
	search.Known = protocol.Stated(dataset, args.Protocol, graph.Union(known...))
	find := func(fitted *model.Model, from, to string) (graph.Examples, error) {
		fitted.Runtime, search.Score = m.Runtime, fitted.Score
		search.Among = j.candidates(to)
		reached, negatives, err := search.HardNegatives(ctx, j.rows(from).Positives(), args.Top,
			negativesPerQuery, args.Seed)
		rows := graph.Labelled(reached.Unpack(), negatives.Unpack())
		j.writeRows(to, rows)
		return rows, err
	}
	var classes [2][]graph.Triple
	for k := range args.Parts {
		rows, err := find(j.model(args.Recipe, partPrefix(k)), partPrefix(k)+trainDir, PartRows(k))
		if err != nil {
			return err
		}
		for i, label := range rows.Labels {
			classes[label] = append(classes[label], rows.At(i))
		}
	}
	rows := graph.Labelled(classes[1], classes[0])
	if args.Parts > 0 {
		j.writeRows(trainDir, rows)
	} else {
		rows, err = find(m, trainDir, trainDir)
		if err != nil {
			return err
		}
	}
	if rows.Len() == 0 {
		return fmt.Errorf("no training positive is among the %d best candidates of %s, "+
			"so there is nothing to learn from: raise rerank, or put another extractor first",
			args.Top, args.Recipe.Extractors[0].Plugin)
	}
	search.Known = graph.Union(search.Known, protocol.Stated(dataset, args.Protocol, j.rows(validDir).Positives()))
	_, err = find(m, validDir, validDir)
	return err
}
