// Package pathnet is a pruned path network. It has the messages of NBFNet (Zhu et al., 2021), the growing frontier of
// RED-GNN (Zhang and Yao, 2022), and a learned priority like that of A*Net (Zhu et al., 2023).
//
// A query is a node, the anchor, and a relation in one direction. Each node that the query has reached has a state.
// In each layer the nodes of the highest priority send their states along their edges, as far as a budget allows, and
// the receivers update theirs. No weight belongs to a node, so a model can score any graph with the same relations.
package pathnet

import (
	"cmp"
	"context"
	"math"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is the extractor `pathnet`.
var Plugin = sdk.Plugin{
	Name:    "pathnet",
	Summary: "A neural network that learns which paths from a node lead to its links",
	New:     func() any { return &Params{Decay: 1, Hide: hideAuto, Attributes: true, Patience: 3} },
	// The training rows say which relations are the targets.
	Uses:      sdk.Uses{Train: true, Valid: true, Seed: true, Tables: true, Pilot: true},
	Inductive: true, SharedFeatures: true, Resumable: true,
	Space: sdk.Space{
		"layers":       sdk.Range(3, 6),
		"lr":           sdk.LogRange(0.003, 0.03),
		"weight_decay": sdk.LogRange(0.1, 10),
	},
}

// Params are the settings of the extractor.
type Params struct {
	Layers     int     `json:"layers,omitempty" jsonschema:"minimum=1,maximum=12" jsonschema_description:"The most edges in a path. Default: 6 on a sparse graph, and otherwise 4."`
	Senders    int     `json:"senders,omitempty" jsonschema:"minimum=1,maximum=100000" jsonschema_description:"The most nodes that send messages in a layer. Default: by the graph's density."`
	Messages   int     `json:"messages,omitempty" jsonschema:"minimum=4,maximum=1000000" jsonschema_description:"The most edges that carry a message in a layer. Default: by the graph's density."`
	Widen      int     `json:"widen,omitempty" jsonschema:"minimum=1,maximum=64" jsonschema_description:"Multiplies senders and messages after training. Default: 1 or 4, whichever makes the validation links likelier."`
	Epochs     float64 `json:"epochs,omitempty" jsonschema:"exclusiveMinimum=0,maximum=10000" jsonschema_description:"How often training asks for each end of each link; it may be a fraction. Default: by the number of links."`
	Rate       float64 `json:"lr,omitempty" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"The highest learning rate of Adam. Default: 0.012, and less for a long training."`
	Decay      float64 `json:"weight_decay" jsonschema:"minimum=0,maximum=100" jsonschema_description:"How strongly the weights shrink: by the factor e to this power in an epoch at the highest rate, or in 200 steps if that is longer."`
	Hide       string  `json:"hide" jsonschema:"enum=auto,enum=edge,enum=pair" jsonschema_description:"What a training link takes out of the graph: what the validation links lack, its own edge alone, or all edges between its ends."`
	Attributes bool    `json:"attributes" jsonschema_description:"Start each node from its attributes too, if the dataset has any."`
	Patience   int     `json:"patience" jsonschema:"minimum=0,maximum=10" jsonschema_description:"Stop this many of the 10 checks after a clear peak on the validation links. 0 trains to the end and keeps the last model."`
}

// Fit trains the network on the links of the target relations.
func (p *Params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteIgnored(fit, "pathnet")
	t, err := p.newTrainer(fit)
	if err != nil {
		return err
	}
	if err := t.run(ctx); err != nil {
		return err
	}
	fit.Report.Params(map[string]any{
		"layers": t.Layers, "senders": t.Budget.Senders, "messages": t.Budget.Messages, "widen": t.Widen, "lr": t.rate,
		"epochs": cmp.Or(p.Epochs, float64(t.steps*batchSize)/float64(max(len(t.links), 1))),
	})
	fit.Report.Unused(p.Attributes && len(t.Tables) == 0, "attributes")
	fit.Report.Unused(len(t.valid) < leastChecked, "patience")
	t.write(fit.Model.Dir)
	return nil
}

// Estimate adds up the graph, the copies of the weights, and the buffers of some threads.
func (p *Params) Estimate(size sdk.Size) (int64, error) {
	const bytesPerEdge, bytesPerNode, bytesPerUpdate, threads = 64, 256, 1000, 4
	if size.Edges > math.MaxInt32/2 {
		return 0, problem.New("pathnet takes at most %d edges, and the graph has %d", math.MaxInt32/2, size.Edges)
	}
	layers, budget := p.depthAndBudget(2 * float64(size.Edges) / float64(max(size.Nodes, 1)))
	labels := 2 * size.Relations
	weights := newLayout(layers, labels, labels+1, labels).size
	updates := layers * min(budget.times(cmp.Or(p.Widen, wider)).Messages, size.Nodes)
	return bytesPerEdge*int64(size.Edges) + bytesPerNode*int64(size.Nodes) +
		4*(batchSize+5)*int64(weights) + threads*bytesPerUpdate*int64(updates), nil
}
