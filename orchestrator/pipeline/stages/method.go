package stages

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
)

// Method is the stages that hold one candidate's models in one repeat.
//
// An extractor is fitted on the fold's graph to serve new pairs. If the learner's rows rotate, it is also fitted on
// the graph of each part, to give that part's rows their features. Features that mean something else in each fit
// cannot be joined: then each part has a learner of its own, the Method is that of the first, and Others has the rest.
// A Method holds no data: it is a value, and copies share their stages.
type Method struct {
	Dataset *runner.Stage
	// Rows holds the learner's rows: the fold or, for a reranker, its hard negatives.
	// Train names those that it learns from.
	Rows       *runner.Stage
	Train      string
	Extractors []Extractor
	Learner    *spec.Step
	Learned    *runner.Stage
	// Others are the methods whose scores are averaged with this one's.
	Others []Method
	// Additive says that a score is the sum of a term for each end.
	Additive bool
	spec.Blending
	// First makes a reranker's shortlists, and Tuned is the stage that chooses the blend, if one does.
	First *Method
	Tuned *runner.Stage
}

// Extractor is the stages of one extractor of a method.
type Extractor struct {
	spec.Step
	// Fits serve new pairs. There is one or, with cross_fit, one for each share of all pairs.
	Fits []Fitted
	// Parts serve the training rows, if these rotate and no fit of Fits is theirs.
	Parts []Fitted
	// Features is nil without a learner.
	Features *runner.Stage
	// IndexInto names the output of Features in which the method's rows are found by their indexes, if they are.
	IndexInto string
}

// Fitted is an extractor's model, and the graph and the tables that it was fitted on.
type Fitted struct {
	Graph, Model *runner.Stage
	Tables       Tables
	// Rows names the training rows that this graph lacks, in Parts.
	Rows string
}

// Members lists the method itself and the others of its average.
func (m Method) Members() []Method { return append([]Method{m}, m.Others...) }

// Name joins the names of the method's plugins.
func (m Method) Name() string {
	var names []string
	for _, e := range m.Extractors {
		names = append(names, e.Plugin.Name)
	}
	if m.Learner != nil {
		names = append(names, m.Learner.Plugin.Name)
	}
	return strings.Join(names, "+")
}

// Logits reports whether the method's scores are logits of a probability.
func (m Method) Logits() bool {
	if m.Learner != nil {
		return m.Learner.Plugin.Logits && !m.Blends()
	}
	return m.Extractors[0].Plugin.Logits && !m.Blends()
}

// Alone is the method that scores new pairs with the extractor's own score.
func (e Extractor) Alone() Method {
	return Method{Extractors: []Extractor{{Step: e.Step, Fits: e.Fits}}}
}

// On is the method as it learns from all training rows of a fold.
func (m Method) On(dataset, fold *runner.Stage) Method {
	m.Dataset, m.Rows, m.Train = dataset, fold, AllRows
	return m
}

// Inputs names all that is needed to score new pairs.
func (m Method) Inputs() map[string]runner.Input {
	in := inputs{}
	for i, e := range m.Extractors {
		for share, fit := range e.Fits {
			in[graphInput(i, share)], in[modelInput(i, share)] = fit.Graph.Part(""), fit.Model.Part("")
			nest(in, tablesPrefix(i), fit.Tables.inputs())
		}
		if e.Features != nil {
			in[columnsInput(i)] = e.Features.Part(cmp.Or(e.IndexInto, trainDir))
		}
	}
	if m.Learned != nil {
		in[learnerInput] = m.Learned.Part("")
	}
	for i, other := range m.Others {
		nest(in, otherPrefix(i), other.Inputs())
	}
	if m.First != nil {
		nest(in, firstPrefix, m.First.Inputs())
	}
	if m.Tuned != nil {
		in[blendInput] = m.Tuned.Part("")
	}
	return in
}

// Stages lists those whose outputs are needed to test the method.
func (m Method) Stages() []*runner.Stage {
	var all []*runner.Stage
	for _, member := range m.Members() {
		all = append(all, member.Rows)
	}
	return append(all, runner.StagesOf(m.Inputs())...)
}

// nest adds the inputs of a method within another, under a prefix.
func nest(in inputs, prefix string, inner inputs) {
	for name, input := range inner {
		in[prefix+name] = input
	}
}

// withFeatures adds the blocks of some lists of rows to the inputs.
func (m Method) withFeatures(in inputs, dirs ...string) inputs {
	for i, e := range m.Extractors {
		if e.Features == nil {
			continue
		}
		for _, dir := range dirs {
			if e.IndexInto == "" {
				in[blocksInput(i, dir)] = e.Features.Part(dir)
			} else {
				in[blocksInput(i, poolDir)] = e.Features.Part(e.IndexInto)
				in[dir+indexSuffix] = m.Rows.Part(dir + indexSuffix)
			}
		}
	}
	for i, other := range m.Others {
		nest(in, otherPrefix(i), other.withFeatures(inputs{learnerInput: other.Learned.Part("")}, dirs...))
	}
	return in
}

func (m Method) withDataset(in inputs) inputs {
	maps.Copy(in, datasetInputs(m.Dataset))
	return in
}

const (
	learnerInput = "learner"
	blendInput   = "blend"
	firstPrefix  = "first/"
)

func otherPrefix(i int) string { return fmt.Sprintf("other.%d/", i) }

func graphInput(extractor, share int) string { return fmt.Sprintf("graph.%d.%d", extractor, share) }

func modelInput(extractor, share int) string { return fmt.Sprintf("model.%d.%d", extractor, share) }

func tablesPrefix(extractor int) string { return fmt.Sprintf("tables.%d/", extractor) }

func columnsInput(extractor int) string { return fmt.Sprint("columns.", extractor) }

func blocksInput(extractor int, dir string) string {
	return fmt.Sprintf("blocks.%d.%s", extractor, dir)
}

func stepOf(s spec.Step) model.Step {
	var files []string
	for _, file := range s.Files {
		files = append(files, file.SHA256)
	}
	p := s.Plugin
	return model.Step{
		Plugin: p.Name, Checksum: p.Identity(), Command: p.Command, Params: s.Params,
		Calls: p.Calls, Files: files, Fault: p.Fault, AsScore: s.AsScore, Inductive: p.Inductive,
	}
}

// cacheIdentity drops the plugin's place on disk: its checksum says what it is.
func cacheIdentity(s model.Step) model.Step {
	s.Command = plugins.Command{}
	return s
}

// recipe is a method as a task carries it.
type recipe struct {
	model.Method
	Blend number.Weights `json:",omitempty"`
}

func (m Method) recipe() recipe {
	r := recipe{model.Method{Additive: m.Additive, Rerank: m.Rerank}, m.Blend}
	for _, e := range m.Extractors {
		r.Extractors = append(r.Extractors, stepOf(e.Step))
	}
	if m.Learner != nil {
		r.Learner = new(stepOf(*m.Learner))
	}
	return r
}

func (r recipe) cacheIdentity() recipe {
	identity := r
	identity.Extractors = nil
	for _, s := range r.Extractors {
		identity.Extractors = append(identity.Extractors, cacheIdentity(s))
	}
	if r.Learner != nil {
		identity.Learner = new(cacheIdentity(*r.Learner))
	}
	return identity
}
