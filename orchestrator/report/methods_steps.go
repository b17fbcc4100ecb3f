package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/plugins"
)

// mostDescribed bounds the methods of a section whose steps are described.
const mostDescribed = 40

// describeMethods says what a section's methods were, in the spec's order, and how they were tuned.
func describeMethods(s *compare.Section) (p prose) {
	positions := map[*record.Result]int{}
	for i := range s.Origin.Results {
		positions[&s.Origin.Results[i]] = i
	}
	entries := s.Scored()
	slices.SortStableFunc(entries, func(a, b *compare.Entry) int { return positions[a.Result] - positions[b.Result] })
	var names []string
	for _, e := range entries {
		names = append(names, e.Method)
	}
	p.say(true, "We evaluated %s.", listed(names))
	p.say(len(entries) < len(s.Entries), "No result came from the other methods: %s.", unscored([]*compare.Section{s}))
	for _, e := range first(entries, mostDescribed) {
		if !p.baseline(e) {
			p.method(e)
			p.tuning(e)
		}
	}
	p.say(len(entries) > mostDescribed, "The run record describes the other %d methods.", len(entries)-mostDescribed)
	for _, a := range s.Ablations {
		p.ablation(a)
	}
	return p
}

// winnersOf has each repeat's method. Where a record lacks these, the first candidate stands in without its params.
func winnersOf(e *compare.Entry) (winners []*record.Winner) {
	bare := func(step record.Step) record.UsedStep {
		return record.UsedStep{Step: record.Step{Name: step.Name, Plugin: step.Plugin}}
	}
	stated := &record.Winner{Rerank: e.Rerank, Blend: e.Blend, TunedBlend: e.TunedBlend, LearnerPerPart: e.LearnerPerPart}
	for _, step := range e.Extractors {
		stated.Extractors = append(stated.Extractors, bare(step))
	}
	if e.Learner != nil {
		stated.Learner = new(bare(*e.Learner))
	}
	for _, repeat := range e.Repeats {
		if repeat.Winner != nil {
			winners = append(winners, repeat.Winner)
		} else if repeat.Candidate == 0 || !variesSteps(e) {
			winners = append(winners, stated)
		}
	}
	return winners
}

// variesSteps reports whether an entry's candidates differ in more than their params.
func variesSteps(e *compare.Entry) bool {
	return slices.ContainsFunc(e.Candidates, func(c record.Candidate) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(c.Params)), func(key string) bool {
			return !strings.Contains(key, ".params")
		})
	})
}

func hasLearner(e *compare.Entry) bool {
	return !e.Baseline && slices.ContainsFunc(winnersOf(e), func(w *record.Winner) bool { return w.Learner != nil })
}

func reranks(e *compare.Entry) bool {
	return slices.ContainsFunc(winnersOf(e), func(w *record.Winner) bool { return w.Rerank > 0 })
}

// baseline says what the baseline knew, and reports whether the entry is the usual one.
func (p *prose) baseline(e *compare.Entry) bool {
	const opening = "The popularity baseline, %s, "
	if !e.Baseline {
		return false
	}
	if e.Learner == nil {
		p.say(true, opening+"scores a pair by the product of its ends' degrees.", e.Method)
		return true
	}
	var scopes []string
	for _, w := range winnersOf(e) {
		if w.Learner == nil || w.Learner.Plugin != "logistic" {
			return false
		}
		scopes = appendNew(scopes, degreeScopes[compare.Value(w.Extractors[0].Params["relations"])])
	}
	slices.Sort(scopes)
	scope := strings.Join(scopes, " or")
	if e.Tuned() && scope != "" && meanCounts(e, validRows).Positives > 0 {
		scope += ", as chosen on validation data"
	}
	p.say(true, opening+"is a logistic model over the degrees of a pair's ends%s.", e.Method, scope)
	if c := e.Protocol; e.Record.Format > 1 {
		p.say(c.BaselineDiffers(), "The baseline was trained on rows of its own, from the same training split.")
		p.say(e.IsRanking() && c.Split.Kind.IsCold(), "The baseline ordered its tied candidates at random.")
	}
	return true
}

var degreeScopes = map[string]string{
	"all": " in every relation", "target": " in the target relation", "own": " in the target relation",
}

