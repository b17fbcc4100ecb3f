package stages

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Validation is what the validation rows say of a candidate.
type Validation struct {
	Values   metrics.Values
	Decision metrics.Decision
}

// ReadValidation reads the output of a validate stage.
func ReadValidation(entry *cache.Entry) (v Validation, err error) {
	err = entry.ReadJSON("validation.json", &v)
	return v, err
}

// ReadEvaluation reads the output of a test stage.
func ReadEvaluation(entry *cache.Entry) (e metrics.Evaluation, err error) {
	err = entry.ReadJSON("evaluation.json", &e)
	return e, err
}

// ScoresDir is the directory of a test stage's output that holds its TSV files.
const ScoresDir = "scores"

type evaluateArgs struct {
	Recipe    recipe
	Logits    bool
	Threshold protocol.Threshold
	// Ranking is set if the ends of the positives are to be ranked.
	Ranking *protocol.Config
	// Matched says that matched_auroc is wanted of the validation rows.
	Matched bool `json:",omitempty"`
	// OneSplit says that the intervals will come from the test rows, some of which may be unlisted.
	OneSplit bool `json:",omitempty"`
}

func (a evaluateArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

// Validate scores the validation rows, and finds the cuts and the calibration on them.
// Ranks and matched negatives cost as much as in the test, so they are scored only for the metric that a choice rests
// on. That is empty if there is no choice.
func Validate(m Method, fold *runner.Stage, config protocol.Config, metric string) *runner.Stage {
	args := evaluateArgs{Recipe: m.recipe(), Logits: m.Logits(), Threshold: config.Threshold}
	args.Matched = metric == metrics.MatchedAUROC
	ranks := config.Task == protocol.Rank && metric != "" || slices.Contains(config.Metrics, metric)
	in, steps := m.Inputs(), m.steps()
	if config.Imbalance.Test == protocol.AllPairs {
		m.withDataset(in)[validDir+unlistedSuffix] = fold.Part(validDir + unlistedSuffix)
	} else if m.Learned != nil && !m.Blends() && !ranks && !args.Matched {
		in, steps = inputs{learnerInput: m.Learned.Part("")}, steps[len(m.Extractors):] // the features are ready
	}
	m.withFeatures(withRows(in, m.Rows, validDir), validDir)
	if ranks {
		args.Ranking = rankingOf(config)
		withRanked(m.withDataset(in), fold)
	}
	if args.Matched {
		in[matchedDir] = fold.Part(matchedDir)
	}
	s := newStage(KindValidate, m.Name(), args, in)
	return calling(s, steps...)
}

const rankedInput = "ranked"

// withRanked adds the fold's own validation rows, whose positives are to be ranked.
func withRanked(in inputs, fold *runner.Stage) inputs {
	in[rankedInput], in[rankedInput+labelsSuffix] = fold.Part(validDir), fold.Part(validDir+labelsSuffix)
	in[turnedDir] = fold.Part(turnedDir)
	return in
}

// Test scores or ranks the test rows. It is run only for the candidate that validation chose.
func Test(m Method, fold, validation *runner.Stage, config protocol.Config) *runner.Stage {
	args := evaluateArgs{Recipe: m.recipe()}
	in := m.withDataset(m.Inputs())
	in[answersDir] = fold.Part(answersDir)
	if config.Task == protocol.Rank || len(config.Metrics) > 0 {
		args.Ranking, in[turnedDir] = rankingOf(config), fold.Part(turnedDir)
	}
	if config.Task != protocol.Rank {
		in[testDir], in["validation"] = fold.Part(testRowsDir(config)), validation.Part("")
		m.withFeatures(in, testDir)
	}
	if config.Imbalance.Test == protocol.AllPairs {
		in[testDir+unlistedSuffix] = fold.Part(testDir + unlistedSuffix)
		args.OneSplit = config.Repeats() == 1 || config.Split.SameEachRepeat()
	}
	s := newStage(KindTest, m.Name(), args, in)
	s.Urgent = true
	return calling(s, m.steps()...)
}

func rankingOf(config protocol.Config) *protocol.Config {
	config = config.ForFold()
	return &config
}

func (j *job) validate(ctx context.Context, args evaluateArgs) error {
	m, valid := j.model(args.Recipe, ""), metrics.Scored{Examples: j.rows(validDir)}
	var err error
	valid.Scores, err = j.scoreRows(ctx, m, "", validDir, valid.Triples)
	if err != nil {
		return err
	}
	valid, err = j.withUnlisted(ctx, m, validDir, valid, metrics.Decision{}, false)
	if err != nil {
		return err
	}
	metric, probability := args.Threshold.Rule()
	decision := metrics.Decide(metric, probability, valid, args.Logits)
	result := Validation{metrics.Overall(valid, decision), decision}
	if args.Matched {
		result.Values[metrics.MatchedAUROC], err = j.matchValidation(ctx, m, valid)
		if err != nil {
			return err
		}
	}
	if args.Ranking != nil {
		ofRanks, err := j.rankValidation(ctx, m, *args.Ranking)
		if err != nil {
			return err
		}
		if args.Ranking.Task == protocol.Rank {
			clear(result.Values)
		}
		maps.Copy(result.Values, ofRanks)
	}
	j.out("").WriteJSON("validation", result)
	return nil
}

func (j *job) matchValidation(ctx context.Context, m *model.Model, valid metrics.Scored) (metrics.Number, error) {
	if j.Inputs[matchedDir] == "" {
		return 0, errors.New("the validation positives have no matched negatives, so matched_auroc cannot choose; " +
			"set sweep.select to another metric")
	}
	var matched metrics.Matched
	in := j.in(matchedDir)
	matched.Triples, matched.Unmatched = graph.ReadTriples(in, "matched-"), graph.ReadTriples(in, "unmatched-")
	matched.Scores = make([]float32, matched.Len())
	err := m.Score(ctx, graph.Pairs{List: matched.Triples}, matched.Scores)
	return metrics.Matching(valid, matched), err
}

func (j *job) rankValidation(ctx context.Context, m *model.Model, config protocol.Config) (metrics.Values, error) {
	positives := j.rows(rankedInput).Positives()
	if m.Additive && config.Task == protocol.Rank {
		const enoughForBaseline = 300 // its two candidates are far apart, or else either will do
		positives = thinned(positives, enoughForBaseline)
	}
	dataset, ranked, err := j.rank(ctx, m, config, positives)
	if err != nil {
		return nil, err
	}
	return measureRanks(dataset.Graph, ranked, config).Metrics, nil
}

// measureRanks gives the metrics that a protocol takes from ranks.
func measureRanks(all *graph.Graph, ranked metrics.Ranked, config protocol.Config) metrics.Evaluation {
	added := metrics.OfRanks(all, ranked, config.Metrics)
	if config.Task != protocol.Rank {
		return added
	}
	return metrics.Joined(metrics.Rank(all, ranked), added)
}

func (j *job) test(ctx context.Context, args evaluateArgs) error {
	m := j.model(args.Recipe, "")
	test, matched := readAnswers(j.in(answersDir))
	var ofScores, ofRanks metrics.Evaluation
	var err error
	if args.Ranking == nil || args.Ranking.Task != protocol.Rank {
		ofScores, err = j.classify(ctx, m, test, matched, args.OneSplit)
	}
	if args.Ranking != nil && err == nil {
		ofRanks, err = j.rankTest(ctx, m, *args.Ranking, test.Positives())
	}
	j.out("").WriteJSON("evaluation", metrics.Joined(ofScores, ofRanks))
	return err
}

func (j *job) rankTest(
	ctx context.Context, m *model.Model, config protocol.Config, positives graph.Triples,
) (none metrics.Evaluation, err error) {
	dataset, ranked, err := j.rank(ctx, m, config, positives)
	if err != nil {
		return none, err
	}
	dir := j.out(ScoresDir).Path
	if config.Task == protocol.Rank {
		err = record.WriteRanks(dir, dataset.Schema, ranked)
	}
	if len(config.Metrics) > 0 {
		err = errors.Join(err, record.WriteQueries(dir, dataset.Schema, ranked, config.Metrics))
	}
	return measureRanks(dataset.Graph, ranked, config), err
}

func (j *job) classify(
	ctx context.Context, m *model.Model, test, matched graph.Examples, oneSplit bool,
) (none metrics.Evaluation, err error) {
	dataset, err := j.dataset()
	if err != nil {
		return none, err
	}
	var validation Validation
	j.in("validation").ReadJSON("validation", &validation)
	pairs := graph.ReadTriples(j.in(testDir), "")
	scores, err := j.scoreRows(ctx, m, "", testDir, pairs)
	if err != nil {
		return none, err
	}
	scored := [2]metrics.Scored{{Examples: test}, {Examples: matched}}
	for i := range scored {
		rows, err := positions(scored[i].Triples, pairs)
		if err != nil {
			return none, err
		}
		for _, row := range rows {
			scored[i].Scores = append(scored[i].Scores, scores[row])
		}
	}
	scored[0], err = j.withUnlisted(ctx, m, testDir, scored[0], validation.Decision, oneSplit)
	if err != nil {
		return none, err
	}
	against := metrics.Matched{Scored: scored[1], Unmatched: graph.ReadTriples(j.in(answersDir), "unmatched-")}
	err = record.WriteScores(j.out(ScoresDir).Path, dataset.Schema, scored[0], against)
	return metrics.Classify(dataset.Graph, scored[0], against, validation.Decision), err
}

// scoreRows scores some rows of the inputs under a prefix. It takes their features if these are ready.
func (j *job) scoreRows(
	ctx context.Context, m *model.Model, prefix, dir string, rows graph.Triples,
) ([]float32, error) {
	pairs, scores := graph.Pairs{List: rows}, make([]float32, rows.Len())
	if err := j.dirs.err(); err != nil || rows.Len() == 0 {
		return scores, err
	}
	in := paths(j.Inputs).under(prefix)
	if in[blocksInput(0, dir)] == "" && in[dir+indexSuffix] == "" {
		return scores, m.Score(ctx, pairs, scores)
	}
	return scores, m.ScoreExtracted(ctx, pairs, in.extracted(dir, len(m.Extractors)), scores)
}
