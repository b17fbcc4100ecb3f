package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

// Target names a method of a spec, of a past run or of a saved model.
type Target struct {
	// Name is a spec's file, a run, or a saved model's file.
	Name string
	// Method may be empty, which leaves the choice to validation data.
	Method  string
	Options Options
}

// namesSpec tells a spec's file from a run.
func namesSpec(name string) bool {
	info, err := os.Stat(name)
	if err != nil {
		return isYAML(name)
	}
	return !info.IsDir() && filepath.Base(name) != record.File
}

// namesModel tells a saved model from a spec or a run.
func namesModel(name string) bool { return strings.EqualFold(filepath.Ext(name), ".zip") }

// openTarget gives the experiment of a spec or of a past run.
func (a *App) openTarget(ctx context.Context, s *session, name string) (*experiment.Experiment, error) {
	if namesSpec(name) {
		return s.prepare(ctx, name)
	}
	run, err := record.Find(a.runsDir(), name)
	if err != nil {
		return nil, err
	}
	return s.workspace.Reopen(ctx, run, s.sets)
}

// inputsOfExperiment lists the files that no output may replace.
func inputsOfExperiment(e *experiment.Experiment) []string {
	var data []datasets.Summary
	for _, d := range e.Data {
		data = append(data, d.Summary)
	}
	return filesRead(".", e.Spec.File, data, e.UsedPlugins(), e.ParamFiles())
}

// finalModel readies the final model of one of the studies: the one that is best on validation data.
func finalModel(
	ctx context.Context, e *experiment.Experiment, studies []*plan.Study,
) (*predict.Predictor, *plan.Study, error) {
	best, err := e.Best(ctx, studies)
	if err != nil {
		return nil, nil, err
	}
	ensemble, err := e.Final(ctx, best)
	if err != nil {
		return nil, nil, err
	}
	p, err := predict.New(domainOf(e, best), ensemble)
	return p, best, err
}

func domainOf(e *experiment.Experiment, study *plan.Study) predict.Domain {
	return predict.Domain{Subject: e.Subject(study), Notef: e.Notef}
}

// finalNote keeps a run's figures apart from the model that answers.
func finalNote(p *predict.Predictor) string {
	if p.Protocol.Task == protocol.Denoise {
		return ""
	}
	return "This is a new fit of " + p.Name + ", with the settings that the run chose, on all known links."
}
