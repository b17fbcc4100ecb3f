// Package report makes one self-contained HTML page from run records.
package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

var (
	//go:embed assets/page.html
	pageTemplate string
	//go:embed assets/style.css
	styleSheet string
	//go:embed assets/script.js
	script string
)

// These keep the page of a large experiment small. The comparison's tables hold all results.
const (
	mostConditions = 12
	mostSeries     = 8
	mostFigures    = 24
)

// Write writes the report of some runs. It reads nothing but their folders.
func Write(w io.Writer, records ...*record.Record) error {
	p, err := pageOf(records...)
	if err != nil {
		return err
	}
	funcs := template.FuncMap{"line": escaped(text.Line), "lines": escaped(text.Lines)}
	t, err := template.New("page").Funcs(funcs).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

func pageOf(records ...*record.Record) (page, error) {
	if len(records) == 0 {
		return page{}, errors.New("a report needs a run")
	}
	sections, err := compare.Sections(records...)
	if err != nil {
		return page{}, err
	}
	b := &builder{records: records, sections: sections, benchmarks: compare.Overview(sections), pens: map[string]pen{}}
	return b.page()
}

// escaped leaves the plus in a method's name as it is, so that the file can be searched for it.
func escaped(clean func(string) string) func(string) template.HTML {
	return func(s string) template.HTML { return template.HTML(template.HTMLEscapeString(clean(s))) }
}

// page is what the template shows.
type page struct {
	Title string
	// Sources has a line for each run. Among several it starts with the number that the run's methods carry.
	Sources  []string
	Answer   answer
	Chapters []chapter
	Policy   string
	Style    template.CSS
	Script   template.JS
}

// chapter is a part of the page with a place in its menu.
type chapter struct {
	ID, Title, Lead string
	Blocks          []block
}

// block is what a chapter says of one condition or result. One with a title folds.
type block struct {
	Title       string
	Paragraphs  []string
	Tables      []table
	Figures     []figure
	Predictions []prediction
	Failures    []string
	Notes       []string
}

func (b block) empty() bool {
	return len(b.Paragraphs)+len(b.Tables)+len(b.Figures)+len(b.Predictions)+len(b.Failures) == 0
}

type builder struct {
	records  []*record.Record
	sections []*compare.Section
	// benchmarks sum up the sections, if these are of several datasets.
	benchmarks []*compare.Benchmark
	pens       map[string]pen
}

func (b *builder) page() (page, error) {
	digest := sha256.Sum256([]byte(script))
	p := page{
		Answer: answerOf(b.sections), Style: template.CSS(styleSheet), Script: template.JS(script),
		Policy: "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
			base64.StdEncoding.EncodeToString(digest[:]) + "'",
	}
	if all := b.benchmarks; len(all) == 1 && len(all[0].Ranked()) == len(all[0].Methods) {
		p.Answer = answerOfRanks(all[0])
	}
	if missing := unscored(b.sections); missing != "" {
		p.Answer.Headline += "; " + missing
	}
	var names []string
	for i, r := range b.records {
		names = appendNew(names, r.Name)
		p.Sources = append(p.Sources, b.runNumber(i)+fmt.Sprintf("Run %s, %s, linklab %s",
			r.Run, r.Started.UTC().Format("2 January 2006"), r.Version))
	}
	p.Title = strings.Join(names, ", ")
	comparison := b.comparison()
	curves, err := b.curves()
	if err != nil {
		return p, err
	}
	queries, err := b.queries()
	if err != nil {
		return p, err
	}
	found, err := b.findings()
	if err != nil {
		return p, err
	}
	methods, err := b.methods()
	if err != nil {
		return p, err
	}
	for _, c := range []chapter{
		b.datasets(), comparison, b.ablations(), queries, curves, b.conditions(), b.tuning(), b.params(), b.sweeps(),
		b.learning(), b.parts(), found.degrees, found.patterns, found.predictions, b.audit(), methods,
	} {
		c.Blocks = slices.DeleteFunc(c.Blocks, block.empty)
		for i := range c.Blocks {
			b.label(c, &c.Blocks[i])
		}
		if len(c.Blocks) > 0 {
			p.Chapters = append(p.Chapters, c)
		}
	}
	return p, nil
}

// label gives a block's tables the key to their runs, and its figures what a saved one needs to say where it is from.
func (b *builder) label(c chapter, part *block) {
	for i, t := range part.Tables {
		for number, r := range b.records {
			if mark := b.runNumber(number); mark != "" && t.mentions(strings.TrimSpace(mark)) {
				part.Tables[i].Key = append(part.Tables[i].Key, mark+r.Run)
			}
		}
	}
	for i, f := range part.Figures {
		part.Figures[i].heading = c.Title + ": " + f.Title
		if part.Title != "" {
			part.Figures[i].heading += " (" + part.Title + ")"
		}
	}
}

// runNumber starts a line about one of several runs with the number that its methods carry.
func (b *builder) runNumber(i int) string {
	if len(b.records) == 1 {
		return ""
	}
	return fmt.Sprintf("[%d] ", i+1)
}

// detailed lists the sections that get figures of their own.
func (b *builder) detailed() []*compare.Section { return first(b.sections, mostConditions) }

// omission says what a chapter on the detailed sections leaves out.
func (b *builder) omission() string {
	var said string
	if len(b.sections) > mostConditions {
		said += fmt.Sprintf(" Plots show the first %d of %d conditions.", mostConditions, len(b.sections))
	}
	if slices.ContainsFunc(b.detailed(), func(s *compare.Section) bool { return len(s.Scored()) > mostSeries }) {
		said += fmt.Sprintf(" Plots show the best methods and the baseline, %d in all.", mostSeries)
	}
	return said
}

// shown lists the entries of a section that its charts have room for: the best, and the baseline.
func shown(s *compare.Section) []*compare.Entry {
	entries := first(s.Scored(), mostSeries)
	if baseline := s.Baseline(); baseline != nil && !slices.Contains(entries, baseline) {
		entries[len(entries)-1] = baseline
	}
	return entries
}

// seriesOf starts an entry's line. A method keeps its pen throughout the page.
func (b *builder) seriesOf(e *compare.Entry) series {
	if e.Baseline {
		return series{name: e.Label, pen: newPen(grey, 0, 5, 3)}
	}
	if _, ok := b.pens[e.Label]; !ok {
		b.pens[e.Label] = penOf(len(b.pens))
	}
	return series{name: e.Label, pen: b.pens[e.Label]}
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

var nameOf = compare.MetricTitle

// microOf is the metric of which a mean over relations is taken, or else the metric itself.
func microOf(metric string) string { return cmp.Or(metrics.Describe(metric).MeanOf, metric) }
