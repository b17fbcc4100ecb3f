package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
)

// NotPaired is what a section says whose entries had different test rows.
const NotPaired = "These results had different test rows, so they are not paired and no difference is tested."

const runsApart = "These runs had different datasets, tasks or conditions, so they share no table and are not paired."

// mostCauses bounds the causes of failure that are listed for one method's candidates.
const mostCauses = 5

// notedUnmatched is the share of the test positives from which a note counts the unmatched ones.
const notedUnmatched = 0.05

// Counts says how large a dataset is.
func Counts(d datasets.Summary) string {
	return fmt.Sprintf("%s: %s, %s, %s", d.Name, text.Count(d.Nodes, "node"), text.Count(d.Edges, "edge"),
		text.Count(d.Relations, "relation"))
}

// Notes are what a section's figures should be read with.
func (s *Section) Notes() []string {
	var notes []string
	if runs := runsLine(s.Entries); runs != "" {
		notes = append(notes, runs)
	}
	if !s.Paired {
		notes = append(notes, NotPaired)
	}
	entries := s.Scored()
	if s.Paired && slices.ContainsFunc(entries, func(e *Entry) bool { return !e.sameMatchedRows(entries[0]) }) {
		notes = append(notes, "These results had different matched negatives, "+
			"so matched_auroc is tested only between those that shared them.")
	}
	if s.Paired && slices.ContainsFunc(entries, func(e *Entry) bool { return !e.sameData(entries[0]) }) {
		notes = append(notes, "These results had the same test rows, but their graphs were read from different data.")
	}
	if e := s.First(); e.IsRanking() && e.Protocol.Split.Kind != protocol.Given &&
		slices.ContainsFunc(entries, func(other *Entry) bool { return other.Record.Format != e.Record.Format }) {
		notes = append(notes, "In runs of record format 1 a query's own node was among the candidates, "+
			"which lowers their figures.")
	}
	// A note that not all entries share names those that it is about.
	var order []string
	about := map[string][]string{}
	for _, e := range entries {
		own := slices.Concat(e.foldNotes(), distinctKinds(e.Notes), e.edgeNotes())
		if !s.Paired {
			own = append(own, fmt.Sprintf("%s, %s; tested on %s.", e.Record.Datasets[e.Dataset].Name, e.Splits(), e.TestRows()))
			if untested := e.Untested(); untested != "" {
				own = append(own, "Never tested (split.cover): "+untested+".")
			}
		}
		for _, note := range own {
			if about[note] == nil {
				order = append(order, note)
			}
			about[note] = append(about[note], e.Label)
		}
	}
	for _, note := range order {
		if len(about[note]) < len(entries) {
			note = strings.Join(about[note], ", ") + ": " + note
		}
		notes = append(notes, note)
	}
	for _, a := range s.Ablations {
		notes = append(notes, a.notes(s.Metric)...)
	}
	return notes
}

func (e *Entry) foldNotes() []string {
	var notes []string
	undecided := false
	for _, repeat := range e.Repeats {
		notes = append(notes, repeat.Audit.Notes...)
		undecided = undecided || repeat.Decision.Cut == nil
	}
	notes = distinctKinds(notes)
	if size := e.smallerClass(); size < fewRows && e.effectiveRows() < 2*fewRows {
		notes = append(notes, "Too few test rows for reliable figures: only "+e.TestRows()+" in a test set.")
	}
	if len(e.Repeats) == 2 && !e.OneSplit() {
		notes = append(notes, "Two splits say little of their own spread, so intervals are wide and tests weak. "+
			"Raise protocol.split.repeats.")
	}
	if unseen := e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Unseen) }); unseen > 0 {
		all := e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Test.Positives) })
		if unseen < all || !e.Protocol.Split.Kind.IsCold() { // a cold split is there to test on such
			which := "unseen in training"
			if e.Protocol.Split.Inference { // all have a new node there
				which = "that has no edge in the inference graph"
			}
			notes = append(notes, fmt.Sprintf("Test positives with an entity %s: %s of %s (%.1f%%). "+
				"They are scored like the rest.", which,
				humanize.Comma(int64(max(rounded(unseen), 1))), humanize.Comma(int64(rounded(all))), 100*unseen/all))
		}
	}
	if unmatched := e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Unmatched) }); unmatched > 0 {
		all := e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Test.Positives) })
		if unmatched >= notedUnmatched*all {
			notes = append(notes, fmt.Sprintf("matched_auroc leaves out %s of %s (%.0f%%), whose ends no negative can match.",
				humanize.Comma(int64(max(rounded(unmatched), 1))), text.Count(rounded(all), "test positive"), 100*unmatched/all))
		}
	}
	if undecided && !e.IsRanking() {
		notes = append(notes, "No validation rows to set a threshold on, so precision, recall, "+
			"f1 and accuracy are undefined.")
	}
	return notes
}

var numbers = regexp.MustCompile(`\b\d[\d.,]*`)

// distinctKinds keeps the first of the notes that differ in their numbers alone, as those of repeats do.
func distinctKinds(notes []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(notes), func(note string) bool {
		kind := numbers.ReplaceAllString(note, "0")
		repeated := seen[kind]
		seen[kind] = true
		return repeated
	})
}

// Failures gives the cause of each failed result and candidate, and the state of each unfinished result.
// A cause may span lines.
func (s *Section) Failures() []string {
	var failures []string
	for _, e := range s.all() {
		if e.Unfinished != nil {
			failures = append(failures, e.progress())
		} else if e.Error != nil {
			failures = append(failures, e.Label+" failed: "+*e.Error)
		}
		failures = append(failures, e.candidateFailures()...)
	}
	return failures
}

func (e *Entry) candidateFailures() []string {
	var causes []string
	failedWith := map[string][]string{}
	for _, c := range e.Candidates {
		if c.Error == nil || (e.Error != nil && strings.Contains(*e.Error, *c.Error)) {
			continue
		}
		if failedWith[*c.Error] == nil {
			causes = append(causes, *c.Error)
		}
		failedWith[*c.Error] = append(failedWith[*c.Error], ShortSetting(c.Params))
	}
	var failures []string
	for _, cause := range causes[:min(len(causes), mostCauses)] {
		who := failedWith[cause][0]
		if others := len(failedWith[cause]) - 1; others > 0 {
			who += " and " + text.Count(others, "other")
		}
		failures = append(failures, fmt.Sprintf("%s: candidate %s failed: %s", e.Label, who, cause))
	}
	if more := len(causes) - mostCauses; more > 0 {
		failures = append(failures, fmt.Sprintf("%s: --json lists %s of failure", e.Label, text.Count(more, "more cause")))
	}
	return failures
}
