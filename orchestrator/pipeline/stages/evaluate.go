package stages

import (
	"context"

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
	// OneSplit says that the intervals will come from the test rows, some of which may be unlisted.
	OneSplit bool `json:",omitempty"`
}

func (a evaluateArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

// Validate scores the validation rows, and finds the cuts and the calibration on them.
// Ranking them too costs as much as the test does, so it is done only where a choice rests on it.
func Validate(m Method, fold *runner.Stage, config protocol.Config, toChoose bool) *runner.Stage {
	args := evaluateArgs{Recipe: m.recipe(), Logits: m.Logits(), Threshold: config.Threshold}
	in, ranks := m.Inputs(), config.Task == protocol.Rank && toChoose
	if config.Imbalance.Test == protocol.AllPairs {
		m.withDataset(in)[validDir+unlistedSuffix] = fold.Part(validDir + unlistedSuffix)
	} else if m.Learned != nil && !m.Blends() && !ranks {
		in = inputs{learnerInput: m.Learned.Part("")} // the features are ready
	}
	m.withFeatures(withRows(in, m.Rows, validDir), validDir)
	if ranks {
		args.Ranking = rankingOf(config)
		withRanked(m.withDataset(in), fold)
	}
	s := newStage(KindValidate, m.Name(), args, in)
	s.Parallel = true
	return s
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
	if config.Task == protocol.Rank {
		args.Ranking, in[turnedDir] = rankingOf(config), fold.Part(turnedDir)
	} else {
		in[testDir], in["validation"] = fold.Part(testRowsDir(config)), validation.Part("")
		m.withFeatures(in, testDir)
	}
	if config.Imbalance.Test == protocol.AllPairs {
		in[testDir+unlistedSuffix] = fold.Part(testDir + unlistedSuffix)
		args.OneSplit = config.Repeats() == 1 || config.Split.SameEachRepeat()
	}
	s := newStage(KindTest, m.Name(), args, in)
	s.Parallel = true
	return s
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
	if args.Ranking != nil {
		positives := j.rows(rankedInput).Positives()
		if m.Additive {
			const enoughForBaseline = 300 // its two candidates are far apart, or else either will do
			positives = positives.Filter(func(i int) bool { return i%(positives.Len()/enoughForBaseline+1) == 0 })
		}
		dataset, ranked, err := j.rankOnce(ctx, m, *args.Ranking, positives)
		if err != nil {
			return err
		}
		result.Values = metrics.Rank(dataset.Graph, ranked).Metrics
	}
	j.out("").WriteJSON("validation", result)
	return nil
}

func (j *job) test(ctx context.Context, args evaluateArgs) error {
	m := j.model(args.Recipe, "")
	test, matched := readAnswers(j.in(answersDir))
	if args.Ranking == nil {
		return j.classify(ctx, m, test, matched, args.OneSplit)
	}
	dataset, ranked, err := j.rankOnce(ctx, m, *args.Ranking, test.Positives())
	if err != nil {
		return err
	}
	j.out("").WriteJSON("evaluation", metrics.Rank(dataset.Graph, ranked))
	return record.WriteRanks(j.out(ScoresDir).Path, dataset.Schema, ranked)
}

func (j *job) classify(ctx context.Context, m *model.Model, test, matched graph.Examples, oneSplit bool) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	var validation Validation
	j.in("validation").ReadJSON("validation", &validation)
	pairs := graph.ReadTriples(j.in(testDir), "")
	scores, err := j.scoreRows(ctx, m, "", testDir, pairs)
	if err != nil {
		return err
	}
	scored := [2]metrics.Scored{{Examples: test}, {Examples: matched}}
	for i := range scored {
		rows, err := positions(scored[i].Triples, pairs)
		if err != nil {
			return err
		}
		for _, row := range rows {
			scored[i].Scores = append(scored[i].Scores, scores[row])
		}
	}
	scored[0], err = j.withUnlisted(ctx, m, testDir, scored[0], validation.Decision, oneSplit)
	if err != nil {
		return err
	}
	against := metrics.Matched{Scored: scored[1], Unmatched: graph.ReadTriples(j.in(answersDir), "unmatched-")}
	j.out("").WriteJSON("evaluation", metrics.Classify(dataset.Graph, scored[0], against, validation.Decision))
	return record.WriteScores(j.out(ScoresDir).Path, dataset.Schema, scored[0], against)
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
