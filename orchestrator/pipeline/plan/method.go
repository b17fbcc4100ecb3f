package plan

import (
	"fmt"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// planner adds the stages of one trial's method to a plan.
type planner struct {
	plan *Plan
	*Trial
	request protocol.Request
	seed    uint64
	shared  laidOut
}

// laidOut, unless nil, keeps the extractors of a study's repeat, so that a sweep over learners lays out each once.
type laidOut map[string]stages.Extractor

func (p planner) add(s *runner.Stage) *runner.Stage { return p.Trial.add(p.plan, s) }

func (p planner) rungsOf(step spec.Step) stages.Rungs {
	if step.Halved {
		return p.Rungs
	}
	return nil
}

// parts lists the parts of the training rows: none, unless they rotate.
func (p planner) parts() (parts []int) {
	for k := 0; p.Study.Protocol.Mode(p.request) == protocol.Rotate && k < p.Study.Protocol.Parts; k++ {
		parts = append(parts, k)
	}
	return parts
}

func (p planner) method(c spec.Candidate) stages.Method {
	var m stages.Method
	if c.Learner == nil {
		m = p.withoutLearner(c).On(p.Study.Data, p.Fold)
	} else {
		m = p.withLearner(c)
	}
	if c.TuneBlend {
		m.Tuned = p.add(stages.Blend(m, p.Fold, p.Study.Protocol))
	}
	return m
}

// withoutLearner fits each extractor on the fold's graph.
func (p planner) withoutLearner(c spec.Candidate) stages.Method {
	m := stages.Method{Blending: c.Blending}
	for _, step := range c.Extractors {
		m.Extractors = append(m.Extractors, p.extractor(step, nil))
	}
	return m
}

func (p planner) withLearner(c spec.Candidate) stages.Method {
	members, first := p.features(c)
	for i := range members {
		members[i].Learned = p.add(stages.Learn(members[i], p.seed, p.rungsOf(*c.Learner)))
	}
	m := members[0]
	m.Others = members[1:]
	if c.Rerank > 0 {
		m.Blending, m.First = c.Blending, new(first.Alone())
	}
	return m
}

// features lays out all but the learners: one method for all rows or, where features differ from fit to fit, one for
// each part. New pairs then get those features from that part's fit too. first makes a reranker's shortlists.
func (p planner) features(c spec.Candidate) (members []stages.Method, first stages.Extractor) {
	m := stages.Method{Learner: c.Learner, Additive: c.Additive}.On(p.Study.Data, p.Fold)
	parts := p.parts()
	if c.Rerank > 0 {
		first = p.extractor(c.Extractors[0], parts)
		m.Rows = p.add(stages.HardNegatives(first, c.Rerank, p.Study.Data, p.Fold, p.Study.Protocol, p.seed))
	}
	if parts == nil || !slices.ContainsFunc(c.Extractors, spec.Step.FeaturesPerFit) {
		for _, step := range c.Extractors {
			m.Extractors = append(m.Extractors, p.extractor(step, parts))
		}
		return []stages.Method{p.extract(m)}, first
	}
	for _, k := range parts {
		member := m
		member.Train = stages.PartRows(k)
		for _, step := range c.Extractors {
			e := stages.Extractor{Step: step, Fits: []stages.Fitted{p.fitOnPart(step, k)}}
			if !step.FeaturesPerFit() {
				e = p.extractor(step, []int{k})
			}
			member.Extractors = append(member.Extractors, e)
		}
		members = append(members, p.extract(member))
	}
	return members, first
}

func (p planner) extract(m stages.Method) stages.Method {
	for i := range m.Extractors {
		if p.Study.Protocol.Graph == protocol.WithoutExamples && p.Study.Protocol.Task == protocol.Classify {
			m.Extractors[i].IndexInto = stages.FoldPool
		}
		m.Extractors[i].Features = p.add(stages.Extract(m, i))
		if p.dropsPatterns(m.Extractors[i].Step) {
			without := stages.DropPatterns(p.Study.Data, m.Extractors[i].Features, p.Study.Hidden.Relations)
			m.Extractors[i].Features = p.add(without)
		}
	}
	return m
}

// dropsPatterns reports whether hidden relations leave a step's columns, and not its graph. A final model is saved and
// explained with its graph, so that must lack them.
func (p planner) dropsPatterns(step spec.Step) bool {
	return step.Plugin.Patterns && !step.Plugin.Has(wire.Score) && p.Study.Hidden.Relations != nil && !p.request.Final
}

func (p planner) graphSource(step spec.Step) stages.GraphSource {
	source := p.Study.graphSource()
	if p.dropsPatterns(step) {
		source.Hidden.Relations = nil
	}
	return source
}

// extractor fits a step so that no pair's features come from a graph that holds it. Rows that rotate have their
// parts for that, and new pairs are no edges. Where rows are edges, cross_fit divides all pairs into shares.
func (p planner) extractor(step spec.Step, parts []int) stages.Extractor {
	key := fmt.Sprintf("%#v", []any{p.request, parts, step})
	if e, known := p.shared[key]; known {
		return e
	}
	step = step.InRepeat(p.Study.Study, p.Repeat)
	e, shares := stages.Extractor{Step: step}, step.CrossFit
	for _, k := range parts {
		e.Parts = append(e.Parts, p.fitOnPart(step, k))
		shares = 0
	}
	for index := range max(shares, 1) {
		graph := stages.Graph(p.graphSource(step), p.Fold, stages.Share{Index: index, Of: shares})
		e.Fits = append(e.Fits, p.fit(step, stages.FitInputs{Graph: p.add(graph), Asked: p.asked(step)}))
	}
	if p.shared != nil {
		p.shared[key] = e
	}
	return e
}

// asked is the list of pairs for a step that trains and scores in one go. It is nil for any other, and in a final
// model, whose pairs nobody knows yet.
func (p planner) asked(step spec.Step) *runner.Stage {
	if p.request.Final || !step.Plugin.Command.GivesScores() {
		return nil
	}
	return p.plan.Asked(p.Trial, step.ReadsScoreFiles())
}

func (p planner) fitOnPart(step spec.Step, part int) stages.Fitted {
	fitted := p.fit(step, p.withoutPart(step, part))
	fitted.Rows = stages.PartRows(part)
	return fitted
}

// withoutPart has the graph that lacks a part of the training rows, and holds these rows out.
func (p planner) withoutPart(step spec.Step, part int) (in stages.FitInputs) {
	if step.Plugin.Uses.Train {
		in.HeldOut = &stages.HeldOut{Rows: p.Fold.Part(stages.PartRows(part)), Graph: p.unhiddenGraph(part)}
	}
	in.Graph = p.add(stages.PartGraph(p.graphSource(step), p.Fold, part))
	return in
}

// unhiddenGraph is a part's graph with all that the method hides.
func (p planner) unhiddenGraph(part int) *runner.Stage {
	source := p.Study.graphSource()
	source.Hidden = protocol.Hidden{}
	return p.add(stages.PartGraph(source, p.Fold, part))
}

// fit completes some inputs with the rows, the tables and the pilot.
func (p planner) fit(step spec.Step, in stages.FitInputs) stages.Fitted {
	fold := p.Fold
	if step.Plugin.Uses.Train && p.parts() != nil && !p.request.Final {
		// It learns from all training positives, as it would without a learner.
		request := protocol.Request{Seed: p.Study.Seed, Repeat: p.Repeat, Rows: true}
		fold = p.fold(p.plan, request)
	}
	in.Train, in.Valid, in.Tables = fold, fold, p.Study.Tables.ReadBy(step)
	if p.request.Final && step.Plugin.Uses.Pilot {
		in.Pilot = p.pilot(step)
	}
	fit := p.add(stages.Fit(step, in, p.seed, p.rungsOf(step)))
	return stages.Fitted{Graph: in.Graph, Tables: in.Tables, Model: fit}
}
