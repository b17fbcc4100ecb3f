package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// predictedLink is a finding in the dataset's own words.
type predictedLink struct {
	record.Link
	model.Verdict
	Known bool `json:"known"`
	// Refuted says that dataset.labels calls it false.
	Refuted bool `json:"refuted,omitempty"`
	// RestatedBy names the relations that restate this one and already join the pair.
	RestatedBy []string `json:"restated_by,omitempty"`
	// Confirmed is set only under --against.
	Confirmed *bool `json:"confirmed,omitempty"`
}

func describe(p *predict.Predictor, f predict.Prediction, reference *predict.Reference) predictedLink {
	link := predictedLink{Link: p.Link(f.Triple), Verdict: f.Verdict, Known: f.Known, RestatedBy: p.RestatedBy(f.Triple)}
	isTrue, labelled := protocol.LabelOf(p.Dataset, f.Triple)
	link.Refuted = labelled && !isTrue
	if reference != nil {
		link.Confirmed = new(reference.Confirm(f))
	}
	return link
}

func (l predictedLink) status() string {
	switch {
	case l.Refuted:
		return "labelled false"
	case !l.Known && l.RestatedBy == nil && l.Confirmed != nil && *l.Confirmed:
		return "new, confirmed"
	}
	return novelty(l.Known, l.RestatedBy)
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

// finder finds the links that the flags ask for, once there is a predictor.
type finder func(*predict.Predictor) ([]predict.Prediction, error)

func (q *question) finder(ctx context.Context, o predictOptions) (finder, error) {
	filter := o.filter
	filter.Top = o.top
	var pairs sdk.Triples
	var scope predict.Scope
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
		return func(p *predict.Predictor) ([]predict.Prediction, error) { return p.Best(ctx, scope, filter) }, err
	}
	if filter.Known = true; !o.topGiven {
		filter.Top = 0
	}
	return func(p *predict.Predictor) ([]predict.Prediction, error) {
		findings, err := p.Rate(ctx, pairs)
		return filter.Apply(findings), err
	}, err
}

func (q *question) predictLinks(ctx context.Context, o predictOptions) error {
	find, err := q.finder(ctx, o)
	if err != nil {
		return err
	}
	reference, err := q.ReadReference(ctx, o.against, q.relations)
	if err != nil {
		return err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return err
	}
	if o.filter.MinVotes > 0 || o.filter.MinProbability > 0 {
		if err := q.needProbabilities(predictor, "a least vote or probability"); err != nil {
			return err
		}
	}
	findings, err := find(predictor)
	if err != nil {
		return err
	}
	return q.answerLinks(predictor, findings, reference)
}

func (q *question) answerLinks(predictor *predict.Predictor, findings []predict.Prediction, reference *predict.Reference) error {
	links := make([]predictedLink, len(findings))
	for i, f := range findings {
		links[i] = describe(predictor, f, reference)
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
	return q.answerPrediction(predictor, reference, predictResult{Predictions: links}, file, func(w io.Writer) error { return printLinks(w, links) })
}

// modelSummary says who made a prediction, and at which class ratio its first relation's probabilities hold.
type modelSummary struct {
	Method  string  `json:"method"`
	Members int     `json:"members"`
	Ratio   float64 `json:"ratio"`
}

func (q *question) summary(p *predict.Predictor) modelSummary {
	return modelSummary{p.Name, len(p.Members), p.Ratio(q.relations[0])}
}

// predictResult is what predict gives under --json: links or chains.
type predictResult struct {
	modelSummary
	Predictions []predictedLink         `json:"predictions,omitzero"`
	Chains      []predictedChain        `json:"chains,omitzero"`
	Confirmed   []predict.Confirmations `json:"confirmed,omitzero"`
}

// answerPrediction adds what all predictions say beside their items: who made them, at which class
// ratio their probabilities hold, and what an outside source confirms.
func (q *question) answerPrediction(
	predictor *predict.Predictor, reference *predict.Reference, document predictResult, file listing, plain func(io.Writer) error,
) error {
	document.modelSummary = q.summary(predictor)
	notes := []string{q.ratioNote(predictor, q.relations...)}
	if reference != nil {
		document.Confirmed = reference.Counts
		for _, c := range reference.Counts {
			notes = append(notes, fmt.Sprintf("%s: %d of %s confirmed", c.Relation, c.Confirmed, text.Count(c.New, "new link")))
		}
	}
	return q.answer(document, file, notes, func(w io.Writer) error {
		_, _ = fmt.Fprintf(w, "%s\n\n", text.Line(heading(predictor)))
		return plain(w)
	})
}

func printLinks(w io.Writer, links []predictedLink) error {
	rows := [][]string{{"head", "relation", "tail", "probability", "spread", "votes", "score", "status"}}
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
