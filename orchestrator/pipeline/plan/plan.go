// Package plan turns methods × conditions × candidates × repeats into a graph of stages, in which
// work that several of them share stands once.
package plan

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Study is a method under a condition, with its trials.
type Study struct {
	// Study has a resolved protocol.
	spec.Study
	Data *runner.Stage
	// FoldMemory is about what making one of its folds takes.
	FoldMemory int64
	// Tables are the dataset's attributes and similarities, and Neighborhoods the relations that come from them.
	Tables        stages.Tables
	Neighborhoods []stages.Neighborhood
	Hidden        protocol.Hidden
	// Follows, unless nil, is the study whose winner this one takes in each repeat. Vary, unless nil, changes that.
	Follows *Study
	Vary    func(spec.Candidate) (spec.Candidate, error)
	// Trials holds, for each repeat, a trial of each candidate. Where the candidates are known only as the run goes, it
	// has one, of the first. That stands in for the winner's in a repeat that has a leader.
	Trials [][]*Trial
}

// Leader is the study and the repeat whose winner a repeat takes. It is nil if the repeat makes its own choice.
func (s *Study) Leader(repeat int) (*Study, int) {
	switch {
	case s.Follows != nil:
		return s.Follows, repeat
	case s.SearchesOnce() && repeat > 0:
		return s, 0
	}
	return nil, 0
}

// Listed is the candidates that are known before the run.
func (s *Study) Listed() []spec.Candidate {
	if s.Search != nil || s.Follows != nil {
		return s.Candidates[:1]
	}
	return s.Candidates
}

func (s *Study) graphSource() stages.GraphSource {
	return stages.GraphSource{Dataset: s.Data, Neighborhoods: s.Neighborhoods, Hidden: s.Hidden}
}

// Trial is one candidate in one repeat.
//
// Its stages end at validation, and none of them reads a test label. [Plan.Test] adds the test, which is run only for
// the trial that validation chose.
type Trial struct {
	Study *Study
	// Number is its position among the trials of its repeat.
	Repeat, Number int
	Candidate      spec.Candidate
	// Rungs are the budgets that its halved steps have had. With none, they are trained to the end.
	Rungs    stages.Rungs
	Fold     *runner.Stage
	Method   stages.Method
	Validate *runner.Stage
}

// Plan holds each distinct stage once.
//
// Two stages are the same if their kinds, identities and inputs are, so trials that share work hold the same pointer.
// A stage is added after its inputs, and is never removed. Adding one runs nothing. A Plan is safe for concurrent use.
type Plan struct {
	mu     sync.Mutex
	stages map[[sha256.Size]byte]*runner.Stage
	// byIdentity has the first stage of each identity. Those of other repeats share its texts, to save memory.
	byIdentity map[string]*runner.Stage
}

// New returns an empty plan.
func New() *Plan {
	return &Plan{stages: map[[sha256.Size]byte]*runner.Stage{}, byIdentity: map[string]*runner.Stage{}}
}

// Add returns the plan's stage that equals s, which is s itself if it is new. Stages run in the
// order in which they were added.
func (p *Plan) Add(s *runner.Stage, label string) *runner.Stage {
	key := []byte(s.Kind + s.Identity)
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		in := s.Inputs[name]
		key = fmt.Appendf(key, "\x00%s\x00%s\x00%d", name, in.Part, in.Stage.Order)
	}
	sum := sha256.Sum256(key)
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.stages[sum]; known != nil {
		return known
	}
	if first := p.byIdentity[s.Identity]; first == nil {
		p.byIdentity[s.Identity] = s
	} else if bytes.Equal(first.Args, s.Args) {
		s.Identity, s.Args = first.Identity, first.Args
	}
	s.Order = len(p.stages)
	s.Label += label
	p.stages[sum] = s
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

