package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

// rivalsPerQuery trades a reranker's training time against how well it sees each shortlist.
const rivalsPerQuery = 20

type rivalsArgs struct {
	Recipe   recipe
	Protocol protocol.Config
	Top      int
	Seed     uint64
}

func (a rivalsArgs) withoutPaths() any {
	a.Recipe = a.Recipe.anywhere()
	return a
}

// Rivals makes a reranker's rows. It will only ever see the first extractor's best candidates, so
// its negatives are drawn from those, in place of the fold's random ones.
func Rivals(m Method, fold *runner.Stage, config protocol.Config, seed uint64) *runner.Stage {
	first := m.only(0)
	in := withRows(first.withDataset(first.Inputs()), fold, partTrain, partValid)
	s := newStage(KindRivals, first.Name(), rivalsArgs{first.recipe(), config.ForFold(), m.Rerank, seed}, in)
	s.Parallel = true
	return s
}

func (j *job) findRivals(ctx context.Context, args rivalsArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	search := j.search(j.model(args.Recipe), dataset, args.Protocol)
	// Rivals are most of what a held-out pair will be ranked against. If held-out pairs were spared,
	// a learner would find them as the ones that it never saw as false.
	var known []sdk.Triples
	for share := range args.Recipe.Extractors[0].Shares {
		known = append(known, sdk.ReadTriples(j.in(graphInput(0, share)), ""))
	}
	for _, part := range []string{partTrain, partValid} {
		positives := j.rows(part).Positives()
		known = append(known, protocol.WithTwins(dataset, args.Protocol, positives))
		search.Known = sdk.Union(known...)
		reached, rivals, err := search.Rivals(ctx, positives, args.Top, rivalsPerQuery, args.Seed)
		if err != nil {
			return err
		}
		j.writeRows(part, sdk.Labelled(reached.Unpack(), rivals.Unpack()))
	}
	return nil
}
