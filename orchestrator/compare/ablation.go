package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// Ablation is a method, and the same method again, each time with something left out or changed. All had the same rows.
type Ablation struct {
	Whole *Entry
	// Without starts with the greatest loss.
	Without []*Entry
}

// setAblationsApart moves the entries that `ablate` added from the sorted Entries to Ablations. They ask what a method
// rests on, and not which is best.
func (s *Section) setAblationsApart() {
	for _, whole := range slices.Clone(s.Entries) {
		isOwn := func(e *Entry) bool { return e.AblationOf == whole.Method && e.Record == whole.Record }
		without := slices.DeleteFunc(slices.Clone(s.Entries), func(e *Entry) bool { return !isOwn(e) })
		if len(without) > 0 {
			slices.Reverse(without[:len(scored(without))])
			s.Ablations = append(s.Ablations, Ablation{whole, without})
			s.Entries = slices.DeleteFunc(s.Entries, isOwn)
		}
	}
}

// all lists the entries, and then their ablations.
func (s *Section) all() []*Entry {
	all := slices.Clone(s.Entries)
	for _, a := range s.Ablations {
		all = append(all, a.Without...)
	}
	return all
}

// reference is the entry that e is set against: the method of which it is an ablation, or else the best.
func (s *Section) reference(e *Entry) *Entry {
	for _, a := range s.Ablations {
		if slices.Contains(a.Without, e) {
			return a.Whole
		}
	}
	return s.Best()
}

// testAblations sets each ablation against its method. Holm's correction counts those of one method.
func (s *Section) testAblations() {
	for _, a := range s.Ablations {
		if !a.Whole.Scored() {
			continue
		}
		for _, metric := range s.Tested() {
			var ps []metrics.Number
			first := len(s.Comparisons)
			for _, e := range scored(a.Without) {
				inference := difference(e, a.Whole, metric)
				s.Comparisons = append(s.Comparisons, s.comparison(e, a.Whole, metric, inference))
				ps = append(ps, inference.P())
			}
			for i, p := range metrics.Holm(ps) {
				s.Comparisons[first+i].P = p
			}
		}
	}
}

// notes name the changes that some winners did not take. A difference of 0 there says nothing of the param.
func (a Ablation) notes(metric string) (notes []string) {
	if !a.Whole.Scored() || !a.Whole.Tuned() {
		return nil
	}
	for _, e := range scored(a.Without) {
		own, whole, unchanged := e.Metrics.Get(metric).Values, a.Whole.Metrics.Get(metric).Values, 0
		for repeat := range min(len(own), len(whole)) {
			if own[repeat] == whole[repeat] && Setting(e.Chosen[repeat]) == Setting(a.Whole.Chosen[repeat]) {
				unchanged++
			}
		}
		if unchanged > 0 && e.Lacks() == "" {
			notes = append(notes, fmt.Sprintf("%s changed nothing in %d of %s, whose winners lack that key or already "+
				"have that value.", e.Label, unchanged, text.Count(len(own), "repeat")))
		}
	}
	return notes
}

// Lacks names what an ablation lacks. It is empty if it has another setting instead.
func (e *Entry) Lacks() string { return strings.Join(e.DisplayRelations(e.Ablated), ", ") }

// Change says how an ablation differs from its method: "without binds", "with c=1".
func (e *Entry) Change() string {
	if e.Lacks() != "" {
		return "without " + e.Lacks()
	}
	return strings.TrimPrefix(e.Method, e.AblationOf+" ")
}

// OnlyLacks reports whether each entry leaves something out, and none has another setting.
func (a Ablation) OnlyLacks() bool {
	return !slices.ContainsFunc(a.Without, func(e *Entry) bool { return e.Lacks() == "" })
}

// Name is what the ablation's table and plot call one of its entries.
func (a Ablation) Name(e *Entry) string {
	switch {
	case e == a.Whole:
		return "nothing"
	case a.OnlyLacks():
		return e.Lacks()
	}
	return e.Change()
}

// AblationCaption says how to read [Section.AblationTable].
func AblationCaption(a Ablation) string {
	return a.Whole.Label + " on the same rows, with something left out or changed; " +
		"Δ is the paired change, with its Holm-corrected p"
}

// AblationTable lays out an ablation, with the columns of [Section.Table].
func (s *Section) AblationTable(a Ablation, names []string) Table {
	label := column{"changed", "l", a.Name}
	if a.OnlyLacks() {
		label.header = "without"
	}
	columns := append([]column{label}, s.metricColumns(names)...)
	columns = append(columns, column{"Δ " + s.Metric, "r", func(e *Entry) string {
		gap, ok := s.Gap(e, a.Whole, s.Metric)
		if !ok {
			return ""
		}
		return Signed(s.Metric, gap.Difference)
	}}, column{"95% interval", "r", func(e *Entry) string {
		gap, ok := s.Gap(e, a.Whole, s.Metric)
		if !ok || gap.CI95 == nil {
			return ""
		}
		return Signed(s.Metric, gap.CI95[0]) + " to " + Signed(s.Metric, gap.CI95[1])
	}}, s.pColumn(a.Whole))
	return tableOf(columns, append([]*Entry{a.Whole}, a.Without...))
}
