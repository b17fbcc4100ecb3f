package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Holdout divides some training rows: those of one share of all pairs become validation rows. Both have their indexes
// among the given rows, so that they need no features of their own.
func Holdout(rows *runner.Stage, name string, share Share) *runner.Stage {
	in := inputs{trainDir: rows.Part(name), trainDir + labelsSuffix: rows.Part(name + labelsSuffix)}
	return newStage(KindHoldout, "", share, in)
}

// HoldoutWithin is [Holdout] without the rows of which an end has no edge in a graph.
func HoldoutWithin(rows *runner.Stage, name string, share Share, graph *runner.Stage) *runner.Stage {
	s := Holdout(rows, name, share)
	s.Inputs[withinInput] = graph.Part("")
	return s
}

const withinInput = "within"

// isWithin says which rows a holdout stage keeps.
func (j *job) isWithin() func(graph.Triple) bool {
	if j.Inputs[withinInput] == "" {
		return func(graph.Triple) bool { return true }
	}
	edges, linked := graph.ReadTriples(j.in(withinInput), ""), map[int32]bool{}
	for i, head := range edges.Head {
		linked[head], linked[edges.Tail[i]] = true, true
	}
	return func(t graph.Triple) bool { return linked[t.Head] && linked[t.Tail] }
}

func (j *job) holdOut(_ context.Context, share Share) error {
	all, isWithin := j.rows(trainDir), j.isWithin()
	var sets [2]graph.Examples
	var indexes [2][]int32
	// Where negatives abound, a learner takes only some, so that most learners are left to score each.
	const plenty, plentyShares = 10, 2
	negativeShares := share.Of
	if all.Len() > (1+plenty)*all.Positives().Len() {
		negativeShares = plentyShares
	}
	for i, label := range all.Labels {
		if !isWithin(all.At(i)) {
			continue
		}
		set, after := 0, (model.ShareOf(all.At(i), share.Of)-share.Index+share.Of)%share.Of
		if after == 0 {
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
