package stages

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/runner"
	"github.com/linklab/linklab/orchestrator/workspace"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets"
)

// mostTypedPairs bounds the typed pairs that stand in for an external set's negatives.
const mostTypedPairs = 1_000_000

// Outside lists the pairs of all external sets as one list, and apart from it each set's rows and labels.
func Outside(dataset *runner.Stage, config protocol.Config) *runner.Stage {
	in := datasetInputs(dataset)
	in["external"] = dataset.Part("external")
	return newStage(KindOutside, "", config.ForFold(), in)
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
	if negatives.Len() == 0 {
		others := set.Candidates
		if against = "its other candidates"; others.Len() == 0 {
			others, against = typedPairs(dataset.Schema, slices.Compact(slices.Clone(positives.Relation)))
		}
		known := protocol.Facts(dataset)
		negatives = asked(others, func(row int) bool { return !known.Contains(others.At(row)) && !positives.Contains(others.At(row)) })
	}
	return sdk.Labelled(positives.Unpack(), negatives.Unpack()), record.ExternalSet{
		Name: set.Name, Positives: positives.Len(), Negatives: negatives.Len(), Against: against,
		Known: set.Known, Unmatched: set.Unmatched, OtherRelations: otherRelations,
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
	if err := j.model(args.Recipe).Score(ctx, pairs, scores); err != nil {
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
	tally := ensemble.NewTally(pairs)
	for member := range members {
		var validation Validation
		j.in(fmt.Sprint("validation.", member)).ReadJSON("validation", &validation)
		tally.Add(sdk.ReadScores(j.in(fmt.Sprint("scores.", member))), validation.Decision)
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
		results.Values[counts.Name] = measureVerdicts(set, func(i int) ensemble.Verdict { return tally.At(int(rows[i])) })
	}
	j.out("").WriteJSON("external", results)
	return nil
}

func measureVerdicts(set sdk.Examples, verdict func(row int) ensemble.Verdict) metrics.Values {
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
func ReadEnsemble(entry *workspace.Entry) (results ExternalResults, err error) {
	err = entry.ReadJSON("external.json", &results)
	return results, err
}
