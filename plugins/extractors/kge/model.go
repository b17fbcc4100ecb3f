package kge

import (
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// A side is an end of a triple.
type side int

const (
	head side = iota
	tail
)

func (s side) other() side { return 1 - s }

// A question asks for one side of a relation's triples. The node on the other side is its anchor.
type question struct {
	relation int32
	asked    side
}

// ends gives a triple's anchor and its answer.
func (q question) ends(t sdk.Triple) (anchor, answer int32) {
	if q.asked == head {
		return t.Tail, t.Head
	}
	return t.Head, t.Tail
}

// A form is all that sets one model apart: score = metric(motion(projection(head)), projection(tail)).
type form struct {
	motion     motion
	projection projection // nil if nodes are the same under every relation
	complex    bool
	// distance says that the metric is a norm, which the params choose.
	distance bool
}

// The tables of a model.
const (
	nodeTable = iota
	relationTable
	projectionTable
	numTables
)

var tableNames = [numTables]string{"entities", "relations", "projections"}

type tables [numTables]sdk.Matrix

// layout is what a fitted model keeps of its params.
type layout struct {
	Dim  int `json:"dim"`
	Norm int `json:"norm"`
	// Reciprocal gives each relation a second set of weights, for asking about heads.
	Reciprocal bool `json:"reciprocal"`
	// Separate gives heads and tails a projection each.
	Separate bool `json:"separate"`
}

type model struct {
	form
	layout
	metric    metric
	relations []sdk.Relation
	tables
}

// newModel returns a model without tables.
func newModel(f form, l layout, relations []sdk.Relation) *model {
	m := &model{form: f, layout: l, relations: relations}
	switch {
	case !f.distance:
		m.metric = dotProduct{}
	case l.Norm == 2:
		m.metric = euclidean{}
	case f.complex:
		m.metric = complexManhattan{}
	default:
		m.metric = manhattan{}
	}
	return m
}

// shapes gives the rows and the columns of each table.
func (f form) shapes(l layout, nodes, relations int) (shapes [numTables][2]int) {
	width := l.Dim
	if f.complex {
		width *= 2
	}
	if l.Reciprocal {
		relations *= 2
	}
	shapes[nodeTable], shapes[relationTable] = [2]int{nodes, width}, [2]int{relations, width}
	if f.motion == (rotation{}) {
		shapes[relationTable][1] = l.Dim
	}
	if l.Separate {
		relations *= 2
	}
	if f.projection != nil {
		shapes[projectionTable] = [2]int{relations, f.projection.width(l.Dim)}
	}
	return shapes
}

func (m *model) width() int { return m.tables[nodeTable].Cols }

// ask is the question for one side of a relation. The sides of a symmetric relation are one.
func (m *model) ask(relation int32, asked side) question {
	if m.relations[relation].Symmetric {
		asked = tail
	}
	return question{relation, asked}
}

func (m *model) relationRow(q question) int {
	if m.Reciprocal && q.asked == head {
		return len(m.relations) + int(q.relation)
	}
	return int(q.relation)
}

// sidesDiffer says whether a node is projected in one way as an anchor and in another as an answer.
func (m *model) sidesDiffer(q question) bool {
	return m.Separate && m.projection != nil && !m.relations[q.relation].Symmetric
}

func (m *model) projectionRow(q question, s side) int {
	if s == tail && m.sidesDiffer(q) {
		return m.tables[relationTable].Rows + m.relationRow(q)
	}
	return m.relationRow(q)
}

// place puts nodes' vectors into the relation's space. It returns x itself if that needs no work.
func (m *model) place(dst *buffer, x sdk.Matrix, q question, s side) sdk.Matrix {
	if m.projection == nil {
		return x
	}
	placed := dst.shape(x.Rows, x.Cols)
	m.projection.project(placed, x, m.tables[projectionTable].Row(m.projectionRow(q, s)))
	return placed
}

// move turns placed anchors into queries.
func (m *model) move(dst *buffer, placed sdk.Matrix, q question) sdk.Matrix {
	queries := dst.shape(placed.Rows, placed.Cols)
	m.motion.move(queries, placed, m.tables[relationTable].Row(m.relationRow(q)), q.asked == head)
	return queries
}

func (m *model) write(d *npy.Dir) {
	d.WriteJSON("layout", m.layout)
	for i, table := range m.tables {
		if table.Cols > 0 {
			table.Write(d, tableNames[i])
		}
	}
}

// readModel maps the model of a query, once for each process.
func readModel(f form, query *sdk.Query) (*model, error) {
	d := query.Model.Dir
	return sdk.Once(&query.Model.Memo, func() (*model, error) {
		var l layout
		d.ReadJSON("layout", &l)
		m := newModel(f, l, query.Graph.Relations)
		for i, name := range tableNames {
			if i != projectionTable || f.projection != nil {
				m.tables[i] = sdk.ReadMatrix(d, name)
			}
		}
		return m, d.Err()
	})
}
