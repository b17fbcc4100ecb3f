package trees

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	// statRange is what all rows' targets, and their weights, are scaled to add up to.
	statRange = 1 << 30
	// minCurvature keeps a leaf of rows that are all but certain from getting a huge value.
	minCurvature = 1e-3
	// minColumns are always drawn: among so few, none stands in for another.
	minColumns = 16
	// usualLeaf is the default of min_leaf where both classes are large.
	usualLeaf = 20
)

type boost struct {
	Trees    int     `json:"trees" jsonschema:"minimum=1,maximum=100000" jsonschema_description:"Most trees; early stopping may keep fewer."`
	Rate     float64 `json:"lr" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"Learning rate: the share of each tree that is added."`
	Leaves   int     `json:"leaves" jsonschema:"minimum=2,maximum=4096" jsonschema_description:"Most leaves of a tree."`
	MinLeaf  int     `json:"min_leaf" jsonschema:"minimum=0" jsonschema_description:"Fewest training rows in a leaf, where rows count by how unsure their prediction is; 0 for 20, or fewer if a class is small."`
	L2       float64 `json:"l2" jsonschema:"minimum=0,maximum=1e12" jsonschema_description:"Penalty on the square of a leaf's value."`
	Features float64 `json:"features" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"Share of the columns that a tree may use, but at least 16."`
	Patience int     `json:"patience" jsonschema:"minimum=0" jsonschema_description:"The fewest trees after the lowest validation loss before training stops, which it does only if they clearly do harm; 0 keeps all trees."`
	shape
}

// Fit adds trees that each take a Newton step on the logistic loss.
func (p *boost) Fit(ctx context.Context, fit *sdk.LearnerFit) error {
	minLeaf := cmp.Or(p.MinLeaf, max(1, min(usualLeaf, input.SmallerClass(fit.Train.Labels)/4)))
	fit.Report.Params(map[string]any{"min_leaf": minLeaf})
	fit.Report.Unused(!stopping.EnoughOfEachClass(fit.Valid.Labels), "patience")
	data, err := binTraining(ctx, fit, minLeaf)
	if err != nil {
		return err
	}
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	s, err := newHistogramSearcher(ctx, newBuilder(data, p.MaxDepth, p.Leaves), team)
	if err != nil {
		return err
	}
	valid, err := newValidation(fit, p.Patience)
	if err != nil {
		return err
	}
	e := &ensemble{Width: data.width, Scale: 1, Bias: logOdds(fit.Train.Labels)}
	loss := newResiduals(fit.Train.Labels, e.Bias)
	var grown [][]treeNode
	training := stopping.Trainer[[]float32]{
		First: 1, Last: p.Trees, Patience: p.Patience, Snapshot: valid.snapshot, Confirm: valid.ordersBetter,
		Checkpoints: fit.Checkpoints, State: []any{&grown, loss.logits, valid.logits},
		Check: func(ctx context.Context, tree int) ([]float64, error) { return valid.add(ctx, tree, grown[tree-1]) },
	}
	training.Step = func(ctx context.Context, _ int) error {
		targetScale, weightScale := loss.quantize(ctx, team, s.stats)
		s.criterion = p.criterion(minLeaf, targetScale, weightScale)
		s.candidates = drawColumns(len(data.columns), p.Features, parallel.Stream(fit.Seed, len(grown)))
		tree := s.grow(ctx, s)
		loss.advance(s.builder, tree)
		grown = append(grown, tree)
		fit.Report.Progress(len(grown), p.Trees)
		return ctx.Err()
	}
	earlier, err := training.Run(ctx)
	if err != nil {
		return err
	}
	if earlier != nil {
		grown = grown[:earlier.Step]
	}
	e.add(grown...)
	return e.write(ctx, fit.Model)
}

// Estimate gives the memory of training.
func (p *boost) Estimate(size sdk.Size) (int64, error) {
	return trainingMemory(size) + int64(p.Trees)*p.treeMemory(min(p.Leaves, size.Rows)), nil
}

func (p *boost) criterion(minLeaf int, targetScale, weightScale float64) criterion {
	return criterion{
		l2: p.L2 * weightScale, minRows: minLeaf, minWeight: int32(min(minCurvature*weightScale+1, statRange)),
		unit: p.Rate * weightScale / targetScale, gainUnit: weightScale / (targetScale * targetScale),
	}
}

func drawColumns(count int, share float64, random parallel.Rand) []int32 {
	columns := make([]int32, 0, count)
	wanted := max(shareOf(share, count), minColumns)
	for j := range count {
		if random.IntN(count-j) < wanted-len(columns) {
			columns = append(columns, int32(j))
		}
	}
	return columns
}

func logOdds(labels []uint8) float64 {
	positives := input.Positives(labels)
	return math.Log(float64(positives) / float64(len(labels)-positives))
}

// residuals follows the training rows' logits, and turns the loss's derivatives into stats.
type residuals struct {
	labels                []uint8
	logits, probabilities []float32
}

func newResiduals(labels []uint8, bias float64) *residuals {
	return &residuals{labels, slices.Repeat([]float32{float32(bias)}, len(labels)), make([]float32, len(labels))}
}

// quantize sets each row's target to its residual and its weight to its curvature, each times the
// scale that it returns.
func (r *residuals) quantize(
	ctx context.Context, team *parallel.Team, stats []stat,
) (targetScale, weightScale float64) {
	const chunk = 4 * rowChunk
	sums := make([][2]float64, parallel.Count(len(stats), chunk))
	_ = team.Chunks(ctx, len(stats), chunk, func(_, from, to int) {
		kernel.Sigmoid(r.probabilities[from:to], r.logits[from:to])
		var targets, weights float64
		for row := from; row < to; row++ {
			residual, curvature := r.at(row)
			targets, weights = targets+math.Abs(residual), weights+curvature
		}
		sums[from/chunk] = [2]float64{targets, weights}
	})
	targets, weights := minCurvature, minCurvature
	for _, sum := range sums {
		targets, weights = targets+sum[0], weights+sum[1]
	}
	targetScale, weightScale = statRange/targets, statRange/weights
	_ = team.Chunks(ctx, len(stats), chunk, func(_, from, to int) {
		for row := from; row < to; row++ {
			residual, curvature := r.at(row)
			stats[row] = statOf(int32(math.RoundToEven(residual*targetScale)), int32(curvature*weightScale)+1)
		}
	})
	return targetScale, weightScale
}

func (r *residuals) at(row int) (residual, curvature float64) {
	p := float64(r.probabilities[row])
	return float64(r.labels[row]) - p, math.Abs(p * (1 - p))
}

// advance adds the builder's last tree to the logits.
func (r *residuals) advance(b *builder, tree []treeNode) {
	for i, v := range tree {
		if v.child == 0 {
			for _, row := range b.rowsOf(&b.nodes[i]) {
				r.logits[row] += v.value
			}
		}
	}
}
