package metrics

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// query is a node and a relation with all its test answers, which stand in one list with the other candidates.
type query struct {
	// answer is the first of them.
	answer
	number  int32
	answers int
	// ties are the runs of equal scores that hold an answer, from the top.
	ties []tie
}

// tie is a run of candidates in random order. Each metric is its mean over these orders, so that a constant score
// gets what chance does.
type tie struct {
	// above counts the candidates before the run, and answersAbove the answers among these.
	above, answersAbove float64
	size, answers       float64
}

func (q query) position() int32 { return q.number }

// node is the end that is given.
func (q query) node() int32 {
	if q.isTail {
		return q.Head
	}
	return q.Tail
}

// queries lists them by their numbers.
func (r Ranked) queries() (queries []query) {
	for _, own := range inOrder(partition(r.answers(), func(a answer) int32 { return a.Query })) {
		q := query{answer: own[0], number: int32(len(queries)), answers: len(own)}
		// Answers with no other candidate between them may come in any order, so their scores are not needed.
		slices.SortFunc(own, func(a, b answer) int { return cmp.Or(cmp.Compare(a.rank, b.rank), int(a.Tied-b.Tied)) })
		for i, a := range own {
			if i == 0 || a.rank != own[i-1].rank || a.Tied != own[i-1].Tied {
				better := a.rank - 1 - float64(a.Tied)/2
				q.ties = append(q.ties, tie{above: better + float64(i), answersAbove: float64(i), size: float64(a.Tied)})
			}
			last := &q.ties[len(q.ties)-1]
			last.size++
			last.answers++
		}
		queries = append(queries, q)
	}
	return queries
}

func (q query) recall(k int) float64 {
	var found float64
	for _, t := range q.ties {
		found += t.answers * min(max(float64(k)-t.above, 0), t.size) / t.size
	}
	return found / float64(q.answers)
}

func (q query) ndcg(k int) float64 {
	discounts := func(above, size float64) (sum float64) {
		for place := above + 1; place <= min(above+size, float64(k)); place++ {
			sum += 1 / math.Log2(place+1)
		}
		return sum
	}
	var gain float64
	for _, t := range q.ties {
		gain += t.answers / t.size * discounts(t.above, t.size)
	}
	return gain / discounts(0, float64(q.answers))
}

// averagePrecision is exact under ties: an answer at place j of one has, on average, a share of
// the tie's other answers before it that grows with j − 1.
func (q query) averagePrecision() float64 {
	var sum float64
	for _, t := range q.ties {
		others := (t.answers - 1) / max(t.size-1, 1)
		var precisions float64
		for j := 1.0; j <= t.size; j++ {
			precisions += (t.answersAbove + 1 + (j-1)*others) / (t.above + j)
		}
		sum += t.answers / t.size * precisions
	}
	return sum / float64(q.answers)
}

// meanReciprocal is that of a random one of n ranks, from first on.
func meanReciprocal(first, n float64) float64 {
	if n == 1 {
		return 1 / first
	}
	return (mathext.Digamma(first+n) - mathext.Digamma(first)) / n
}

// adjustedMRR is 0 by chance and 1 at best, whatever the number of candidates. Tied ones come in random order.
func adjustedMRR(answers []answer, influence []float64) float64 {
	terms := func(a answer) (gain, room float64) {
		if a.Others == 0 {
			return 0, 0
		}
		chance, tied := meanReciprocal(1, float64(a.Others)+1), float64(a.Tied)
		return meanReciprocal(a.rank-tied/2, tied+1) - chance, 1 - chance
	}
	var gains, rooms float64
	for _, a := range answers {
		gain, room := terms(a)
		gains, rooms = gains+gain, rooms+room
	}
	for i := range influence {
		gain, room := terms(answers[i])
		influence[i] = (gain - room*gains/rooms) / rooms
	}
	return gains / rooms
}

// Query is one query's figures.
type Query struct {
	Node, Relation int32
	// Side is the end that was sought.
	Side string
	// Candidates counts the answers too.
	Answers, Candidates int
	Values              Values
}

// Queries measures each query, in the order of their numbers, by all of the named metrics.
func Queries(r Ranked, names []string) []Query {
	ofAnswers, ofQueries := scoringsOf(names)
	answers := inOrder(partition(r.answers(), func(a answer) int32 { return a.Query }))
	var all []Query
	for i, q := range r.queries() {
		values := ofQueries.micro([]query{q})
		values.add(ofAnswers.micro(answers[i]))
		all = append(all, Query{q.node(), q.Relation, q.side(), q.answers, q.answers + int(q.Others), values})
	}
	return all
}

// OfRanks measures ranks by some metrics that `protocol.metrics` may name. All is the dataset's graph.
// Those of queries are broken down by relation and side alone.
func OfRanks(all *graph.Graph, r Ranked, names []string) (e Evaluation) {
	ofAnswers, ofQueries := scoringsOf(names)
	if len(ofAnswers.measures) > 0 {
		e = evaluateAnswers(ofAnswers, all, r)
	}
	if len(ofQueries.measures) == 0 {
		return e
	}
	queries := r.queries()
	own := Evaluation{Metrics: ofQueries.micro(queries), ByRelation: map[string]Values{}, BySide: map[string]Values{}}
	for relation, part := range byRelation(queries) {
		own.ByRelation[all.Relations[relation].Name] = ofQueries.micro(part)
	}
	for side, part := range partition(queries, query.side) {
		own.BySide[side] = ofQueries.micro(part)
	}
	return Joined(e, own)
}
