package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Member is the winning model of one repeat.
type Member struct {
	*plan.Trial
	Model *model.Model
	stages.Validation
	// Audit is that of its fold.
	Audit protocol.Audit
}

// Narrow lists the studies of the method with a name or, without one, of all methods but the baseline.
func (e *Experiment) Narrow(method string) ([]*plan.Study, error) { return narrow(e.Studies, method) }

func isOf(method string) func(*plan.Study) bool {
	return func(study *plan.Study) bool { return study.Method == method || (method == "" && !study.Baseline) }
}

func narrow(all []*plan.Study, method string) ([]*plan.Study, error) {
	var studies []*plan.Study
	var names []string
	for _, study := range all {
		if isOf(method)(study) {
			studies = append(studies, study)
		}
		if !slices.Contains(names, study.Method) {
			names = append(names, study.Method)
		}
	}
	if len(studies) == 0 {
		return nil, problem.New("--method: %s", problem.Unknown("method", method, names))
	}
	for _, study := range studies {
		otherData := !sameJSON(study.Condition[spec.DatasetKey], studies[0].Condition[spec.DatasetKey])
		if otherData || study.Method == studies[0].Method && study != studies[0] {
			return nil, problem.New("the spec has several conditions; pick one, as in %s",
				setFlags(studies[0].Condition))
		}
	}
	return studies, nil
}

// One is the only study that Narrow leaves.
func (e *Experiment) One(method string) (*plan.Study, error) { return one(e.Studies, method) }

func one(all []*plan.Study, method string) (*plan.Study, error) {
	studies, err := narrow(all, method)
	if err != nil {
		return nil, err
	}
	if len(studies) > 1 {
		var names []string
		for _, study := range studies {
			names = append(names, study.Method)
		}
		return nil, problem.New("the spec has several methods; pick one with --method: %s", strings.Join(names, ", "))
	}
	return studies[0], nil
}

func setFlags(condition map[string]any) string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(condition)) {
		set := fmt.Sprintf("%s=%v", key, condition[key])
		if strings.Contains(set, " ") {
			set = "'" + set + "'"
		}
		flags = append(flags, "--set "+set)
	}
	return strings.Join(flags, " ")
}

// Members readies the winners of a study's repeats, and computes what the cache lacks. It tells the
// user if they are not the models of the run that was reopened.
func (e *Experiment) Members(ctx context.Context, study *plan.Study) ([]*Member, error) {
	members, err := e.members(ctx, study)
	if err != nil {
		return nil, err
	}
	note, err := e.NewFit(ctx, members)
	if note != "" {
		e.Notef("%s", note)
	}
	return members, err
}

func (e *Experiment) members(ctx context.Context, study *plan.Study) ([]*Member, error) {
	members, chooser := make([]*Member, len(study.Trials)), e.newChooser()
	var group errgroup.Group
	for repeat := range members {
		group.Go(func() error {
			choice := chooser.choose(ctx, study, repeat)
			if choice.err != nil {
				return fmt.Errorf("%s, repeat %d: %w", study.Method, repeat, choice.err)
			}
			winner := choice.winner.trial()
			trained, err := e.trained(ctx, winner.Method)
			if err != nil {
				return err
			}
			validation, err := e.validation(ctx, winner.Validate) // that of the models as they are now
			if err != nil {
				return err
			}
			audit, err := e.audit(ctx, winner)
			members[repeat] = &Member{winner, trained, validation, audit}
			return err
		})
	}
	return members, group.Wait()
}

// trained readies a method, and computes what the cache lacks.
func (e *Experiment) trained(ctx context.Context, m stages.Method) (*model.Model, error) {
	paths, err := e.Runner.Paths(ctx, m.Inputs())
	if err != nil {
		return nil, err
	}
	return e.Model(m, paths, e.Cores)
}

func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return string(first) == string(second)
}
