package rules

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// miner finds the rules of one fit.
type miner struct {
	*Params
	*adjacency
	fit       *sdk.ExtractorFit
	targets   []int32
	maxLength int
}

// stages is the number of steps of a fit that report progress.
const stages = 3

// The purposes of random numbers.
const (
	sampleStream = iota
	startStream
	validStream
)

func newMiner(p *Params, fit *sdk.ExtractorFit) (*miner, error) {
	m := &miner{Params: p, adjacency: newAdjacency(fit.Graph, p.Hub), fit: fit, targets: relations.Predicted(fit)}
	m.maxLength = p.MaxLength
	if p.MaxLength == 0 {
		m.maxLength = min(m.affordableLength(), m.room())
	}
	if m.maxLength > m.room() {
		return nil, problem.New("rules: with %d relations, max_length is at most %d", len(m.Relations), m.room())
	}
	return m, nil
}

// affordableLength is 3, or more on a graph so sparse that a node has few paths of that length.
func (a *adjacency) affordableLength() int {
	const mostWalks = 50_000
	walks, length := a.meanWalks(), 3
	for length < longest && walks[length+1] <= mostWalks {
		length++
	}
	return length
}

func forward(relation int32) label { return relations.Forward(relation) }

// counts has the distinct pairs that a rule predicts, and how many of them are edges.
type counts struct{ correct, predicted float32 }

func countsOf(correct, predicted int) counts { return counts{float32(correct), float32(predicted)} }

// confidence is the share of correct pairs, had there been some more wrong ones.
func (c counts) confidence(smoothing float32) float32 { return c.correct / (c.predicted + smoothing) }

// keepBest drops the rules of too low a confidence, and of the others keeps those that are often right and seldom
// wrong. Of equal ones it keeps the first.
func keepBest[Rule any](p *Params, rules []Rule, most int, countsOf func(Rule) counts) []Rule {
	smoothing := float32(p.Smoothing)
	rules = slices.DeleteFunc(rules, func(rule Rule) bool {
		return countsOf(rule).confidence(smoothing) < float32(p.MinConfidence)
	})
	if len(rules) <= most {
		return rules
	}
	worth := func(rule Rule) float32 {
		c := countsOf(rule)
		return c.correct * c.confidence(smoothing)
	}
	worths := make([]float32, len(rules))
	for i, rule := range rules {
		worths[i] = worth(rule)
	}
	slices.Sort(worths)
	least := worths[len(rules)-most]
	ties := 0
	for _, w := range worths[len(rules)-most:] {
		ties += number.OneIf(w == least)
	}
	return slices.DeleteFunc(rules, func(rule Rule) bool {
		order := cmp.Compare(worth(rule), least)
		ties -= number.OneIf(order == 0)
		return order < 0 || order == 0 && ties < 0
	})
}
