package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

func (c *console) printRanking(query app.Query, r *app.Ranking) error {
	var notes []string
	for _, prior := range r.Priors {
		if note := priorNote(prior); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, count := range r.Confirmed {
		links := text.Count(count.New, "new link")
		notes = append(notes, fmt.Sprintf("%s: %d of %s confirmed", count.Relation, count.Confirmed, links))
	}
	if r.Extras.Lift {
		notes = append(notes, "The lift is a link's probability over the mean one of all new links of its head and its tail.")
	}
	if c.json && r.Links != nil {
		return output.Buffered(c.stdout, func(w io.Writer) error { return printListJSON(w, r, "predictions", r.Links) })
	}
	return c.printAnswer(query, r, notes, func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, "%s\n\n", text.Line(heading(r.ModelSummary)))
		if r.Chains != nil {
			return printChains(w, r.Chains)
		}
		return output.Buffered(w, func(w io.Writer) error { return printLinks(w, r.Links, r.Extras) })
	})
}

// printListJSON writes a document with a list under one more key, without holding that list.
func printListJSON[T any](w io.Writer, document any, key string, links iter.Seq2[T, error]) error {
	var piece bytes.Buffer
	encoder := newEncoder(&piece)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w, "%s,\n  %q: [", bytes.TrimSuffix(piece.Bytes(), []byte("\n}\n")), key)
	encoder.SetIndent("    ", "  ")
	separator := ""
	for link, err := range links {
		piece.Reset()
		if err := cmp.Or(err, encoder.Encode(link)); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s\n    %s", separator, bytes.TrimSpace(piece.Bytes())); err != nil {
			return err
		}
		separator = ","
	}
	_, err := io.WriteString(w, "\n  ]\n}\n")
	return err
}

// printCleaning writes the rows as tab-separated lines that a terminal only shows.
func (c *console) printCleaning(query app.Query, r *app.Cleaning) error {
	c.app.Notef("%s: kept %d of %s. %s",
		heading(r.ModelSummary), r.Kept, text.Count(r.Kept+r.Dropped, "edge"), priorNote(r.Priors[0]))
	if c.json && query.Out == "" {
		return output.Buffered(c.stdout, func(w io.Writer) error { return printListJSON(w, r, "edges", r.Edges) })
	}
	return c.printAnswer(query, r, nil, func(w io.Writer) error {
		buffer := bufio.NewWriter(w)
		err := r.Rows(func(cells ...string) {
			for i := range cells {
				cells[i] = text.Line(cells[i])
			}
			_, _ = buffer.WriteString(strings.Join(cells, "\t") + "\n") // Flush reports it
		})
		return errors.Join(err, buffer.Flush())
	})
}

// printAnswer prints a result, or the name of the file that has it, and then the notes that go with it.
// Under --json standard output has the document in either case.
func (c *console) printAnswer(query app.Query, document any, notes []string, plain func(io.Writer) error) error {
	if query.Out != "" {
		plain = wrote(query.Out, "wrote "+text.Line(query.Out))
	}
	return c.print(document, func(w io.Writer) error {
		if err := plain(w); err != nil || len(notes) == 0 {
			return err
		}
		_, err := fmt.Fprintf(w, "\n%s\n", text.Lines(strings.Join(notes, "\n")))
		return err
	})
}

func heading(m app.ModelSummary) string {
	return fmt.Sprintf("%s, ensemble of %d", m.Method, m.Members)
}

// alignedRows is how many rows of a table are held to line up their columns.
const alignedRows = 10_000

