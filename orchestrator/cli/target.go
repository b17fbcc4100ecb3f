package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/model"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

// targetOptions are the flags of the commands that use one method of a spec or of a past run.
type targetOptions struct {
	labOptions
	method string
}

func (o *targetOptions) addFlags(cmd *cobra.Command) {
	o.labOptions.addFlags(cmd)
	cmd.Flags().StringVar(&o.method, "method", "", "the method to use, if the spec has several")
}

// target is the experiment of a spec or of a past run.
type target struct{ *experiment.Experiment }

// namesSpec tells a spec's file from a run.
func namesSpec(name string) bool {
	info, err := os.Stat(name)
	if err != nil {
		return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
	}
	return !info.IsDir() && filepath.Base(name) != record.File
}

func (a *app) openTarget(ctx context.Context, s *session, name string) (*target, error) {
	if namesSpec(name) {
		e, err := s.prepare(ctx, name)
		return &target{e}, err
	}
	run, err := record.Find(a.runsDir(), name)
	if err != nil {
		return nil, err
	}
	e, err := s.Reopen(ctx, run, s.options.sets)
	return &target{e}, err
}

// inputs lists the files that no output may replace.
func (t *target) inputs() []string {
	var data []datasets.Summary
	for _, d := range t.Data {
		data = append(data, d.Summary)
	}
	return filesRead(".", t.Spec.File, data, t.UsedPlugins(), t.ParamFiles())
}

// final readies the final model of one of the studies: the one that is best on validation data.
func (t *target) final(ctx context.Context, studies []*plan.Study) (*predict.Predictor, *plan.Study, error) {
	best, err := t.Best(ctx, studies)
	if err != nil {
		return nil, nil, err
	}
	ensemble, err := t.Final(ctx, best)
	if err != nil {
		return nil, nil, err
	}
	return predict.New(t.subject(best), ensemble), best, nil
}

func (t *target) subject(study *plan.Study) predict.Target {
	return predict.Target{
		Subject: model.Subject{Dataset: t.DataOf(study).Dataset, Protocol: study.Protocol, Seed: study.Seed}, Notef: t.Notef,
	}
}
