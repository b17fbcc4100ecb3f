package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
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

// ScoresPart is the directory of a test stage's output that holds its TSV files.
const ScoresPart = "scores"

type evaluateArgs struct {
	Recipe    recipe
	Logits    bool
	Threshold protocol.Threshold
	// Ranking is set if the ends of the positives are to be ranked.
	Ranking *protocol.Config
}

func (a evaluateArgs) withoutPaths() any {
	a.Recipe = a.Recipe.anywhere()
	return a
}

// Validate scores the validation rows, and finds the cuts and the calibration on them.
// Ranking them too costs as much as the test does, so it is done only where a choice rests on it.
func Validate(m Method, fold *runner.Stage, config protocol.Config, toChoose bool) *runner.Stage {
	args := evaluateArgs{Recipe: m.recipe(), Logits: m.Logits(), Threshold: config.Threshold}
	in, ranks := m.Inputs(), config.Task == protocol.Rank && toChoose
	if m.Learned != nil && !m.Blends() && !ranks {
		in = inputs{learnerInput: m.Learned.Part("")} // the features are ready
	}
	m.withFeatures(withRows(in, m.Rows, partValid), partValid)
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
	in[rankedInput], in[rankedInput+labelsOf] = fold.Part(partValid), fold.Part(partValid+labelsOf)
	in[partTurned] = fold.Part(partTurned)
	return in
}

// Test scores or ranks the test rows. It is run only for the candidate that validation chose.
func Test(m Method, fold, validation *runner.Stage, config protocol.Config) *runner.Stage {
	args := evaluateArgs{Recipe: m.recipe()}
	in := m.withDataset(m.Inputs())
	in[partAnswers] = fold.Part(partAnswers)
	if config.Task == protocol.Rank {
		args.Ranking, in[partTurned] = rankingOf(config), fold.Part(partTurned)
	} else {
		in[partTest], in["validation"] = fold.Part(partTest), validation.Part("")
		m.withFeatures(in, partTest)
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
	m, valid := j.model(args.Recipe, ""), metrics.Scored{Examples: j.rows(partValid)}
	var err error
	if valid.Scores, err = j.scorePart(ctx, m, "", partValid, valid.Triples); err != nil {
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
	test, matched := readAnswers(j.in(partAnswers))
	if args.Ranking == nil {
		return j.classify(ctx, m, test, matched)
	}
	dataset, ranked, err := j.rankOnce(ctx, m, *args.Ranking, test.Positives())
	if err != nil {
		return err
	}
	j.out("").WriteJSON("evaluation", metrics.Rank(dataset.Graph, ranked))
	return record.WriteRanks(j.out(ScoresPart).Path, dataset.Schema, ranked)
}

func (j *job) classify(ctx context.Context, m *model.Model, test, matched sdk.Examples) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	var validation Validation
	j.in("validation").ReadJSON("validation", &validation)
	pairs := sdk.ReadTriples(j.in(partTest), "")
	scores, err := j.scorePart(ctx, m, "", partTest, pairs)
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
	against := metrics.Matched{Scored: scored[1], Unmatched: sdk.ReadTriples(j.in(partAnswers), "unmatched-")}
	j.out("").WriteJSON("evaluation", metrics.Classify(dataset.Graph, scored[0], against, validation.Decision))
	return record.WriteScores(j.out(ScoresPart).Path, dataset.Schema, scored[0], against)
}

// scorePart scores some rows of the inputs under a prefix. It takes their features if these are ready.
func (j *job) scorePart(ctx context.Context, m *model.Model, prefix, part string, rows sdk.Triples) ([]float32, error) {
	pairs, scores := sdk.Pairs{List: rows}, make([]float32, rows.Len())
	if err := j.dirs.err(); err != nil || rows.Len() == 0 {
		return scores, err
	}
	in := paths(j.Inputs).under(prefix)
	if in[blocksInput(0, part)] == "" && in[part+poolRowsOf] == "" {
		return scores, m.Score(ctx, pairs, scores)
	}
	return scores, m.ScoreExtracted(ctx, pairs, in.extracted(part, len(m.Extractors)), scores)
}
