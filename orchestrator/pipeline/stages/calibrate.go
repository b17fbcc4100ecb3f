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
	Kind      protocol.SplitKind
}

func (a calibrateArgs) cacheIdentity() any {
	a.Recipe = a.Recipe.cacheIdentity()
	return a
}

const memberPrefix = "member/"

func setPrefix(i int) string { return fmt.Sprintf("set.%d/", i) }

// Calibrate finds one cut and one calibration for the members of a final model. It sets the positives that each has
// not seen against the fold's sample of free pairs, so that the probabilities of all free pairs add up to their prior.
// Cold rows are like the pairs of a new node as they stand, so these positives are set against the rows' own negatives.
func Calibrate(sets []Unseen, fold *runner.Stage, config protocol.Config) *runner.Stage {
	in := inputs{freeDir: fold.Part(freeDir)}
	args := calibrateArgs{
		Recipe: sets[0].recipe(), Logits: sets[0].Logits(), Threshold: config.Threshold, Kind: config.Split.Kind,
	}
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
	return calling(s, sets[0].steps()...)
}

func (j *job) calibrate(ctx context.Context, args calibrateArgs) error {
	rows, negatives, err := j.scoreUnseen(ctx, args)
	if err != nil {
		return err
	}
	// A model's own probabilities hold at the training ratio, so a cut at one of them would not be the user's.
	metric, _ := args.Threshold.Rule()
	metric = cmp.Or(metric, metrics.F1)
	if args.Kind.IsCold() {
		heads, tails := args.Kind != protocol.ColdTail, args.Kind != protocol.ColdHead
		j.out("").WriteJSON("decision", metrics.DecideForNewNodes(metric, rows, args.Logits, heads, tails))
		return nil
	}
	sample, err := j.againstFreePairs(ctx, args, rows, negatives)
	if err == nil {
		j.out("").WriteJSON("decision", metrics.DecideForSearch(metric, sample, args.Logits))
	}
	return err
}

// scoreUnseen has each set's method score its rows. It gives each row once, and the negatives that each set added.
func (j *job) scoreUnseen(ctx context.Context, args calibrateArgs) (metrics.Scored, []graph.Triples, error) {
	var rows metrics.Scored
	negatives, seen := make([]graph.Triples, len(args.Shares)), map[graph.Triple]bool{}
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

// againstFreePairs has the members score the fold's free pairs, and adds the rows' positives on the members' scale.
func (j *job) againstFreePairs(
	ctx context.Context, args calibrateArgs, rows metrics.Scored, negatives []graph.Triples,
) (sample metrics.Scored, _ error) {
	free := graph.ReadTriples(j.in(freeDir), "")
	var ofMembers []float32
	sampled := map[Share]bool{}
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
