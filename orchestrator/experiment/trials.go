package experiment

import (
	"encoding/json"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/search"
)

// recordTrials gives a result its trials and its candidates' figures, and gives each repeat's winner as a position
// among the candidates. Of a search, only the first, the winners and the failures are candidates.
func recordTrials(result *record.Result, repeats []endedRepeat, overlap float64) (winners []int) {
	positions := map[string]int{}
	for i, c := range result.Candidates {
		positions[keyOf(c.Params)] = i
	}
	values := make([][]metrics.Values, len(result.Candidates))
	winners = make([]int, len(repeats))
	for repeat, ended := range repeats {
		for _, a := range ended.choice.attempts {
			result.Trials = append(result.Trials, a.Trial)
			at, known := positions[keyOf(a.Params)]
			if !known && !a.Won && a.err == nil {
				continue
			}
			if !known {
				at, positions[keyOf(a.Params)] = len(values), len(values)
				result.Candidates, values = append(result.Candidates, record.Candidate{Params: a.Params}), append(values, nil)
			}
			if values[at] == nil {
				values[at] = make([]metrics.Values, len(repeats))
			}
			if a.State == record.Complete {
				values[at][repeat] = a.validation.Values
			}
			if result.Candidates[at].Error == nil {
				result.Candidates[at].Error = messageOf(a.err)
			}
			if a.Won {
				winners[repeat] = at
			}
		}
	}
	for i := range result.Candidates {
		result.Candidates[i].Valid = metrics.CombineValues(values[i], overlap)
	}
	return winners
}

// keyOf is the same for equal params.
func keyOf(params map[string]any) string {
	text, _ := json.Marshal(orEmpty(params)) // a spec gave them
	return string(text)
}

// searchOf describes a study's search. It is nil for a study that has none of its own.
func searchOf(study *plan.Study) *record.Search {
	s := study.Search
	if s == nil || study.Follows != nil {
		return nil
	}
	described := &record.Search{Trials: s.Trials, Halving: s.Halving, Once: study.SearchesOnce()}
	for _, a := range s.Axes {
		axis := axisOf(a.Axis)
		axis.Values = a.Values
		for _, condition := range a.When {
			parent := s.Axes[condition.Axis]
			if axis.When == nil {
				axis.When = map[string][]any{}
			}
			axis.When[parent.Name] = nil
			for _, choice := range condition.Choices {
				axis.When[parent.Name] = append(axis.When[parent.Name], parent.Values[choice])
			}
		}
		described.Axes = append(described.Axes, axis)
	}
	return described
}

func axisOf(a search.Axis) record.Axis {
	axis := record.Axis{Key: a.Name}
	if r := a.Range; r != nil {
		axis.Min, axis.Max, axis.Log, axis.Whole = r.Min, r.Max, r.Log, r.Whole
	}
	return axis
}

// edgesOf lists the ends of a search's axes at which half of the winners or more lie. Fewer get there by chance.
func edgesOf(study *plan.Study, winners []map[string]any) (edges []record.Edge) {
	for _, axis := range study.Search.Axes {
		for _, side := range []string{"min", "max"} {
			edge := record.Edge{Key: axis.Name, End: side}
			for repeat, params := range winners {
				if end, bound := axis.Edge(params[axis.Name]); end == side {
					edge.Bound, edge.Repeats = bound, append(edge.Repeats, repeat)
				}
			}
			edges = append(edges, edge)
		}
	}
	return slices.DeleteFunc(edges, func(edge record.Edge) bool { return 2*len(edge.Repeats) < len(winners) })
}
