package datasets

import (
	"context"

	"github.com/linklab/linklab/plugins/sdk"
)

// checkDirection refuses a file whose pairs run against the edges of a directed relation, as they
// do when its columns stand the other way round. Each pair's reverse would stay in the graph.
func (d *Dataset) checkDirection(in *input, pairs sdk.Triples, edges ...sdk.Triples) error {
	const enough, lopsided = 20, 10
	// lastOn holds, for heads and for tails, 1 + the latest relation that has the node on that side.
	lastOn := [2][]int32{make([]int32, d.NumNodes()), make([]int32, d.NumNodes())}
	for r, relation := range d.Relations {
		own, mark := pairs.Slice(pairs.Span(int32(r))), int32(r)+1
		if relation.Symmetric || own.Len() == 0 {
			continue
		}
		for _, list := range edges {
			for i, to := list.Span(int32(r)); i < to; i++ {
				lastOn[0][list.Head[i]], lastOn[1][list.Tail[i]] = mark, mark
			}
		}
		along, against := 0, 0
		for side, nodes := range [...][]int32{own.Head, own.Tail} {
			for _, node := range nodes {
				if lastOn[side][node] == mark {
					along++
				} else if lastOn[1-side][node] == mark {
					against++
				}
			}
		}
		if against >= enough && against > lopsided*along {
			return in.Problem(0, "its heads are the graph's tails of %q, and its tails the heads; name its columns, as in `{file: …, columns: {head: 2, tail: 1}}`", relation.Name)
		}
	}
	return nil
}

// checkDirections sets the labels and the given splits against the edges to learn from.
func (b *builder) checkDirections(_ context.Context, d *Dataset) error {
	if in := b.input(roleLabels); in != nil {
		if err := d.checkDirection(in, d.Labels.Positives(), d.Edges); err != nil {
			return err
		}
	}
	inSplit := func(split Split) sdk.Triples {
		return d.Edges.Filter(func(i int) bool { return d.Splits[i]&split != 0 })
	}
	var train sdk.Triples
	for i, in := range b.with(roleValid, roleTest) {
		if i == 0 {
			train = inSplit(Train)
		}
		if err := d.checkDirection(in, inSplit(splitOf[in.Role]), train); err != nil {
			return err
		}
	}
	return nil
}
