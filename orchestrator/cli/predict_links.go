package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// predictedLink is a finding in the dataset's own words.
type predictedLink struct {
	record.Link
	ensemble.Verdict
	Known bool `json:"known"`
	// Refuted says that dataset.labels calls it false.
	Refuted bool `json:"refuted,omitempty"`
	// RestatedBy names the relations that restate this one and already join the pair.
	RestatedBy []string `json:"restated_by,omitempty"`
	// Confirmed is set only under --against.
	Confirmed *bool `json:"confirmed,omitempty"`
}

func (q *question) describe(f discover.Finding, witness *discover.Witness) predictedLink {
	link := predictedLink{Link: q.Link(f.Triple), Verdict: f.Verdict, Known: f.Known}
	isTrue, labelled := protocol.LabelOf(q.Dataset, f.Triple)
	link.Refuted = labelled && !isTrue
	link.RestatedBy = protocol.RestatedBy(q.Dataset, q.Cell.Protocol)(f.Triple)
	if witness != nil {
		link.Confirmed = new(witness.Hear(f))
	}
	return link
}

func (l predictedLink) status() string {
	switch {
	case l.Refuted:
		return "labelled false"
	case !l.Known && l.RestatedBy != nil:
		return "restated by " + strings.Join(l.RestatedBy, ", ")
	case !l.Known && l.Confirmed != nil && *l.Confirmed:
		return "new, confirmed"
	}
	return novelty(l.Known)
}

// shownVotes has none for a method without a threshold, which has no probability either.
func (l predictedLink) shownVotes() string {
	if !l.Probability.Defined() {
		return rounded(l.Probability)
	}
	return fmt.Sprintf("%d/%d", l.Votes, l.Members)
}

var linkHeader = []string{"head", "head_name", "relation", "tail", "tail_name", "probability", "spread", "votes", "members", "score", "status"}

func (l predictedLink) cells() []string {
	return []string{
		l.Head.ID, text.Cell(l.Head.Name), l.Relation, l.Tail.ID, text.Cell(l.Tail.Name),
		exact(l.Probability), exact(l.Spread), strconv.Itoa(l.Votes), strconv.Itoa(l.Members), exact(l.Score), l.status(),
	}
}

func (l predictedLink) addTo(network *export.Network) {
	network.Add(l.Link, map[string]any{"probability": l.Probability, "score": l.Score, "votes": l.Votes, "status": l.status()})
}

// finder finds the links that the flags ask for, once there is a panel.
type finder func(*discover.Panel) ([]discover.Finding, error)

func (q *question) finder(ctx context.Context, o predictOptions) (finder, error) {
	sieve := o.sieve
	sieve.Top = o.top
	var pairs sdk.Triples
	var scope discover.Scope
	var err error
	switch {
	case o.pairs != "":
		pairs, err = q.ReadPairs(ctx, o.pairs, q.relations)
	case q.head != nil && q.tail != nil:
		var pair sdk.Triple
		pair, err = q.pair()
		pairs.Append(pair)
	case q.head != nil:
		scope, err = q.Around(*q.head, false, q.relations)
	case q.tail != nil:
		scope, err = q.Around(*q.tail, true, q.relations)
	default:
		scope, err = q.Everything(q.relations)
	}
	if scope != nil {
		return func(p *discover.Panel) ([]discover.Finding, error) { return p.Best(ctx, scope, sieve) }, err
	}
	if sieve.Known = true; !o.topGiven {
		sieve.Top = 0
	}
	return func(p *discover.Panel) ([]discover.Finding, error) {
		findings, err := p.Rate(ctx, pairs)
		return sieve.Apply(findings), err
	}, err
}

func (q *question) predictLinks(ctx context.Context, o predictOptions) error {
	find, err := q.finder(ctx, o)
	if err != nil {
		return err
	}
	witness, err := q.ReadWitness(ctx, o.against, q.relations)
	if err != nil {
		return err
	}
	panel, err := q.panel(ctx)
	if err != nil {
		return err
	}
	if o.sieve.MinVotes > 0 || o.sieve.MinProbability > 0 {
		if err := q.needProbabilities(panel, "a least vote or probability"); err != nil {
			return err
		}
	}
	findings, err := find(panel)
	if err != nil {
		return err
	}
	return q.answerLinks(panel, findings, witness)
}

func (q *question) answerLinks(panel *discover.Panel, findings []discover.Finding, witness *discover.Witness) error {
	links := make([]predictedLink, len(findings))
	for i, f := range findings {
		links[i] = q.describe(f, witness)
	}
	file := listing{
		rows: func(add func(...string)) error {
			add(linkHeader...)
			for _, link := range links {
				add(link.cells()...)
			}
			return nil
		},
		network: func() *export.Network {
			network := export.NewNetwork()
			for _, link := range links {
				link.addTo(network)
			}
			return network
		},
	}
	return q.answerPrediction(panel, witness, "predictions", links, file, func(w io.Writer) error { return printLinks(w, links) })
}

// answerPrediction adds what all predictions say beside their items: who made them, at which class
// ratio their probabilities hold, and what an outside source confirms.
func (q *question) answerPrediction(panel *discover.Panel, witness *discover.Witness, key string, items any, file listing, plain func(io.Writer) error) error {
	ratio := panel.Ratio(q.relations[0])
	document := map[string]any{"method": panel.Cell.Method, "members": len(panel.Members), "ratio": ratio, key: items}
	notes := []string{q.ratiosNote(panel)}
	if witness != nil {
		document["confirmed"] = witness.Counts
		for _, c := range witness.Counts {
			notes = append(notes, fmt.Sprintf("%s: %d of %s confirmed", c.Relation, c.Confirmed, text.Count(c.New, "new link")))
		}
	}
	return q.answer(document, file, notes, func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, "%s\n\n", text.Line(heading(panel)))
		return plain(w)
	})
}

func printLinks(w io.Writer, links []predictedLink) error {
	rows := [][]string{{"head", "relation", "tail", "probability", "spread", "votes", "score", ""}}
	for _, l := range links {
		rows = append(rows, []string{
			nameAndID(l.Head), l.Relation, nameAndID(l.Tail), rounded(l.Probability), rounded(l.Spread),
			l.shownVotes(), fmt.Sprintf("%.4g", l.Score), l.status(),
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
