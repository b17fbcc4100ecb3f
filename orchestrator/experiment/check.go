package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Check finds, before any method runs, what the data makes impossible in the first repeats of the
// studies: a split, a ratio, a choice on too few rows, a model too large for the memory.
func (e *Experiment) Check(ctx context.Context, studies []*plan.Study, repeats int) error {
	var trials []*plan.Trial
	for _, study := range studies {
		trials = append(trials, slices.Concat(study.Trials[:min(repeats, len(study.Trials))]...)...)
	}
	return e.checkTrials(ctx, trials)
}

func (e *Experiment) checkTrials(ctx context.Context, trials []*plan.Trial) error {
	for _, t := range trials {
		e.Runner.Start(ctx, t.Fold)
	}
	var mistakes distinctErrors
	sizes, estimates := map[*runner.Stage]*wire.Size{}, map[string]int64{}
	for _, t := range trials {
		size, known := sizes[t.Fold]
		if !known || t.Number == 0 {
			var err error
			size, err = e.checkFold(ctx, t)
			sizes[t.Fold] = size
			mistakes.add(e.Spec.LocateFor(t.Study.Study, err))
		}
		if size != nil {
			mistakes.add(e.Spec.LocateFor(t.Study.Study, e.checkMemory(ctx, t, size, estimates)))
		}
	}
	return errors.Join(mistakes...)
}

func (e *Experiment) checkFold(ctx context.Context, t *plan.Trial) (*wire.Size, error) {
	audit, err := e.audit(ctx, t)
	if err != nil {
		return nil, err
	}
	if n := audit.Valid.Positives; len(t.Study.Candidates) > 1 && !t.Method.Additive && n < protocol.LeastToSelect {
		instead := "set sweep.select to none to report every setting"
		if t.Study.Search != nil { // it chooses under any `select`
			instead = "remove sweep.search"
		}
		return nil, problem.AtKey("sweep",
			"choosing among candidates needs at least %d validation positives, and there are %d; "+
				"raise protocol.split.valid, or %s", protocol.LeastToSelect, n, instead)
	}
	if err := e.checkPool(ctx, t); err != nil {
		return nil, err
	}
	data := e.DataOf(t.Study)
	heads, tails := largestSides(data.Graph, t.Study.Protocol.Targets(data.Schema))
	return &wire.Size{
		Nodes: int64(data.NumNodes()), Relations: int64(len(data.Relations)),
		Edges: int64(audit.GraphEdges), Rows: int64(audit.Train.Positives + audit.Train.Negatives),
		Heads: heads, Tails: tails,
	}, nil
}

// checkPlanMemory refuses more trials than the budget has room to lay out.
func (e *Experiment) checkPlanMemory() error {
	const leastBytesPerTrial = 3000
	trials := 0
	for _, study := range e.Studies {
		trials += len(study.Listed()) * study.Protocol.Repeats()
	}
	need := int64(trials) * leastBytesPerTrial
	if need <= max(e.Memory, protocol.LeastMemory) {
		return nil
	}
	return problem.InFile(e.Spec.File, 0,
		"the plan of %s needs at least %s of memory, and the budget is %s; "+
			"sweep fewer settings, lower protocol.split.repeats, or raise --memory",
		text.Count(trials, "trial"), humanize.Bytes(uint64(need)), humanize.Bytes(uint64(e.Memory)))
}

// checkPool refuses to train an embedding on a graph from which the examples took a whole relation.
func (e *Experiment) checkPool(ctx context.Context, t *plan.Trial) error {
	embedder := slices.IndexFunc(t.Method.Extractors, func(e stages.Extractor) bool { return e.Plugin.Has("embed") })
	if t.Study.Protocol.Graph != protocol.WithoutExamples || embedder < 0 || t.Repeat > 0 {
		return nil
	}
	data := e.DataOf(t.Study)
	return e.WithFold(ctx, t.Fold, func(fold *protocol.Fold) error {
		edges := fold.Edits.Apply(data.Graph).Edges
		for _, relation := range t.Study.Protocol.Targets(data.Schema) {
			if from, to := edges.Span(relation); from == to {
				return problem.AtKey("protocol.graph",
					"without-examples leaves %s no edge of %s to learn from; "+
						"set protocol.examples to a part of them, or use rotate",
					t.Method.Extractors[embedder].Name, data.Relations[relation].Name)
			}
		}
		return nil
	})
}

