package cli

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/plan"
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
type target struct {
	*experiment.Experiment
	run *record.Record // nil for a spec
}

func (a *app) openTarget(ctx context.Context, s *session, name string) (*target, error) {
	info, err := os.Stat(name)
	isFile := err == nil && !info.IsDir() && filepath.Base(name) != record.File
	if isFile || (err != nil && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))) {
		e, err := s.prepare(ctx, name)
		return &target{Experiment: e}, err
	}
	run, err := record.Find(a.runsDir(), name)
	if err != nil {
		return nil, err
	}
	e, err := s.Reopen(ctx, run, s.options.sets)
	return &target{e, run}, err
}

func (t *target) resultOf(cell *plan.Cell) *record.Result {
	if t.run == nil {
		return nil
	}
	return experiment.ResultOf(t.run, cell)
}

// inputs lists the files that no output may replace.
func (t *target) inputs() []string {
	var data []datasets.Summary
	for _, d := range t.Data {
		data = append(data, d.Summary)
	}
	return filesRead(".", t.Spec.File, data, t.UsedPlugins(), t.ParamFiles())
}

// panel readies the ensemble of one of the cells: the one that is best on validation data.
func (t *target) panel(ctx context.Context, cells []*plan.Cell) (*discover.Panel, error) {
	if err := t.Check(ctx, cells, math.MaxInt); err != nil {
		return nil, err
	}
	if len(cells) > 1 {
		return t.bestPanel(ctx, cells)
	}
	members, err := t.Members(ctx, cells[0], t.resultOf(cells[0]))
	if err != nil {
		return nil, err
	}
	return discover.NewPanel(t.Experiment, members), nil
}

// bestPanel judges all cells by one metric, that by which the first selects.
func (t *target) bestPanel(ctx context.Context, cells []*plan.Cell) (*discover.Panel, error) {
	var best []*experiment.Member
	var failure error
	metric, bestMerit := cells[0].Select, metrics.Undefined()
	for _, cell := range cells {
		members, err := t.Members(ctx, cell, t.resultOf(cell))
		merit := metrics.Undefined()
		if err == nil {
			merit, err = t.Merit(ctx, members, metric)
		}
		if err != nil {
			failure = err
		} else if metrics.Better(metric, merit, bestMerit) {
			best, bestMerit = members, merit
		}
	}
	if best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure, problem.New("there are no validation rows to choose a method on; pick one with --method"))
	}
	t.Notef("using %s, the best on validation data (%s %.3f); --method picks another", best[0].Cell.Method, metric, bestMerit)
	return discover.NewPanel(t.Experiment, best), nil
}