// printLinks writes a table, with each link's evidence on lines below it.
func printLinks(w io.Writer, links iter.Seq2[app.Link, error], extras app.Extras) error {
	header := []string{"rank", "head", "relation", "tail", "lift", "probability", "spread", "votes", "score", "status"}
	align := strings.Join(shownCells(strings.Split("rlllrrrrrl", ""), extras), "")
	rows, evidence := [][]string{shownCells(header, extras)}, [][]string{nil}
	flush := func() error {
		var table strings.Builder
		_ = text.Columns(&table, align, rows) // a builder does not fail
		row := 0
		for line := range strings.Lines(table.String()) {
			for _, path := range evidence[row] {
				line += "        " + text.Line(path) + "\n"
			}
			if _, err := io.WriteString(w, line); err != nil {
				return err
			}
			row++
		}
		rows, evidence = rows[:0], evidence[:0]
		return nil
	}
	for l, err := range links {
		if err != nil {
			return err
		}
		rows, evidence = append(rows, shownCells(linkCells(l), extras)), append(evidence, l.Evidence)
		if len(rows) == alignedRows {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

func linkCells(l app.Link) []string {
	rank, lift, votes, score := "-", "-", "-", "-"
	if l.Rank > 0 {
		rank = strconv.Itoa(l.Rank)
	}
	if l.Lift != nil && l.Lift.Defined() {
		lift = fmt.Sprintf("%.1f", *l.Lift)
	}
	if l.Probability.Defined() { // a method without probabilities has no threshold either
		votes = fmt.Sprintf("%d/%d", l.Votes, l.Members)
	}
	if l.Score.Defined() {
		score = fmt.Sprintf("%.4g", l.Score)
	}
	return []string{
		rank, nameAndID(l.Head), l.Title, nameAndID(l.Tail), lift, significant(l.Probability), significant(l.Spread),
		votes, score, l.Status(),
	}
}

// shownCells leaves out the rank and the lift, unless the ranking has them.
func shownCells(cells []string, extras app.Extras) []string {
	const rank, lift = 0, 4
	if !extras.Lift {
		cells = slices.Delete(cells, lift, lift+1)
	}
	if !extras.Rank {
		cells = slices.Delete(cells, rank, rank+1)
	}
	return cells
}

func nameAndID(e record.Entity) string {
	if e.Label() == e.ID {
		return e.ID
	}
	return e.Name + " (" + e.ID + ")"
}

func printChains(w io.Writer, chains []app.Chain) error {
	rows := [][]string{{"reliability", "chain", "links"}}
	for _, chain := range chains {
		var nodes, links []string
		for _, node := range chain.Nodes {
			nodes = append(nodes, node.Label())
		}
		for _, link := range chain.Links {
			links = append(links, fmt.Sprintf("%s %.2f %s", link.Title, link.Probability, link.Status()))
		}
		rows = append(rows, []string{rounded(chain.Reliability), strings.Join(nodes, " > "), strings.Join(links, "; ")})
	}
	return text.Columns(w, "rll", rows)
}

// priorNote says at which class ratio probabilities hold.
func priorNote(p app.Prior) string {
	note := fmt.Sprintf("Probabilities hold at a ratio of 1 true pair to %s false", roundedRatio(p.Least))
	switch {
	case p.Least == 0 && p.Kind != "":
		return "There is no probability for " + p.Kind.WithoutLink() + ", as the model is not trained for that. " +
			"To train it, set protocol.split.kind: " + string(p.Kind) + "; that needs enough nodes with links."
	case p.Least == 0:
		return "Probabilities are not calibrated on validation rows, " +
			"so the class ratio at which they hold is not known."
	case p.Most >= 1.05*p.Least:
		note = fmt.Sprintf("Probabilities hold at ratios of 1 true pair to between %s and %s false, by relation",
			roundedRatio(p.Least), roundedRatio(p.Most))
	}
	switch {
	case p.Assumed && p.Estimated:
		note += " for " + p.Kind.WithoutLink() + ", as estimated from how many nodes have one link or none. " +
			"If such nodes are new, and have as many links as the others, set protocol.split.kind: " + string(p.Kind)
	case p.Assumed && p.Kind != "":
		note += " for " + p.Kind.WithoutLink() + ", if such nodes have as many links as the others"
	case p.Assumed:
		note += ": that of the pairs that are not known, if a fifth of the true links are among them"
	}
	return note + "."
}

func roundedRatio(ratio float64) string {
	if ratio < 100 {
		return fmt.Sprintf("%.3g", ratio)
	}
	return humanize.Comma(int64(math.Round(ratio)))
}

// rounded writes a number for a reader.
func rounded[N ~float64](n N) string {
	if !metrics.Number(n).Defined() {
		return "-"
	}
	return strconv.FormatFloat(float64(n), 'f', 3, 64)
}

// significant is rounded for a probability, which among many pairs may be small and still matter.
func significant(p metrics.Number) string {
	if p >= 0.00001 && p < 0.01 {
		return strconv.FormatFloat(float64(p), 'f', 1-int(math.Floor(math.Log10(float64(p)))), 64)
	}
	return rounded(p)
}
