package model

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// ListsRules reports whether some extractor can list the rules that it has learned.
func (m Method) ListsRules() bool {
	return slices.ContainsFunc(m.Extractors, func(s Step) bool { return s.Has(wire.Rules) })
}

// Rules asks each extractor that has rules for its most confident ones for a relation.
func (m *Model) Rules(ctx context.Context, relation int32, limit int) (rules []sdk.Rule, _ error) {
	for i, s := range m.Extractors {
		if !s.Has(wire.Rules) || m.Ignores(i) {
			continue
		}
		query := m.query(s, m.Parts[0].Extractors[i].Fits[0], "", "")
		query.Relation, query.Limit = relation, int32(min(limit, math.MaxInt32))
		e, err := m.explain(ctx, s, query)
		if err != nil {
			return nil, err
		}
		for _, rule := range e.Rules {
			rule.Text = m.FeatureName(i, rule.Text)
			rules = append(rules, rule)
		}
	}
	return rules, nil
}
