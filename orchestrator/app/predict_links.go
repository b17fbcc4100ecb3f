package app

import (
	"context"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Ranking is a list of links or of chains, the likeliest first unless the request gave the pairs.
type Ranking struct {
	ModelSummary
	Links  []Link  `json:"predictions,omitzero"`
	Chains []Chain `json:"chains,omitzero"`
	// Confirmed is set only if the request has Against.
	Confirmed []predict.Confirmations `json:"confirmed,omitzero"`
}

// Link is a prediction in the dataset's own words.
type Link struct {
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

func describe(p *predict.Predictor, f predict.Prediction, reference *predict.Reference) Link {
	link := Link{Link: p.Link(f.Triple), Verdict: f.Verdict, Known: f.Known, RestatedBy: p.RestatedBy(f.Triple)}
	link.Refuted = p.Refuted(f.Triple)
	if reference != nil {
		link.Confirmed = new(reference.Confirm(f))
	}
	return link
}

// Status says in words whether the link is new.
func (l Link) Status() string {
	switch {
	case l.Refuted:
		return "labelled false"
	case !l.Known && l.RestatedBy == nil && l.Confirmed != nil && *l.Confirmed:
		return "new, confirmed"
	}
	return Novelty(l.Known, l.RestatedBy)
}

// Novelty says in words whether the dataset has a link.
func Novelty(known bool, restatedBy []string) string {
	switch {
	case known:
		return "known"
	case restatedBy != nil:
		return "restated by " + strings.Join(restatedBy, ", ")
	}
	return "new"
}

var linkHeader = []string{
	"head", "head_name", "relation", "tail", "tail_name", "probability", "spread", "votes", "members", "score", "status",
}

func (l Link) cells() []string {
	return []string{
		l.Head.ID, text.Cell(l.Head.Name), l.Relation, l.Tail.ID, text.Cell(l.Tail.Name),
		exact(l.Probability), exact(l.Spread), strconv.Itoa(l.Votes), strconv.Itoa(l.Members),
		exact(l.Score), l.Status(),
	}
}

func (l Link) addTo(network *export.Network) {
	network.Add(l.Link, map[string]any{
		"probability": l.Probability, "score": l.Score, "votes": l.Votes, "status": l.Status(),
	})
}

// finder finds the links that a request asks for, once there is a predictor.
type finder func(*predict.Predictor) ([]predict.Prediction, error)

func (q *query) finder(ctx context.Context, r PredictRequest) (finder, error) {
	filter := predict.Filter{Top: r.Query.Top, Known: r.Known, MinVotes: r.MinVotes, MinProbability: r.MinProbability}
	var pairs graph.Triples
	var scope predict.Scope
	var err error
	switch {
	case r.Pairs != "":
		pairs, err = q.domain.ReadPairs(ctx, r.Pairs, q.relations)
	case q.head != nil && q.tail != nil:
		var pair graph.Triple
		pair, err = q.pair()
		pairs.Append(pair)
	case q.head != nil:
		scope, err = q.domain.Around(*q.head, false, q.relations)
	case q.tail != nil:
		scope, err = q.domain.Around(*q.tail, true, q.relations)
	default:
		scope, err = q.domain.Everything(q.relations)
	}
	if scope != nil {
		return func(p *predict.Predictor) ([]predict.Prediction, error) { return p.Best(ctx, scope, filter) }, err
	}
	filter.Known = true
	if !r.gave("top") {
		filter.Top = 0
	}
	return func(p *predict.Predictor) ([]predict.Prediction, error) {
		predictions, err := p.Rate(ctx, pairs)
		return filter.Apply(predictions), err
	}, err
}

func (q *query) predictLinks(ctx context.Context, r PredictRequest) (PredictResult, error) {
	find, err := q.finder(ctx, r)
	if err != nil {
		return PredictResult{}, err
	}
	reference, err := q.domain.ReadReference(ctx, r.Against, q.relations)
	if err != nil {
		return PredictResult{}, err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return PredictResult{}, err
	}
	if r.MinVotes > 0 || r.MinProbability > 0 {
		if err := needProbabilities(predictor, "a least vote or probability"); err != nil {
			return PredictResult{}, err
		}
	}
	predictions, err := find(predictor)
	if err != nil {
		return PredictResult{}, err
	}
	return q.rankLinks(predictor, predictions, reference)
}

func (q *query) rankLinks(
	p *predict.Predictor, predictions []predict.Prediction, reference *predict.Reference,
) (PredictResult, error) {
	result := &Ranking{ModelSummary: q.summary(p), Links: make([]Link, len(predictions))}
	for i, prediction := range predictions {
		result.Links[i] = describe(p, prediction, reference)
	}
	if reference != nil {
		result.Confirmed = reference.Counts
	}
	return PredictResult{Ranking: result}, q.write(linkListing(result.Links))
}

func linkListing(links []Link) listing {
	return listing{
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
}
