package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

func messageOf(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

// complete fills in the figures of result i.
func (c *recorder) complete(ctx context.Context, result *record.Result, i int, o outcome) error {
	study, scores := c.Studies[i], path.Join(record.ScoresDir, strconv.Itoa(i))
	c.account(study, o, result)
	overlap, err := c.overlap(ctx, study)
	if err != nil {
		return err
	}
	winners := recordTrials(result, o.repeats, overlap)
	result.Error = messageOf(o.err())
	if result.Error != nil {
		return os.RemoveAll(filepath.Join(c.record.Dir, scores)) // a partial record may have had some
	}
	var evaluations []metrics.Evaluation
	for repeat, ended := range o.repeats {
		copied, known := c.copied[[2]int{i, repeat}]
		if !known {
			subfolder := path.Join(scores, strconv.Itoa(repeat))
			copied.Repeat, copied.evaluation, err = c.recordRepeat(ctx, ended, c.record.Dir, subfolder)
			if err != nil {
				return errors.Join(err, os.RemoveAll(filepath.Join(c.record.Dir, subfolder)))
			}
			c.copied[[2]int{i, repeat}] = copied
		}
		copied.Candidate = winners[repeat]
		result.Repeats = append(result.Repeats, copied.Repeat)
		evaluations = append(evaluations, copied.evaluation)
		result.Chosen = append(result.Chosen, ended.choice.winner.Params)
	}
	if result.Search != nil {
		result.Search.Edges = edgesOf(study, result.Chosen)
	}
	result.Breakdown = metrics.Combine(evaluations, overlap)
	if o.ensemble != nil {
		if err := c.recordExternal(ctx, o.ensemble, result); err != nil {
			result.Error = messageOf(fmt.Errorf("external sets: %w", err))
		}
	}
	return nil
}

func (e *Experiment) overlap(ctx context.Context, study *plan.Study) (float64, error) {
	var sum float64
	for _, trials := range study.Trials {
		audit, err := e.audit(ctx, trials[0])
		if err != nil {
			return 0, err
		}
		sum += audit.Overlap
	}
	return sum / float64(len(study.Trials)), nil
}

// copiedRepeat is a repeat whose scores have been copied to the record.
type copiedRepeat struct {
	record.Repeat
	evaluation metrics.Evaluation
}

// recordRepeat gathers what a repeat rests on, and copies its scores to a subfolder of the record.
func (e *Experiment) recordRepeat(
	ctx context.Context, ended endedRepeat, dir, subfolder string,
) (r record.Repeat, evaluation metrics.Evaluation, err error) {
	winner := ended.choice.winner.trial()
	tested, err := e.Runner.Get(ctx, ended.test)
	if err != nil {
		return r, evaluation, err
	}
	// It differs from the trial's if a model that is not repeatable had to be made again.
	validation, err := e.validation(ctx, winner.Validate)
	if err != nil {
		return r, evaluation, err
	}
	r = record.Repeat{Decision: validation.Decision, Curves: e.curves(winner), Winner: e.winner(winner)}
	r.Audit, err = e.audit(ctx, winner)
	if err != nil {
		return r, evaluation, err
	}
	r.Scores = path.Join(subfolder, record.ExportedFiles(winner.Study.Protocol, r.Audit)[0])
	r.Digests, err = e.digests(ctx, winner)
	if err != nil {
		return r, evaluation, err
	}
	evaluation, err = stages.ReadEvaluation(tested)
	if err != nil {
		return r, evaluation, err
	}
	dir = filepath.Join(dir, subfolder)
	err = os.CopyFS(dir, os.DirFS(tested.Path(stages.ScoresDir)))
	if err == nil && winner.Study.Protocol.Split.Groups != "" {
		err = record.WriteGroups(dir, e.DataOf(winner.Study).Dataset)
	}
	return r, evaluation, err
}

// digests hashes the test rows of a trial's fold, once for all methods that share it.
func (e *Experiment) digests(ctx context.Context, t *plan.Trial) (digests record.Digests, err error) {
	if known, ok := e.digested.Load(t.Fold); ok {
		return known.(record.Digests), nil
	}
	err = e.WithFold(ctx, t.Fold, func(fold *protocol.Fold) error {
		digests = record.DigestFold(e.DataOf(t.Study).Schema, fold)
		e.digested.Store(t.Fold, digests)
		return nil
	})
	return digests, err
}

// trainers visits the stages in which a trial's plugins train, by the names of their steps.
func trainers(t *plan.Trial, visit func(name string, s *runner.Stage)) {
	for _, extractor := range t.Method.Extractors {
		visit(extractor.Name, extractor.Fits[0].Model)
	}
	if t.Method.Learner != nil {
		visit(t.Method.Learner.Name, t.Method.Learned)
	}
}

func (e *Experiment) curves(t *plan.Trial) (curves []record.Curve) {
	trainers(t, func(name string, s *runner.Stage) {
		for _, curve := range e.Runner.Journal(s).Curves {
			curve.Name = curveName(name, curve.Name)
			curves = append(curves, record.Curve(curve))
		}
	})
	return curves
}

func (e *Experiment) recordExternal(ctx context.Context, ensemble *runner.Stage, result *record.Result) error {
	entry, err := e.Runner.Get(ctx, ensemble)
	if err != nil {
		return err
	}
	external, err := stages.ReadEnsemble(entry)
	result.External = map[string]metrics.Estimates{}
	result.ExternalSets = external.Sets
	for name, values := range external.Values {
		result.External[name] = metrics.CombineValues([]metrics.Values{values}, 0)
	}
	return err
}

// account adds up the time and the notes of all stages behind a result.
func (e *Experiment) account(study *plan.Study, o outcome, result *record.Result) {
	clock := newClock(e.Runner)
	clock.seen[study.Data] = true
	plan.Walk(o.ensemble, clock.seen, clock.add)
	for _, ended := range o.repeats {
		plan.Walk(ended.test, clock.seen, clock.add)
		for _, a := range ended.choice.attempts {
			clock.secondsOf(a)
		}
	}
	result.Seconds, result.Notes = clock.seconds, append(notRepeatable(study), clock.notes...)
}

// notRepeatable has a note for each plugin of a study that says so of itself.
func notRepeatable(study *plan.Study) (notes []string) {
	for _, candidate := range study.Candidates {
		for _, step := range stepsOf(candidate) {
			note := "the plugin " + step.Plugin.Name + " is not repeatable, so another run may give other figures"
			if step.Plugin.NotRepeatable && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
