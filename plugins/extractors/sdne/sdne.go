// Package sdne holds the extractor sdne: an autoencoder of each node's row of the adjacency
// matrix, whose code is the node's vector. It ignores relations and directions.
package sdne

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/internal/nodevectors"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is Structural Deep Network Embedding with one hidden layer.
var Plugin = sdk.Plugin{
	Name: "sdne", Summary: "Node vectors from an autoencoder of the adjacency matrix (Wang et al. 2016)",
	New: func() any {
		return &params{Params: nodevectors.Default, Rate: 0.01, Alpha: 100, Gamma: 1, Nu: 20, Batch: 64, Zeros: 512}
	},
	Uses: sdk.Uses{Seed: true}, Resumable: true,
	Space: nodevectors.Space.With(sdk.Space{
		"lr":    sdk.LogRange(0.001, 0.03),
		"gamma": sdk.LogRange(0.1, 100),
		"nu":    sdk.LogRange(1, 200),
	}),
}

type params struct {
	nodevectors.Params
	Epochs   int     `json:"epochs" jsonschema:"minimum=0,maximum=100000" jsonschema_description:"Passes over the nodes. 0 chooses by the size of the graph."`
	Rate     float32 `json:"lr" jsonschema:"exclusiveMinimum=0,maximum=10" jsonschema_description:"Adam's learning rate."`
	Alpha    float32 `json:"alpha" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"The weight of rebuilding each node's row."`
	Beta     float32 `json:"beta" jsonschema:"minimum=0,maximum=10000" jsonschema_description:"How many times an error on an edge counts, before it is squared. 0 chooses by the density of the graph."`
	Gamma    float32 `json:"gamma" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"The weight of keeping the codes of neighbours in a batch close."`
	Nu       float32 `json:"nu" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"The weight of the L2 penalty."`
	Batch    int     `json:"batch" jsonschema:"minimum=1,maximum=8192" jsonschema_description:"Nodes in a step."`
	Zeros    int     `json:"zeros" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"Columns that a step samples to stand for the rows' zeros. With as many as nodes, the loss is exact."`
	Weighted bool    `json:"weighted" jsonschema_description:"Count the error in rebuilding an edge in proportion to its weight."`
}

// What a random stream is for.
const (
	forStart = iota
	forEpoch
)

// epochs is by default about a thousand steps, within bounds: long training only memorises the rows.
func (p *params) epochs(nodes int) int {
	const steps, fewest, most = 1000, 5, 50
	return cmp.Or(p.Epochs, min(max(steps/parallel.Count(nodes, p.Batch), fewest), most))
}

// beta by default lets the edges together weigh a fifth as much as the zeros.
func (p *params) beta(nodes, entries int) float32 {
	zerosPerEdge := float64(nodes)*float64(nodes)/float64(max(entries, 1)) - 1
	return cmp.Or(p.Beta, float32(math.Sqrt(max(zerosPerEdge/5, 1))))
}

// Fit learns the vectors.
func (p *params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteUnless(p.Weighted, fit, "the autoencoder of sdne")
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	net := newNetwork(*p, walks.Weighted(fit.Graph.Neighbors()), fit.Seed)
	if len(net.linked) > 0 {
		if err := net.train(ctx, team, fit); err != nil {
			return err
		}
	}
	vectors, err := net.vectors(ctx, team)
	if err != nil {
		return err
	}
	return nodevectors.SaveWithContexts(fit.Model, vectors, net.contexts())
}

func (n *network) train(ctx context.Context, team *parallel.Team, fit *sdk.ExtractorFit) error {
	adam := optim.New(optim.Adam, n.Rate, n.weights.Data)
	b := newBatch(n, team)
	order, columns := slices.Clone(n.linked), slices.Clone(n.linked)
	epochs := n.epochs(len(n.linked))
	fit.Report.Params(map[string]any{"epochs": epochs, "beta": n.Beta})
	var r parallel.Rand
	var total float64 // the loss of the present epoch
	training := stopping.Trainer[struct{}]{
		Last: epochs - 1, Checkpoints: fit.Checkpoints, State: []any{adam, order, columns, &r, &total},
	}
	training.Step = func(ctx context.Context, epoch int) error {
		if !training.MidStep() {
			r, total = parallel.Stream(fit.Seed, forEpoch, epoch), 0
			parallel.Shuffle(&r, order)
		}
		for number := range training.Batches(parallel.Count(len(order), n.Batch)) {
			nodes := order[number*n.Batch : min((number+1)*n.Batch, len(order))]
			adam.Begin()
			loss, err := b.gradient(ctx, nodes, parallel.Sample(&r, columns, n.Zeros), adam.Update)
			if err != nil {
				return err
			}
			total += loss
		}
		if !training.Paused() {
			fit.Report.Metric("loss", epoch+1, total/float64(len(order)))
			fit.Report.Progress(epoch+1, epochs)
		}
		return nil
	}
	_, err := training.Run(ctx)
	return err
}

// vectors are the codes less their mean, since codes lie between 0 and 1 and would all point one way.
func (n *network) vectors(ctx context.Context, team *parallel.Team) (sdk.Matrix, error) {
	codes := sdk.NewMatrix(n.graph.Rows(), n.Dim)
	err := team.Chunks(ctx, len(n.linked), 256, func(_, from, to int) {
		for _, node := range n.linked[from:to] {
			n.encode(codes.Row(int(node)), node)
		}
	})
	nodevectors.Centre(codes, n.linked)
	return codes, err
}

// contexts are the decoders' weights, which say what codes a node is a neighbour of.
func (n *network) contexts() sdk.Matrix {
	contexts := sdk.NewMatrix(n.graph.Rows(), n.Dim)
	for _, node := range n.linked {
		copy(contexts.Row(int(node)), n.decoder(node))
	}
	return contexts
}

// Estimate counts the weights with Adam's two states, the result, the graph and one batch.
func (p *params) Estimate(size sdk.Size) (int64, error) {
	const bytesPerEdge = 48
	nodes, dim := int64(size.Nodes), int64(p.Dim)
	zeros, batch := min(int64(p.Zeros), nodes), min(int64(p.Batch), nodes)
	numbers := nodes*(3*(2*dim+1)+2*dim) + (zeros+batch)*2*(dim+1) + zeros*batch
	return 4*numbers + int64(size.Edges)*bytesPerEdge, nil
}
