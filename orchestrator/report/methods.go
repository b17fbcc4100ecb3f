package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

// mostNamed bounds the items of a list in a sentence.
const mostNamed = 12

func (b *builder) methods() chapter {
	var part block
	for i, r := range b.records {
		if entries := entriesOf(r); len(entries) > 0 {
			paragraphs := describeRun(entries)
			paragraphs[0] = b.runNumber(i) + paragraphs[0]
			part.Paragraphs = append(part.Paragraphs, paragraphs...)
		}
	}
	if len(b.benchmarks) == 1 && b.benchmarks[0].Friedman != nil {
		part.Paragraphs = append(part.Paragraphs, "We ranked the methods on each dataset, and compared their mean ranks "+
			"as Demšar (2006) describes. "+strings.Join(b.benchmarks[0].RankTests(), " "))
	}
	return chapter{
		ID: "methods", Title: "Methods", Lead: "Written from the run record, to adapt for a paper.", Blocks: []block{part},
	}
}

// describeRun gives one paragraph or, for several datasets, one for each and one for the methods.
func describeRun(entries []*compare.Entry) (paragraphs []string) {
	var labels []string
	byLabel := map[string][]*compare.Entry{}
	for _, e := range entries {
		label := compare.Value(e.Condition[compare.ByDataset])
		labels, byLabel[label] = appendNew(labels, label), append(byLabel[label], e)
	}
	methods := describeMethods(entries)
	if len(labels) == 1 {
		return []string{strings.Join(slices.Concat(describeData(entries[0]), describeRows(entries),
			describeConditions(entries), methods, describeChoices(entries), describeStatistics(entries)), " ")}
	}
	paragraphs = []string{strings.Join(methods, " ")}
	for _, label := range labels {
		own := byLabel[label]
		paragraphs = append(paragraphs, label+": "+strings.Join(slices.Concat(describeData(own[0]), describeRows(own),
			describeConditions(own), describeChoices(own), describeStatistics(own)), " "))
	}
	return paragraphs
}

// entriesOf lists a run's scored results in the spec's order.
func entriesOf(r *record.Record) []*compare.Entry {
	var entries []*compare.Entry
	for i := range r.Results {
		if r.Results[i].Scored() {
			entries = append(entries, &compare.Entry{Result: &r.Results[i], Record: r})
		}
	}
	return entries
}

func listed(items []string) string {
	if len(items) > mostNamed {
		items = append(slices.Clone(items[:mostNamed]), text.Count(len(items)-mostNamed, "other"))
	}
	return english.WordSeries(items, "and")
}

func describeData(e *compare.Entry) []string {
	d, relations := e.Record.Datasets[e.Dataset], "all relations"
	if names := e.DisplayRelations(e.Protocol.Relations); len(names) > 0 {
		relations = "the " + english.PluralWord(len(names), "relation", "") + " " + listed(names)
	}
	return []string{
		fmt.Sprintf("We ran linklab %s with seed %d on the %s graph (%s, %s, %s).",
			e.Record.Version, e.Seed, d.Name, text.Count(d.Nodes, "node"), text.Count(d.Edges, "edge"),
			text.Count(d.Relations, "relation")),
		fmt.Sprintf("The task was %s, for %s.", e.Task().Goal, relations),
		fmt.Sprintf("We used %s, with %s in a test set.", e.Splits(), e.TestRows()),
	}
}

var negativePhrases = map[protocol.NegativeKind]string{
	protocol.TypedNegatives:   "drawn among the nodes of the types that the relation joins",
	protocol.AnyNegatives:     "drawn among all nodes",
	protocol.CorruptNegatives: "made by replacing one end of a positive",
	protocol.DegreeNegatives:  "made of the head of one positive and the tail of another",
	protocol.GivenNegatives:   "those given with the data",
}

var graphPhrases = map[protocol.GraphMode]string{
	protocol.TrainGraph: "Learners were trained on positives that were also edges of the graph.",
	protocol.Disjoint: "Learners were trained on positives that had been removed from the graph, " +
		"so that training pairs resemble test pairs.",
	protocol.WithoutExamples: "No training example was an edge of the graph either.",
	protocol.ExamplesFromValid: "Learners were trained on a part of the given validation split, " +
		"and validated on the rest.",
}

