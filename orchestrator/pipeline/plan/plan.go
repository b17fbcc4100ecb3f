// Package plan turns methods × conditions × candidates × repeats into a graph of stages, in which
// work that several of them share stands once.
package plan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Study is a method under a condition, with its trials.
type Study struct {
	// Study has a resolved protocol.
	spec.Study
	Data *runner.Stage
	// Tables are the dataset's attributes and similarities, and Neighborhoods the relations that come from them.
	Tables        stages.Tables
	Neighborhoods []stages.Neighborhood
	Hidden        protocol.Hidden
	// Trials holds, for each repeat, a trial of each candidate.
	Trials [][]*Trial
}

func (s *Study) graphSource() stages.GraphSource {
	return stages.GraphSource{Dataset: s.Data, Neighborhoods: s.Neighborhoods, Hidden: s.Hidden}
}

// Trial is one candidate in one repeat.
//
// Its stages end at validation, and none of them reads a test label. [Plan.Test] adds the test, which is run only for
// the trial that validation chose.
type Trial struct {
	Study             *Study
	Repeat, Candidate int
	Fold              *runner.Stage
	Method            stages.Method
	Validate          *runner.Stage
}

// Plan holds each distinct stage once.
//
// Two stages are the same if their kinds, identities and inputs are, so trials that share work hold the same pointer.
// A stage is added after its inputs, and is never removed. Adding one runs nothing. A Plan is safe for concurrent use.
type Plan struct {
	mu     sync.Mutex
	stages map[string]*runner.Stage
}

// New returns an empty plan.
func New() *Plan { return &Plan{stages: map[string]*runner.Stage{}} }

// Add returns the plan's stage that equals s, which is s itself if it is new. Stages run in the
// order in which they were added.
func (p *Plan) Add(s *runner.Stage, label string) *runner.Stage {
	key := []byte(s.Kind + s.Identity)
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		in := s.Inputs[name]
		key = fmt.Appendf(key, "\x00%s\x00%s\x00%d", name, in.Part, in.Stage.Order)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.stages[string(key)]; known != nil {
		return known
	}
	s.Order = len(p.stages)
	s.Label += label
	p.stages[string(key)] = s
	return s
}

// Fill gives the studies their trials. It goes repeat by repeat, so that stages on the same graph run
// one after another, while plugins still have it open.
func (p *Plan) Fill(studies []*Study) {
	for repeat, more := 0, true; more; repeat++ {
		more = false
		for _, study := range studies {
			if repeat < study.Protocol.Repeats() {
				study.Trials = append(study.Trials, p.trials(study, repeat))
				more = true
			}
		}
	}
}

func (p *Plan) trials(study *Study, repeat int) []*Trial {
	folds := map[protocol.Request]*runner.Stage{}
	trials := make([]*Trial, len(study.Candidates))
	for i, candidate := range study.Candidates {
		t := &Trial{Study: study, Repeat: repeat, Candidate: i}
		request := t.request(candidate.Extractors[0].Plugin.Uses.Train)
		if folds[request] == nil {
			folds[request] = t.add(p, stages.Fold(study.Data, study.Protocol, request))
		}
		t.Fold = folds[request]
		t.Method = planner{p, t, request, t.seed()}.method(candidate)
		metric := ""
		if len(study.Candidates) > 1 {
			metric = study.Select
		}
		t.Validate = p.Validation(t, metric)
		trials[i] = t
	}
	return trials
}

// WholeFold is a trial's fold with its training rows, even if the method takes none.
func (p *Plan) WholeFold(t *Trial) *runner.Stage {
	return t.add(p, stages.Fold(t.Study.Data, t.Study.Protocol, t.request(true)))
}

// TestGraph is the stage that writes the graph on which a trial's held-out rows are scored.
func (p *Plan) TestGraph(t *Trial) *runner.Stage {
	return t.add(p, stages.Graph(t.Study.graphSource(), t.Fold, stages.Share{}))
}

// InferenceGraph is the stage that writes the graph of a trial's test rows, if they have one of their own.
func (p *Plan) InferenceGraph(t *Trial) *runner.Stage { return p.inferenceGraph(t, p.TestGraph(t)) }

func (p *Plan) inferenceGraph(t *Trial, fitted *runner.Stage) *runner.Stage {
	return t.add(p, stages.InferenceGraph(t.Study.graphSource(), t.Fold, fitted))
}

// Validation is the stage that validates a trial for a choice by a metric, which is empty if there is no choice.
func (p *Plan) Validation(t *Trial, metric string) *runner.Stage {
	fold := t.Fold
	if metric == metrics.MatchedAUROC {
		request := t.request(t.Study.Candidates[t.Candidate].Extractors[0].Plugin.Uses.Train)
		request.MatchValid = true
		fold = t.add(p, stages.Fold(t.Study.Data, t.Study.Protocol, request))
	}
	return t.add(p, stages.Validate(t.Method, fold, t.Study.Protocol, metric))
}

// Test is the stage that tests a trial.
func (p *Plan) Test(t *Trial) *runner.Stage {
	m := t.Method
	if t.Study.Protocol.Split.Inference {
		m = m.OnGraphs(func(fitted *runner.Stage) *runner.Stage { return p.inferenceGraph(t, fitted) })
	}
	return t.add(p, stages.Test(m, t.Fold, t.Validate, t.Study.Protocol))
}

// External is the stage that measures the ensemble of some trials of one study on the external sets.
func (p *Plan) External(members []*Trial) *runner.Stage {
	study := members[0].Study
	pairs := p.Add(stages.ExternalPairs(study.Data, study.Protocol), "")
	var scores, validations []*runner.Stage
	for _, t := range members {
		scores = append(scores, t.add(p, stages.External(t.Method, pairs)))
		validations = append(validations, t.Validate)
	}
	return p.Add(stages.Ensemble(pairs, scores, validations), " "+study.Method)
}

func (t *Trial) add(p *Plan, s *runner.Stage) *runner.Stage {
	if t.Repeat == finalRepeat {
		return p.Add(s, ", final model")
	}
	return p.Add(s, fmt.Sprintf(", repeat %d", t.Repeat))
}

// finalRepeat stands for the repeat in the trial of a final model.
const finalRepeat = -1

// request asks for the trial's fold. A learner always gets training rows, and other methods if rows is set.
func (t *Trial) request(rows bool) protocol.Request {
	candidate := t.Study.Candidates[t.Candidate]
	learner := candidate.Learner != nil
	return protocol.Request{
		Seed: t.Study.Seed, Repeat: t.Repeat, Learner: learner, Rows: rows && !learner,
		Baseline: candidate.Additive && t.Study.Protocol.BaselineDiffers(), // elsewhere it shares the others' folds
	}
}

// seed is the plugins' seed. It is the same for all methods and candidates of a repeat, so that
// they share what they have in common.
func (t *Trial) seed() uint64 {
	return rand.New(rand.NewPCG(uint64(t.Study.Seed), uint64(t.Repeat))).Uint64()
}

// Walk visits a stage and all that it needs, each once for each set of seen stages.
func Walk(s *runner.Stage, seen map[*runner.Stage]bool, visit func(*runner.Stage)) {
	if seen[s] {
		return
	}
	seen[s] = true
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		Walk(s.Inputs[name].Stage, seen, visit)
	}
	visit(s)
}
