package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	// mostNamed bounds the items of a list in a sentence.
	mostNamed = 12
	// mostQualified bounds the paragraphs on conditions other than the datasets.
	mostQualified = 40
)

func (b *builder) methods() (chapter, error) {
	var part block
	for i, r := range b.records {
		sections, err := b.sections, error(nil)
		if len(b.records) > 1 {
			sections, err = compare.Sections(r)
		}
		if err != nil {
			return chapter{}, err
		}
		for _, paragraph := range describeRun(r, sections) {
			part.Paragraphs = append(part.Paragraphs, b.runNumber(i)+paragraph)
		}
		if r.Format == 1 {
			part.Notes = append(part.Notes, b.runNumber(i)+"This run's record does not say which params had an effect, "+
				"so none are given here. The file "+record.SpecFile+" in its folder has the settings.")
		}
	}
	for _, benchmark := range first(b.benchmarks, mostQualified) {
		if benchmark.Friedman == nil {
			continue
		}
		paragraph := "We ranked the methods on each dataset, and compared their mean ranks as Demšar (2006) describes. " +
			strings.Join(benchmark.RankTests(), " ")
		if len(benchmark.Condition) > 0 {
			paragraph = "Where " + compare.Setting(benchmark.Condition) + ": " + paragraph
		}
		part.Paragraphs = append(part.Paragraphs, paragraph)
	}
	return chapter{
		ID: "methods", Title: "Methods", Lead: "Written from the run record, to adapt for a paper.", Blocks: []block{part},
	}, nil
}

// prose is sentences. Each must make sense alone, since it may be moved to the paragraph of its condition.
type prose []string

func (p *prose) say(holds bool, format string, args ...any) {
	if holds {
		*p = appendNew(*p, fmt.Sprintf(format, args...))
	}
}

// paragraph is one paragraph, or none.
func (p prose) paragraph() []string {
	if len(p) == 0 {
		return nil
	}
	return []string{strings.Join(p, " ")}
}

// describeRun writes what holds for all of a run's conditions, and then what holds only for some.
func describeRun(r *record.Record, sections []*compare.Section) (paragraphs []string) {
	described := slices.DeleteFunc(slices.Clone(sections), func(s *compare.Section) bool { return !s.First().Scored() })
	if len(described) == 0 {
		return nil
	}
	own, opening := make([]prose, len(described)), prose{}
	opening.say(r.Partial != nil, "This run had not ended, and only the repeats that it had finished are described.")
	opening.say(len(described) < len(sections), "Under %d of the %s, no method gave a result.",
		len(sections)-len(described), text.Count(len(sections), "condition"))
	for topic, describe := range []func(*compare.Section) prose{describeProtocol, describeMethods, describeStatistics} {
		said, uses := make([]prose, len(described)), map[string]int{}
		for i, s := range described {
			said[i] = describe(s)
			for _, sentence := range said[i] {
				uses[sentence]++
			}
		}
		var common prose
		for i := range described {
			for _, sentence := range said[i] {
				if uses[sentence] < len(described) {
					own[i] = appendNew(own[i], sentence)
				} else if i == 0 {
					common = append(common, sentence)
				}
			}
		}
		if topic == 0 {
			common = slices.Concat(common, describeConditions(sections), opening)
		}
		paragraphs = append(paragraphs, common.paragraph()...)
	}
	return append(paragraphs, qualified(described, own)...)
}

func describeConditions(sections []*compare.Section) (p prose) {
	var conditions []map[string]any
	var datasets []string
	for _, s := range sections {
		condition := maps.Clone(s.Condition)
		if label, ok := condition[compare.ByDataset]; ok {
			datasets = appendNew(datasets, compare.Value(label))
		}
		delete(condition, compare.ByDataset)
		conditions = append(conditions, condition)
	}
	axes := describeAxes(conditions, nil)
	p.say(len(datasets) > 1, "We used %d datasets: %s.", len(datasets), english.WordSeries(datasets, "and"))
	p.say(axes != "", "We varied %s, and report each condition apart.", axes)
	return p
}

func abridged(items []string) []string {
	if len(items) <= mostNamed {
		return items
	}
	return append(slices.Clone(items[:mostNamed]), text.Count(len(items)-mostNamed, "other"))
}

func listed(items []string) string { return english.WordSeries(abridged(items), "and") }
