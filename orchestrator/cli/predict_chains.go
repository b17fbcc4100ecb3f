package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

type predictedChain struct {
	Reliability float64         `json:"reliability"`
	Nodes       []record.Entity `json:"nodes"`
	Links       []predictedLink `json:"links"`
}

func (q *question) chainQuery(o predictOptions) (query predict.ChainQuery, err error) {
	query = predict.ChainQuery{Beam: o.beam, Top: o.top}
	if query.Path, err = q.ParsePath(o.path); err != nil {
		return query, err
	}
	if o.closing != "" {
		closing, err := q.ParsePath(o.closing)
		if err != nil {
			return query, err
		} else if len(closing) != 1 {
			return query, problem.New("--closing is one relation, not %q", o.closing)
		}
		query.Closing = &closing[0]
	}
	if q.head != nil {
		query.Heads = []int32{*q.head}
	}
	return query, q.CheckChains(&query)
}

func (q *question) predictChains(ctx context.Context, o predictOptions) error {
	query, err := q.chainQuery(o)
	if err != nil {
		return err
	}
	reference, err := q.ReadReference(ctx, o.against, query.Relations())
	if err != nil {
		return err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return err
	}
	if err := q.needProbabilities(predictor, "--path"); err != nil {
		return err
	}
	found, err := predictor.Chains(ctx, query)
	if err != nil {
		return err
	}
	chains := make([]predictedChain, len(found))
	for i, chain := range found {
		chains[i].Reliability = chain.Reliability
		for _, node := range chain.Nodes {
			chains[i].Nodes = append(chains[i].Nodes, q.Entity(node))
		}
		for _, link := range chain.Links {
			chains[i].Links = append(chains[i].Links, describe(predictor, link, reference))
		}
	}
	return q.answerPrediction(predictor, reference, predictResult{Chains: chains}, chainListing(chains), func(w io.Writer) error { return printChains(w, chains) })
}

// chainListing has a row for each link of each chain.
func chainListing(chains []predictedChain) listing {
	return listing{
		rows: func(add func(...string)) error {
			add(append([]string{"chain", "reliability"}, linkHeader...)...)
			for i, chain := range chains {
				for _, link := range chain.Links {
					add(append([]string{strconv.Itoa(i + 1), exact(chain.Reliability)}, link.cells()...)...)
				}
			}
			return nil
		},
		network: func() *export.Network {
			network, added := export.NewNetwork(), map[record.Link]bool{}
			for _, chain := range chains {
				for _, link := range chain.Links {
					if !added[link.Link] {
						added[link.Link] = true
						link.addTo(network)
					}
				}
			}
			return network
		},
	}
}

func printChains(w io.Writer, chains []predictedChain) error {
	rows := [][]string{{"reliability", "chain", "links"}}
	for _, chain := range chains {
		var nodes, links []string
		for _, node := range chain.Nodes {
			nodes = append(nodes, node.Label())
		}
		for _, link := range chain.Links {
			links = append(links, fmt.Sprintf("%s %.2f %s", link.Relation, link.Probability, link.status()))
		}
		rows = append(rows, []string{rounded(chain.Reliability), strings.Join(nodes, " > "), strings.Join(links, "; ")})
	}
	return text.Columns(w, "rll", rows)
}
