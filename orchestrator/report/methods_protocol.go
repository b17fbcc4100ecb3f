package report

import (
	"math"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// describeProtocol says which data a section's methods had, and on what they were tested.
func describeProtocol(s *compare.Section) (p prose) {
	entries := s.Scored()
	e := entries[0]
	p.data(e)
	p.split(e)
	if e.Protocol.Task == protocol.Denoise {
		p.denoising(e)
	} else {
		p.graph(e)
		p.negatives(entries)
	}
	for _, e := range entries {
		p.training(e)
	}
	p.say(!s.Paired, "The methods had different test rows, and the sizes given are those of %s.", e.Method)
	return p
}

func (p *prose) data(e *compare.Entry) {
	d, relations := e.Record.Datasets[e.Dataset], "all relations"
	if names := e.DisplayRelations(e.Protocol.Relations); len(names) > 0 {
		relations = "the " + english.PluralWord(len(names), "relation", "") + " " + listed(names)
	}
	p.say(true, "We ran linklab %s with seed %d.", e.Record.Version, e.Seed)
	p.say(true, "The graph was %s, with %s, %s and %s.", d.Name, text.Count(d.Nodes, "node"), text.Count(d.Edges, "edge"),
		text.Count(d.Relations, "relation"))
	for _, source := range first(d.Sources, mostNamed) {
		left := source.Filtered + source.Unmapped
		p.say(left == 0, "The graph had all %s of %s.", text.Count(source.Kept, "row"), source.Name)
		p.say(left > 0, "The graph had %s of the %s of %s, whose others were filtered out or had no mapping.",
			whole(source.Kept), text.Count(source.Kept+left, "row"), source.Name)
	}
	p.say(len(d.Notes) > 0, "The data audit counts any rows that were left out or merged in reading.")
	p.say(true, "The task was %s, for %s.", e.Task().Goal, relations)
	var labels []string
	for _, file := range d.Files {
		if file.Role == "labels" {
			labels = append(labels, filepath.Base(file.Path))
		}
	}
	p.say(labels != nil, "Labels were read from %s.", listed(labels))
}

// unitPhrases say what a split held out, where that is more than single pairs.
var unitPhrases = map[protocol.Unit]string{
	protocol.HeadUnit:     "All positives of a held-out head were held out together.",
	protocol.TailUnit:     "All positives of a held-out tail were held out together.",
	protocol.NodeUnit:     "All positives of a held-out node, at either end, were held out together.",
	protocol.MomentUnit:   "The latest positives were held out.",
	protocol.DocumentUnit: "Whole documents were held out, and no test pair occurs in a training document.",
}

func (p *prose) split(e *compare.Entry) {
	s, average := e.Protocol.Split, ""
	if slices.ContainsFunc(auditsOf(e), func(a protocol.Audit) bool {
		return a.Test != e.Repeats[0].Audit.Test || a.Valid.Positives != e.Repeats[0].Audit.Valid.Positives
	}) {
		average = ", on average"
	}
	valid := meanCounts(e, validRows).Positives
	p.say(true, "We used %s.", e.Splits())
	p.say(valid > 0, "A test set had %s, and a validation set %s%s.", e.TestRows(), text.Count(valid, "positive"), average)
	p.say(valid == 0, "A test set had %s%s, and there was no validation set.", e.TestRows(), average)
	p.say(unitPhrases[e.Unit()] != "" && s.Kind != protocol.Inductive && s.Kind != protocol.Given,
		"%s", unitPhrases[e.Unit()])
	p.say(s.Kind == protocol.Inductive, "The test nodes had no edge in the graph that methods were fitted on. About half "+
		"of their positives were tested, on a graph with their other edges.")
	p.say(s.Kind == protocol.Given && s.Inference, "Methods were fitted on the training graph, and scored the test pairs "+
		"on the given inference graph.")
	p.say(s.Kind == protocol.ColdBoth,
		"Both ends of a test pair were held out, and pairs with one such end were not used.")
	p.say(s.TestNodes != "", "The test nodes were those of %s.", filepath.Base(s.TestNodes))
	p.say(s.TestNodes != "" && !e.IsRanking(), "Test negatives were made of the test nodes, and no training negative was.")
	p.say(s.Folds > 0, "No node was tested in more than one of the %d folds.", s.Folds)
	p.say(s.Skipped != nil, "We left out %s without a test positive.", text.Count(len(s.Skipped), "further split"))
	p.say(s.Groups != "", "The nodes of each group in %s were held out together.", filepath.Base(s.Groups))
	p.say(s.ValidFrom != "", "Validation positives date from %s on.", s.ValidFrom)
	p.say(s.TestFrom != "", "Test positives date from %s on.", s.TestFrom)
	p.say(e.Untested() != "", "We never tested %s.", e.Untested())
}

func auditsOf(e *compare.Entry) (audits []protocol.Audit) {
	for _, repeat := range e.Repeats {
		audits = append(audits, repeat.Audit)
	}
	return audits
}

func trainRows(a protocol.Audit) protocol.Counts { return a.Train }
func validRows(a protocol.Audit) protocol.Counts { return a.Valid }
func testRows(a protocol.Audit) protocol.Counts  { return a.Test }

// meanCounts is the size of some rows in a repeat.
func meanCounts(e *compare.Entry, rows func(protocol.Audit) protocol.Counts) protocol.Counts {
	return protocol.Counts{
		Positives: int(math.Round(e.MeanAudit(func(a protocol.Audit) float64 { return float64(rows(a).Positives) }))),
		Negatives: int(math.Round(e.MeanAudit(func(a protocol.Audit) float64 { return float64(rows(a).Negatives) }))),
	}
}

// graph says what the graph lacked, and what was added to it.
func (p *prose) graph(e *compare.Entry) {
	c, audit := e.Protocol, e.Repeats[0].Audit
	given := c.Split.Kind == protocol.Given
	p.say(given, "The dataset's test split was used as given. Training edges that repeat or restate a test pair, "+
		"if any, were not removed for that.")
	p.say(!given, "Held-out positives were removed from the graph.")
	p.say(c.Split.Kind == protocol.Time && e.Record.Format > 1,
		"The graph also lacked the dated edges of all other relations from the held-out period.")
	p.restatements(e)
	p.say(audit.Graph == protocol.WithoutExamples, "No training example was an edge of the graph either.")
	p.say(c.Connected > 0, "Only pairs that a path of at most %s joins were kept, in both classes.",
		text.Count(c.Connected, "edge"))
	p.say(c.Noise != "", "False edges were added to the graph at %s true to false, %s.",
		c.Noise, noisePhrases[c.NoiseKind])
}

func (p *prose) restatements(e *compare.Entry) {
	audit := e.Repeats[0].Audit
	p.say(audit.Restating != nil && e.Protocol.Task != protocol.Denoise,
		"Edges of %s that restate a held-out link were removed with it, and no pair with such an edge was a negative.",
		listed(e.DisplayRelations(audit.Restating)))
	p.say(audit.Evidence != nil, "Edges of %s restate some held-out links, and were kept in the graph as evidence.",
		listed(e.DisplayRelations(audit.Evidence)))
}

var noisePhrases = map[protocol.NoiseKind]string{
	protocol.DegreeNoise:  "made of the ends of true edges",
	protocol.UniformNoise: "drawn uniformly among the pairs of fitting types",
}

var unlabelledPhrases = map[protocol.Unlabelled]string{
	protocol.AllEdges:      "all other edges, the test edges among them, without their labels",
	protocol.UntestedEdges: "the unlabelled edges, but no test edge",
	protocol.NoEdges:       "no other edge",
}

func (p *prose) denoising(e *compare.Entry) {
	c := e.Protocol
	p.say(c.Labelled > 0, "We labelled %.3g%% of the edges true, and made as many false edges, %s.",
		100*c.Labelled, noisePhrases[c.NoiseKind])
	p.say(c.Noise != "", "The unlabelled edges were mixed with made false ones, at %s true to false.", c.Noise)
	p.say(c.Split.Kind != protocol.KFold, "The labelled edges were divided %s into training and test.", c.Annotation)
	p.say(true, "Beside the training edges, the target relations held %s.", unlabelledPhrases[c.Unlabelled])
	p.restatements(e)
}

const typedPhrase = "drawn among the nodes of the types that the relation joins"

var negativePhrases = map[protocol.NegativeKind]string{
	protocol.TypedNegatives:   typedPhrase,
	protocol.AnyNegatives:     "drawn among all nodes",
	protocol.CorruptNegatives: "made by replacing one end of a positive",
	protocol.DegreeNegatives:  "made of the head of one positive and the tail of another",
	protocol.GivenNegatives:   "those given with the data or, where it gave none, " + typedPhrase,
}

func (p *prose) negatives(entries []*compare.Entry) {
	e := entries[0]
	c, how := e.Protocol, negativePhrases[e.Protocol.Negatives]
	learns := slices.IndexFunc(entries, func(e *compare.Entry) bool { return hasLearner(e) && !reranks(e) })
	switch {
	case how == "":
	case c.Imbalance.Test == protocol.AllPairs:
		p.say(true, "The held-out negatives were all pairs of their part whose types the relation joins, "+
			"and that are not known to be linked.")
	case e.IsRanking():
		p.say(learns >= 0, "Training negatives were %s.", how)
	default:
		p.say(true, "Negatives were %s.", how)
	}
	var ratios []string
	if learns >= 0 {
		ratios = append(ratios, describeRatio(c.Imbalance.Train, meanCounts(entries[learns], trainRows))+" in training")
	}
	if !e.IsRanking() {
		ratios = append(ratios, describeRatio(c.Imbalance.Test, meanCounts(e, testRows))+" in the test")
	}
	p.say(ratios != nil, "Positives stood to negatives as %s.", listed(ratios))
}

// describeRatio gives the ratio that the spec asked for only if the rows have it.
func describeRatio(asked protocol.Ratio, rows protocol.Counts) string {
	const slack = 0.01
	odds := float64(rows.Negatives) / float64(max(rows.Positives, 1))
	if wanted, err := asked.Odds(); err == nil && math.Abs(odds-wanted) <= slack*wanted {
		return string(asked)
	}
	if odds == math.Round(odds) {
		return "1:" + brief(odds)
	}
	return "about 1:" + brief(odds)
}

// training says where the training rows of an entry's learner came from.
func (p *prose) training(e *compare.Entry) {
	if e.Baseline {
		return
	}
	audit, positives := e.Repeats[0].Audit, text.Count(meanCounts(e, trainRows).Positives, "positive")
	learns := hasLearner(e)
	p.say(learns && audit.Graph == protocol.Rotate, "Learners were trained on %s in %s. The features of each part were "+
		"computed on the graph without it.", positives, text.Count(audit.Parts, "part"))
	p.say(learns && audit.Graph == protocol.TrainGraph,
		"Learners were trained on positives that were also edges of the graph.")
	p.say(learns && audit.Graph == protocol.Disjoint, "Learners were trained on %s that had been removed from the graph, "+
		"so that training pairs resemble test pairs.", positives)
	p.say(!learns && audit.Graph == protocol.Disjoint,
		"The graph of the methods without a learner lacked %s of the training split.", positives)
	p.say(learns && audit.Graph == protocol.ExamplesFromValid,
		"Learners were trained on %s of the given validation split, and the rest served for validation.", positives)
}
