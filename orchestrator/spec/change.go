package spec

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/plugins"
)

// changedKeys are all that a key of a change can start with.
var changedKeys = []string{plugins.Extractor, plugins.Learner, "rerank", "blend"}

// mostChecked bounds the candidates of a study on which a change is tried before the run.
const mostChecked = 64

// origin is what a candidate was made from.
type origin struct {
	method  *method
	setting *node
	task    protocol.Task
}

// change is an item of `ablate` that sets or removes some keys of a method.
type change struct {
	place
	point []assignment
}

// Variant is an ablation that takes each repeat's winner of another study, with a change.
type Variant struct {
	// Study has some of that study's candidates with the change, which stand for the winners in checks.
	Study
	// Vary makes the change. It is safe for concurrent use.
	Vary func(Candidate) (Candidate, error)
}

func (l *loader) changeOf(item *node) change {
	c := change{place: item.place}
	for _, key := range item.keys {
		a := assignment{address: addressOf(item.fields[key].place, key), node: item.fields[key]}
		switch {
		case !slices.Contains(changedKeys, a.path[0]):
			l.add(a.problem("ablate", "%s", problem.Unknown("start of a key", a.path[0], changedKeys)))
		case slices.Contains(a.path, "") || len(a.path) > maxDepth:
			l.add(a.problem("ablate", "%.60q is not a dotted key, such as learner.params.c", key))
		default:
			a.value = shape(nil).valueOf(a.node)
			c.point = append(c.point, a)
		}
	}
	sortOuterFirst(c.point)
	return c
}

// Variants lists a study's ablations of params and steps. A change passes over a method that lacks its keys.
func (a Ablate) Variants(study Study) ([]Variant, error) {
	l := a.loader
	if l == nil {
		return nil, nil
	}
	var variants []Variant
	err := l.afterLoad(func() {
		for _, c := range a.changesFor(study) {
			if variant, ok := l.variant(study, c); ok {
				variants = append(variants, variant)
			}
		}
	})
	return variants, err
}

func (a Ablate) changesFor(study Study) []change {
	if a.Each != EachExtractor {
		return a.changes
	}
	var changes []change
	for _, step := range study.Candidates[0].Extractors {
		removal := assignment{address: addressOf(a.place, plugins.Extractor+"."+step.Name), node: &node{place: a.place}}
		changes = append(changes, change{a.place, []assignment{removal}})
	}
	return changes
}

// checkChanges reports the mistakes of the changes, and says which of them change some method.
func (l *loader) checkChanges(a Ablate, studies []Study) (used map[place]bool) {
	used = map[place]bool{}
	for _, study := range studies {
		for _, c := range a.changesFor(study) {
			before := maps.Clone(l.found)
			variant, ok := l.variant(study, c)
			if ok {
				used[c.identity()] = true
			}
			// The method was sound without the change.
			for _, p := range l.takeBack(c, before) {
				l.add(c.problem("ablate", "%s: %s", variant.Method, p.Message))
			}
		}
	}
	return used
}

// checkUnused reports what changes no method.
func (l *loader) checkUnused(a Ablate, used map[place]bool, first Candidate) {
	if a.Each == EachExtractor && len(used) == 0 {
		l.add(a.problem("ablate", "no method has several extractors"))
	}
	for _, c := range a.changes {
		if used[c.identity()] {
			continue
		}
		// The first method then says what it lacks.
		before := maps.Clone(l.found)
		l.candidateAt(first.origin.method, first.origin.setting, c.point, first.origin.task)
		if l.takeBack(c, before); len(l.found) == len(before) {
			l.add(c.problem("ablate", "%q changes no method; remove it", c.words()))
		}
	}
}

// takeBack removes and gives the new mistakes that are not on a change's lines.
func (l *loader) takeBack(c change, before map[problem.Problem]bool) (taken []problem.Problem) {
	for p := range l.found {
		if !before[p] && (p.File != c.file || p.Line < c.line || p.Line >= c.line+len(c.point)) {
			delete(l.found, p)
			taken = append(taken, p)
		}
	}
	return taken
}

