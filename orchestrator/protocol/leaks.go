package protocol

import (
	"fmt"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// trained reports whether a triple is an edge of a graph that plugins get.
func (s *source) trained(t graph.Triple) bool {
	return s.givenSplits(t)&(datasets.Train|datasets.Inference) != 0
}

func (s *source) trainsOnly(t graph.Triple) bool { return s.givenSplits(t) == datasets.Train }

// countLeaks says how many test pairs of a given split the training split gives away, in each way.
func (s *source) countLeaks(tied links) {
	sharesDocument := s.SharesDocument(datasets.Train)
	ways := []struct {
		what  string
		leaks func(graph.Triple) bool
	}{
		{"stand in it", s.trained},
		{"have their mirror in it", func(t graph.Triple) bool {
			return tied.mirrored(t.Relation) && t.Head != t.Tail && s.trained(reverse(t))
		}},
		{"have their inverse in it", func(t graph.Triple) bool {
			return some(tied.twins(t), func(twin graph.Triple) bool { return twin.Relation != t.Relation && s.trained(twin) })
		}},
		{"are restated by another relation in it", func(t graph.Triple) bool {
			return some(tied.restatements(t), s.trained)
		}},
		{"share a document with it", func(t graph.Triple) bool {
			i, _ := s.Edges.Search(t)
			return sharesDocument(i)
		}},
	}
	test := filter(s.positives, func(t graph.Triple) bool { return s.givenSplits(t)&datasets.Test != 0 })
	var counts []string
	for _, way := range ways {
		if n := len(filter(test, way.leaks)); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", way.what))
		}
	}
	through := "the training split"
	if s.HasInference() {
		through = "the training or the inference graph"
	}
	if counts != nil {
		s.notef("the given splits leak through %s: of the %d test pairs, %s; split.kind: random has no leaks",
			through, len(test), strings.Join(counts, ", "))
	}
}

// tieAsGiven makes the rows that we take out of a given training split look like its held-out rows. If most of
// those have no twin in the graph, ours take their twins along; and likewise their documents and restatements.
func (s *source) tieAsGiven(c Config) {
	held := filter(s.positives, func(t graph.Triple) bool { return s.givenSplits(t)&(datasets.Valid|datasets.Test) != 0 })
	withTwins := filter(held, func(t graph.Triple) bool { return s.hasTwins(t.Relation) })
	leaked := filter(withTwins, func(t graph.Triple) bool { return some(s.twins(t), s.trained) })
	if 2*len(leaked) < len(withTwins) {
		s.whole.untied = false
		other := func(twin graph.Triple) bool { return s.isTarget(twin) && s.trainsOnly(twin) }
		s.positives = filter(s.positives, func(t graph.Triple) bool { return !s.trainsOnly(t) || s.leads(t, other) })
	}
	if s.cooccur(s.targets) && s.Mentions.Split != nil {
		shares := s.SharesDocument(datasets.Train)
		sharing := filter(held, func(t graph.Triple) bool {
			i, _ := s.Edges.Search(t)
			return shares(i)
		})
		s.inDocuments = 2*len(sharing) < len(held)
		s.whole.keeps = func(mention int) bool { return s.Mentions.Split[mention]&datasets.Train != 0 }
	}
	// Partial mirrors count as restatements here, so that the held-out negatives do not depend on them.
	overlaps, _ := overlapsOf(s.Dataset, c)
	restated := links{Dataset: s.Dataset, restating: restatingOf(s.Dataset, c, overlaps)}
	share := func(list []graph.Triple) float64 {
		list = sampleOf(graph.TriplesOf(list...), stream(0, everyRepeat, "leaks"))
		leaked := filter(list, func(t graph.Triple) bool { return some(restated.restatements(t), s.trained) })
		return float64(len(leaked)) / float64(len(list))
	}
	if len(restated.restating) > 0 && 2*share(held) < share(filter(s.positives, s.trainsOnly)) {
		s.whole.restating = restated.restating
	}
}
