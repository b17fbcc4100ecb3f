package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

func step(name string) spec.Step { return spec.Step{Name: name, Plugin: &plugins.Plugin{Name: name}} }

func method(extractor spec.Step, learner string) spec.Candidate {
	c := spec.Candidate{Extractors: []spec.Step{extractor}}
	if learner != "" {
		c.Learner = new(step(learner))
	}
	return c
}

// fill plans two repeats of some candidates, with three parts where rows rotate.
func fill(task protocol.Task, mode protocol.GraphMode, candidates ...spec.Candidate) (*Plan, *Study) {
	p := New()
	study := &Study{Data: p.Add(stages.Dataset(readers.Source{}, ""), "")}
	study.Candidates = candidates
	study.Protocol = protocol.Config{Task: task, Graph: mode, Parts: 3, Split: protocol.Split{Repeats: 2}}
	p.Fill([]*Study{study})
	return p, study
}

// census counts, by kind, the stages behind the validation of the first repeat.
func census(study *Study) string {
	counts, seen := map[string]int{}, map[*runner.Stage]bool{study.Data: true}
	for _, t := range study.Trials[0] {
		Walk(t.Validate, seen, func(s *runner.Stage) { counts[s.Kind]++ })
	}
	var words []string
	for _, kind := range stages.Kinds {
		if counts[kind] > 0 {
			words = append(words, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	return strings.Join(words, ", ")
}

func TestWhatEachKindOfMethodPlans(t *testing.T) {
	paths, embedding, crossFit := step("paths"), step("transe"), step("transe")
	embedding.Plugin.Uses.Seed = true
	crossFit.CrossFit = 4
	reranker := method(paths, "tree")
	reranker.Blending = spec.Blending{Rerank: 10, TuneBlend: true}
	blend := spec.Candidate{Extractors: []spec.Step{paths, embedding}, Blending: spec.Blending{TuneBlend: true}}
	for _, c := range []struct {
		name       string
		task       protocol.Task
		mode       protocol.GraphMode
		candidates []spec.Candidate
		want       string
	}{
		{"an extractor alone has one graph", protocol.Classify, protocol.Auto,
			[]spec.Candidate{method(paths, "")}, "1 fold, 1 graph, 1 fit, 1 validate"},
		{"cross_fit has one for each share", protocol.Classify, protocol.Auto,
			[]spec.Candidate{method(crossFit, "")}, "1 fold, 4 graph, 4 fit, 1 validate"},
		{"disjoint rows need no parts", protocol.Classify, protocol.Disjoint,
			[]spec.Candidate{method(paths, "tree")}, "1 fold, 1 graph, 1 fit, 1 extract, 1 learn, 1 validate"},
		{"learners share the parts and the features", protocol.Classify, protocol.Rotate,
			[]spec.Candidate{method(paths, "tree"), method(paths, "logistic")},
			"1 fold, 4 graph, 4 fit, 1 extract, 2 learn, 2 validate"},
		{"extractors share the graphs", protocol.Classify, protocol.Rotate,
			[]spec.Candidate{method(paths, "tree"), method(step("degree"), "tree")},
			"1 fold, 4 graph, 8 fit, 2 extract, 2 learn, 2 validate"},
		{"an embedding has a learner for each part", protocol.Classify, protocol.Rotate,
			[]spec.Candidate{method(embedding, "tree")}, "1 fold, 3 graph, 3 fit, 3 extract, 3 learn, 1 validate"},
		{"a blend fits each extractor once", protocol.Rank, protocol.Auto, []spec.Candidate{blend},
			"1 fold, 1 graph, 2 fit, 1 blend, 1 validate"},
		{"a reranker finds its negatives and its blend", protocol.Rank, protocol.Rotate, []spec.Candidate{reranker},
			"1 fold, 4 graph, 4 fit, 1 hard-negatives, 1 extract, 1 learn, 1 blend, 1 validate"},
	} {
		if _, study := fill(c.task, c.mode, c.candidates...); census(study) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, census(study), c.want)
		}
	}
}

func TestOnlyTheTestReadsTheAnswers(t *testing.T) {
	p, study := fill(protocol.Classify, protocol.Rotate, method(step("paths"), "tree"))
	var readers []string
	Walk(p.Test(study.Trials[0][0]), map[*runner.Stage]bool{}, func(s *runner.Stage) {
		for _, in := range s.Inputs {
			if in.Stage.Kind == stages.KindFold && (in.Part == "answers" || in.Part == "") {
				readers = append(readers, s.Kind)
			}
		}
	})
	if got := fmt.Sprint(readers); got != "[test]" {
		t.Errorf("the answers go to %s", got)
	}
}

func TestAStudyThatIsPlannedAgainAddsNoStage(t *testing.T) {
	p, study := fill(protocol.Classify, protocol.Rotate, method(step("paths"), "tree"))
	again := &Study{Study: study.Study, Data: study.Data}
	p.Fill([]*Study{again})
	// The dataset, and for each repeat a fold, 4 graphs, 4 fits, and one stage each to extract, learn and validate.
	if len(p.stages) != 1+2*12 || again.Trials[1][0].Validate != study.Trials[1][0].Validate {
		t.Errorf("the plan has %d stages", len(p.stages))
	}
}
