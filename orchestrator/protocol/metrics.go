package protocol

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// MetricKind is the name of a metric that `metrics` may list, without its K.
type MetricKind string

// The kinds of metric that come from ranks. The last three are measured for each query.
const (
	MeanRank    MetricKind = "mr"
	MRR         MetricKind = "mrr"
	AdjustedMRR MetricKind = "adjusted_mrr"
	HitsAtK     MetricKind = "hits"
	RecallAtK   MetricKind = "recall"
	NDCGAtK     MetricKind = "ndcg"
	MAP         MetricKind = "map"
)

// MetricForms says in words which names [ParseMetric] takes.
const MetricForms = "map, recallK, ndcgK, hitsK, mrr, adjusted_mrr or mr, with a whole number for K as in recall100"

var metricName = regexp.MustCompile(`^(?:(mr|mrr|adjusted_mrr|map)|(hits|recall|ndcg)([1-9][0-9]{0,8}))$`)

// ParseMetric takes apart a name that `metrics` may list. The kind of any other name is empty.
func ParseMetric(name string) (kind MetricKind, k int) {
	parts := metricName.FindStringSubmatch(name)
	if parts == nil {
		return "", 0
	}
	k, _ = strconv.Atoi(parts[3]) // 0 where there is none
	return MetricKind(parts[1] + parts[2]), k
}

func (c Config) validateMetrics(m *mistakes) {
	for _, name := range c.Metrics {
		kind, _ := ParseMetric(name)
		m.when(kind == "", "metrics", "%q cannot be added: give %s. The task's own metrics are always measured",
			name, MetricForms)
	}
	m.when(c.Task == Denoise && len(c.Metrics) > 0, "metrics",
		"denoise judges edges, and ranks no candidates: remove this key")
	m.when(c.Connected > 0 && len(c.Metrics) > 0, "metrics",
		"with connected, a path joins each answer but not each candidate, which gives it away: remove one of the two keys")
	m.when(c.Queries < 0, "queries", "give the largest number of queries to rank, such as 1000")
	m.when(c.Queries > 0 && c.Task != Classify, "queries", "only the task classify has this key: remove it")
	m.when(c.Task == Denoise && c.Side != "", "side", "denoise seeks no end: remove this key")
}

// LeadsByQuery reports whether results are judged by [MAP] unless a spec selects otherwise. Figures that pool the
// rows of new nodes reward telling these nodes apart, while the question is which candidates to try for each.
// Under `connected` only the answers would have to be joined by a path, and not the other candidates.
func (c Config) LeadsByQuery() bool { return c.Split.Kind.IsCold() && c.Connected == 0 }

// SoughtSide is the end that is ranked: by default both or, in a cold split, the one that is not cold. In an
// inductive split the new node counts as the head. Were it sought, it would stand out among the old candidates.
func (c Config) SoughtSide() Side {
	byKind := map[SplitKind]Side{ColdHead: TailSide, ColdTail: HeadSide, Inductive: TailSide}
	return cmp.Or(c.Side, byKind[c.Split.Kind], BothSides)
}

// ranksTrainingPairs reports whether a pair that could be a training negative is among a test answer's candidates.
func (c Config) ranksTrainingPairs() bool {
	byKind := Config{Split: c.Split}.SoughtSide()
	pairsAreCold := c.Split.Kind == ColdBoth || c.Split.Kind.IsCold() && c.SoughtSide() == byKind
	return c.Task == Rank || len(c.Metrics) > 0 && !pairsAreCold
}

// resolveMetrics gives a cold split its figures for each query. If the spec asks for none, they must stay cheap.
func (c *Config) resolveMetrics(schema *graph.Schema) {
	const mostPairs, leastQueries = 2_000_000, 20
	var names []string
	if c.LeadsByQuery() {
		candidates := c.mostCandidates(schema)
		if c.Task == Classify && len(c.Metrics) == 0 {
			c.Queries = cmp.Or(c.Queries, max(mostPairs/candidates, leastQueries))
		}
		names = []string{string(MAP)}
		if !slices.ContainsFunc(c.Metrics, isRecall) {
			names = append(names, string(RecallAtK)+strconv.Itoa(usualShortlist(candidates)))
		}
	}
	for _, name := range c.Metrics {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	c.Metrics = names
}

func isRecall(name string) bool {
	kind, _ := ParseMetric(name)
	return kind == RecallAtK
}

// usualShortlist is a length that someone would look through, and that chance does not fill with the answers.
func usualShortlist(candidates int) int {
	switch {
	case candidates >= 1000:
		return 100
	case candidates >= 20:
		return 10
	}
	return 1
}

// mostCandidates is the largest number of nodes that fit opposite one node of a query.
func (c Config) mostCandidates(schema *graph.Schema) int {
	most, side := 1, c.SoughtSide()
	for _, relation := range c.Targets(schema) {
		heads, tails := schema.Sides(relation)
		if side != TailSide {
			most = max(most, len(heads))
		}
		if side != HeadSide {
			most = max(most, len(tails))
		}
	}
	return most
}
