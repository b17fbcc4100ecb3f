package experiment

import (
	"context"
	"encoding/json"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// Member is the winning model of one repeat.
type Member struct {
	*plan.Trial
	Model *model.Model
	stages.Validation
	// Audit is that of its fold.
	Audit protocol.Audit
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

// TestModel is a member's model as it scores the test rows, which may have a graph of their own.
func (e *Experiment) TestModel(ctx context.Context, m *Member) (*model.Model, error) {
	return e.trained(ctx, e.Plan.TestMethod(m.Trial))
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
