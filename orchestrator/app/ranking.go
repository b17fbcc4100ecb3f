package app

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

// Ranking is a list of links or of chains, the best first unless the request gave the pairs.
type Ranking struct {
	ModelSummary
	// Links are put into words one by one, as there may be millions. It is nil for chains.
	Links  iter.Seq2[Link, error] `json:"-"`
	Extras Extras                 `json:"-"`
	Chains []Chain                `json:"chains,omitzero"`
	// Confirmed is set only if the request has Against.
	Confirmed []predict.Confirmations `json:"confirmed,omitzero"`
}

// Extras says which columns a ranking has beside the usual ones.
type Extras struct{ Rank, Lift, Evidence bool }

// Link is a prediction in the dataset's own words.
type Link struct {
	record.Link
	// Title is the relation as people are shown it.
	Title string `json:"-"`
	model.Verdict
	// Score stands for the verdict's, since a link that is unmatched has none.
	Score metrics.Number `json:"score"`
	Known bool           `json:"known"`
	// Refuted says that dataset.labels calls it false.
	Refuted bool `json:"refuted,omitempty"`
	// RestatedBy names the relations that restate this one and already join the pair.
	RestatedBy []string `json:"restated_by,omitempty"`
	// Confirmed is set only under --against.
	Confirmed *bool `json:"confirmed,omitempty"`
	// Unmatched says why the row has no verdict, as in "unknown head".
	Unmatched string `json:"unmatched,omitempty"`
	// NoProbability says why a row has a score alone.
	NoProbability string `json:"no_probability,omitempty"`
	// Rank is the place in the list of its head or its tail, from 1. These three are set only if they were asked for.
	Rank     int             `json:"rank,omitempty"`
	Lift     *metrics.Number `json:"lift,omitempty"`
	Evidence []string        `json:"evidence,omitzero"`
}

func describe(p *predict.Predictor, f predict.Prediction, reference *predict.Reference) Link {
	link := Link{
		Link: p.Link(f.Triple), Title: p.Relations[f.Relation].Display(), Verdict: f.Verdict, Score: metrics.Number(f.Score),
		Known: f.Known, Refuted: p.Refuted(f.Triple), RestatedBy: p.RestatedBy(f.Triple),
	}
	if kind := p.Untrained(f.Triple); kind != "" {
		link.NoProbability = "the model is not trained for " + kind.WithoutLink()
	}
	if reference != nil {
		link.Confirmed = new(reference.Has(f.Triple))
	}
	return link
}

func describeUnmatched(p *predict.Predictor, u predict.Unmatched) Link {
	none := metrics.Undefined()
	return Link{
		Link: u.Link, Title: p.Titles().Display(u.Relation), Verdict: model.Verdict{Probability: none, Spread: none},
		Score: none, Unmatched: u.Status,
	}
}

// Status says in words whether the link is new.
func (l Link) Status() string {
	switch {
	case l.Unmatched != "":
		return l.Unmatched
	case l.Refuted:
		return "labelled false"
	case l.NoProbability != "":
		return "no probability: " + l.NoProbability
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

// chosen keeps those of a rank, a lift and the evidence that a ranking has.
func (e Extras) chosen(rank, lift, evidence string) (cells []string) {
	if e.Rank {
		cells = append(cells, rank)
	}
	if e.Lift {
		cells = append(cells, lift)
	}
	if e.Evidence {
		cells = append(cells, evidence)
	}
	return cells
}

// evidenceSeparator parts the paths in one cell.
const evidenceSeparator = " | "

func (l Link) cells(extras Extras) []string {
	var votes, members, rank, lift string
	if l.Unmatched == "" {
		votes, members, rank = strconv.Itoa(l.Votes), strconv.Itoa(l.Members), strconv.Itoa(l.Rank)
	} else {
		l.Head.ID, l.Tail.ID = text.Cell(l.Head.ID), text.Cell(l.Tail.ID) // they may be any text
	}
	if l.Lift != nil {
		lift = exact(*l.Lift)
	}
	return append([]string{
		l.Head.ID, text.Cell(l.Head.Name), l.Relation, l.Tail.ID, text.Cell(l.Tail.Name),
		exact(l.Probability), exact(l.Spread), votes, members, exact(l.Score), l.Status(),
	}, extras.chosen(rank, lift, text.Cell(strings.Join(l.Evidence, evidenceSeparator)))...)
}

func (l Link) attributes() map[string]any {
	attributes := map[string]any{"probability": l.Probability, "score": l.Score, "votes": l.Votes, "status": l.Status()}
	if l.Rank > 0 {
		attributes["rank"] = l.Rank
	}
	if l.Lift != nil {
		attributes["lift"] = *l.Lift
	}
	if l.Evidence != nil {
		attributes["evidence"] = strings.Join(l.Evidence, evidenceSeparator)
	}
	return attributes
}

func (r *Ranking) listing() listing {
	return listing{
		rows: func(add func(...string)) error {
			add(slices.Concat(linkHeader, r.Extras.chosen("rank", "lift", "evidence"))...)
			for link, err := range r.Links {
				if err != nil {
					return err
				}
				add(link.cells(r.Extras)...)
			}
			return nil
		},
		network: func(add export.AddEdge) error {
			for link, err := range r.Links {
				if err != nil {
					return err
				}
				if link.Unmatched == "" {
					add(link.Link, link.attributes())
				}
			}
			return nil
		},
	}
}
