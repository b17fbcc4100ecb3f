package pathnet

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The features of a pair from one of its ends.
const (
	logShareColumn = iota
	logRankColumn
	reachedColumn
	columnsPerEnd
)

var columns = []string{
	"score from the head", "rank from the head", "reached from the head",
	"score from the tail", "rank from the tail", "reached from the tail",
}

// scoreColumn names the pair's own score among the features. The evidence is for this one.
const scoreColumn = "path score"

// Score is the mean of the log probabilities that each end of a pair gives the other. In a grid that is only ranked,
// it is the one that the anchor gives, so that one propagation serves all its candidates.
func (p *Params) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	if q.Pairs.Grid != nil && q.Pairs.Grid.Ranked {
		values, err := p.describe(ctx, q, 1, 1)
		return values.Data, err
	}
	values, err := p.describe(ctx, q, 2, 1)
	return pairScores(values), err
}

func pairScores(bothEnds sdk.Matrix) []float32 {
	scores := make([]float32, bothEnds.Rows)
	for i := range scores {
		row := bothEnds.Row(i)
		scores[i] = (row[logShareColumn] + row[len(row)/2+logShareColumn]) / 2
	}
	return scores
}

// Transform gives a pair's score, and what each end says of the other. Of two ends that cannot be told apart, the one
// that gives the higher probability counts as the head.
func (p *Params) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	values, err := p.describe(ctx, q, 2, columnsPerEnd)
	for i := range values.Rows {
		head, tail := values.Row(i)[:columnsPerEnd], values.Row(i)[columnsPerEnd:]
		if isTurned(q.Graph.Schema, q.Pairs.At(i), head[logShareColumn], tail[logShareColumn]) {
			for j := range head {
				head[j], tail[j] = tail[j], head[j]
			}
		}
	}
	scores := sdk.Matrix{Rows: values.Rows, Cols: 1, Data: pairScores(values)}
	return []sdk.Block{
		{Dense: &values, Columns: npy.StringsOf(columns...)}, {Dense: &scores, Columns: npy.StringsOf(scoreColumn)},
	}, err
}

// isTurned reports whether the tail of a pair counts as its head.
func isTurned(s *sdk.Schema, t sdk.Triple, fromHead, fromTail float32) bool {
	if !s.Relations[t.Relation].Symmetric {
		return false
	}
	if oriented := s.Oriented(t); oriented == s.Oriented(sdk.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head}) {
		return oriented != t
	}
	return fromTail > fromHead
}

// A job is a query with the nodes that it is asked about.
type job struct {
	anchor int32
	label  label
	others []int32
	// starts has the first states of the others, if jobs share them.
	starts []float32
	// place says which row, and which end of it, other i is about.
	place func(i int) (row, end int)
}

// describe gives the first columns of each pair from both its ends or, for a grid, perhaps from the anchor alone.
func (p *Params) describe(ctx context.Context, q *sdk.Query, ends, columns int) (sdk.Matrix, error) {
	n, err := openNetwork(q)
	if err != nil {
		return sdk.Matrix{}, err
	}
	values := sdk.NewMatrix(q.Pairs.Len(), ends*columns)
	scorerOf := parallel.PerWorker(q.Threads, func() *scorer {
		return &scorer{pass: newPass(n, n.Budget.times(n.Widen)), values: values, columns: columns, skipsEdges: ends == 1}
	})
	jobs := n.listJobs(q.Pairs.List)
	if q.Pairs.Grid != nil && q.Pairs.Len() > 0 {
		jobs = scorerOf(0).gridJobs(q.Pairs.Grid, ends)
	}
	return values, parallel.For(ctx, q.Threads, len(jobs), func(worker, i int) { scorerOf(worker).run(ctx, jobs[i]) })
}

func (n *network) listJobs(pairs sdk.Triples) (jobs []job) {
	links := n.bothWays(pairs)
	order := make([]int, len(links))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(links[a].from, links[b].from), cmp.Compare(links[a].label, links[b].label))
	})
	for len(order) > 0 {
		group := order
		j := job{anchor: links[group[0]].from, label: links[group[0]].label}
		j.place = func(i int) (row, end int) { return group[i] / 2, group[i] % 2 }
		for ; len(order) > 0 && links[order[0]].from == j.anchor && links[order[0]].label == j.label; order = order[1:] {
			j.others = append(j.others, links[order[0]].to)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

func (p *pass) gridJobs(g *sdk.Grid, ends int) (jobs []job) {
	add := func(nodes, others []int32, areTails bool, nodeStep, otherStep int) {
		starts, end := make([]float32, len(others)*width), min(number.OneIf(areTails), ends-1)
		p.startsOf(starts, others)
		for k, node := range nodes {
			place := func(i int) (int, int) { return k*nodeStep + i*otherStep, end }
			jobs = append(jobs, job{node, p.labelFrom(node, g.Relation, areTails), others, starts, place})
		}
	}
	add(g.Anchors, g.Candidates, g.AnchorsAreTails, len(g.Candidates), 1)
	if ends == 2 {
		add(g.Candidates, g.Anchors, !g.AnchorsAreTails, 1, len(g.Candidates))
	}
	return jobs
}

// A scorer runs jobs on one thread.
type scorer struct {
	*pass
	values  sdk.Matrix
	columns int
	// skipsEdges says that the graph's own edges need no true score, as a ranking leaves them out.
	skipsEdges bool

	otherStarts, priors []float32
	// negatives has the ascending logits of the reached nodes that are no known answers.
	negatives []float32
}

func (s *scorer) run(ctx context.Context, j job) {
	s.askAbout(link{j.anchor, j.label, none})
	if j.starts == nil {
		s.otherStarts = resized(s.otherStarts, len(j.others)*width)
		s.startsOf(s.otherStarts, j.others)
		j.starts = s.otherStarts
	}
	s.priors = resized(s.priors, len(j.others))
	kernel.RowProducts(s.priors, j.starts, s.prior[:])
	for i, other := range j.others {
		logit := s.priors[i] + s.unreached
		if slot := s.slotOf(other); slot != none {
			logit = s.logits[slot]
		}
		s.write(j, i, logit)
	}
	if s.skipsEdges {
		return
	}
	// A pair that is an edge needs a propagation without it.
	for i, other := range j.others {
		if arcs.Holds(s.known, other) && ctx.Err() == nil {
			s.askAbout(link{j.anchor, j.label, other})
			s.write(j, i, s.logits[s.slotOf(other)])
		}
	}
}

func (s *scorer) askAbout(l link) {
	s.ask(l)
	if s.columns == 1 {
		return
	}
	s.negatives = s.negatives[:0]
	for slot, node := range s.nodes[:s.reached] {
		if !arcs.Holds(s.known, node) {
			s.negatives = append(s.negatives, s.logits[slot])
		}
	}
	slices.Sort(s.negatives)
}

func (s *scorer) write(j job, i int, logit float32) {
	row, end := j.place(i)
	out := s.values.Data[row*s.values.Cols+end*s.columns:]
	out[logShareColumn] = logit - s.logTotal
	if s.columns == 1 {
		return
	}
	above := len(s.negatives) - sort.Search(len(s.negatives), func(k int) bool { return s.negatives[k] > logit })
	out[logRankColumn] = float32(math.Log(float64(1 + above)))
	out[reachedColumn] = float32(number.OneIf(s.wasReached(j.others[i])))
}