// describeGraph says where the training rows of an entry's learner came from.
func describeGraph(e *compare.Entry) string {
	audit := e.Repeats[0].Audit
	if audit.Graph != protocol.Rotate {
		return graphPhrases[audit.Graph]
	}
	return fmt.Sprintf("Learners were trained on %s in %s. The features of each part were computed on the graph "+
		"without it, and those of validation and test pairs on the whole training graph.",
		text.Count(audit.Train.Positives, "positive"), text.Count(audit.Parts, "part"))
}

// describeBlend says how the extractors' own scores counted.
func describeBlend(e *compare.Entry) string {
	first := "the score of " + e.Extractors[0].Name + " was added with a weight "
	switch {
	case e.Learner == nil && e.TunedBlend:
		return "their scores were added with weights chosen on validation data"
	case e.Learner == nil:
		return "their scores were added with the weights " + e.Blend.String()
	case e.TunedBlend:
		return first + "chosen on validation data"
	}
	return first + "of " + e.Blend.String()
}

// describeBaseline says what the baseline knew.
func describeBaseline(e *compare.Entry) string {
	switch {
	case e.Record.Format > 1:
		return "The baseline is a logistic model over the degrees of a pair's ends in every relation."
	case e.Learner != nil:
		return "The baseline is a logistic model over the degrees of a pair's ends."
	}
	return "The baseline scores a pair by the product of its ends' degrees."
}

var unlabelledPhrases = map[protocol.Unlabelled]string{
	protocol.AllEdges:      "all other edges, the test edges among them, without their labels",
	protocol.UntestedEdges: "the unlabelled edges, but no test edge",
	protocol.NoEdges:       "no other edge",
}

