package protocol

import (
	"errors"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
)

const mostRepeats = 10_000

// mistakes collects the problems of a configuration.
type mistakes []error

// when notes a problem at a key under `protocol`, if the condition holds.
func (m *mistakes) when(wrong bool, key, format string, args ...any) {
	if wrong {
		*m = append(*m, atKey(key, format, args...))
	}
}

func atKey(key, format string, args ...any) error {
	return problem.AtKey("protocol."+key, format, args...)
}

func oneOf[Enum ~string](m *mistakes, key string, value Enum, valid ...Enum) {
	if value == "" || slices.Contains(valid, value) {
		return
	}
	names := make([]string, len(valid))
	for i, name := range valid {
		names[i] = string(name)
	}
	*m = append(*m, atKey(key, "%s", problem.Unknown("value", string(value), names)))
}

func (m *mistakes) amount(key string, a Amount) {
	fine := a >= 0 && (a < 1 || float64(a) == math.Trunc(float64(a)))
	m.when(!fine, key, "%v is neither a share below 1 nor a whole count", a)
}

func (m *mistakes) ratio(key string, r Ratio, mayBeNone bool) {
	if r == "" {
		return
	}
	_, right, err := r.parts()
	m.when(err != nil, key, "%v", err)
	m.when(err == nil && right == 0 && !mayBeNone, key, `both sides of the ratio must be above 0, like "1:10"`)
}

func (m *mistakes) imbalance(key string, r Ratio) {
	if r != AllPairs {
		m.ratio(key, r, false)
	}
}

// Validate finds the mistakes that show without the data.
func (c Config) Validate() error {
	var m mistakes
	oneOf(&m, "task", c.Task, Classify, Rank, Denoise)
	oneOf(&m, "graph", c.Graph, Auto, Rotate, TrainGraph, Disjoint, WithoutExamples, ExamplesFromValid)
	oneOf(&m, "negatives", c.Negatives, TypedNegatives, AnyNegatives, CorruptNegatives, DegreeNegatives, GivenNegatives)
	oneOf(&m, "candidates", c.Candidates, AllCandidates, TypedCandidates)
	oneOf(&m, "noise_kind", c.NoiseKind, DegreeNoise, UniformNoise)
	oneOf(&m, "unlabelled", c.Unlabelled, AllEdges, UntestedEdges, NoEdges)
	oneOf(&m, "side", c.Side, BothSides, HeadSide, TailSide)
	m.when(c.Parts < 0 || c.Parts > mostParts, "parts", "give a number from 1 to %d", mostParts)
	m.when(c.Parts != 0 && !c.rotates() && c.Graph != TrainGraph, "parts",
		"graph: %s has no parts: remove this key, or set graph: rotate", c.Graph)
	m.amount("examples", c.Examples)
	m.ratio("noise", c.Noise, true)
	m.ratio("annotation", c.Annotation, false)
	if c.Imbalance.Train == c.Imbalance.Test {
		m.imbalance("imbalance", c.Imbalance.Test)
	} else {
		m.imbalance("imbalance.train", c.Imbalance.Train)
		m.imbalance("imbalance.test", c.Imbalance.Test)
	}
	c.validateAllPairs(&m)
	m.when(c.Connected < 0, "connected", "give the length of the longest path that may join a pair, such as 3")
	m.when(!(c.Labelled >= 0 && c.Labelled <= 1), "labelled", "%v is not a share: give a number above 0 and up to 1",
		c.Labelled)
	metric, probability := c.Threshold.Rule()
	oneOf(&m, "threshold", metric, "f1", "accuracy")
	m.when(metric == "" && c.Threshold != "" && (probability <= 0 || probability >= 1), "threshold",
		"%v is not a probability: give a number between 0 and 1, f1 or accuracy", probability)
	c.Split.validate(&m, c.Task)
	c.validateTask(&m)
	c.validateMetrics(&m)
	return errors.Join(m...)
}

func (s Split) validate(m *mistakes, task Task) {
	oneOf(m, "split.kind", s.Kind, Random, Given, KFold, ColdHead, ColdTail, ColdBoth, Inductive, Time)
	m.amount("split.test", s.Test)
	m.amount("split.valid", s.Valid)
	m.when(s.Repeats < 0 || s.Repeats > mostRepeats, "split.repeats", "give a number from 1 to %d", mostRepeats)
	m.when(s.Kind == KFold && s.Repeats == 1, "split.repeats", "kfold needs 2 folds or more")
	s.validateCold(m)
	s.validateMoments(m)
	if s.Kind != KFold && s.Kind != Given && task != Denoise && s.sizesTest() {
		m.when(s.Test == 0, "split.test", "0 leaves no test pair: give a share such as 0.2, or a count")
		m.when(s.Test < 1 && s.Valid < 1 && s.Test+s.Valid >= 1, "split.test",
			"test (%v) and valid (%v) leave nothing to train on: lower them", s.Test, s.Valid)
	}
}

func (s Split) validateCold(m *mistakes) {
	const onlyCold = "only a split of nodes has this key: set split.kind to cold-head, cold-tail, cold-both or inductive"
	ofPairs := !s.Kind.IsCold() && s.Kind != Inductive
	m.when(s.TestNodes != "" && ofPairs, "split.test_nodes", onlyCold)
	m.when(s.Groups != "" && ofPairs, "split.groups", onlyCold)
	m.when(s.Folds != 0 && ofPairs, "split.folds", onlyCold+"; kfold takes its folds from split.repeats")
	m.when(s.Folds < 0 || s.Folds == 1 || s.Folds > mostRepeats, "split.folds", "give a number from 2 to %d", mostRepeats)
	m.when(s.Folds > 0 && s.Repeats != 0 && s.Repeats != s.Folds, "split.repeats",
		"each of the %d folds is a repeat: remove this key, and sweep the seed for other folds", s.Folds)
	m.when(s.Folds > 0 && s.TestNodes != "", "split.folds",
		"split.test_nodes settles the test: remove one of the two keys")
	m.when((s.Folds > 0 || s.TestNodes != "") && s.Test != Default().Split.Test, "split.test",
		"split.folds or split.test_nodes settles the test: remove this key")
}

// validateTask refuses the keys that the task would ignore.
func (c Config) validateTask(m *mistakes) {
	if c.Task != Denoise {
		const advice = "only the task denoise has this key: remove it, or set task: denoise"
		m.when(c.Labelled != 0, "labelled", advice)
		m.when(c.Annotation != "", "annotation", advice)
		m.when(c.Unlabelled != "", "unlabelled", advice)
		return
	}
	const labelled = "the rows of denoise are the labelled edges: remove this key"
	m.when(c.Negatives != "", "negatives", labelled+"; noise_kind says how false edges are made")
	m.when(c.Imbalance != Imbalance{}, "imbalance", labelled+"; noise is the ratio of true to false edges")
	m.when(c.Connected != 0, "connected", labelled)
	m.when(c.Graph == WithoutExamples, "graph",
		"denoise has no pool of examples: use unlabelled: untested to keep test edges out of the graph")
	m.when(c.Split.Kind != "" && c.Split.Kind != Random && c.Split.Kind != KFold, "split.kind",
		"denoise divides the labelled edges at random: use random or kfold")
	m.when(c.Split.Test != Default().Split.Test, "split.test",
		`denoise takes the test share from annotation (training : test, like "4:1"): set that instead`)
}
