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

// A queryType is a relation and the side to predict: (h, r, ?) or (?, r, t). The given node is the anchor.
type queryType struct {
	relation  int32
	predicted side
}

// ends gives a triple's anchor and its answer.
func (q queryType) ends(t sdk.Triple) (anchor, answer int32) {
	if q.predicted == head {
		return t.Tail, t.Head
	}
	return t.Head, t.Tail
}

// An architecture is all that sets one model apart: score = similarity(operator(projection(head)), projection(tail)).
type architecture struct {
	relationOp relationOperator
	projection projection // nil if nodes are the same under every relation
	complex    bool
	// distance says that the similarity is a norm, which the params choose.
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
	// Reciprocal gives each relation a second set of weights, for predicting heads.
	Reciprocal bool `json:"reciprocal"`
	// Separate gives heads and tails a projection each.
	Separate bool `json:"separate"`
}

// A model is an architecture with its weights.
//
// Within a training step all workers only read the tables, and the updater alone writes them afterwards. Every row
// then satisfies [model.constrain]. The tables of a model that was read from disk are read-only.
type model struct {
	architecture
	layout
	similarity similarity
	relations  []sdk.Relation
	tables
}

// newModel returns a model without tables.
func newModel(f architecture, l layout, relations []sdk.Relation) *model {
	m := &model{architecture: f, layout: l, relations: relations}
	switch {
	case !f.distance:
		m.similarity = dotProduct{}
	case l.Norm == 2:
		m.similarity = euclidean{}
	case f.complex:
		m.similarity = complexManhattan{}
	default:
		m.similarity = manhattan{}
	}
	return m
}

// shapes gives the rows and the columns of each table.
func (f architecture) shapes(l layout, nodes, relations int) (shapes [numTables][2]int) {
	width := l.Dim
	if f.complex {
		width *= 2
	}
	if l.Reciprocal {
		relations *= 2
	}
	shapes[nodeTable], shapes[relationTable] = [2]int{nodes, width}, [2]int{relations, width}
	if f.relationOp == (rotation{}) {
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

// queryTypeOf is the query type for one side of a relation. The sides of a symmetric relation are one.
func (m *model) queryTypeOf(relation int32, predicted side) queryType {
	if m.relations[relation].Symmetric {
		predicted = tail
	}
	return queryType{relation, predicted}
}

func (m *model) relationRow(q queryType) int {
	if m.Reciprocal && q.predicted == head {
		return len(m.relations) + int(q.relation)
	}
	return int(q.relation)
}

// sidesDiffer says whether a node is projected in one way as an anchor and in another as an answer.
func (m *model) sidesDiffer(q queryType) bool {
	return m.Separate && m.projection != nil && !m.relations[q.relation].Symmetric
}

func (m *model) projectionRow(q queryType, s side) int {
	if s == tail && m.sidesDiffer(q) {
		return m.tables[relationTable].Rows + m.relationRow(q)
	}
	return m.relationRow(q)
}

// project maps nodes' vectors into the relation's space. It returns x itself if that needs no work.
func (m *model) project(dst *buffer, x sdk.Matrix, q queryType, s side) sdk.Matrix {
	if m.projection == nil {
		return x
	}
	projected := dst.shape(x.Rows, x.Cols)
	m.projection.project(projected, x, m.tables[projectionTable].Row(m.projectionRow(q, s)))
	return projected
}

// applyRelation turns projected anchors into queries.
func (m *model) applyRelation(dst *buffer, projected sdk.Matrix, q queryType) sdk.Matrix {
	queries := dst.shape(projected.Rows, projected.Cols)
	m.relationOp.apply(queries, projected, m.tables[relationTable].Row(m.relationRow(q)), q.predicted == head)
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
func readModel(f architecture, query *sdk.Query) (*model, error) {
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
