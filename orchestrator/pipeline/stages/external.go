package stages

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

type externalArgs struct{ Recipe recipe }

func (a externalArgs) cacheIdentity() any { return a.Recipe.cacheIdentity() }

// External scores the pairs of the external sets with one repeat's model.
func External(m Method, pairs *runner.Stage) *runner.Stage {
	in := m.Inputs()
	in[testDir] = pairs.Part(testDir)
	s := newStage(KindExternal, m.Name(), externalArgs{m.recipe()}, in)
	return calling(s, m.steps()...)
}

func (j *job) scoreExternal(ctx context.Context, args externalArgs) error {
	pairs := graph.ReadPairs(j.in(testDir))
	scores := make([]float32, pairs.Len())
	if err := j.model(args.Recipe, "").Score(ctx, pairs, scores); err != nil {
		return err
	}
	block.WriteScores(j.out(""), scores)
	return nil
}

// Ensemble measures the mean of the repeats' probabilities, and the majority of their votes, on each external set.
func Ensemble(pairs *runner.Stage, scores, validations []*runner.Stage) *runner.Stage {
	in := inputs{testDir: pairs.Part(testDir), answersDir: pairs.Part(answersDir)}
	for member := range scores {
		in[fmt.Sprint("scores.", member)] = scores[member].Part("")
		in[fmt.Sprint("validation.", member)] = validations[member].Part("")
	}
	s := newStage(KindEnsemble, "", len(scores), in)
	s.OnDriver = true
	return s
}

func (j *job) measureEnsemble(_ context.Context, members int) error {
	pairs := graph.ReadPairs(j.in(testDir))
	aggregate := model.NewAggregate(pairs)
	for member := range members {
		var validation Validation
		j.in(fmt.Sprint("validation.", member)).ReadJSON("validation", &validation)
		aggregate.Add(block.ReadScores(j.in(fmt.Sprint("scores.", member))), validation.Decision, nil)
	}
	results := ExternalResults{Values: map[string]metrics.Values{}}
	j.in(answersDir).ReadJSON("sets", &results.Sets)
	for i, counts := range results.Sets {
		d := j.dirs.keep(npy.At(fmt.Sprint(j.Inputs[answersDir], "/", i)))
		set := graph.Examples{Triples: graph.ReadTriples(d, ""), Labels: graph.ReadLabels(d)}
		rows, err := positions(set.Triples, pairs.List)
		if err != nil {
			return err
		}
		results.Values[counts.Name] = measureVerdicts(set, func(i int) model.Verdict { return aggregate.At(int(rows[i])) })
	}
	j.out("").WriteJSON("external", results)
	return nil
}

func measureVerdicts(set graph.Examples, verdict func(row int) model.Verdict) metrics.Values {
	scores, votes := make([]float32, set.Len()), make([]float32, set.Len())
	calibrated := true
	for i := range scores {
		v := verdict(i)
		scores[i] = float32(v.Merit())
		calibrated = calibrated && v.Probability.Defined()
		votes[i] = -1
		if v.Accepted() {
			votes[i] = 1
		}
	}
	atZero := metrics.Decide("", 0.5, metrics.Scored{}, true)
	byScore := metrics.Overall(metrics.Scored{Examples: set, Scores: scores}, atZero)
	byVote := metrics.Overall(metrics.Scored{Examples: set, Scores: votes}, atZero)
	values := metrics.Values{metrics.AUROC: byScore[metrics.AUROC], metrics.AUPRC: byScore[metrics.AUPRC]}
	for _, name := range []string{metrics.Recall, metrics.Precision} {
		values[name] = byVote[name]
		if !calibrated {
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
