package stages

import (
	"cmp"
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Holdout divides some training rows: those of one share of all pairs become validation rows. Both have their indexes
// among the given rows, so that they need no features of their own.
func Holdout(rows *runner.Stage, name string, share Share) *runner.Stage {
	in := inputs{trainDir: rows.Part(name), trainDir + labelsSuffix: rows.Part(name + labelsSuffix)}
	return newStage(KindHoldout, "", share, in)
}

func (j *job) holdOut(_ context.Context, share Share) error {
	all := j.rows(trainDir)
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

// Unseen is a method with the validation rows of a holdout stage, which neither its graphs nor its learner have seen.
type Unseen struct {
	Method
	Holdout *runner.Stage
}

type calibrateArgs struct {
	Recipe    recipe
	Sets      int
	Logits    bool
	Threshold protocol.Threshold
}

func (a calibrateArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

func setPrefix(i int) string { return fmt.Sprintf("set.%d/", i) }

// Calibrate finds one cut and one calibration for models of the same steps, from the rows that each has not seen.
func Calibrate(sets []Unseen, threshold protocol.Threshold) *runner.Stage {
	in := inputs{}
	for i, set := range sets {
		own := withRows(set.Inputs(), set.Holdout, validDir)
		if set.Rows == set.Holdout {
			set.withFeatures(own, validDir)
		}
		nest(in, setPrefix(i), own)
	}
	s := newStage(KindCalibrate, sets[0].Name(),
		calibrateArgs{sets[0].recipe(), len(sets), sets[0].Logits(), threshold}, in)
	s.Parallel = true
	return s
}

func (j *job) calibrate(ctx context.Context, args calibrateArgs) error {
	var all metrics.Scored
	seen := map[graph.Triple]bool{}
	for i := range args.Sets {
		rows := j.rows(setPrefix(i) + validDir)
		scores, err := j.scoreRows(ctx, j.model(args.Recipe, setPrefix(i)), setPrefix(i), validDir, rows.Triples)
		if err != nil {
			return err
		}
		for row, label := range rows.Labels {
			if !seen[rows.At(row)] { // parts may stand in for each other
				seen[rows.At(row)] = true
				all.Append(rows.At(row))
				all.Labels = append(all.Labels, label)
				all.Scores = append(all.Scores, scores[row])
			}
		}
	}
	metric, _ := args.Threshold.Rule()
	// A model's own probabilities hold at the training ratio, so a cut at one of them would not be the user's.
	j.out("").WriteJSON("decision", metrics.DecideForSearch(cmp.Or(metric, metrics.F1), all, args.Logits))
	return nil
}

// ReadDecision reads the output of a calibrate stage.
func ReadDecision(entry *cache.Entry) (d metrics.Decision, err error) {
	err = entry.ReadJSON("decision.json", &d)
	return d, err
}