func describeRows(entries []*compare.Entry) []string {
	var sentences []string
	say := func(holds bool, format string, args ...any) {
		if holds {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	p := entries[0].Protocol
	denoises := p.Task == protocol.Denoise
	allPairs := p.Imbalance.Test == protocol.AllPairs
	say(negativePhrases[p.Negatives] != "" && p.Task == protocol.Classify && !allPairs, "Negatives were %s.",
		negativePhrases[p.Negatives])
	say(allPairs, "The negatives of validation and test were all pairs of their part whose types the relation joins, "+
		"and that are not known to be linked.")
	say(p.Imbalance.Test != "" && p.Task == protocol.Classify,
		"Positives stood to negatives as %s in training and %s in validation and test.",
		describeRatio(entries, p.Imbalance.Train, func(a protocol.Audit) protocol.Counts { return a.Train }),
		describeRatio(entries, p.Imbalance.Test, func(a protocol.Audit) protocol.Counts { return a.Test }))
	say(p.Connected > 0, "Only pairs that a path of at most %s joins were kept.", text.Count(p.Connected, "edge"))
	say(p.Noise != "", "False edges of the kind %s were added to the graph, at %s true to false.", p.NoiseKind, p.Noise)
	say(denoises, "The labelled edges were divided %s into training and test, "+
		"and beside the training edges the graph held %s.", p.Annotation, unlabelledPhrases[p.Unlabelled])
	say(!denoises, "Validation and test positives were removed from the graph.")
	e := entries[0]
	audit := e.Repeats[0].Audit
	say(audit.Restating != nil, "Edges of %s that restate a held-out link were removed with it, and no pair with such an "+
		"edge was a negative.", listed(e.DisplayRelations(first(audit.Restating, mostNamed))))
	say(audit.Evidence != nil, "Edges of %s restate some held-out links, and were kept in the graph as evidence.",
		listed(first(audit.Evidence, mostNamed)))
	sentences = append(sentences, describeSplit(e)...)
	say(e.Untested() != "", "So that every node kept an edge in the graph, we never tested %s.", e.Untested())
	for _, e := range entries {
		if phrase := describeGraph(e); phrase != "" && !denoises && e.Learner != nil && !e.Baseline {
			sentences = appendNew(sentences, phrase)
		}
	}
	filtered := "the known positives of any split"
	if e.Record.Format > 1 && p.Split.Kind != protocol.Given {
		filtered += " and, unless the relation has self-loops, the query's own node"
	}
	say(e.IsRanking(), "We report %s, without %s; ties took their mean rank.", e.Ranking(), filtered)
	var added, ofQueries []string
	for _, name := range p.Metrics {
		added = append(added, nameOf(name))
		if metrics.Describe(name).OfQueries {
			ofQueries = append(ofQueries, nameOf(name))
		}
	}
	say(added != nil && !e.IsRanking(), "For %s we took %s, without %s.", listed(added), e.Ranking(), filtered)
	say(ofQueries != nil, "We computed %s for each query, a node and a relation with all its test answers, "+
		"as the mean over all orders of tied candidates, and averaged over the queries.", listed(ofQueries))
	mayBeSampled := p.Queries > 0 && 2*audit.Test.Positives > p.Queries
	say(mayBeSampled, "Where a repeat had more than %s, a random sample of that size was ranked.",
		text.Count(p.Queries, "query"))
	return sentences
}

// describeRatio turns `all` into the highest ratio that it gave in a first repeat.
func describeRatio(entries []*compare.Entry, ratio protocol.Ratio, rows func(protocol.Audit) protocol.Counts) string {
	if ratio != protocol.AllPairs {
		return string(ratio)
	}
	highest := 0.0
	for _, e := range entries {
		counts := rows(e.Repeats[0].Audit)
		highest = max(highest, float64(counts.Negatives)/float64(max(counts.Positives, 1)))
	}
	return fmt.Sprintf("about 1:%.0f", highest)
}

func describeConditions(entries []*compare.Entry) []string {
	var conditions []map[string]any
	for _, e := range entries {
		condition := maps.Clone(e.Condition)
		delete(condition, compare.ByDataset)
		conditions = append(conditions, condition)
	}
	if axes := describeAxes(conditions); axes != "" {
		return []string{"This describes the first condition; we varied " + axes + ", and report each apart."}
	}
	return nil
}

func describeAxes(settings []map[string]any) string {
	values, seen := map[string][]string{}, map[[2]string]bool{}
	for _, setting := range settings {
		for key, value := range setting {
			if id := [2]string{key, compare.Value(value)}; !seen[id] {
				seen[id] = true
				values[key] = append(values[key], brief(value))
			}
		}
	}
	var axes []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		axes = append(axes, fmt.Sprintf("%s (%s)", key, listed(values[key])))
	}
	return listed(axes)
}

func describeMethods(entries []*compare.Entry) []string {
	var methods, details, sweeps, ablated []string
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.Method] {
			continue
		}
		seen[e.Method] = true
		if e.AblationOf != "" {
			ablated = appendNew(ablated, e.Change())
			continue
		}
		methods = append(methods, describeMethod(e))
		if e.LearnerPerPart {
			details = append(details, "As some features of "+e.Method+" differ from fit to fit, each part had a learner "+
				"of its own, which took these from that part's fit for validation and test pairs too; their scores were averaged.")
		}
		if e.Baseline {
			details = append(details, describeBaseline(e))
		}
		var candidates []map[string]any
		for _, c := range e.Candidates {
			candidates = append(candidates, c.Params)
		}
		if e.Search != nil {
			sweeps = append(sweeps, describeSearch(e))
		} else if len(candidates) > 1 {
			sweeps = append(sweeps, fmt.Sprintf("For %s, we tried %s of %s.",
				e.Method, text.Count(len(candidates), "setting"), describeAxes(candidates)))
		}
	}
	if ablated != nil {
		details = append(details, "In ablations, each method was trained again on the same rows: "+listed(ablated)+
			". Without some of the data it was tuned anew; a change of a param or a step started from each repeat's winner. "+
			"The changes were tested in pairs, with Holm's correction for their number.")
	}
	return slices.Concat([]string{"We evaluated " + listed(methods) + "."}, details, first(sweeps, mostNamed))
}

func describeSearch(e *compare.Entry) string {
	var axes []string
	for _, axis := range e.Search.Axes {
		axes = append(axes, fmt.Sprintf("%s (%s)", axis.Key, axis.Words()))
	}
	how := "a multivariate TPE search"
	if e.Search.Halving {
		how += " with successive halving"
	}
	tried := 0 // a small space ends before the trials that the spec asked for
	for _, t := range e.Trials {
		tried = max(tried, t.Number+1)
	}
	return fmt.Sprintf("For %s, %s tried %s of %s.", e.Method, how, text.Count(tried, "setting"), listed(axes))
}

