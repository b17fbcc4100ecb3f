// Package linkmatrix is what the extractors that complete a relation's matrix of links from the similarities of its
// heads and of its tails have in common: everything but the completion.
package linkmatrix

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Params, embedded in an extractor's own, gives it Score, Transform and Explain.
type Params struct {
	Head      string  `json:"head,omitempty" jsonschema:"format=table" jsonschema_description:"The similarity or the attributes of the heads. Default: the table that has most of them."`
	Tail      string  `json:"tail,omitempty" jsonschema:"format=table" jsonschema_description:"The same for the tails."`
	Neighbors int     `json:"neighbors" jsonschema:"minimum=0,maximum=1000" jsonschema_description:"How many of its most similar nodes stand in for a node without links."`
	Decay     float32 `json:"decay" jsonschema:"minimum=0,maximum=1" jsonschema_description:"Each of those counts as its similarity, times this factor once for each that is nearer."`

	unknown float32
}

// Space has the params that say how a node without links borrows from similar ones.
var Space = sdk.Space{"neighbors": sdk.LogRange(2, 20), "decay": sdk.Range(0.3, 1)}

// Defaults are those of a method that gives the score unknown to a node with neither a link nor a similarity.
func Defaults(unknown float32) Params { return Params{Neighbors: 5, Decay: 0.7, unknown: unknown} }

// Method completes a matrix of links.
type Method interface {
	// Complete gives a score for each head and tail.
	Complete(ctx context.Context, team *parallel.Team, heads, tails *Side) (kernel.View, error)
	// Shrink is the score of a pair that is a link only some share as often as one with the given score.
	Shrink(score, share float32) float32
	// Floats is the most numbers that Complete holds at a time.
	Floats(heads, tails, threads int64) int64
}

// FitEach is the Fit of a method: it completes the matrix of each predicted relation. The method must declare
// that it uses tables and the training rows, which only tell it those relations.
func (p *Params) FitEach(ctx context.Context, fit *sdk.ExtractorFit, name string, method Method) error {
	edgeweights.NoteIgnored(fit, name)
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	for _, relation := range relations.Predicted(fit) {
		heads, tails, err := p.sidesOf(fit.Graph, fit.Tables, relation)
		if err != nil {
			return err
		}
		if len(heads.Nodes) == 0 {
			continue
		}
		r := fit.Graph.Relations[relation]
		need := memory(method, len(heads.Nodes), len(tails.Nodes), team.Size())
		if fit.Memory > 0 && need > fit.Memory {
			return problem.New("%s needs %s for the %d heads and %d tails of %q, and the budget is %s: raise --memory, "+
				"give it fewer nodes, or use `attributes`, which keeps no square tables", name,
				humanize.Bytes(uint64(need)), len(heads.Nodes), len(tails.Nodes), r.Name,
				humanize.Bytes(uint64(fit.Memory)))
		}
		for param, side := range map[string]*Side{"head": heads, "tail": tails} {
			if side.table != nil {
				fit.Report.Params(map[string]any{param: side.table.Name})
			}
		}
		heads.note(fit.Report, name, fmt.Sprintf("heads of %q", r.Name))
		tails.note(fit.Report, name, fmt.Sprintf("tails of %q", r.Name))
		if err := compare(ctx, team, fit.Graph, heads, tails); err != nil {
			return err
		}
		scores, err := method.Complete(ctx, team, heads, tails)
		if err != nil {
			return err
		}
		m, err := newMatrix(ctx, team, scores, heads, tails)
		if err != nil {
			return err
		}
		if err := p.shrinkUnlinked(ctx, team, method, m, heads, tails); err != nil {
			return err
		}
		m.findMoments(heads, tails)
		m.write(fit.Model.Dir, relation)
	}
	return nil
}

// Estimate is a method's peak in bytes. It lacks the nodes without any link, which only Fit can count.
func Estimate(method Method, size sdk.Size) int64 {
	const threads = 4
	return memory(method, size.Heads, size.Tails, threads)
}

// memory is the bytes that a method takes for one relation, with the similarities and the saved scores.
func memory(method Method, heads, tails, threads int) int64 {
	n, m := int64(heads), int64(tails)
	return 4 * (n*n + m*m + n*m + method.Floats(n, m, int64(threads)))
}
