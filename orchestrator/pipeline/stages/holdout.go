package stages

import (
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Holdout divides some training rows: those of one share of all pairs become validation rows. Both have their indexes
// among the given rows, so that they need no features of their own.
func Holdout(rows *runner.Stage, name string, share Share) *runner.Stage {
	return HoldoutAs(protocol.Random, rows, name, share)
}

// HoldoutAs is [Holdout] by whole nodes, if the kind is cold. Otherwise a learner could know a held-out row's node by
// its attributes, from its other rows.
func HoldoutAs(kind protocol.SplitKind, rows *runner.Stage, name string, share Share) *runner.Stage {
	in := inputs{trainDir: rows.Part(name), trainDir + labelsSuffix: rows.Part(name + labelsSuffix)}
	return newStage(KindHoldout, "", holdoutArgs{share, kind}, in)
}

type holdoutArgs struct {
	Share
	Kind protocol.SplitKind
}

// shareOf gives each row's share. The nodes at the cold end are dealt out in turn, unless they are too few.
func (a holdoutArgs) shareOf(rows graph.Examples) func(row int) int {
	ends := rows.Head
	if a.Kind == protocol.ColdTail {
		ends = rows.Tail
	}
	var nodes []int32
	if a.Kind.IsCold() {
		nodes = slices.Compact(slices.Sorted(slices.Values(ends)))
	}
	if len(nodes) < 2*a.Of {
		return func(row int) int { return model.ShareOf(rows.At(row), a.Of) }
	}
	return func(row int) int {
		position, _ := slices.BinarySearch(nodes, ends[row])
		return position % a.Of
	}
}

func (j *job) holdOut(_ context.Context, args holdoutArgs) error {
	all, share := j.rows(trainDir), args.Share
	shareOf := args.shareOf(all)
	var sets [2]graph.Examples
	var indexes [2][]int32
	// Where negatives abound, a learner takes only some, so that most learners are left to score each.
	const plenty, plentyShares = 10, 2
	negativeShares := share.Of
	if all.Len() > (1+plenty)*all.Positives().Len() {
		negativeShares = plentyShares
	}
	for i, label := range all.Labels {
		set, after := 0, (model.ShareOf(all.At(i), share.Of)-share.Index+share.Of)%share.Of
		if shareOf(i) == share.Index {
			set = 1
		} else if label == 0 && after > negativeShares {
			continue
		}
		sets[set].Append(all.At(i))
		sets[set].Labels = append(sets[set].Labels, label)
		indexes[set] = append(indexes[set], int32(i))
	}
	for set, name := range []string{trainDir, validDir} {
		if sets[set].Len() > 0 {
			j.writeRows(name, sets[set])
			block.WriteRowIndex(j.out(name+indexSuffix), indexes[set])
		}
	}
	return nil
}
