package predict

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Rules lists the most confident rules for a relation. A rule's figures are its means over the members that list it.
func (p *Predictor) Rules(ctx context.Context, relation int32, count int) ([]graph.Rule, error) {
	lists := make([][]graph.Rule, len(p.Members))
	err := p.EachMember(ctx, func(ctx context.Context, i int, m *model.Model) (err error) {
		// Members list more than is shown, so that a rule's means seldom lack one of them.
		lists[i], err = m.Rules(ctx, relation, max(count, 10*TopPatterns))
		return err
	})
	rules := meanRules(slices.Concat(lists...))
	return rules[:min(len(rules), count)], err
}

func meanRules(all []graph.Rule) (rules []graph.Rule) {
	byText := map[string][]graph.Rule{}
	for _, rule := range all {
		byText[rule.Text] = append(byText[rule.Text], rule)
	}
	for text, copies := range byText {
		sum, n := graph.Rule{}, float64(len(copies))
		for _, rule := range copies {
			sum.Confidence += rule.Confidence
			sum.Correct += rule.Correct
			sum.Predicted += rule.Predicted
		}
		rules = append(rules,
			graph.Rule{Text: text, Confidence: sum.Confidence / n, Correct: sum.Correct / n, Predicted: sum.Predicted / n})
	}
	slices.SortFunc(rules, func(a, b graph.Rule) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(a.Text, b.Text))
	})
	return rules
}
