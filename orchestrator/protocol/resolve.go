package protocol

import (
	"cmp"
	"errors"
	"slices"

	"github.com/linklab/linklab/registry/datasets"
)

// Resolve fills the defaults that depend on the task and the data, and checks that the data has
// what the configuration asks for. Resolving twice changes nothing.
func (c Config) Resolve(d *datasets.Dataset) (Config, error) {
	if err := c.Validate(); err != nil {
		return c, err
	}
	c.Relations, c.Evidence = relationsCalled(d, c.Relations), relationsCalled(d, c.Evidence)
	if c.Task == Denoise {
		c.resolveDenoise(d)
	} else {
		c.resolvePrediction(d)
	}
	c.Split.Repeats = c.splits()
	switch c.Graph {
	case Auto, Rotate:
		c.resolveRotation(d)
	case TrainGraph:
		c.Examples = cmp.Or(c.Examples, 0.3)
		c.resolveRotation(d) // for the baseline
	case Disjoint:
		c.Examples = cmp.Or(c.Examples, 0.3)
	case ExamplesFromValid:
		c.Examples = cmp.Or(c.Examples, 0.5)
	case WithoutExamples:
	}
	if c.Task != Denoise && c.Negatives != GivenNegatives {
		c.Imbalance = Imbalance{cmp.Or(c.Imbalance.Train, c.usualTrainingRatio(d)), cmp.Or(c.Imbalance.Test, "1:1")}
	}
	return c, c.checkAgainst(d)
}

func (c *Config) resolveDenoise(d *datasets.Dataset) {
	c.Split.Kind = cmp.Or(c.Split.Kind, Random)
	c.Annotation = cmp.Or(c.Annotation, "1:1")
	c.Unlabelled = cmp.Or(c.Unlabelled, AllEdges)
	if d.Labels.Len() == 0 {
		c.Labelled = cmp.Or(c.Labelled, 0.5)
		c.Noise = cmp.Or(c.Noise, "1:1")
	}
}

func (c *Config) resolvePrediction(d *datasets.Dataset) {
	if d.Splits != nil && d.Labels.Len() == 0 {
		c.Split.Kind = cmp.Or(c.Split.Kind, Given)
	}
	c.Split.Kind = cmp.Or(c.Split.Kind, Random)
	c.Split.Inference = c.Split.Kind == Inductive || c.Split.Kind == Given && d.HasInference()
	if len(c.Relations) == 0 {
		c.Relations = labelledRelations(d)
	}
	if c.Task == Rank {
		c.Side = c.SoughtSide()
	}
	c.resolveMetrics(d.Schema)
	switch {
	case c.Negatives != "":
	case c.Task == Rank:
		c.Negatives = CorruptNegatives
	case hasNegatives(d, c.Targets(d.Schema)) && !c.Imbalance.takesAll():
		c.Negatives = GivenNegatives
	default:
		c.Negatives = TypedNegatives
	}
}

// relationsCalled lists, sorted, the names that some names and titles stand for. What stands for none stays.
func relationsCalled(d *datasets.Dataset, texts []string) []string {
	var names []string
	for _, text := range texts {
		if relation, err := d.RelationCalled(text); err == nil {
			text = d.Relations[relation].Name
		}
		names = append(names, text)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// labelledRelations names the relations that have a true label, unless those are all or none.
// No other is learned or tested, and so no other may be predicted.
func labelledRelations(d *datasets.Dataset) (names []string) {
	for r, relation := range d.Relations {
		if from, to := d.Labels.Span(int32(r)); slices.Contains(d.Labels.Labels[from:to], 1) {
			names = append(names, relation.Name)
		}
	}
	if len(names) == len(d.Relations) {
		return nil
	}
	return names
}

// hasNegatives reports whether the data gives a false pair of one of the relations.
func hasNegatives(d *datasets.Dataset, relations []int32) bool {
	return slices.ContainsFunc(relations, func(r int32) bool {
		from, to := d.Negatives.Span(r)
		first, last := d.Labels.Span(r)
		return from < to || slices.Contains(d.Labels.Labels[first:last], 0)
	})
}

func isValid(splits datasets.Split) bool { return splits&datasets.Valid != 0 }

func (c Config) checkAgainst(d *datasets.Dataset) error {
	var m mistakes
	known := func(key string, listed []string) {
		for _, name := range listed {
			if _, err := d.RelationCalled(name); err != nil {
				m = append(m, atKey(key, "%v", err))
			}
		}
	}
	known("relations", c.Relations)
	known("evidence", c.Evidence)
	ranks := c.Task == Rank || len(c.Metrics) > 0
	const unranked = "nothing is ranked: remove this key, set task: rank, or list protocol.metrics"
	m.when(!ranks && c.Side != "", "side", unranked)
	m.when(!ranks && c.Queries > 0, "queries", unranked)
	curated := d.Labels.Len() > 0
	m.when(c.Split.Kind == Given && d.Splits == nil, "split.kind",
		"the dataset has no splits of its own: give dataset.train and dataset.test, or use random")
	m.when(c.Graph == ExamplesFromValid && (c.Split.Kind != Given || !slices.ContainsFunc(d.Splits, isValid)), "graph",
		"examples-from-valid needs the dataset's own validation split: use rotate, which does the same for a generated one")
	m.when(c.Split.Kind == Time && d.Times == nil, "split.kind",
		"the dataset has no times: name their column in dataset.columns.time, or use random")
	c.Split.checkMoments(&m, d)
	c.checkInference(&m)
	m.when(curated && (c.Split.Kind == Given || c.Split.Kind == Time), "split.kind",
		"dataset.labels has neither splits nor times: use random, kfold or a cold split")
	m.when(len(m) == 0 && c.Negatives == GivenNegatives && !hasNegatives(d, c.Targets(d.Schema)), "negatives",
		"the dataset gives no negatives for these relations: add rows labelled 0, or use typed")
	m.when(curated && c.Labelled != 0, "labelled", "the labels come from dataset.labels: remove one of the two keys")
	return errors.Join(m...)
}
