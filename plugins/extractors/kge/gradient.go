package kge

import (
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A gradient is what one chunk of examples wants changed: some rows of each table.
type gradient struct {
	loss   float64
	tables [numTables]struct {
		rows   []int32 // may repeat
		values sdk.Matrix
		memory buffer
	}
}

func (g *gradient) start(m *model, table int, rows ...int32) sdk.Matrix {
	t := &g.tables[table]
	t.rows = append(t.rows[:0], rows...)
	t.values = t.memory.zeros(len(rows), m.tables[table].Cols)
	return t.values
}

// A pass computes gradients on private copies of a chunk's rows. It only reads the model.
type pass struct {
	*model
	*settings
	loss loss

	nodes, keys, projected, queries, scores buffer
	dKeys, dProjected, dQueries             buffer
}

func newPass(m *model, s *settings) *pass {
	return &pass{model: m, settings: s, loss: loss{kind: s.loss, margin: s.margin, temperature: s.temperature}}
}

// run sets g to the gradient of the summed loss of a sample's examples.
func (p *pass) run(g *gradient, q queryType, s *sample) {
	x := p.nodes.gather(p.tables[nodeTable], s.nodes)
	dx := g.start(p.model, nodeTable, s.nodes...)
	relationRows := []int32{int32(p.relationRow(q))}
	// Each edge is a tail query once, so that is where it also has to name its relation.
	namesRelation := p.relationWeight > 0 && q.predicted == tail
	for row := 0; namesRelation && row < len(p.relations); row++ {
		relationRows = append(relationRows, int32(row))
	}
	dRelations := g.start(p.model, relationTable, relationRows...)
	r, dr := p.tables[relationTable].Row(p.relationRow(q)), dRelations.Row(0)

	g.loss = p.predictAnswers(g, dx, dr, x, r, q, s)
	if namesRelation {
		g.loss += p.predictRelations(dx, dRelations.Slice(1, dRelations.Rows), x, q.relation, s)
	}
	if p.penaltyWeight > 0 {
		g.loss += eachEnd(s, dx, x, dx, x, p.penalize)
		if p.relationOp != (rotation{}) {
			g.loss += float64(p.penalizeBy(dr, r, float32(s.examples())*p.penaltyWeight))
		}
	}
}

// predictAnswers takes the sample's vectors x through the model and the loss, and back again.
func (p *pass) predictAnswers(
	g *gradient, dx sdk.Matrix, dr []float32, x sdk.Matrix, r []float32, q queryType, s *sample,
) float64 {
	n := s.examples()
	keys, dKeys := p.project(&p.keys, x, q, q.predicted), dx
	if p.projection != nil {
		dKeys = p.dKeys.zeros(x.Rows, x.Cols)
	}
	projected, dProjected := keys.Slice(0, n), dKeys.Slice(0, n)
	if p.sidesDiffer(q) {
		projected = p.project(&p.projected, x.Slice(0, n), q, q.predicted.other())
		dProjected = p.dProjected.zeros(n, x.Cols)
	}
	queries := p.applyRelation(&p.queries, projected, q)
	dQueries := p.dQueries.zeros(n, x.Cols)

	total := p.lossAndGradient(dQueries, dKeys, queries, keys, s)
	p.relationOp.applyGrad(dProjected, dr, dQueries, projected, r, q.predicted == head)
	if p.unitBall && p.projection == (linearMap{}) {
		total += eachEnd(s, dProjected, projected, dKeys, keys, outsideBall)
	}
	if p.projection == nil {
		return total
	}
	rows := []int32{int32(p.projectionRow(q, q.predicted))}
	if p.sidesDiffer(q) {
		rows = append(rows, int32(p.projectionRow(q, q.predicted.other())))
	}
	dp := g.start(p.model, projectionTable, rows...)
	for i, grad := range []sdk.Matrix{dKeys, dProjected}[:len(rows)] {
		p.projection.projectGrad(dx.Slice(0, grad.Rows), dp.Row(i), grad, x.Slice(0, grad.Rows),
			p.tables[projectionTable].Row(int(rows[i])))
	}
	return total
}

// lossAndGradient scores each query against its candidates, and returns the loss.
func (p *pass) lossAndGradient(dQueries, dKeys, queries, keys sdk.Matrix, s *sample) (total float64) {
	n := queries.Rows
	scores := p.score(queries, keys, s)
	for i := range n {
		grads := scores.Row(i)
		total += float64(p.loss.apply(grads))
		for j, position := range s.ownOf(i) {
			if grad := grads[s.shared+j]; grad != 0 && position != none {
				p.similarity.pairGrad(dQueries.Row(i), dKeys.Row(int(position)), queries.Row(i),
					keys.Row(int(position)), grad)
			}
		}
	}
	if s.shared > 0 {
		p.similarity.gridGrad(dQueries, dKeys.Slice(n, n+s.shared), queries, keys.Slice(n, n+s.shared),
			scores.ColRange(0, s.shared))
	}
	return total
}

// score gives each example a row: its shared negatives, its own, and its answer.
func (p *pass) score(queries, keys sdk.Matrix, s *sample) kernel.View {
	const cacheLine = 16
	n, width := queries.Rows, s.shared+s.ownEach
	scores := kernel.Of(p.scores.shape(n, roundUp(width, cacheLine))).ColRange(0, width)
	p.similarity.grid(scores.ColRange(0, s.shared), queries, keys.Slice(n, n+s.shared))
	for i := range n {
		row := scores.Row(i)
		if p.loss.kind == softmaxLoss {
			kernel.Add(row[:s.shared], row, s.bias)
		}
		for j, position := range s.ownOf(i) {
			row[s.shared+j] = excluded
			if position != none {
				row[s.shared+j] = p.similarity.pair(queries.Row(i), keys.Row(int(position)))
			}
		}
	}
	for _, at := range s.masked {
		scores.Row(int(at[0]))[at[1]] = excluded
	}
	return scores
}

// eachEnd sums a penalty over the anchor and the answer of each example.
func eachEnd(
	s *sample, dAnchors, anchors, dAnswers, answers sdk.Matrix, penalty func(grad, x []float32) float32,
) (total float64) {
	for i := range s.examples() {
		answer := s.answer(i)
		total += float64(penalty(dAnchors.Row(i), anchors.Row(i)) + penalty(dAnswers.Row(answer), answers.Row(answer)))
	}
	return total
}

// The penalties, as a spec names them.
const (
	n3Penalty = "n3"
	l2Penalty = "l2"
)

func (p *pass) penalize(grad, x []float32) float32 { return p.penalizeBy(grad, x, p.penaltyWeight) }

func (p *pass) penalizeBy(grad, x []float32, weight float32) float32 {
	switch {
	case p.penalty == l2Penalty:
		kernel.Axpy(grad, 2*weight, x)
		return weight * kernel.Dot(x, x)
	case p.complex:
		return kernel.ModulusCubes(grad, x, weight)
	default:
		return kernel.Cubes(grad, x, weight)
	}
}

// outsideBall is max(0, ‖x‖² − 1). It stands in for a bound on vectors that a matrix has mapped.
func outsideBall(grad, x []float32) float32 {
	excess := kernel.Dot(x, x) - 1
	if excess <= 0 {
		return 0
	}
	kernel.Axpy(grad, 2, x)
	return excess
}
