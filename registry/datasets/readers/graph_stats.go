package readers

import (
	"bytes"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// graphStats answers for one file what its questions need to know of the graph.
type graphStats struct {
	*inquiry
	in *input
}

func degreesOf(d *datasets.Dataset) []int32 {
	degrees := make([]int32, d.NumNodes())
	for _, list := range []sdk.Triples{d.Edges, d.Negatives, d.Labels.Triples} {
		for i, head := range list.Head {
			degrees[head]++
			degrees[list.Tail[i]]++
		}
	}
	return degrees
}

func (c graphStats) Degree(cell string, isTail bool) int {
	node, found := c.graph.FindNode(c.in.NodeOf(cell, isTail))
	if !found {
		return 0
	}
	return int(c.degrees()[node])
}

func (c graphStats) Name(cell string, isTail bool) string {
	node, found := c.graph.FindNode(c.in.NodeOf(cell, isTail))
	if !found {
		return ""
	}
	return c.graph.Names.At(int(node))
}

func (c graphStats) Nodes(degree int) (n int) {
	for _, own := range c.degrees() {
		if int(own) >= degree {
			n++
		}
	}
	return n
}

func (c graphStats) LoneEdges() (lone, all int) {
	degrees := c.degrees()
	for _, list := range []sdk.Triples{c.graph.Edges, c.graph.Negatives, c.graph.Labels.Triples} {
		all += list.Len()
		for i, head := range list.Head {
			if degrees[head] == 1 && degrees[list.Tail[i]] == 1 {
				lone++
			}
		}
	}
	return lone, all
}

func (c graphStats) Joined() (ids []string) {
	const most = 100
	all := c.graph.IDs
	// Two searches for a byte are much quicker than one for either.
	if c.in.Key != roleEdges ||
		bytes.IndexByte(all.Bytes, '|') < 0 && bytes.IndexByte(all.Bytes, ';') < 0 {
		return nil
	}
	for node := 0; node < all.Len() && len(ids) < most; node++ {
		if bytes.ContainsAny(all.View(node), "|;") && c.degrees()[node] > 0 {
			ids = append(ids, all.At(node))
		}
	}
	return ids
}
