package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

// paramsOfStep words the params that some repeats gave one step, and those that its plugin set. It leaves out the
// params that a sweep varies.
func paramsOfStep(e *compare.Entry, winners []*record.Winner, position int) (given, automatic string) {
	stated, set := valuesByKey{}, valuesByKey{}
	var prefixes []string
	for _, w := range winners {
		step := w.Learner
		prefixes = []string{"learner"}
		if position < len(w.Extractors) {
			step = &w.Extractors[position]
			prefixes = []string{"extractor." + step.Name}
			if len(w.Extractors) == 1 {
				prefixes = append(prefixes, "extractor")
			}
		}
		stated.add(step.Params)
		for name, values := range step.Automatic {
			set[name] = append(set[name], values...)
		}
	}
	varied := valuesByKey{}
	varied.add(e.Condition)
	for _, params := range e.Chosen {
		varied.add(params)
	}
	isVaried := func(name string, _ []any) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return varied[prefix+".params."+name] != nil })
	}
	maps.DeleteFunc(stated, isVaried)
	// A plugin that chooses a param may keep the stated value in some repeats.
	for name := range set {
		set[name] = append(set[name], stated[name]...)
		delete(stated, name)
	}
	return stated.words(withoutFolder), set.words(brief)
}

// withoutFolder writes a value in full, but for the folders of an absolute path: the page is meant to be passed on.
func withoutFolder(value any) string {
	if path, ok := value.(string); ok && filepath.IsAbs(path) {
		return filepath.Base(path)
	}
	return compare.Value(value)
}

// valuesByKey gathers some settings.
type valuesByKey map[string][]any

func (v valuesByKey) add(setting map[string]any) {
	for key, value := range setting {
		v[key] = append(v[key], value)
	}
}

// words gives each key its value, the span of its numbers, or its choices.
func (v valuesByKey) words(word func(any) string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(v)) {
		values, numeric := distinct(v[key], word)
		if numeric && len(values) > 2 {
			values = []string{values[0] + " to " + values[len(values)-1]}
		}
		all = append(all, key+" = "+english.WordSeries(abridged(values), "or"))
	}
	return strings.Join(all, ", ")
}

// distinct words each of some values once, numbers in their order.
func distinct(values []any, word func(any) string) (words []string, numeric bool) {
	seen := map[string]bool{}
	for _, value := range slices.SortedStableFunc(slices.Values(values), byNumber) {
		if w := word(value); !seen[w] {
			seen[w] = true
			words = append(words, w)
		}
	}
	return words, allNumbers(values)
}

func allNumbers(values []any) bool {
	return !slices.ContainsFunc(values, func(v any) bool { _, ok := v.(float64); return !ok })
}

// describeAxes gives each key of some settings its range, if it was drawn from one, or else its values.
func describeAxes(settings []map[string]any, ranges []record.Axis) string {
	all := valuesByKey{}
	for _, setting := range settings {
		all.add(setting)
	}
	var axes []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		values, numeric := distinct(all[key], withoutFolder)
		words := listed(values)
		if axis, ok := axisFor(ranges, key); ok {
			words = "drawn at random from " + compare.AxisWords(axis)
		} else if numeric && len(values) > mostNamed {
			values, _ = distinct(all[key], brief)
			words = "values between " + values[0] + " and " + values[len(values)-1]
		}
		axes = append(axes, fmt.Sprintf("%s (%s)", key, words))
	}
	return english.WordSeries(axes, "and")
}

func axisFor(axes []record.Axis, key string) (record.Axis, bool) {
	if i := slices.IndexFunc(axes, func(a record.Axis) bool { return a.Key == key }); i >= 0 {
		return axes[i], true
	}
	return record.Axis{}, false
}

// tuning says what was tried for an entry, and what won.
func (p *prose) tuning(e *compare.Entry) {
	if !e.Tuned() {
		return
	}
	if e.Search != nil {
		p.searched(e)
	} else {
		var candidates []map[string]any
		for _, c := range e.Candidates {
			candidates = append(candidates, c.Params)
		}
		p.say(true, "For %s, we tried %s of %s.",
			e.Method, text.Count(len(candidates), "setting"), describeAxes(candidates, e.Ranges))
	}
	trials := e.AllTrials()
	failed := len(slices.DeleteFunc(slices.Clone(trials), func(t record.Trial) bool { return t.State != record.Failed }))
	p.say(failed > 0, "Of the %s of %s, %d failed.", text.Count(len(trials), "trial"), e.Method, failed)
	way := nameOf(e.Select)
	switch {
	case len(e.Repeats) == 1:
	case e.Search != nil && e.Search.Once:
		way += " in the first repeat, and trained again with the other repeats' seeds"
	default:
		way += ", anew in each repeat"
	}
	p.say(true, "The settings of %s were chosen by validation %s.", e.Method, way)
	won := valuesByKey{}
	for _, params := range e.Chosen {
		won.add(params)
	}
	p.say(len(won) > 0, "The chosen settings of %s had %s.", e.Method, won.words(brief))
}

func (p *prose) searched(e *compare.Entry) {
	var axes []string
	for _, axis := range e.Search.Axes {
		axes = append(axes, fmt.Sprintf("%s (%s)", axis.Key, compare.AxisWords(axis)))
	}
	how := "a multivariate TPE search"
	if e.Search.Halving {
		how += " with successive halving"
	}
	tried := 0 // a small space ends before the trials that the spec asked for
	for _, t := range e.Trials {
		tried = max(tried, t.Number+1)
	}
	p.say(true, "For %s, %s tried %s of %s.", e.Method, how, text.Count(tried, "setting"), english.WordSeries(axes, "and"))
}
