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
// themselves or, for extractors alone and a reranker, fits without the row's part.
type Final struct {
	// Trial has the fold, and the first member as its method.
	*Trial
	Members   []stages.Method
	Calibrate *runner.Stage
}

// Final lays out the final model of a study's candidate, whose blend is settled, under [protocol.Config.Final].
// Under a cold split, isolated says that the held-out nodes lose all their edges.
func (p *Plan) Final(of *Study, config protocol.Config, c spec.Candidate, isolated bool) *Final {
	study := new(*of)
	study.Trials = nil
	study.Protocol = config
	study.Candidates = []spec.Candidate{c}
	t := &Trial{Study: study, Repeat: finalRepeat, Candidate: c}
	request := protocol.Request{Seed: study.Seed, Learner: true, Final: true, Isolated: isolated}
	own := planner{p, t, request, t.seed(), nil}
	t.Fold = own.add(stages.Fold(study.Data, config, own.request))
	f := &Final{Trial: t}
	var unseen []stages.Unseen
	if c.Learner == nil {
		f.Members, unseen = own.finalExtractors(c)
	} else {
		f.Members, unseen = own.finalLearners(c)
	}
	t.Method = f.Members[0]
	f.Calibrate = own.add(stages.Calibrate(unseen, t.Fold, config))
	return f
}

// finalExtractors fits the extractors on the whole graph, with a seed for each part if some use one. Each part's rows
// are unseen by the fits without them.
func (p planner) finalExtractors(c spec.Candidate) (members []stages.Method, unseen []stages.Unseen) {
	usesSeed := slices.ContainsFunc(c.Extractors, func(s spec.Step) bool { return s.Plugin.Uses.Seed })
	for _, k := range p.parts() {
		if k == 0 || usesSeed {
			members = append(members, p.withoutLearner(c))
		}
		without := stages.Method{Blending: c.Blending}
		for _, step := range c.Extractors {
			fits := []stages.Fitted{p.fitOnPart(step, k)}
			without.Extractors = append(without.Extractors, stages.Extractor{Step: step, Fits: fits})
		}
		unseen = append(unseen, stages.Unseen{
			Method: without, Holdout: p.asValidation(k), Member: members[len(members)-1],
			Share: stages.Share{Index: k, Of: len(p.parts())},
		})
		p.seed++
	}
	return members, unseen
}

// asValidation has all rows of a part as its validation rows.
func (p planner) asValidation(part int) *runner.Stage {
	return p.add(stages.Holdout(p.Fold, stages.PartRows(part), stages.Share{Of: 1}))
}

// pilot is one more fit without the first part, which validates on that part. The evaluation's fits will not do: an
// ensemble may be for another kind of held-out link than the spec's split has, such as that of a new node.
func (p planner) pilot(step spec.Step) *runner.Stage {
	in := p.withoutPart(step, 0)
	in.Train, in.Valid, in.Tables = p.Fold, p.asValidation(0), p.Study.Tables.ReadBy(step)
	return p.add(stages.Fit(step, in, p.Trial.seed(), nil))
}

func (p planner) finalLearners(c spec.Candidate) (members []stages.Method, unseen []stages.Unseen) {
	sources, first := p.features(c)
	for k := range max(finalLearners, len(sources)) {
		m, share := sources[k%len(sources)], stages.Share{Index: k % finalLearners, Of: finalLearners}
		source := m.Train
		kind := p.Study.Protocol.Split.Kind
		if c.Rerank > 0 {
			kind = protocol.Random // it is calibrated on other rows than it learns from, which only a hash divides alike
		}
		m.Rows = p.add(stages.HoldoutAs(kind, m.Rows, source, share))
		m.Train = stages.AllRows
		m.Extractors = slices.Clone(m.Extractors)
		for i := range m.Extractors {
			m.Extractors[i].IndexInto = stages.AllRows
		}
		m.Learned = p.add(stages.Learn(m, p.seed+uint64(k), nil))
		sets := []stages.Unseen{{Method: m, Holdout: m.Rows}}
		if c.Rerank > 0 {
			m.Blending, m.First = c.Blending, new(first.Alone())
			sets = p.unseenByReranker(m, first, source, share)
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
func (p planner) unseenByReranker(
	m stages.Method, first stages.Extractor, source string, share stages.Share,
) []stages.Unseen {
	var unseen []stages.Unseen
	for _, k := range p.parts() {
		rows := stages.PartRows(k)
		if source != stages.AllRows && source != rows {
			continue
		}
		without := m
		without.Extractors = slices.Clone(m.Extractors)
		for i, e := range without.Extractors {
			without.Extractors[i].Fits = []stages.Fitted{p.fitOnPart(e.Step, k)}
		}
		without.First = new(stages.Extractor{Step: first.Step, Fits: first.Parts[k : k+1]}.Alone())
		unseen = append(unseen, stages.Unseen{Method: without, Holdout: p.add(stages.Holdout(p.Fold, rows, share))})
	}
	return unseen
}
