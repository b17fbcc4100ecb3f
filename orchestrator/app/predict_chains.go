package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

// Chain is a path of links, whose reliability is the product of their probabilities.
type Chain struct {
	Reliability float64         `json:"reliability"`
	Nodes       []record.Entity `json:"nodes"`
	Links       []Link          `json:"links"`
}

func (q *query) chainQuery(r PredictRequest) (search predict.ChainQuery, err error) {
	search = predict.ChainQuery{Beam: r.Beam, Top: r.Query.Top}
	search.Path, err = q.domain.ParsePath(r.Path)
	if err != nil {
		return search, err
	}
	if r.Closing != "" {
		closing, err := q.domain.ParsePath(r.Closing)
		if err != nil {
			return search, err
		}
		if len(closing) != 1 {
			return search, problem.New("--closing is one relation, not %q", r.Closing)
		}
		search.Closing = &closing[0]
	}
	search.Heads = slices.Sorted(slices.Values(q.heads.Nodes))
	q.noteUnmatched(q.heads.Unmatched)
	return search, q.domain.CheckChains(&search)
}

func (q *query) predictChains(ctx context.Context, r PredictRequest) (PredictResult, error) {
	search, err := q.chainQuery(r)
	if err != nil {
		return PredictResult{}, err
	}
	reference, err := q.domain.ReadReference(ctx, r.Against, search.Relations())
	if err != nil {
		return PredictResult{}, err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return PredictResult{}, err
	}
	if err := needProbabilities(predictor, "--path"); err != nil {
		return PredictResult{}, err
	}
	found, err := predictor.Chains(ctx, search)
	if err != nil {
		return PredictResult{}, err
	}
	chains := make([]Chain, len(found))
	for i, chain := range found {
		chains[i].Reliability = chain.Reliability
		for _, node := range chain.Nodes {
			chains[i].Nodes = append(chains[i].Nodes, q.domain.Entity(node))
		}
		for _, link := range chain.Links {
			reference.Count(link)
			chains[i].Links = append(chains[i].Links, describe(predictor, link, reference))
		}
	}
	result := &Ranking{ModelSummary: q.summary(predictor), Chains: chains}
	if reference != nil {
		result.Confirmed = reference.Counts
	}
	return PredictResult{Ranking: result}, q.write(chainListing(chains))
}

// chainListing has a row for each link of each chain.
func chainListing(chains []Chain) listing {
	return listing{
		rows: func(add func(...string)) error {
			add(append([]string{"chain", "reliability"}, linkHeader...)...)
			for i, chain := range chains {
				for _, link := range chain.Links {
					add(append([]string{strconv.Itoa(i + 1), exact(chain.Reliability)}, link.cells(Extras{})...)...)
				}
			}
			return nil
		},
		network: func(add export.AddEdge) error {
			added := map[record.Link]bool{}
			for _, chain := range chains {
				for _, link := range chain.Links {
					if !added[link.Link] {
						added[link.Link] = true
						add(link.Link, link.attributes())
					}
				}
			}
			return nil
		},
	}
}
