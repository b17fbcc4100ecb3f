package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

func (c *console) printRanking(query app.Query, r *app.Ranking) error {
	notes := []string{priorNote(r.Prior)}
	for _, count := range r.Confirmed {
		links := text.Count(count.New, "new link")
		notes = append(notes, fmt.Sprintf("%s: %d of %s confirmed", count.Relation, count.Confirmed, links))
	}
	return c.printAnswer(query, r, notes, func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, "%s\n\n", text.Line(heading(r.ModelSummary)))
		if r.Chains != nil {
			return printChains(w, r.Chains)
		}
		return printLinks(w, r.Links)
	})
}

// printCleaning writes the rows as tab-separated lines that a terminal only shows.
func (c *console) printCleaning(query app.Query, r *app.Cleaning) error {
	c.app.Notef("%s: kept %d of %s. %s",
		heading(r.ModelSummary), r.Kept, text.Count(r.Kept+r.Dropped, "edge"), priorNote(r.Prior))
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
		plain = line("wrote " + text.Line(query.Out))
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

func printLinks(w io.Writer, links []app.Link) error {
	rows := [][]string{{"head", "relation", "tail", "probability", "spread", "votes", "score", "status"}}
	for _, l := range links {
		votes := "-" // a method without probabilities has no threshold either
		if l.Probability.Defined() {
			votes = fmt.Sprintf("%d/%d", l.Votes, l.Members)
		}
		rows = append(rows, []string{
			nameAndID(l.Head), l.Relation, nameAndID(l.Tail), rounded(l.Probability), rounded(l.Spread),
			votes, fmt.Sprintf("%.4g", l.Score), l.Status(),
		})
	}
	return text.Columns(w, "lllrrrrl", rows)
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
			links = append(links, fmt.Sprintf("%s %.2f %s", link.Relation, link.Probability, link.Status()))
		}
		rows = append(rows, []string{rounded(chain.Reliability), strings.Join(nodes, " > "), strings.Join(links, "; ")})
	}
	return text.Columns(w, "rll", rows)
}

// priorNote says at which class ratio probabilities hold.
func priorNote(p app.Prior) string {
	note := fmt.Sprintf("Probabilities hold at a ratio of 1 true pair to %s false", roundedRatio(p.Least))
	switch {
	case p.Least == 0:
		return "Probabilities are not calibrated on validation rows, " +
			"so the class ratio at which they hold is not known."
	case p.Most >= 1.05*p.Least:
		note = fmt.Sprintf("Probabilities hold at ratios of 1 true pair to between %s and %s false, by relation",
			roundedRatio(p.Least), roundedRatio(p.Most))
	}
	if p.Assumed {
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