// method describes an entry's steps. Where the repeats chose different ones, it describes each choice.
func (p *prose) method(e *compare.Entry) {
	var outlines []string
	alike := map[string][]*record.Winner{}
	for _, w := range winnersOf(e) {
		outline := describeSteps(w, func(_ int, step record.UsedStep) string { return step.Name + " " + step.Plugin })
		outlines, alike[outline] = appendNew(outlines, outline), append(alike[outline], w)
	}
	for _, outline := range first(outlines, mostNamed) {
		winners, subject := alike[outline], "The method "+e.Method
		if len(winners) < len(e.Repeats) {
			subject = fmt.Sprintf("In %d of %d repeats, the method %s", len(winners), len(e.Repeats), e.Method)
		}
		var automatic prose
		steps := describeSteps(winners[0], func(position int, step record.UsedStep) string {
			given, set := paramsOfStep(e, winners, position)
			owner := strings.TrimPrefix(step.Name+" in "+e.Method, e.Method+" in ")
			automatic.say(set != "", "For %s, these values were set automatically: %s.", owner, set)
			return describeStep(e.Record, step, given)
		})
		// A method that is a single built-in step has that step's name.
		params, isPlain := strings.CutPrefix(steps, scoredWith+e.Method)
		if isPlain && len(winners) == len(e.Repeats) && (params == "" || strings.HasPrefix(params, " (")) {
			p.say(params != "", "%s had %s.", subject, strings.TrimSuffix(strings.TrimPrefix(params, " ("), ")"))
		} else {
			p.say(true, "%s %s.", subject, steps)
		}
		*p = appendNew(*p, automatic...)
		p.say(winners[0].LearnerPerPart, "As some features of %s differ from fit to fit, each part had a learner "+
			"of its own, which took these from that part's fit for held-out pairs too. Their scores were averaged.",
			e.Method)
	}
	p.say(e.Hide != nil, "The method %s did not get %s.", e.Method, listed(e.DisplayRelations(e.Hide)))
	p.say(e.ScoreFiles, "As the scores of %s were made outside linklab, it cannot vouch for what data they saw.", e.Method)
}

const scoredWith = "scored pairs with "

// describeSteps completes "The method". name gets each step with its position, at which the learner is last.
func describeSteps(w *record.Winner, name func(position int, step record.UsedStep) string) string {
	var names, inputs []string
	for i, step := range w.Extractors {
		names = append(names, name(i, step))
		if step.AsScore {
			inputs = append(inputs, "the score of "+names[i])
		} else {
			inputs = append(inputs, "the features of "+names[i])
		}
	}
	weights := "chosen on validation data"
	if !w.TunedBlend {
		weights = "of " + w.Blend.String()
	}
	switch {
	case w.Learner == nil && len(names) > 1:
		return "blended " + listed(names) + ": their scores were added with weights " + weights
	case w.Learner == nil:
		return scoredWith + listed(names)
	}
	words := "trained " + name(len(names), *w.Learner) + " on " + listed(inputs)
	if w.Rerank > 0 {
		words += fmt.Sprintf(". Its learner reranked the %d best candidates of %s, and had its training negatives "+
			"from such shortlists", w.Rerank, w.Extractors[0].Name)
	}
	if w.TunedBlend || w.Blend.Any() {
		words += ". The score of " + w.Extractors[0].Name + " was added to the learner's with a weight " + weights
	}
	return words
}

func describeStep(r *record.Record, step record.UsedStep, params string) string {
	words := step.Plugin
	isOutside := func(p record.Plugin) bool { return p.Name == step.Plugin && len(p.Command.Args) > 0 }
	switch outside := slices.IndexFunc(r.Plugins, isOutside); {
	case step.Adapter == plugins.ScoreFiles:
		return "the scores in the file " + withoutFolder(step.Params["file"])
	case step.Adapter == plugins.RunForScores:
		words = "the outside program " + words
	case step.Adapter == plugins.RunForVectors:
		words = "the node vectors of the outside program " + words
	case outside >= 0:
		words = strings.TrimSpace("the outside plugin " + words + " " + r.Plugins[outside].Version)
	}
	var details []string
	if step.Name != step.Plugin {
		details = append(details, "called "+step.Name)
	}
	if params != "" {
		details = append(details, params)
	}
	if step.CrossFit > 1 {
		details = append(details, "cross-fitted with "+text.Count(step.CrossFit, "model"))
	}
	if details == nil {
		return words
	}
	return words + " (" + strings.Join(details, ", ") + ")"
}

func (p *prose) ablation(a compare.Ablation) {
	var lacking, changed []string
	for _, e := range a.Without {
		switch {
		case !e.Scored():
		case e.Lacks() != "":
			lacking = append(lacking, e.Change())
		default:
			changed = append(changed, e.Change())
		}
	}
	slices.Sort(lacking)
	slices.Sort(changed)
	const opening = "In ablations, %s was trained again on the same rows: %s."
	all, tuned := slices.Concat(lacking, changed), a.Whole.Tuned()
	p.say(all != nil, opening, a.Whole.Method, strings.Join(first(all, mostDescribed), ", "))
	p.say(len(all) > mostDescribed, "The run record lists the other ablations of %s.", a.Whole.Method)
	p.say(tuned && lacking != nil, "Without some of the data, %s was tuned anew.", a.Whole.Method)
	p.say(tuned && changed != nil, "A change of a param or a step of %s started from each repeat's winner.",
		a.Whole.Method)
	p.say(all != nil, "Each ablation was tested against its whole method, with Holm's correction for their number.")
}
