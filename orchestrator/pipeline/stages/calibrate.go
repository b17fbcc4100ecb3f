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
	Cold      bool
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
		Recipe: sets[0].recipe(), Logits: sets[0].Logits(), Threshold: config.Threshold, Cold: config.Split.Kind.IsCold(),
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
	s.Parallel = true
	return s
}

func (j *job) calibrate(ctx context.Context, args calibrateArgs) error {
	var rows, sample metrics.Scored
	var ofMembers []float32
	var free graph.Triples
	if !args.Cold {
		free = graph.ReadTriples(j.in(freeDir), "")
	}
	seen, sampled := map[graph.Triple]bool{}, map[Share]bool{}
	for i, share := range args.Shares {
		prefix := setPrefix(i)
		own := j.rows(prefix + validDir)
		scores, err := j.scoreRows(ctx, j.model(args.Recipe, prefix), prefix, validDir, own.Triples)
		if err != nil {
			return err
		}
		var negatives graph.Triples
		for row, label := range own.Labels {
			if seen[own.At(row)] { // parts may stand in for each other
				continue
			}
			seen[own.At(row)] = true
			rows.Add(own.At(row), label, scores[row])
			if label == 0 {
				negatives.Append(own.At(row))
			}
		}
		if args.Cold {
			continue
		}
		drawn := free.Filter(func(i int) bool {
			return !sampled[share] && model.ShareOf(free.At(i), share.Of) == share.Index
		})
		sampled[share] = true
		prefix += memberPrefix
		pairs := graph.Union(negatives, drawn)
		scores, err = j.scoreRows(ctx, j.model(args.Recipe, prefix), prefix, validDir, pairs)
		if err != nil {
			return err
		}
		for row, score := range scores {
			if negatives.Contains(pairs.At(row)) {
				ofMembers = append(ofMembers, score)
			}
			if drawn.Contains(pairs.At(row)) {
				sample.Add(pairs.At(row), 0, score)
			}
		}
	}
	if args.Cold {
		sample = rows
	} else {
		for row, score := range metrics.Rescale(rows, ofMembers) {
			if rows.Labels[row] == 1 {
				sample.Add(rows.At(row), 1, score)
			}
		}
	}
	metric, _ := args.Threshold.Rule()
	// A model's own probabilities hold at the training ratio, so a cut at one of them would not be the user's.
	j.out("").WriteJSON("decision", metrics.DecideForSearch(cmp.Or(metric, metrics.F1), sample, args.Logits))
	return nil
}

// ReadDecision reads the output of a calibrate stage.
func ReadDecision(entry *cache.Entry) (d metrics.Decision, err error) {
	err = entry.ReadJSON("decision.json", &d)
	return d, err
}
