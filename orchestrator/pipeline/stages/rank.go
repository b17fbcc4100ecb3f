package stages

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// rank ranks the ends of some positives.
func (j *job) rank(
	ctx context.Context, m *model.Model, config protocol.Config, positives sdk.Triples,
) (*datasets.Dataset, metrics.Ranked, error) {
	dataset, err := j.dataset()
	if err != nil {
		return nil, metrics.Ranked{}, err
	}
	search := j.filteredSearch(m, dataset, config)
	if m.HasTerms() {
		search.Terms = m.WithTerms
	} else if m.HasVectors() {
		search.Vectors, search.Threads = m.WithVectors, j.Threads
	}
	if config.Queries > 0 {
		var all int
		positives, all = search.Limit(positives, config.Queries)
		if all > config.Queries && j.Kind == KindTest {
			j.Report.Logf("%s rest on a sample of %d of the %d test queries; protocol.queries sets their number",
				english.WordSeries(config.Metrics, "and"), config.Queries, all)
		}
	}
	ranked, err := search.Rank(ctx, positives, rerankOf(m))
	if err == nil && m.Additive && config.Task == protocol.Rank && config.Split.Kind.IsCold() {
		// The baseline ties new nodes, and the reciprocal of a tie's mean rank is less than a random order gets.
		ranked.BreakTies()
	}
	if err == nil && j.Kind == KindTest && config.Task == protocol.Rank && m.Learner == nil &&
		slices.ContainsFunc(m.Extractors, func(s model.Step) bool { return s.Command.GivesScores() }) {
		j.noteShortLists(ranked)
	}
	return dataset, ranked, err
}

// noteShortLists counts the sought ends that top-K lists left out, though they may be among the best ten.
func (j *job) noteShortLists(ranked metrics.Ranked) {
	const top = 10
	count := 0
	for side, ranks := range [][]float64{ranked.HeadRanks, ranked.TailRanks} {
		for i, rank := range ranks {
			s := ranked.Standings[side][i]
			if better := rank - 1 - float64(s.Tied)/2; better < top && rank > top && better == float64(s.Others-s.Tied) {
				count++
			}
		}
	}
	if count > 0 {
		j.Report.Logf("%s among the unlisted or lowest scores, behind fewer than %d rivals, so hits10 and mrr may be "+
			"too low; make top-K lists longer, since a query's other held-out links use up places",
			english.Plural(count, "sought end ties", "sought ends tie"), top)
	}
}

func rerankOf(m *model.Model) ranking.Rerank {
	return ranking.Rerank{Top: m.Rerank, Score: m.LearnerScore, Blend: m.Blend.At(0)}
}

// filteredSearch is the search for the ends of the job's held-out positives.
func (j *job) filteredSearch(m *model.Model, dataset *datasets.Dataset, config protocol.Config) *ranking.Search {
	search := j.search(m, dataset, config)
	search.Known, search.Among = protocol.Known(dataset, config), j.candidates(validDir)
	if j.Kind == KindTest {
		search.Among = j.candidates(testDir)
	}
	if m.Rerank > 0 {
		search.Score = m.FirstScore
	}
	return search
}

// logsOnly passes on a plugin's notes, but not the progress of one call among many.
func (j *job) logsOnly(event sdk.Event) {
	if event.Log != "" {
		j.Report(event)
	}
}

// search shares the job's cores among tiles. Each tile in flight has a plugin process with its own
// indexes of the graph, so beyond a few the cores go to threads. The caller says what is known.
func (j *job) search(m *model.Model, dataset *datasets.Dataset, config protocol.Config) *ranking.Search {
	const mostWorkers = 4
	workers := min(j.Threads, mostWorkers)
	m.Threads = j.Threads / workers
	m.Report = j.logsOnly
	search := &ranking.Search{
		Schema: dataset.Schema, Typed: typedCandidates(config),
		SparesAnchor: config.Split.Kind != protocol.Given, Score: m.Score, Workers: workers,
		Progress: j.Report.Progress,
		// A learner has learned from the scores of pairs, so it must be given those.
		Ranked: config.Task == protocol.Rank && (m.Learner == nil || m.Rerank > 0),
	}
	var turned sdk.Triples
	if j.Inputs[turnedDir] != "" && j.in(turnedDir).Has("head") {
		turned = sdk.ReadTriples(j.in(turnedDir), "")
	}
	search.Seeks = seeker(config, turned)
	return search
}

func typedCandidates(config protocol.Config) bool {
	return config.Candidates == protocol.TypedCandidates || config.Task != protocol.Rank
}

// seeker says whether the head or else the tail of a triple is sought. It is nil if both are.
func seeker(config protocol.Config, turned sdk.Triples) func(t sdk.Triple, head bool) bool {
	side := config.SoughtSide()
	if side == protocol.BothSides {
		return nil
	}
	return func(t sdk.Triple, head bool) bool { return head == (side == protocol.HeadSide) != turned.Contains(t) }
}
