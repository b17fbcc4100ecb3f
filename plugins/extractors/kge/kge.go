// Package kge holds the knowledge-graph embeddings: TransE, TransH, TransR, TranSparse, DistMult,
// ComplEx and RotatE. A model is only its architecture, which gives a score and its gradient. They share
// one trainer, with its losses, samplers and penalties.
package kge

import (
	"context"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/sdk"
)

// The models.
var (
	TransE = plugin("transe", "Embeds a relation as a translation: head + relation lies near the tail",
		commonSpace,
		func() any { return newExtractor(architecture{relationOp: translation{}, distance: true}) })
	TransH = plugin("transh", "TransE on a hyperplane for each relation",
		commonSpace,
		func() any {
			return newExtractor(architecture{relationOp: translation{}, projection: hyperplane{}, distance: true})
		})
	TransR = plugin("transr", "TransE in each relation's own space, reached by a matrix",
		matrixSpace,
		func() any { return newTransR() })
	TranSparse = plugin("transparse", "TransR with sparse matrices, the sparser the rarer the relation",
		matrixSpace,
		func() any { return &tranSparse{transR: *newTransR(), Matrices: "separate", Pattern: "unstructured"} })
	DistMult = plugin("distmult", "Scores a triple by the product of its three vectors, the same in both directions",
		productSpace,
		func() any { return newExtractor(architecture{relationOp: scaling{}}) })
	ComplEx = plugin("complex", "Scores a triple by the product of three complex vectors. The embedding to try first",
		productSpace,
		func() any { return newExtractor(architecture{relationOp: complexScaling{}, complex: true}) })
	RotatE = plugin("rotate", "Embeds a relation as a rotation of complex vectors",
		commonSpace,
		func() any { return newExtractor(architecture{relationOp: rotation{}, complex: true, distance: true}) })
)

func plugin(name, summary string, space sdk.Space, create func() any) sdk.Plugin {
	return sdk.Plugin{
		Name: name, Summary: summary, New: create, Space: space,
		Uses: sdk.Uses{Valid: true, Seed: true}, Resumable: true,
	}
}

type extractor struct {
	params
	architecture architecture
}

func newExtractor(f architecture) *extractor {
	p := params{
		Loss: softmaxLoss, Norm: 2, Temperature: 1, Penalty: n3Penalty, Optimizer: optim.Adagrad,
		Decay: true, Patience: 5,
	}
	if f.distance {
		p.Penalty = l2Penalty
	}
	return &extractor{p, f}
}

func (e *extractor) Validate() error {
	if e.RelationWeight > 0 && e.architecture.distance {
		return problem.New("relation_weight works only with distmult and complex; leave it out")
	}
	return nil
}

func (e *extractor) settings(size sdk.Size) *settings { return e.resolve(e.architecture, size) }

func (e *extractor) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	return e.fit(ctx, fit, e.settings)
}

func (e *extractor) Estimate(size sdk.Size) (int64, error) { return e.estimate(size, e.settings(size)) }

type transR struct {
	extractor
	Pretrain *int `json:"pretrain,omitempty" jsonschema:"minimum=0,maximum=100000000" jsonschema_description:"Epochs of TransE that come before epochs. Default: as many."`
}

func newTransR() *transR {
	return &transR{
		extractor: *newExtractor(architecture{relationOp: translation{}, projection: linearMap{}, distance: true}),
	}
}

func (e *transR) settings(size sdk.Size) *settings {
	s := e.extractor.settings(size)
	if e.Epochs == 0 {
		s.epochs /= 2
	}
	s.pretrain = orElse(e.Pretrain, s.epochs)
	return s
}

func (e *transR) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	return e.fit(ctx, fit, e.settings)
}

func (e *transR) Estimate(size sdk.Size) (int64, error) { return e.estimate(size, e.settings(size)) }

type tranSparse struct {
	transR
	Matrices      string  `json:"matrices" jsonschema:"enum=separate,enum=share" jsonschema_description:"Whether heads and tails have a matrix each, or share one."`
	Pattern       string  `json:"pattern" jsonschema:"enum=unstructured,enum=structured" jsonschema_description:"Where the free entries lie beside the diagonal: at random, or in bands next to it."`
	MinSparseness float64 `json:"min_sparseness" jsonschema:"minimum=0,maximum=1" jsonschema_description:"The share of zeros in the densest matrix."`
}

func (e *tranSparse) settings(size sdk.Size) *settings {
	s := e.transR.settings(size)
	s.sparse, s.minSparseness = true, e.MinSparseness
	s.Separate, s.structured = e.Matrices == "separate", e.Pattern == "structured"
	return s
}

func (e *tranSparse) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	return e.fit(ctx, fit, e.settings)
}

func (e *tranSparse) Estimate(size sdk.Size) (int64, error) {
	return e.estimate(size, e.settings(size))
}

func (e *extractor) fit(ctx context.Context, fit *sdk.ExtractorFit, settle func(sdk.Size) *settings) error {
	size := sdk.Size{Nodes: fit.Graph.NumNodes(), Relations: len(fit.Graph.Relations), Edges: fit.Graph.Edges.Len()}
	s := settle(size)
	need, err := e.estimate(size, s)
	if err != nil {
		return err
	}
	if fit.Memory > 0 && need > fit.Memory {
		allowed := humanize.Bytes(uint64(fit.Memory))
		return tooLarge(humanize.Bytes(uint64(need))+" of memory, and "+allowed+" are allowed", s)
	}
	edgeweights.NoteUnless(e.Weighted, fit, "knowledge-graph embeddings")
	s.report(e.architecture, fit)
	m, err := train(ctx, e.architecture, s, fit)
	if err == nil {
		m.write(fit.Model.Dir)
	}
	return err
}

func tooLarge(need string, s *settings) error {
	return problem.New("the model needs %s; lower dim (%d), batch (%d) or negatives (%d)",
		need, s.Dim, s.chunk*s.batchChunks, s.negatives)
}

// estimate is the peak in bytes.
func (e *extractor) estimate(size sdk.Size, s *settings) (int64, error) {
	const beyondAnyMachine, perEdge = 1 << 50, 80
	shapes := e.architecture.shapes(s.layout, size.Nodes, size.Relations)
	copies := 1 + s.optimizer.States() + min(s.patience, 1)
	floats := 0.0
	for table, shape := range shapes {
		rows := float64(shape[0]*copies + 2*s.batchChunks)
		if table == projectionTable && s.sparse {
			rows += float64(shape[0])
		}
		if table == relationTable && s.relationWeight > 0 {
			rows += float64(s.batchChunks * size.Relations)
		}
		floats += rows * float64(shape[1])
	}
	nodes, scores := s.chunk*(2+s.negatives), s.chunk*(1+s.negatives)
	if s.sampler == sharedSampler {
		shared := min(s.chunk+s.negatives+tileWidth, size.Nodes)
		nodes, scores = s.chunk+shared, s.chunk*shared
	}
	// Each chunk has its gradient and, if a worker is free for it, about as much again to work in.
	floats += float64(s.batchChunks) * (3*float64(nodes)*float64(shapes[nodeTable][1]) + float64(scores))
	// Features have a query and a key for each distinct node under each relation.
	distinct := min(float64(size.Rows), float64(size.Nodes)*float64(shapes[relationTable][0]))
	features := 2 * distinct * float64(shapes[nodeTable][1])
	bytes := 4*max(floats, features) + perEdge*float64(size.Edges)
	if bytes > beyondAnyMachine {
		return 0, tooLarge(humanize.SIWithDigits(bytes, 1, "B")+" of memory", s)
	}
	return int64(math.Ceil(bytes)), nil
}
