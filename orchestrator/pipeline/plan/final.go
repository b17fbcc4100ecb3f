package plan

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

// finalLearners each leave out one share of the rows, on which they are then calibrated.
const finalLearners = 5

// Final is the stages of a model that is trained on all known links.
//
// Calibrate scores each row with a model whose graph and learner both lacked it. Those models are the members
// themselves or, for an extractor alone and a reranker, fits without the row's part.
type Final struct {
	// Trial has the fold, and the first member as its method.
	*Trial
	Members   []stages.Method
	Calibrate *runner.Stage
	// source is the first member as it was before it left out a share of its rows.
	source stages.Method
}

// Final lays out the final model of a study's candidate, whose blend is settled, under [protocol.Config.Final].
func (p *Plan) Final(of *Study, config protocol.Config, c spec.Candidate) *Final {
	own := p.finalPlanner(of, config, c)
	t := own.Trial
	f := &Final{Trial: t}
	var unseen []stages.Unseen
	if c.Learner == nil {
		f.Members, unseen = own.finalExtractors(c.Extractors[0])
	} else {
		sources, first := own.features(c)
		f.source = sources[0]
		f.Members, unseen = own.finalLearners(c, sources, first)
	}
	t.Method = f.Members[0]
	f.Calibrate = own.add(stages.Calibrate(unseen, t.Fold, config.Threshold))
	return f
}

func (p *Plan) finalPlanner(of *Study, config protocol.Config, c spec.Candidate) planner {
	study := new(*of)
	study.Trials = nil
	study.Protocol = config
	study.Candidates = []spec.Candidate{c}
	t := &Trial{Study: study, Repeat: finalRepeat}
	own := planner{p, t, protocol.Request{Seed: study.Seed, Learner: true, Final: true}, t.seed()}
	t.Fold = own.add(stages.Fold(study.Data, config, own.request))
	return own
}

// CalibrateAdded is the stage that calibrates a final model for the pairs of added nodes, under a protocol from
// [protocol.Config.ForAdded]. Each part's nodes are scored as if they were added: by fits on a graph that has no edge
// of theirs, and a learner that has no row of theirs. It is nil for a learner whose features hold in one fit only.
func (p *Plan) CalibrateAdded(f *Final, config protocol.Config) *runner.Stage {
	c := f.Study.Candidates[0]
	if c.Learner != nil && slices.ContainsFunc(c.Extractors, spec.Step.FeaturesPerFit) {
		return nil
	}
	own := p.finalPlanner(f.Study, config, c)
	var sets []stages.Unseen
	for _, k := range own.parts() {
		m := f.Method
		if c.Learner != nil {
			graph := own.add(stages.PartGraph(stages.GraphSource{Dataset: f.Study.Data}, own.Fold, k))
			share := stages.Share{Index: k % finalLearners, Of: finalLearners}
			m.Rows = own.add(stages.HoldoutWithin(f.source.Rows, f.source.Train, share, graph))
			m.Learned = own.add(stages.Learn(m, own.seed))
		}
		rows := own.add(stages.Holdout(own.Fold, stages.PartRows(k), stages.Share{Of: 1}))
		sets = append(sets, stages.Unseen{Method: own.onPart(m, k), Holdout: rows})
	}
	return own.add(stages.Calibrate(sets, nil, config.Threshold))
}

// onPart is a method as it scores pairs on the graph of a part.
func (p planner) onPart(m stages.Method, part int) stages.Method {
	m.Extractors = slices.Clone(m.Extractors)
	for i, e := range m.Extractors {
		m.Extractors[i].Fits = []stages.Fitted{p.fitOnPart(e.Step, part)}
	}
	if m.First != nil {
		m.First = new(p.onPart(*m.First, part))
	}
	return m
}

// finalExtractors fits an extractor on the whole graph, with a seed for each part if it uses one. Each part's rows are
// unseen by the fit without them.
func (p planner) finalExtractors(step spec.Step) (members []stages.Method, unseen []stages.Unseen) {
	for _, k := range p.parts() {
		if k == 0 || step.Plugin.Uses.Seed {
			members = append(members, p.extractor(step, nil).Alone())
		}
		without := stages.Extractor{Step: step, Fits: []stages.Fitted{p.fitOnPart(step, k)}}
		rows := p.add(stages.Holdout(p.Fold, stages.PartRows(k), stages.Share{Of: 1}))
		unseen = append(unseen, stages.Unseen{
			Method: without.Alone(), Holdout: rows, Member: members[len(members)-1],
			Share: stages.Share{Index: k, Of: len(p.parts())},
		})
		p.seed++
	}
	return members, unseen
}

func (p planner) finalLearners(
	c spec.Candidate, sources []stages.Method, first stages.Extractor,
) (members []stages.Method, unseen []stages.Unseen) {
	for k := range max(finalLearners, len(sources)) {
		m, share := sources[k%len(sources)], stages.Share{Index: k % finalLearners, Of: finalLearners}
		source := m.Train
		m.Rows = p.add(stages.Holdout(m.Rows, source, share))
		m.Train = stages.AllRows
		m.Extractors = slices.Clone(m.Extractors)
		for i := range m.Extractors {
			m.Extractors[i].IndexInto = stages.AllRows
		}
		m.Learned = p.add(stages.Learn(m, p.seed+uint64(k)))
		sets := []stages.Unseen{{Method: m, Holdout: m.Rows}}
		if c.Rerank > 0 {
			m.Reranking, m.First = c.Reranking, new(first.Alone())
			sets = p.unseenByReranker(m, source, share)
		}
		for _, set := range sets {
			// A learner of one part has fewer rows, and so takes less of its share of the free pairs.
			set.Member, set.Share = m, stages.Share{Index: k, Of: finalLearners * len(sources)}
			unseen = append(unseen, set)
		}
		members = append(members, m)
	}
	return members, unseen
}

// unseenByReranker gives a reranker the fold's own rows, on the graphs of their parts. Its training rows will not do
// for a calibration: their negatives are no sample of all pairs.
func (p planner) unseenByReranker(m stages.Method, source string, share stages.Share) []stages.Unseen {
	var unseen []stages.Unseen
	for _, k := range p.parts() {
		rows := stages.PartRows(k)
		if source != stages.AllRows && source != rows {
			continue
		}
		unseen = append(unseen, stages.Unseen{Method: p.onPart(m, k), Holdout: p.add(stages.Holdout(p.Fold, rows, share))})
	}
	return unseen
}