// describeChoices says how the winners of one dataset's sweeps were chosen.
func describeChoices(entries []*compare.Entry) (sentences []string) {
	var ways []string
	methods := map[string][]string{}
	for _, e := range entries {
		if e.AblationOf != "" || e.Search == nil && len(e.Candidates) < 2 {
			continue
		}
		way := nameOf(e.Select)
		switch {
		case len(e.Repeats) == 1:
		case e.Search != nil && e.Search.Once:
			way += " in the first repeat, and trained again with the other repeats' seeds"
		default:
			way += ", anew in each repeat"
		}
		ways, methods[way] = appendNew(ways, way), appendNew(methods[way], e.Method)
	}
	for _, way := range ways {
		sentences = append(sentences, "The settings of "+listed(methods[way])+" were chosen by validation "+way+".")
	}
	return sentences
}

// describeMethod leaves out the params that a sweep varies.
func describeMethod(e *compare.Entry) string {
	varied := map[string]any{}
	maps.Copy(varied, e.Condition)
	for _, c := range e.Candidates {
		maps.Copy(varied, c.Params)
	}
	for _, t := range e.Trials {
		maps.Copy(varied, t.Params)
	}
	var steps []string
	describe := func(step record.Step, keys ...string) {
		params := maps.Clone(step.Params)
		maps.DeleteFunc(params, func(name string, _ any) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return varied[key+".params."+name] != nil })
		})
		if len(params) > 0 {
			step.Plugin += " with " + compare.Setting(params)
		}
		steps = append(steps, step.Plugin)
	}
	for _, step := range e.Extractors {
		describe(step, "extractor", "extractor."+step.Name)
	}
	if e.Learner != nil {
		describe(*e.Learner, "learner")
	}
	if e.Rerank > 0 && varied["rerank"] == nil {
		steps = append(steps, fmt.Sprintf("the learner reranked the %d best candidates of %s",
			e.Rerank, e.Extractors[0].Name))
	}
	if e.Hide != nil {
		steps = append(steps, "it did not get "+listed(e.DisplayRelations(e.Hide)))
	}
	if e.TunedBlend || e.Blend.Any() && varied["blend"] == nil {
		steps = append(steps, describeBlend(e))
	}
	name := e.Method
	if e.Baseline {
		name = "the popularity baseline " + name
	}
	if detail := strings.Join(steps, "; "); detail != e.Method {
		name += " (" + detail + ")"
	}
	return name
}

func describeStatistics(entries []*compare.Entry) []string {
	var sentences []string
	e := entries[0]
	if metric, probability := e.Protocol.Threshold.Rule(); !e.IsRanking() {
		switch {
		case metric == "":
			sentences = append(sentences, fmt.Sprintf("A pair was called a link from a probability of %g.", probability))
		case e.Repeats[0].Audit.Valid.Positives > 0:
			sentences = append(sentences, fmt.Sprintf("Decision thresholds maximised %s on validation data.", nameOf(metric)))
		}
		sentences = append(sentences, "AUPRC is average precision.")
	}
	if e.Mean(metrics.MatchedAUROC).Defined() {
		sentences = append(sentences, "Matched AUROC is taken against negatives made of the test positives' own ends, "+
			"which controls for popularity.")
	}
	source := "t statistics corrected for the overlap of the splits (Nadeau and Bengio, 2003)"
	switch {
	case !e.OneSplit():
	case e.Record.Format == 1:
		source = "the standard error of a bootstrap of the test rows"
	case e.Unit() == protocol.PairUnit:
		source = "the standard error over the test rows, by each row's influence"
	case e.Protocol.Split.Groups != "":
		source = "a standard error that is clustered by the held-out groups or, within a single group, by its nodes"
	case e.Unit() == protocol.HeadUnit || e.Unit() == protocol.TailUnit:
		source = "a standard error that is clustered by the held-out " + string(e.Unit())
	default:
		source = "a standard error that is clustered by the nodes at both ends of a pair"
	}
	sentences = append(sentences, "We report means with 95% intervals from "+source+".")
	if e.OneSplit() && slices.ContainsFunc(e.Task().Metrics, func(m metrics.Metric) bool { return m.OfQueries }) {
		sentences = append(sentences, "For the metrics of queries, that error is taken over the queries.")
	}
	if len(e.Record.Comparisons) > 0 {
		sentences = append(sentences, "Methods were compared on the same test rows by paired two-sided tests, "+
			"with Holm's (1979) correction for all pairs of methods.")
	}
	return sentences
}