// checkMemory asks each plugin of a trial whether it can do the job, and notes its need on its stages.
func (e *Experiment) checkMemory(
	ctx context.Context, t *plan.Trial, size *wire.Size, estimates map[string]int64,
) error {
	check := func(step spec.Step, needing ...*runner.Stage) error {
		// Repeats are of one size, so a plugin is asked once for them all.
		key := fmt.Sprintf("%p %s %s %s", t.Study, step.Plugin.Name, step.Plugin.Checksum, step.Params)
		need, asked := estimates[key]
		if !asked {
			var err error
			need, err = e.estimate(ctx, step, size)
			estimates[key] = need
			if err != nil {
				return err
			}
		}
		e.estimating.Lock()
		defer e.estimating.Unlock()
		for _, s := range needing {
			if s != nil && s.Memory == 0 && need > 0 { // one that has its need may be running
				s.Memory = need
			}
		}
		return nil
	}
	var err error
	for _, m := range t.Method.Members() {
		extractors := m.Extractors
		if m.First != nil {
			extractors = slices.Concat(extractors, m.First.Extractors)
		}
		for _, extractor := range extractors {
			needing := []*runner.Stage{extractor.Features}
			for _, fit := range slices.Concat(extractor.Fits, extractor.Parts) {
				needing = append(needing, fit.Model)
			}
			err = errors.Join(err, check(extractor.Step, needing...))
		}
		if m.Learner != nil {
			err = errors.Join(err, check(*m.Learner, m.Learned))
		}
	}
	return err
}

func (e *Experiment) estimate(ctx context.Context, step spec.Step, size *wire.Size) (int64, error) {
	if step.Plugin.Fault != "" {
		return 0, nil
	}
	request := &wire.CheckRequest{Plugin: step.Plugin.Name, Params: string(step.Params), Size: size}
	e.asking.Lock()
	reply, err := e.Caller.Check(ctx, step.Plugin.Command, request)
	e.asking.Unlock()
	switch {
	case err != nil:
		return 0, nil // a plugin that cannot answer fails its own trials, and no others
	case reply.GetRefusal() != "":
		return 0, problem.InFile(e.Spec.File, 0, "%s: %s", step.Name, reply.GetRefusal())
	case e.StageMemory > 0 && reply.GetMemory() > e.StageMemory && step.Resources.Memory == 0:
		return 0, problem.InFile(e.Spec.File, 0,
			"%s needs about %s of memory for %d nodes and %d edges, and the budget is %s; "+
				"make the model smaller, or raise --memory",
			step.Name, humanize.Bytes(uint64(reply.GetMemory())), size.GetNodes(), size.GetEdges(),
			humanize.Bytes(uint64(e.StageMemory)))
	}
	return reply.GetMemory(), nil
}

// CheckDevices refuses a spec of which a step asks for more GPUs than this machine has.
func (e *Experiment) CheckDevices() error {
	for _, plugin := range e.UsedPlugins() {
		if err := host.CheckDevices(plugin.Command); err != nil {
			return problem.InFile(e.Spec.File, 0, "%s: %v", plugin.Name, err)
		}
	}
	return nil
}

// Needs lists what the spec's steps ask for, each once.
func (e *Experiment) Needs() (all []runner.Needs) {
	for step := range e.steps {
		if needs := runner.Needs(step.Resources); needs != (runner.Needs{}) && !slices.Contains(all, needs) {
			all = append(all, needs)
		}
	}
	return all
}
