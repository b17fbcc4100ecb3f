package findings

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

const (
	// So many links are listed in all, for each relation, and at most for each node.
	topLinks, topOfRelation, topOfNode = 100, 20, 10
	// mostOfEnd bounds the links that are listed for the heads together, and those for the tails.
	mostOfEnd = 3200
	// mostHeld links are sorted in memory, and more in a file.
	mostHeld = 250_000

	mostExplained, mostFeatures, mostPaths = 15, 6, 3
)

// addLinks scores the pairs of some relations once, and keeps the best in all, for each relation and for each node.
func addLinks(ctx context.Context, p *predict.Predictor, relations []int32, f *record.ResultFindings) error {
	scope := scopeOf(p.Domain, relations, mostPairs, f.Relations)
	all, err := p.Search(ctx, scope, predict.Filter{}, nil, predict.Room{Rows: mostHeld})
	if err != nil {
		return err
	}
	isHead, isTail := map[int32]bool{}, map[int32]bool{}
	for link, err := range all {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		isHead[link.Head], isTail[link.Tail] = true, true
	}
	heads, tails := newQuota(predict.Head, len(isHead)), newQuota(predict.Tail, len(isTail))
	var best []graph.Triple
	ofRelation := map[int32]int{}
	for link, err := range all {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		f.Scored++
		ofRelation[link.Relation]++
		forHead, forTail := heads.take(link), tails.take(link)
		if f.Scored <= topLinks || ofRelation[link.Relation] <= topOfRelation || forHead || forTail {
			f.Links, best = append(f.Links, describe(p, link, f.Scored)), append(best, link.Triple)
		}
	}
	f.Top, f.TopOfRelation, f.Heads, f.Tails = topLinks, topOfRelation, heads.NodeLists, tails.NodeLists
	return addEvidence(ctx, p, first(best, mostExplained), f)
}

// addEvidence explains the first of the listed links.
func addEvidence(ctx context.Context, p *predict.Predictor, links []graph.Triple, f *record.ResultFindings) error {
	for i, link := range links {
		why, err := p.Explain(ctx, link, predict.Inquiry{Member: predict.AllMembers, Paths: mostPaths})
		if err != nil {
			return err
		}
		explained := f.Links[i].Prediction
		explained.Contributions = forReaders(p.Domain, foremost(why.Contributions, mostFeatures))
		f.Predictions = append(f.Predictions, explained)
	}
	return nil
}

// quota gives each node at one end equally many of its best links. If the nodes are too many for one link each, those
// with the likeliest links get theirs.
type quota struct {
	record.NodeLists
	end   predict.End
	taken map[int32]int
}

func newQuota(end predict.End, nodes int) *quota {
	each := min(max(mostOfEnd/max(nodes, 1), 1), topOfNode)
	return &quota{record.NodeLists{Nodes: nodes, Each: each}, end, map[int32]int{}}
}

// take is called with the links in falling order.
func (q *quota) take(link predict.Prediction) bool {
	node := q.end.Of(link.Triple)
	if q.taken[node] >= q.Each || q.taken[node] == 0 && q.Listed == mostOfEnd {
		return false
	}
	q.taken[node]++
	q.Listed = len(q.taken)
	return true
}

func describe(p *predict.Predictor, f predict.Prediction, rank int) record.ListedLink {
	link := p.Link(f.Triple)
	link.Relation = p.Relations[f.Relation].Display()
	listed := record.ListedLink{Rank: rank, Prediction: record.Prediction{
		Link: link, Probability: f.Probability, Spread: f.Spread, Votes: f.Votes, Members: f.Members,
	}}
	for _, name := range p.RestatedBy(f.Triple) {
		listed.RestatedBy = append(listed.RestatedBy, p.Titles().Display(name))
	}
	return listed
}

// foremost keeps the first count contributions that the learner weighed and, if none of them has
// paths, the first that has.
func foremost(contributions []record.Contribution, count int) []record.Contribution {
	hasPaths := func(c record.Contribution) bool { return len(c.Paths) > 0 }
	kept := slices.Clip(first(contributions, count))
	if first := slices.IndexFunc(contributions, hasPaths); first >= len(kept) {
		kept = append(kept, contributions[first])
	}
	return kept
}

// forReaders puts titles in place of the codes of relations.
func forReaders(d predict.Domain, contributions []record.Contribution) []record.Contribution {
	titles := d.Titles()
	for i, c := range contributions {
		contributions[i].Feature = d.PlainFeature(c.Feature)
		for _, path := range c.Paths {
			for k, link := range path {
				path[k].Relation = cmp.Or(titles[link.Relation], link.Relation)
			}
		}
	}
	return contributions
}
