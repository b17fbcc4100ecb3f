package stages

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

type externalArgs struct{ Recipe recipe }

func (a externalArgs) withoutPaths() any { return a.Recipe.anywhere() }

// External scores the pairs of the external sets with one repeat's model.
func External(m Method, outside *runner.Stage) *runner.Stage {
	in := m.Inputs()
	in[partTest] = outside.Part(partTest)
	s := newStage(KindExternal, m.Name(), externalArgs{m.recipe()}, in)
	s.Parallel = true
	return s
}

func (j *job) scoreExternal(ctx context.Context, args externalArgs) error {
	pairs := sdk.ReadPairs(j.in(partTest))
	scores := make([]float32, pairs.Len())
	if err := j.model(args.Recipe, "").Score(ctx, pairs, scores); err != nil {
		return err
	}
	sdk.WriteScores(j.out(""), scores)
	return nil
}

// Ensemble measures the mean of the repeats' probabilities, and the majority of their votes, on each external set.
func Ensemble(outside *runner.Stage, scores, validations []*runner.Stage) *runner.Stage {
	in := inputs{partTest: outside.Part(partTest), partAnswers: outside.Part(partAnswers)}
	for member := range scores {
		in[fmt.Sprint("scores.", member)], in[fmt.Sprint("validation.", member)] = scores[member].Part(""), validations[member].Part("")
	}
	s := newStage(KindEnsemble, "", len(scores), in)
	s.OnDriver = true
	return s
}

func (j *job) judgeEnsemble(_ context.Context, members int) error {
	pairs := sdk.ReadPairs(j.in(partTest))
	tally := model.NewTally(pairs)
	for member := range members {
		var validation Validation
		j.in(fmt.Sprint("validation.", member)).ReadJSON("validation", &validation)
		tally.Add(sdk.ReadScores(j.in(fmt.Sprint("scores.", member))), validation.Decision, nil)
	}
	results := ExternalResults{Values: map[string]metrics.Values{}}
	j.in(partAnswers).ReadJSON("sets", &results.Sets)
	for i, counts := range results.Sets {
		d := j.dirs.keep(npy.At(fmt.Sprint(j.Inputs[partAnswers], "/", i)))
		set := sdk.Examples{Triples: sdk.ReadTriples(d, ""), Labels: sdk.ReadLabels(d)}
		rows, err := positions(set.Triples, pairs.List)
		if err != nil {
			return err
		}
		results.Values[counts.Name] = measureVerdicts(set, func(i int) model.Verdict { return tally.At(int(rows[i])) })
	}
	j.out("").WriteJSON("external", results)
	return nil
}

func measureVerdicts(set sdk.Examples, verdict func(row int) model.Verdict) metrics.Values {
	merits, votes := make([]float32, set.Len()), make([]float32, set.Len())
	calibrated := true
	for i := range merits {
		v := verdict(i)
		merits[i], votes[i], calibrated = float32(v.Merit()), -1, calibrated && v.Probability.Defined()
		if v.Accepted() {
			votes[i] = 1
		}
	}
	atZero := metrics.Decide("", 0.5, metrics.Scored{}, true)
	byMerit := metrics.Overall(metrics.Scored{Examples: set, Scores: merits}, atZero)
	byVote := metrics.Overall(metrics.Scored{Examples: set, Scores: votes}, atZero)
	values := metrics.Values{metrics.AUROC: byMerit[metrics.AUROC], metrics.AUPRC: byMerit[metrics.AUPRC]}
	for _, name := range []string{metrics.Recall, metrics.Precision} {
		if values[name] = byVote[name]; !calibrated {
			values[name] = metrics.Undefined()
		}
	}
	return values
}

// ExternalResults are the external sets, and the metrics of each by its name.
type ExternalResults struct {
	Sets   []record.ExternalSet
	Values map[string]metrics.Values
}

// ReadEnsemble reads the output of an ensemble stage.
func ReadEnsemble(entry *cache.Entry) (results ExternalResults, err error) {
	err = entry.ReadJSON("external.json", &results)
	return results, err
}
