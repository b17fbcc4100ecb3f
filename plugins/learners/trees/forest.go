package trees

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// rowsPerLeaf is how many training rows of noisy data there are for each leaf of a full tree.
const rowsPerLeaf = 8

// gini holds the params of trees that sort rows by their labels.
type gini struct {
	shape
	MinLeaf int `json:"min_leaf" jsonschema:"minimum=1" jsonschema_description:"Fewest training rows in a leaf."`
}

type tree struct{ gini }

// Fit grows a tree whose leaves hold the logit of their share of positives.
func (t *tree) Fit(ctx context.Context, fit *sdk.LearnerFit) error {
	data, err := binTraining(ctx, fit, t.MinLeaf)
	if err != nil {
		return err
	}
	b := t.builder(data)
	for row, label := range fit.Train.Labels {
		b.stats[row] = statOf(int32(label), 1)
	}
	e := &ensemble{Width: data.width, Scale: 1}
	treeNodes := b.grow(ctx, newColumnSearcher(b, len(data.columns)))
	for i, v := range treeNodes {
		if v.child == 0 {
			const surest = 1e-6 // keeps a pure leaf finite
			share := min(max(float64(v.value), surest), 1-surest)
			treeNodes[i].value = float32(math.Log(share / (1 - share)))
		}
	}
	e.add(treeNodes)
	return e.write(ctx, fit.Model)
}

// Estimate gives the memory of training.
func (t *tree) Estimate(size sdk.Size) (int64, error) {
	return trainingMemory(size) + t.treeMemory(size.Rows/rowsPerLeaf), nil
}

// builder grows trees from stats that count positives and rows: the gain of a split is then
// the fall in Gini impurity.
func (g gini) builder(data *table) *builder {
	b := newBuilder(data, g.MaxDepth, 0)
	b.criterion = criterion{minWeight: int32(min(g.MinLeaf, len(b.stats))), unit: 1, gainUnit: 1, untilPure: true}
	return b
}

type forest struct {
	Trees    int     `json:"trees" jsonschema:"minimum=1,maximum=100000" jsonschema_description:"Trees, each grown on a bootstrap sample of the rows."`
	Features float64 `json:"features" jsonschema:"minimum=0,maximum=1" jsonschema_description:"Share of the columns that a split chooses from; 0 for the square root of their number."`
	gini
}

// Fit grows the trees, one on each thread.
func (f *forest) Fit(ctx context.Context, fit *sdk.LearnerFit) error {
	data, err := binTraining(ctx, fit, f.MinLeaf)
	if err != nil {
		return err
	}
	draws := shareOf(f.Features, len(data.columns))
	if f.Features == 0 {
		draws = int(math.Sqrt(float64(len(data.columns))))
		fit.Report.Params(map[string]any{"features": "the square root of the columns"})
	}
	grown := make([][]treeNode, f.Trees)
	searchers := parallel.PerWorker(fit.Threads, func() *columnSearcher {
		return newColumnSearcher(f.builder(data), draws)
	})
	var done atomic.Int64
	err = parallel.For(ctx, fit.Threads, f.Trees, func(worker, i int) {
		s := searchers(worker)
		s.reset(parallel.Stream(fit.Seed, i))
		bootstrap(s.stats, fit.Train.Labels, &s.random)
		grown[i] = s.grow(ctx, s)
		finished := done.Add(1)
		if worker == 0 {
			fit.Report.Progress(int(finished), f.Trees)
		}
	})
	if err != nil {
		return err
	}
	e := &ensemble{Width: data.width, Scale: 1 / float64(f.Trees)}
	e.add(grown...)
	return e.write(ctx, fit.Model)
}

// Estimate gives the memory of training.
func (f *forest) Estimate(size sdk.Size) (int64, error) {
	return trainingMemory(size) + int64(f.Trees)*f.treeMemory(size.Rows/max(rowsPerLeaf, f.MinLeaf)), nil
}

func bootstrap(stats []stat, labels []uint8, random *parallel.Rand) {
	clear(stats)
	for range labels {
		row := random.IntN(len(labels))
		stats[row] += statOf(int32(labels[row]), 1)
	}
}

// shareOf rounds up, so that something is always left.
func shareOf(share float64, total int) int { return int(math.Ceil(share * float64(total))) }
