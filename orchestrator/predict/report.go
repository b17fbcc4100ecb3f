package predict

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

// What a report shows of a result, within the time that a reader waits for it.
const (
	reportedPairs       = 250_000
	reportedPredictions = 15
	reportedFeatures    = 6
	reportedPaths       = 3
)

// Findings gathers a report's patterns and predictions, for the target relation with the most edges.
func (p *Predictor) Findings(ctx context.Context) (f record.ResultFindings, err error) {
	relation := slices.MaxFunc(p.Targets(), func(a, b int32) int { return cmp.Compare(p.edgesOf(a), p.edgesOf(b)) })
	f.Ratio, f.Coverage = p.Ratio(relation), metrics.Undefined()
	if p.Members[0].Weighs() {
		f.Patterns, f.Coverage, err = p.Patterns(ctx, relation, TopPatterns)
		if err != nil {
			return f, err
		}
		for i := range f.Patterns {
			f.Patterns[i].Name = p.PlainFeature(f.Patterns[i].Name)
			if len(p.Targets()) > 1 {
				f.Patterns[i].Relation = p.Relations[relation].Name
			}
		}
	}
	if p.Protocol.Task == protocol.Denoise {
		return f, nil // its models tell a graph's edges apart, and have not learned what new ones look like
	}
	best, err := p.Best(ctx, p.hubs(relation), Filter{Top: reportedPredictions})
	if err != nil {
		return f, err
	}
	for _, prediction := range best {
		why, err := p.reasons(ctx, prediction.Triple, Inquiry{Member: AllMembers, Paths: reportedPaths}, false)
		if err != nil {
			return f, err
		}
		prediction := p.prediction(prediction)
		prediction.Contributions = foremost(p.contributions(why.reasons, reportedPaths), reportedFeatures)
		f.Predictions = append(f.Predictions, p.forReaders(prediction))
	}
	return f, nil
}

// forReaders puts titles in place of the codes of relations.
func (d Domain) forReaders(p record.Prediction) record.Prediction {
	titles := d.Titles()
	p.Relation = titles.Display(p.Relation)
	for i, c := range p.Contributions {
		p.Contributions[i].Feature = d.PlainFeature(c.Feature)
		for _, path := range c.Paths {
			for k, link := range path {
				path[k].Relation = cmp.Or(titles[link.Relation], link.Relation)
			}
		}
	}
	return p
}

// foremost keeps the first count contributions that the learner weighed and, if none of them has
// paths, the first that has.
func foremost(contributions []record.Contribution, count int) []record.Contribution {
	hasPaths := func(c record.Contribution) bool { return len(c.Paths) > 0 }
	kept := slices.Clip(contributions[:min(count, len(contributions))])
	if first := slices.IndexFunc(contributions, hasPaths); first >= len(kept) {
		kept = append(kept, contributions[first])
	}
	return kept
}

func (d Domain) edgesOf(relation int32) int {
	from, to := d.Edges.Span(relation)
	return to - from
}

// hubs is the scope of a relation or, if that is too large, of its best-connected heads.
func (d Domain) hubs(relation int32) Scope {
	scope, all := d.Fitting(relation).Grids(), degrees(d.Dataset)
	for _, grid := range scope {
		heads := grid.Anchors
		headDegrees := make([]int, len(heads))
		for i, head := range heads {
			headDegrees[i] = all[head]
		}
		grid.Anchors = nil
		for _, i := range ranking.Best(headDegrees, nil, max(reportedPairs/len(scope)/max(len(grid.Candidates), 1), 1)) {
			grid.Anchors = append(grid.Anchors, heads[i])
		}
		slices.Sort(grid.Anchors)
	}
	return scope
}

func degrees(d *datasets.Dataset) []int {
	counts := make([]int, d.NumNodes())
	for i, head := range d.Edges.Head {
		counts[head]++
		counts[d.Edges.Tail[i]]++
	}
	return counts
}

// Histograms gives the spread of degrees in each of the commonest node types.
func Histograms(d *datasets.Dataset) []record.Histogram {
	const mostTypes = 12
	bins, sizes := map[int32][]int{}, map[int32]int{}
	for node, degree := range degrees(d) {
		bin := bits.Len(uint(degree))
		for _, t := range d.TypesOf(int32(node)) {
			bins[t] = append(bins[t], make([]int, max(bin+1-len(bins[t]), 0))...)
			bins[t][bin]++
			sizes[t]++
		}
	}
	types := slices.SortedFunc(maps.Keys(bins), func(a, b int32) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
	var histograms []record.Histogram
	for _, t := range types[:min(len(types), mostTypes)] {
		histograms = append(histograms, record.Histogram{Name: d.Types[t], Counts: bins[t]})
	}
	return histograms
}
