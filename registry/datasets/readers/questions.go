package readers

import (
	"context"
	"sync"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// rulesVersion marks the datasets that have passed the questions.
const rulesVersion = 1

// inquiry sets the graph that was read against what else its files say.
type inquiry struct {
	*builder
	graph *datasets.Dataset
	// degrees is counted at its first use, which most files never cause.
	degrees func() []int32
}

// questions are asked of each file in this order, since a misread line or mark misleads the later ones.
// Each gives nil where the file and the graph agree, and otherwise the file's Ask.
var questions = []func(*inquiry, context.Context, *input) error{
	withGraphStats((*formats.File).AskFirstLine),
	withGraphStats((*formats.File).AskRoles),
	withGraphStats((*formats.File).AskMissing),
	(*inquiry).askIdentity,
	withGraphStats((*formats.File).AskNumbering),
	(*inquiry).askSharedNumber,
	withGraphStats((*formats.File).AskDenials),
	(*inquiry).askThreshold,
	withGraphStats((*formats.File).AskFurtherEnds),
	(*inquiry).askSource,
	(*inquiry).askSharedRelation,
	(*inquiry).askListedNodes,
	(*inquiry).askDirection,
}

// withGraphStats asks one of a table's own questions, and keeps the notes that it makes.
func withGraphStats(
	question func(*formats.File, formats.GraphStats) error,
) func(*inquiry, context.Context, *input) error {
	return func(q *inquiry, _ context.Context, in *input) error {
		noted := len(in.Notes)
		err := question(in.File, graphStats{q, in})
		q.notes = append(q.notes, in.Notes[noted:]...)
		return err
	}
}

func (q *inquiry) askThreshold(_ context.Context, in *input) error {
	if q.MinWeight > 0 {
		return nil
	}
	return in.AskThreshold()
}

// asksAbout is false for earlier runs and the catalogue's files, which have their answers.
func (b *builder) asksAbout(in *input) bool {
	return in.Key != "" && in.Settings.Catalogue == "" && !b.EarlierRules
}

// ask stops at the first disagreement.
func (b *builder) ask(ctx context.Context, d *datasets.Dataset) error {
	q := &inquiry{builder: b, graph: d, degrees: sync.OnceValue(func() []int32 { return degreesOf(d) })}
	for _, question := range questions {
		for _, in := range b.inputs {
			if !b.asksAbout(in) {
				continue
			}
			if err := question(q, ctx, in); err != nil {
				return err
			}
		}
	}
	return nil
}
