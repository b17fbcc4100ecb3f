package model

import (
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// inconsistency says how the parts of an opened model contradict each other, as they can after an edit, or is empty.
func (s *Saved) inconsistency() string {
	relations := len(s.Relations)
	isRelation := func(r int32) bool { return r >= -1 && int(r) < relations }
	switch {
	case s.Inverse != nil && (len(s.Inverse) != relations || !all(s.Inverse, isRelation)),
		s.Mirrored != nil && len(s.Mirrored) != relations:
		return "its inverse or mirrored relations are not those of its graph"
	case !s.holds(s.Edges) || !s.holds(s.Labels.Triples) || len(s.Labels.Labels) != s.Labels.Len():
		return "its edges are not those of its nodes"
	case s.Protocol.Validate() != nil || len(s.Protocol.Targets(s.Schema)) < max(len(s.Protocol.Relations), 1):
		return "its task or its relations are unknown"
	}
	for m := range s.everyMember {
		rules := append(slices.Collect(maps.Values(m.Decision.Relations)), m.Decision.Rule)
		if !s.holds(m.Learned) || !all(rules, isSound) || (m.Learner == nil) != (m.Parts[0].Learner == "") {
			return "its members do not fit each other"
		}
	}
	for _, e := range s.WithCold() {
		for _, row := range e.Members[0].Learned.Unpack() {
			if all(e.Members, func(m Member) bool { return m.Learned.Contains(row) }) {
				return "a pair has no member to judge it"
			}
		}
	}
	return ""
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

func (s *Saved) holds(list graph.Triples) bool {
	below := func(values []int32, limit int) bool {
		return len(values) == 0 || slices.Min(values) >= 0 && int(slices.Max(values)) < limit
	}
	return below(list.Head, s.NumNodes()) && below(list.Tail, s.NumNodes()) && below(list.Relation, len(s.Relations))
}

func (s *Saved) holdsNodes(nodes []int32) bool {
	return len(nodes) == 0 || slices.IsSorted(nodes) && nodes[0] >= 0 && int(nodes[len(nodes)-1]) < s.NumNodes()
}

func isSound(r metrics.Rule) bool {
	return r.Calibration == nil || len(r.Calibration.Scores) == len(r.Calibration.Quantiles)
}
