package discover

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
)

// widestShareError is the standard error beyond which an estimate of the share of false edges is no guide.
const widestShareError = 0.1

func askForKeep(cause string) error {
	return problem.New("how many of the edges are false? %s; "+
		"say how many stay, as in --keep 0.95 if about 1 in 20 is false", cause)
}

// CheckCut refuses to clean where the share of false edges is neither stated nor to be estimated.
// Made false edges say what false ones look like, but not how many the graph has.
func (s Subject) CheckCut(cut Cut) error {
	if cut == (Cut{}) && !slices.Contains(s.Labels.Labels, 0) {
		return askForKeep("Without edges labelled false in dataset.labels, nothing tells")
	}
	return nil
}

// falseShare estimates the share of false ones among some unlabelled edges. Their mean probability
// lies between those of the true and of the false validation edges, in proportion to that share.
// So the labelled edges need not have the graph's own ratio of the classes.
func (p *Panel) falseShare(ctx context.Context, open []*Ruling) (float64, error) {
	if !p.Calibrated() {
		return 0, askForKeep("There are no validation rows to estimate that from (protocol.split.valid)")
	}
	byMember := make([][2][]float64, len(p.Members))
	err := p.eachMember(ctx, func(ctx context.Context, i int, m *experiment.Member) (err error) {
		byMember[i], err = p.validationProbabilities(ctx, m)
		return err
	})
	if err != nil {
		return 0, err
	}
	var means, variances [2]float64
	for label := range means {
		var all []float64
		for _, classes := range byMember {
			all = append(all, classes[label]...)
		}
		mean, variance := stat.MeanVariance(all, nil)
		means[label], variances[label] = mean, variance/float64(len(all))
	}
	var unlabelled float64
	for _, r := range open {
		unlabelled += float64(r.Probability) / float64(len(open))
	}
	gap := means[1] - means[0]
	share := min(max((means[1]-unlabelled)/gap, 0), 1)
	spread := math.Sqrt(share*share*variances[0] + (1-share)*(1-share)*variances[1])
	if !(gap > 0 && spread/gap <= widestShareError) {
		return 0, askForKeep(p.Cell.Method + " tells the labelled edges apart too poorly to estimate that")
	}
	return share, nil
}

// validationProbabilities are a member's probabilities of its validation rows, by label.
func (p *Panel) validationProbabilities(ctx context.Context, m *experiment.Member) (byLabel [2][]float64, err error) {
	err = p.Experiment.WithFold(ctx, m.Fold, func(fold *protocol.Fold) error {
		scores := make([]float32, fold.Valid.Len())
		if err := m.Model.Score(ctx, sdk.Pairs{List: fold.Valid.Triples}, scores); err != nil {
			return err
		}
		for i, label := range fold.Valid.Labels {
			byLabel[label] = append(byLabel[label], m.Decision.Probability(fold.Valid.Relation[i], scores[i]))
		}
		return nil
	})
	return byLabel, err
}
