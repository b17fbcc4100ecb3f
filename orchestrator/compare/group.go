package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

func entriesOf(records ...*record.Record) []*Entry {
	var entries []*Entry
	for number, r := range records {
		for i := range r.Results {
			e := &Entry{Result: &r.Results[i], Record: r, Label: r.Results[i].Method}
			e.overlap = e.MeanAudit(func(a protocol.Audit) float64 { return a.Overlap })
			for _, repeat := range e.Repeats {
				e.digests = append(e.digests, repeat.Digests)
			}
			if len(records) > 1 {
				e.run, e.runNumber = r.Run, number+1
				e.Label = fmt.Sprintf("%s [%d]", e.Method, e.runNumber)
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// digestAcrossRuns gives the entries digests that mean the same in every format.
func digestAcrossRuns(entries []*Entry) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range entries {
		group.Go(func() (err error) {
			e.digests, err = e.Record.DigestsOf(e.Result)
			return err
		})
	}
	return group.Wait()
}

func (e *Entry) sameRows(other *Entry) bool {
	return slices.EqualFunc(e.digests, other.digests, func(a, b record.Digests) bool { return a.Rows == b.Rows })
}

func (e *Entry) sameMatchedRows(other *Entry) bool { return slices.Equal(e.digests, other.digests) }

func sameRows(entries []*Entry) bool {
	entries = scored(entries)
	return !slices.ContainsFunc(entries, func(e *Entry) bool { return !e.sameRows(entries[0]) })
}

// question has the settings that change what a figure means even on the same test rows.
type question struct {
	task       protocol.Task
	candidates protocol.Candidates
	side       protocol.Side
	noise      protocol.Ratio
	noiseKind  protocol.NoiseKind
	unlabelled protocol.Unlabelled
	// among is the words that limit a rank's candidates to the nodes that the split gives the test.
	among string
}

func (e *Entry) question() question {
	p := e.Protocol
	q := question{task: p.Task, noise: p.Noise, unlabelled: p.Unlabelled}
	if p.Noise != "" {
		q.noiseKind = p.NoiseKind
	}
	if e.IsRanking() {
		q.candidates, q.side = p.Candidates, cmp.Or(p.Side, protocol.BothSides)
	}
	switch {
	case p.Split.Kind == protocol.ColdBoth:
		q.among = " that are held out for the test"
	case p.Split.Kind == protocol.Given && p.Split.Inference:
		q.among = " in the inference graph"
	}
	return q
}

func (e *Entry) dataset() datasets.Summary {
	if e.Dataset < 0 || e.Dataset >= len(e.Record.Datasets) {
		return datasets.Summary{} // a failed result need not name one
	}
	return e.Record.Datasets[e.Dataset]
}

// sameTargets reports whether two entries predict the same relations of the same data. Equal test
// rows show that, whatever else the datasets hold.
func (e *Entry) sameTargets(other *Entry) bool {
	if e.Scored() && other.Scored() && e.sameRows(other) {
		return true
	}
	targets := func(e *Entry) []string { return slices.Sorted(slices.Values(e.Protocol.Relations)) }
	return e.sameData(other) && slices.Equal(targets(e), targets(other))
}

func (e *Entry) sameData(other *Entry) bool {
	a, b := e.dataset(), other.dataset()
	sameFile := func(a, b datasets.File) bool { return a.Role == b.Role && a.SHA256 == b.SHA256 }
	return a.Nodes == b.Nodes && a.Edges == b.Edges && slices.EqualFunc(a.Files, b.Files, sameFile)
}

// group makes a section for each question and condition. The results of one run under one condition stay together.
func group(entries []*Entry) []*Section {
	var sections []*Section
	byCondition := map[string][]*Section{}
	for _, own := range byRunAndCondition(entries) {
		condition := Setting(own.Condition)
		at := slices.IndexFunc(byCondition[condition], own.asksTheSame)
		if at < 0 {
			sections = append(sections, own)
			byCondition[condition] = append(byCondition[condition], own)
			continue
		}
		byCondition[condition][at].Entries = append(byCondition[condition][at].Entries, own.Entries...)
	}
	sections = spread(sections)
	apart := slices.ContainsFunc(sections, func(s *Section) bool { return s.Origin != sections[0].Origin })
	for _, s := range sections {
		if e := s.First(); apart || (len(sections) > 1 && len(s.Condition) == 0) {
			s.subject = e.task() + " on " + e.dataset().Name + strings.TrimPrefix(e.Label, e.Method)
		}
		s.arrange()
	}
	return sections
}

func byRunAndCondition(entries []*Entry) []*Section {
	type key struct {
		run       *record.Record
		condition string
	}
	var sections []*Section
	byKey := map[key]*Section{}
	for _, e := range entries {
		k := key{e.Record, Setting(e.Condition)}
		if byKey[k] == nil {
			byKey[k] = &Section{Condition: e.Condition, Origin: e.Record}
			sections = append(sections, byKey[k])
		}
		byKey[k].Entries = append(byKey[k].Entries, e)
	}
	return sections
}

// typical is an entry that stands for the section: one with test rows, if any has them.
func (s *Section) typical() *Entry {
	return s.Entries[max(slices.IndexFunc(s.Entries, (*Entry).Scored), 0)]
}

func (s *Section) asksTheSame(other *Section) bool {
	a, b := s.typical(), other.typical()
	return a.question() == b.question() && a.sameTargets(b)
}

// spread moves the entries of a section into those that narrow its condition in ways that do not
// concern them. A method without a learner thus stands beside each value of another's learner.
func spread(sections []*Section) []*Section {
	widest := 0
	for _, s := range sections {
		widest = max(widest, len(s.Condition))
	}
	var kept []*Section
	joining := map[*Section][]*Entry{}
	for _, s := range sections {
		moved := false
		for _, narrower := range sections {
			if len(s.Condition) < widest && narrower.narrows(s) {
				joining[narrower] = append(joining[narrower], s.Entries...)
				moved = true
			}
		}
		if !moved {
			kept = append(kept, s)
		}
	}
	for _, s := range kept {
		s.Entries = append(s.Entries, joining[s]...)
	}
	return kept
}

func (s *Section) narrows(other *Section) bool {
	if len(s.Condition) <= len(other.Condition) {
		return false
	}
	for key, value := range other.Condition {
		if own, ok := s.Condition[key]; !ok || Value(own) != Value(value) {
			return false
		}
	}
	if !s.asksTheSame(other) || !sameRows(slices.Concat(s.Entries, other.Entries)) {
		return false
	}
	for key := range s.Condition {
		_, shared := other.Condition[key]
		if !shared && slices.ContainsFunc(other.Entries, func(e *Entry) bool { return !e.ranUnder(s, key) }) {
			return false
		}
	}
	return true
}

// ranUnder reports whether an entry that lacks one of a section's axes had the section's value for
// it all the same, or is of a method that has no such setting.
func (e *Entry) ranUnder(s *Section, axis string) bool {
	path, narrower := strings.Split(axis, "."), s.typical()
	switch path[0] {
	case "seed":
		return e.Seed == narrower.Seed
	case "dataset":
		return e.sameData(narrower)
	case "protocol":
		return reflect.DeepEqual(valueAt(e.Protocol, path[1:]), valueAt(narrower.Protocol, path[1:]))
	}
	if slices.ContainsFunc(e.Candidates, func(c record.Candidate) bool { return c.Params[axis] != nil }) {
		return false
	}
	own := e.setting(path)
	return e.Baseline || own == nil || reflect.DeepEqual(own, narrower.setting(path))
}

// setting is a method's value for a key of the spec, or nil.
func (e *Entry) setting(path []string) any {
	switch path[0] {
	case "learner":
		return valueAt(e.Learner, path[1:])
	case "extractor":
		if len(path) == 1 {
			return e.Extractors
		}
		for _, step := range e.Extractors {
			if step.Name == path[1] {
				return valueAt(step, path[2:])
			}
			if value := valueAt(step, path[1:]); value != nil {
				return value
			}
		}
		return nil
	}
	if e.Learner == nil && len(e.Extractors) == 1 {
		return nil
	}
	if e.TunedBlend && path[0] == "blend" {
		return "tuned"
	}
	return valueAt(map[string]any{"rerank": e.Rerank, "blend": e.Blend}, path)
}

// valueAt follows keys into the JSON of a value.
func valueAt(value any, path []string) (found any) {
	text, _ := json.Marshal(value) // it was read from JSON
	_ = json.Unmarshal(text, &found)
	for _, key := range path {
		object, _ := found.(map[string]any)
		found = object[key]
	}
	return found
}
