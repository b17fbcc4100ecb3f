package readers

import (
	"context"

	"github.com/linklab/linklab/registry/datasets"
)

// rulesVersion marks the datasets that have passed the questions.
const rulesVersion = 1

// inquiry sets the graph that was read against what else its files say.
type inquiry struct {
	*builder
	graph *datasets.Dataset
}

// questions are asked of each file in this order, since a misread line or mark misleads the later ones.
// Each gives nil where the file and the graph agree, and otherwise the file's Ask.
var questions = []func(*inquiry, context.Context, *input) error{
	(*inquiry).askSource,
	(*inquiry).askDirection,
}

// ask stops at the first disagreement. Earlier runs and the catalogue's files have their answers.
func (b *builder) ask(ctx context.Context, d *datasets.Dataset) error {
	q := &inquiry{builder: b, graph: d}
	for _, question := range questions {
		for _, in := range b.inputs {
			if in.Key == "" || in.Settings.Catalogue != "" || b.EarlierRules {
				continue
			}
			if err := question(q, ctx, in); err != nil {
				return err
			}
		}
	}
	return nil
}
