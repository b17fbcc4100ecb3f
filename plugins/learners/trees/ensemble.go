package trees

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// treeNode is a split or a leaf of a grown tree.
type treeNode struct {
	feature int32
	child   int32   // the left one, which the right one follows; 0 for a leaf
	value   float32 // a leaf's output, or the largest value that a split sends to the left
	rows    int32   // training rows that reach it
	gain    float32
}

// ensemble is a model: a row scores Bias + Scale·(the sum of its leaves). It holds the nodes of
// all trees by field, and a child comes after its parent.
type ensemble struct {
	Width int     `json:"width"`
	Bias  float64 `json:"bias"`
	Scale float64 `json:"scale"`
	Roots []int32 `json:"roots"`

	feature, child, rows []int32
	value, gain          []float32
}

func (e *ensemble) add(trees ...[]treeNode) {
	count := 0
	for _, tree := range trees {
		count += len(tree)
	}
	e.feature, e.child, e.rows = slices.Grow(e.feature, count), slices.Grow(e.child, count), slices.Grow(e.rows, count)
	e.value, e.gain = slices.Grow(e.value, count), slices.Grow(e.gain, count)
	for _, tree := range trees {
		root := int32(len(e.child))
		e.Roots = append(e.Roots, root)
		for _, v := range tree {
			if v.child != 0 {
				v.child += root
			}
			e.feature, e.child, e.rows = append(e.feature, v.feature), append(e.child, v.child), append(e.rows, v.rows)
			e.value, e.gain = append(e.value, v.value), append(e.gain, v.gain)
		}
	}
}

// splits counts those of a tree.
func (e *ensemble) splits(tree int) int {
	end := len(e.child)
	if tree+1 < len(e.Roots) {
		end = int(e.Roots[tree+1])
	}
	return (end - int(e.Roots[tree])) / 2
}

// next is the child of a split that a value leads to.
func (e *ensemble) next(split int32, x float32) int32 {
	return e.child[split] + int32(number.OneIf(x > e.value[split]))
}

// write stores the trees, unless a cancelled ctx has left them unfinished.
func (e *ensemble) write(ctx context.Context, model *sdk.Model) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	model.WriteJSON("ensemble", e)
	npy.Write(model.Dir, "feature", e.feature)
	npy.Write(model.Dir, "child", e.child)
	npy.Write(model.Dir, "rows", e.rows)
	npy.Write(model.Dir, "value", e.value)
	npy.Write(model.Dir, "gain", e.gain)
	return nil
}

func load(query *sdk.LearnerQuery) (*ensemble, error) {
	e, err := sdk.Once(&query.Model.Memo, func() (*ensemble, error) {
		d := query.Model.Dir
		e := &ensemble{
			feature: npy.Read[int32](d, "feature"), child: npy.Read[int32](d, "child"),
			rows: npy.Read[int32](d, "rows"), value: npy.Read[float32](d, "value"), gain: npy.Read[float32](d, "gain"),
		}
		d.ReadJSON("ensemble", e)
		return e, d.Err()
	})
	if err != nil {
		return nil, err
	}
	return e, input.CheckWidth(query, e.Width)
}

// importance is each column's share of the gain of all splits.
func (e *ensemble) importance() []float64 {
	shares := make([]float64, e.Width)
	for v, child := range e.child {
		if child != 0 {
			shares[e.feature[v]] += float64(e.gain[v])
		}
	}
	if total := f64.Sum(shares); total > 0 {
		f64.Scale(shares, shares, 1/total)
	}
	return shares
}
