package metrics

import (
	"fmt"
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
)

// answerMeasure is a metric of single answers that `protocol.metrics` may name.
func answerMeasure(name string) (measure[answer], bool) {
	switch kind, k := protocol.ParseMetric(name); kind {
	case protocol.HitsAtK:
		return measure[answer]{Metric{Name: name, Title: fmt.Sprint("hits@", k)}, hits(float64(k))}, true
	case protocol.AdjustedMRR:
		return measure[answer]{Metric{Name: name, Title: "adjusted MRR"}, adjustedMRR}, true
	case protocol.MRR, protocol.MeanRank:
		return rankMetrics[slices.IndexFunc(rankMetrics, func(m measure[answer]) bool { return m.Name == name })], true
	default:
		return measure[answer]{}, false
	}
}

// queryMeasure is a metric of queries.
func queryMeasure(name string) (measure[query], bool) {
	of := func(title string, worth func(query) float64) (measure[query], bool) {
		return measure[query]{Metric{Name: name, Title: title, OfQueries: true}, meanOf(worth)}, true
	}
	switch kind, k := protocol.ParseMetric(name); kind {
	case protocol.RecallAtK:
		return of(fmt.Sprint("recall@", k), func(q query) float64 { return q.recall(k) })
	case protocol.NDCGAtK:
		return of(fmt.Sprint("NDCG@", k), func(q query) float64 { return q.ndcg(k) })
	case protocol.MAP:
		return of("MAP", query.averagePrecision)
	default:
		return measure[query]{}, false
	}
}

// scoringsOf sorts some names into the metrics of answers and those of queries.
func scoringsOf(names []string) (ofAnswers scoring[answer], ofQueries scoring[query]) {
	ofAnswers = ranking
	ofAnswers.measures = nil
	for _, name := range names {
		if m, ok := answerMeasure(name); ok {
			ofAnswers.measures = append(ofAnswers.measures, m)
		}
		if m, ok := queryMeasure(name); ok {
			ofQueries.measures = append(ofQueries.measures, m)
		}
	}
	return ofAnswers, ofQueries
}

// With is the task with the metrics that a protocol adds. Tables show them all.
func (t Task) With(names []string) Task {
	for _, name := range names {
		if metric := Describe(name); !slices.Contains(t.Metrics, metric) {
			t.Metrics = append(slices.Clip(t.Metrics), metric)
		}
	}
	isAdded := func(name string) bool { return slices.Contains(names, name) }
	t.Headline = slices.Concat(names, slices.DeleteFunc(slices.Clone(t.Headline), isAdded))
	t.Compared = slices.Concat(names, slices.DeleteFunc(slices.Clone(t.Compared), isAdded))
	return t
}

// Leading is the metric that selects, and orders tables, unless a spec names another.
func Leading(c protocol.Config) string {
	if c.LeadsByQuery() {
		return string(protocol.MAP)
	}
	return Names(c.Task)[0]
}

func (v Values) add(more Values) { maps.Copy(v, more) }

// Joined has the metrics of all the evaluations, in each part.
func Joined(evaluations ...Evaluation) Evaluation {
	join := func(into *map[string]Values, parts map[string]Values) {
		for name, values := range parts {
			if *into == nil {
				*into = map[string]Values{}
			}
			if (*into)[name] == nil {
				(*into)[name] = Values{}
			}
			(*into)[name].add(values)
		}
	}
	all := Evaluation{Metrics: Values{}}
	for _, e := range evaluations {
		all.Metrics.add(e.Metrics)
		join(&all.ByRelation, e.ByRelation)
		join(&all.BySide, e.BySide)
		join(&all.ByGroup, e.ByGroup)
		join(&all.ByDegree, e.ByDegree)
	}
	return all
}

// AddRanks makes the sample serve some metrics that `protocol.metrics` may name. For those of queries the query is the
// unit, and the queries of one node vary together. The repeats have ranked the same answers. An answer's influence is
// its mean over them, since one repeat's luck with a single query can make most of that repeat's variance.
func (s *Sample) AddRanks(repeats []Ranked, names []string, unit protocol.Unit) {
	s.more = samplesOfRanks(repeats[0], names, unit)
	for before, r := range repeats[1:] {
		for i, other := range samplesOfRanks(r, names, unit) {
			s.more[i].addToMean(other, before+2)
		}
	}
}

// addToMean takes the nth sample of the same rows into the mean of the influences.
func (s *Sample) addToMean(other *Sample, n int) {
	for name, mean := range s.influence {
		if len(other.influence[name]) != len(mean) {
			continue
		}
		for i, x := range other.influence[name] {
			mean[i] += (x - mean[i]) / float32(n)
		}
	}
}

// samplesOfRanks gives the sample of the answers, and that of the queries.
func samplesOfRanks(r Ranked, names []string, unit protocol.Unit) []*Sample {
	ofAnswers, ofQueries := scoringsOf(names)
	queries := r.queries()
	nodes := make([]int32, len(queries))
	for i, q := range queries {
		nodes[i] = q.node()
	}
	class := slices.Repeat([]uint8{positive}, len(queries))
	return []*Sample{sampleOfAnswers(ofAnswers, r, unit), {
		influence: ofQueries.influences(queries, len(queries)), size: len(queries),
		clusters: newClusters(nodes, nodes, class, protocol.HeadUnit),
	}}
}

// serving is the part of the sample that has a metric.
func (s *Sample) serving(metric string) *Sample {
	for _, other := range s.more {
		if s.influence[metric] == nil && other.influence[metric] != nil {
			return other
		}
	}
	return s
}
