package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

// Formats lists what [Print] can write.
var Formats = []string{"text", "markdown", "latex", "csv"}

// Print writes one table for each condition of some runs.
func Print(w io.Writer, format string, records ...*record.Record) error {
	sections, err := Sections(records...)
	if err != nil {
		return err
	}
	return Document{Records: records, Sections: sections}.Print(w, format)
}

// Document is a comparison that is ready to be written.
type Document struct {
	Records  []*record.Record
	Sections []*Section
	// Metrics, if set, are shown in place of the headline metrics.
	Metrics []string
	// Benchmarks, if set, are shown in place of the sections' tables.
	Benchmarks []*Benchmark
}

// ByDataset is the document as tables of methods by datasets. The reference may be empty.
func (d Document) ByDataset(reference string) (Document, error) {
	if err := d.checkMetrics(); err != nil {
		return d, err
	}
	var err error
	d.Benchmarks, err = Benchmarks(d.Sections, d.Metrics, reference)
	return d, err
}

// style writes the parts of a document in one format, and escapes them for it.
type style interface {
	heading(text string)
	// lines writes a block of remarks.
	lines(lines []string)
	table(caption []string, t Table)
	benchmark(b *Benchmark, notes []string)
}

func (d Document) checkMetrics() error {
	var known []string
	for _, metric := range metrics.All() {
		known = append(known, metric.Name)
	}
	for _, e := range entriesOf(d.Records...) {
		known = append(known, e.Protocol.Metrics...)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, name := range d.Metrics {
		if slices.Contains(known, name) {
			continue
		}
		if kind, _ := protocol.ParseMetric(name); kind != "" {
			return problem.New("%s was not measured; list it in protocol.metrics, and run the spec again", name)
		}
		return problem.New("%s", problem.Unknown("metric", name, known))
	}
	return nil
}

// Print writes the document in one of [Formats].
func (d Document) Print(w io.Writer, format string) error {
	if err := d.checkMetrics(); err != nil {
		return err
	}
	var out strings.Builder
	chosen := map[string]style{"text": plain{&out}, "markdown": markdown{&out}, "latex": latex{&out}}[format]
	switch {
	case format == "csv":
		return d.writeCSV(w)
	case chosen == nil:
		return problem.New("%s", problem.Unknown("format", format, Formats))
	case d.Benchmarks == nil:
		d.write(chosen)
	}
	for _, b := range d.Benchmarks {
		chosen.benchmark(b, append(b.Notes(), d.runLines()...))
	}
	_, err := io.WriteString(w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func (d Document) write(out style) {
	block := func(lines []string) {
		if len(lines) > 0 {
			out.lines(lines)
		}
	}
	block(d.sources())
	own, shared := SplitNotes(d.Sections)
	for i, s := range d.Sections {
		if title := s.Title(); title != "" {
			out.heading(title)
		}
		names := d.Metrics
		if len(names) == 0 {
			names = s.Headline()
		}
		out.table(s.Caption(), s.Table(names))
		for _, a := range s.Ablations {
			out.table([]string{AblationCaption(a)}, s.AblationTable(a, names))
		}
		if external := s.External(); len(external.Rows) > 0 {
			out.table(nil, external)
		}
		block(append(s.Failures(), own[i]...))
	}
	block(Legend(d.Sections))
	if d.Unpaired() == runsApart {
		shared = append(shared, runsLine(entriesOf(d.Records...)), runsApart)
	}
	block(shared)
	for _, b := range Overview(d.Sections) {
		out.benchmark(b, nil)
	}
}

func (d Document) runLines() (lines []string) {
	for i, r := range d.Records {
		if len(d.Records) > 1 {
			lines = append(lines, fmt.Sprintf("[%d] %s", i+1, runLine(r)))
		} else {
			lines = append(lines, runLine(r))
		}
	}
	return lines
}

// sources names the runs and their data.
func (d Document) sources() []string {
	var data []string
	for _, r := range d.Records {
		for _, dataset := range r.Datasets {
			if about := strings.Join(append([]string{Counts(dataset)}, dataset.Notes...), "\n"); !slices.Contains(data, about) {
				data = append(data, about)
			}
		}
	}
	return append(d.runLines(), data...)
}

// SplitNotes gives each section's own notes, and apart from them those that all sections have.
func SplitNotes(sections []*Section) (own [][]string, shared []string) {
	uses := map[string]int{}
	for _, s := range sections {
		notes := s.Notes()
		for _, note := range notes {
			uses[note]++
		}
		own = append(own, notes)
	}
	isShared := func(note string) bool { return uses[note] >= len(sections) }
	for i := range own {
		if i == 0 {
			shared = slices.DeleteFunc(slices.Clone(own[i]), func(note string) bool { return !isShared(note) })
		}
		own[i] = slices.DeleteFunc(own[i], isShared)
	}
	return own, shared
}

// Legend explains the signs that the sections' tables use.
func Legend(sections []*Section) []string {
	var intervals, signs []string
	var tested, tied, undecided bool
	for _, s := range sections {
		tested = tested || len(s.Comparisons) > 0 && s.Paired && len(s.Scored()) > 1
		for _, e := range s.Scored() {
			if source := "± 95% interval, " + e.intervalSource(); !slices.Contains(intervals, source) {
				intervals = append(intervals, source)
			}
			tied, undecided = tied || s.Verdict(e) == Tied, undecided || s.Verdict(e) == Undecided
		}
	}
	if tested {
		signs = append(signs, "Δ paired difference to the best (*), with its Holm-corrected p")
	}
	if tied {
		signs = append(signs, "~ tied: cannot be told apart from the best")
	}
	if undecided {
		signs = append(signs, "? undecided: too few splits or test rows to show even a large difference")
	}
	if slices.ContainsFunc(sections, (*Section).hasScoreFiles) {
		signs = append(signs, scoreFilesLegend)
	}
	return append(intervals, signs...)
}

func (s *Section) hasScoreFiles() bool {
	return slices.ContainsFunc(s.Entries, func(e *Entry) bool { return e.ScoreFiles })
}

func (e *Entry) intervalSource() string {
	switch {
	case !e.OneSplit():
		return "corrected for the overlap of the splits"
	case e.Record.Format == 1:
		return "on a single split from a bootstrap of the test rows"
	case e.Unit() == protocol.PairUnit:
		return "on a single split from the spread of the test rows"
	case e.Protocol.Split.Groups != "":
		return "on a single split, allowing for test rows that share a node, or one of several groups"
	}
	return "on a single split, allowing for test rows that share a node"
}
