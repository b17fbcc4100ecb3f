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
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Unseen is a method with the validation rows of a holdout stage, which neither its graphs nor its learner have seen.
type Unseen struct {
	Method
	Holdout *runner.Stage
	// Member is the model that scores new pairs in its place, and Share holds pairs that its learner has not seen.
	Member Method
	Share  Share
}

type calibrateArgs struct {
	Recipe    recipe
	Shares    []Share
	Logits    bool
	Threshold protocol.Threshold
	// AsScored says that the rows have the scores that new pairs like them get, and so need no members.
	AsScored bool
}

func (a calibrateArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

const memberPrefix = "member/"

func setPrefix(i int) string { return fmt.Sprintf("set.%d/", i) }

// Calibrate finds one cut and one calibration for the members of a final model. It sets the positives that each has
// not seen against the fold's sample of free pairs, so that the probabilities of all free pairs add up to their prior.
// Without a fold, it sets them against the sets' own negatives.
func Calibrate(sets []Unseen, fold *runner.Stage, threshold protocol.Threshold) *runner.Stage {
	in := inputs{}
	if fold != nil {
		in[freeDir] = fold.Part(freeDir)
	}
	args := calibrateArgs{Recipe: sets[0].recipe(), Logits: sets[0].Logits(), Threshold: threshold, AsScored: fold == nil}
	for i, set := range sets {
		own := withRows(set.Inputs(), set.Holdout, validDir)
		if set.Rows == set.Holdout {
			set.withFeatures(own, validDir)
		}
		nest(own, memberPrefix, set.Member.Inputs())
		nest(in, setPrefix(i), own)
		args.Shares = append(args.Shares, set.Share)
	}
	s := newStage(KindCalibrate, sets[0].Name(), args, in)
	s.Parallel = true
	return s
}

func (j *job) calibrate(ctx context.Context, args calibrateArgs) error {
	rows, negatives, err := j.scoreUnseen(ctx, args)
	if err == nil && !args.AsScored {
		rows, err = j.amongFreePairs(ctx, args, rows, negatives)
	}
	if err != nil {
		return err
	}
	metric, _ := args.Threshold.Rule()
	// A model's own probabilities hold at the training ratio, so a cut at one of them would not be the user's.
	j.out("").WriteJSON("decision", metrics.DecideForSearch(cmp.Or(metric, metrics.F1), rows, args.Logits))
	return nil
}

// scoreUnseen scores the rows of all sets, each once. It also lists the negatives among them by set.
func (j *job) scoreUnseen(
	ctx context.Context, args calibrateArgs,
) (rows metrics.Scored, negatives []graph.Triples, _ error) {
	negatives = make([]graph.Triples, len(args.Shares))
	seen := map[graph.Triple]bool{}
	for i := range args.Shares {
		prefix := setPrefix(i)
		own := j.rows(prefix + validDir)
		scores, err := j.scoreRows(ctx, j.model(args.Recipe, prefix), prefix, validDir, own.Triples)
		if err != nil {
			return rows, nil, err
		}
		for row, label := range own.Labels {
			if seen[own.At(row)] { // parts may stand in for each other
				continue
			}
			seen[own.At(row)] = true
			rows.Add(own.At(row), label, scores[row])
			if label == 0 {
				negatives[i].Append(own.At(row))
			}
		}
	}
	return rows, negatives, nil
}

// amongFreePairs gives the members' scores of the free pairs, and the rows' positives on the scale of these.
func (j *job) amongFreePairs(
	ctx context.Context, args calibrateArgs, rows metrics.Scored, negatives []graph.Triples,
) (sample metrics.Scored, _ error) {
	var ofMembers []float32
	free, sampled := graph.ReadTriples(j.in(freeDir), ""), map[Share]bool{}
	for i, share := range args.Shares {
		drawn := free.Filter(func(i int) bool {
			return !sampled[share] && model.ShareOf(free.At(i), share.Of) == share.Index
		})
		sampled[share] = true
		prefix, pairs := setPrefix(i)+memberPrefix, graph.Union(negatives[i], drawn)
		scores, err := j.scoreRows(ctx, j.model(args.Recipe, prefix), prefix, validDir, pairs)
		if err != nil {
			return sample, err
		}
		for row, score := range scores {
			if negatives[i].Contains(pairs.At(row)) {
				ofMembers = append(ofMembers, score)
			}
			if drawn.Contains(pairs.At(row)) {
				sample.Add(pairs.At(row), 0, score)
			}
		}
	}
	for row, score := range metrics.Rescale(rows, ofMembers) {
		if rows.Labels[row] == 1 {
			sample.Add(rows.At(row), 1, score)
		}
	}
	return sample, nil
}

// ReadDecision reads the output of a calibrate stage.
func ReadDecision(entry *cache.Entry) (d metrics.Decision, err error) {
	err = entry.ReadJSON("decision.json", &d)
	return d, err
}