func (p *Plan) trials(study *Study, repeat int) (trials []*Trial) {
	var rungs stages.Rungs
	if study.Search != nil {
		rungs = search.Budgets(study.Search.Halving) // the plan keeps the first of equal stages, with its checkpoints
	}
	shared := laidOut{}
	for number, candidate := range study.Listed() {
		t := &Trial{Study: study, Repeat: repeat, Number: number, Candidate: candidate, Rungs: rungs}
		trials = append(trials, p.layOut(t, shared))
	}
	return trials
}

// Trial lays out a candidate in a repeat, as far as the last of some rungs.
func (p *Plan) Trial(study *Study, repeat, number int, c spec.Candidate, rungs stages.Rungs) *Trial {
	return p.layOut(&Trial{Study: study, Repeat: repeat, Number: number, Candidate: c, Rungs: rungs}, laidOut{})
}

func (p *Plan) layOut(t *Trial, shared laidOut) *Trial {
	study, c := t.Study, t.Candidate
	request := t.request(c.UsesTrainingRows())
	t.Fold = t.fold(p, request)
	t.Method = planner{p, t, request, t.seed(), shared}.method(c)
	metric := ""
	if len(study.Candidates) > 1 {
		metric = study.Select
	}
	t.Validate = p.Validation(t, metric)
	return t
}

// WholeFold is a trial's fold with its training rows, even if the method takes none.
func (p *Plan) WholeFold(t *Trial) *runner.Stage {
	return t.fold(p, t.request(true))
}

// TestGraph is the stage that writes the graph on which a trial's held-out rows are scored.
func (p *Plan) TestGraph(t *Trial) *runner.Stage {
	return t.add(p, stages.Graph(t.Study.graphSource(), t.Fold, stages.Share{}))
}

// Asked is the stage that lists a trial's pairs. If their scores are foreign, they are made outside linklab.
func (p *Plan) Asked(t *Trial, foreign bool) *runner.Stage {
	return t.add(p, stages.Asked(t.Study.Data, t.Study.Protocol, t.Study.Seed, t.Repeat, foreign))
}

// Outside is a trial's repeat as a method outside linklab has it: with no learner, and nothing hidden.
func (p *Plan) Outside(t *Trial) *Trial {
	outside := &Trial{Study: new(*t.Study), Repeat: t.Repeat}
	outside.Study.Hidden = protocol.Hidden{}
	outside.Fold = t.fold(p, outside.request(false))
	return outside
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
		request := t.request(t.Candidate.UsesTrainingRows())
		request.MatchValid = true
		fold = t.fold(p, request)
	}
	return t.add(p, stages.Validate(t.Method, fold, t.Study.Protocol, metric))
}

// Test is the stage that tests a trial.
func (p *Plan) Test(t *Trial) *runner.Stage {
	return t.add(p, stages.Test(p.TestMethod(t), t.Fold, t.Validate, t.Study.Protocol))
}

// TestMethod is a trial's method as it scores the test rows: on the inference graph, if there is one.
func (p *Plan) TestMethod(t *Trial) stages.Method {
	if !t.Study.Protocol.Split.Inference {
		return t.Method
	}
	return t.Method.OnGraphs(func(fitted *runner.Stage) *runner.Stage { return p.inferenceGraph(t, fitted) })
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

func (t *Trial) fold(p *Plan, request protocol.Request) *runner.Stage {
	s := stages.Fold(t.Study.Data, t.Study.Protocol, request)
	s.Memory = t.Study.FoldMemory
	return t.add(p, s)
}

// finalRepeat stands for the repeat in the trial of a final model.
const finalRepeat = -1

// request asks for the trial's fold. A learner always gets training rows, and other methods if rows is set.
func (t *Trial) request(rows bool) protocol.Request {
	learner := t.Candidate.Learner != nil
	return protocol.Request{
		Seed: t.Study.Seed, Repeat: t.Repeat, Learner: learner, Rows: rows && !learner,
		Baseline: t.Candidate.Additive && t.Study.Protocol.BaselineDiffers(), // elsewhere it shares the others' folds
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