// identity tells apart the changes of one line.
func (c change) identity() place { return place{c.words(), c.line} }

func (l *loader) variant(study Study, c change) (v Variant, changes bool) {
	if study.Candidates[0].Additive {
		return v, false
	}
	v.Study = study
	v.Method, v.AblationOf, v.Search, v.Candidates = study.Method+" "+c.words(), study.Method, nil, nil
	if removed := c.removed(); len(removed) == len(c.point) {
		v.Ablated = removed
	}
	for _, candidate := range study.Candidates[:min(len(study.Candidates), mostChecked)] {
		varied, applies := l.vary(candidate, c)
		v.Candidates = append(v.Candidates, varied)
		mayDiffer := study.Search != nil || len(study.Candidates) > mostChecked || !sameSteps(candidate, varied)
		changes = changes || applies && mayDiffer
	}
	v.Vary = func(winner Candidate) (varied Candidate, err error) {
		err = l.afterLoad(func() { varied, _ = l.vary(winner, c) })
		return varied, err
	}
	return v, changes
}

func sameSteps(a, b Candidate) bool {
	a.Params, b.Params = nil, nil
	return bytes.Equal(mustMarshal(a), mustMarshal(b))
}

// vary gives a candidate as it is if it lacks one of the change's keys. The params say what was run.
func (l *loader) vary(candidate Candidate, c change) (varied Candidate, applies bool) {
	from := candidate.origin
	for _, a := range c.point {
		_, has := l.target(from.setting, a.path)
		if !has || a.removesExtractor() && len(candidate.Extractors) < 2 {
			return candidate, false
		}
	}
	varied, _ = l.candidateAt(from.method, withoutWeights(candidate, c.removed()), c.point, from.task)
	maps.DeleteFunc(varied.Params, func(_ string, value any) bool { return value == nil })
	for key, value := range candidate.Params {
		path := l.spelledOut(from.setting, strings.Split(key, "."))
		replaces := func(a assignment) bool { return within(path, l.spelledOut(from.setting, a.path)) }
		if !slices.ContainsFunc(c.point, replaces) {
			varied.Params[key] = value
		}
	}
	return varied, true
}

// withoutWeights is a candidate's setting, less the weights that its `blend` gives to some extractors.
func withoutWeights(c Candidate, names []string) *node {
	setting := c.origin.setting
	weights := setting.get("blend")
	if !joinsScores(setting) || !weights.is(list) {
		return setting
	}
	for i, step := range slices.Backward(c.Extractors) {
		if slices.Contains(names, step.Name) {
			weights = weights.withoutItem(i)
		}
	}
	if len(weights.items) < 2 {
		weights = nil
	}
	return setting.with("blend", weights)
}

func (a assignment) removesExtractor() bool {
	return a.node.isNull() && len(a.path) == 2 && a.path[0] == plugins.Extractor &&
		!slices.Contains(shapeOf(grammar()).field(plugins.Extractor).keys(), a.path[1])
}

// removed names the steps that the change takes out.
func (c change) removed() (names []string) {
	for _, a := range c.point {
		if a.removesStep() {
			names = append(names, a.path[len(a.path)-1])
		}
	}
	return names
}

func (a assignment) removesStep() bool {
	return a.removesExtractor() || a.node.isNull() && a.key == plugins.Learner
}

// words follow a method's name: "without rwr", "with c=1".
func (c change) words() string {
	var settings []string
	for _, a := range c.point {
		key := strings.Replace(a.key, "params.", "", 1)
		if _, rest, dotted := strings.Cut(key, "."); dotted {
			key = rest
		}
		switch {
		case a.removesStep():
		case a.node.isNull():
			settings = append(settings, "default "+key)
		case a.node.kind == scalar:
			settings = append(settings, key+"="+a.node.text)
		default:
			settings = append(settings, key+"="+string(mustMarshal(a.value)))
		}
	}
	words := nameWithout("", c.removed())
	if settings != nil {
		words += " with " + strings.Join(settings, ", ")
	}
	return strings.TrimSpace(words)
}
