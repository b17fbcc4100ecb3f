package stages

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/linklab/linklab/orchestrator/runner"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
)

// Method is the stages that hold one candidate's models in one repeat.
type Method struct {
	Dataset *runner.Stage
	// Rows holds the learner's rows: the fold or, for a reranker, its rivals.
	Rows       *runner.Stage
	Extractors []Extractor
	Learner    *spec.Step
	Learned    *runner.Stage
	spec.Reranking
}

// Extractor is the stages of one extractor of a method.
type Extractor struct {
	spec.Step
	// Graphs and Fits have one entry or, with cross-fitting, one for each share.
	Graphs, Fits []*runner.Stage
	// Features is nil without a learner.
	Features *runner.Stage
}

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
		return m.Learner.Plugin.Logits && m.Blend == 0
	}
	return m.Extractors[0].Plugin.Logits
}

// only is the method that scores with one extractor's own score.
func (m Method) only(extractor int) Method {
	e := m.Extractors[extractor]
	e.Features, e.AsScore = nil, false
	return Method{Dataset: m.Dataset, Extractors: []Extractor{e}}
}

// Inputs names all that is needed to score new pairs.
func (m Method) Inputs() map[string]runner.Input {
	in := inputs{}
	for i, e := range m.Extractors {
		for share := range e.Fits {
			in[graphInput(i, share)], in[modelInput(i, share)] = e.Graphs[share].Part(""), e.Fits[share].Part("")
		}
		if e.Features != nil {
			in[blocksInput(i, partTrain)], in[blocksInput(i, partPool)] = e.Features.Part(partTrain), e.Features.Part(partPool)
		}
	}
	if m.Learned != nil {
		in[learnerInput] = m.Learned.Part("")
	}
	return in
}

// withFeatures adds the blocks of some parts of the rows to the inputs.
func (m Method) withFeatures(in inputs, parts ...string) inputs {
	for i, e := range m.Extractors {
		if e.Features == nil {
			continue
		}
		in[blocksInput(i, partPool)] = e.Features.Part(partPool)
		for _, part := range parts {
			in[blocksInput(i, part)], in[part+poolRowsOf] = e.Features.Part(part), m.Rows.Part(part+poolRowsOf)
		}
	}
	return in
}

func (m Method) withDataset(in inputs) inputs {
	maps.Copy(in, datasetInputs(m.Dataset))
	return in
}

const learnerInput = "learner"

func graphInput(extractor, share int) string { return fmt.Sprintf("graph.%d.%d", extractor, share) }

func modelInput(extractor, share int) string { return fmt.Sprintf("model.%d.%d", extractor, share) }

func blocksInput(extractor int, part string) string {
	return fmt.Sprintf("blocks.%d.%s", extractor, part)
}

// step is a plugin with its params, as a task carries it.
type step struct {
	Plugin   string
	Checksum string
	Command  plugins.Command
	Params   json.RawMessage
	Files    []string `json:",omitempty"`
	Fault    string   `json:",omitempty"`
	AsScore  bool     `json:",omitempty"`
	Shares   int      `json:",omitempty"`
}

func stepOf(s spec.Step) step {
	var files []string
	for _, file := range s.Files {
		files = append(files, file.SHA256)
	}
	return step{Plugin: s.Plugin.Name, Checksum: s.Plugin.Identity(), Command: s.Plugin.Command, Params: s.Params, Files: files, Fault: s.Plugin.Fault}
}

// anywhere drops the plugin's place on disk: its checksum says what it is.
func (s step) anywhere() step {
	s.Command = plugins.Command{}
	return s
}

// recipe is a method as a task carries it.
type recipe struct {
	Extractors []step
	Learner    *step
	spec.Reranking
}

func (m Method) recipe() recipe {
	r := recipe{Reranking: m.Reranking}
	for _, e := range m.Extractors {
		s := stepOf(e.Step)
		s.AsScore, s.Shares = e.AsScore, len(e.Fits)
		r.Extractors = append(r.Extractors, s)
	}
	if m.Learner != nil {
		learner := stepOf(*m.Learner)
		r.Learner = &learner
	}
	return r
}

func (r recipe) anywhere() recipe {
	moved := recipe{Reranking: r.Reranking}
	for _, s := range r.Extractors {
		moved.Extractors = append(moved.Extractors, s.anywhere())
	}
	if r.Learner != nil {
		learner := r.Learner.anywhere()
		moved.Learner = &learner
	}
	return moved
}
