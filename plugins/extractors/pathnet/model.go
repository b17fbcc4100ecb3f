package pathnet

import (
	"fmt"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// width is the length of a state, and of a row of weights.
const width = kernel.StateWidth

// structure is all of a model but its weights.
type structure struct {
	Layers int    `json:"layers"`
	Budget budget `json:"budget"`
	// Widen multiplies the budget after training.
	Widen int `json:"widen"`
	// QueryOf numbers the labels that were trained on, from 1. All others have 0, and only the weights that all share.
	QueryOf []int `json:"query_of"`
	// Hidden has, for each label, those whose arcs between a link's ends are hidden with it.
	Hidden [][]label `json:"hidden"`
	// Final marks, for each query, the labels that may lead to an answer. The last layer sends along no others.
	Final  [][]byte     `json:"final"`
	Tables []tableInput `json:"tables"`

	// Cold has each label's coldness. Cut counts the last checks whose steps the weights lack, and PathShare is what
	// the paths were scaled by. Only a fit that has this model as its pilot reads these three.
	Cold      []coldness `json:"cold"`
	Cut       int        `json:"cut"`
	PathShare float32    `json:"path_share"`
}

// A network is a model on a graph.
type network struct {
	structure
	layout
	*adjacency
	attributes *sdk.CSR // nil if there are none
	weights    []float32
}

func newNetwork(s structure, a *adjacency, tables sdk.Tables) (*network, error) {
	attributes, err := attributeRows(s.Tables, tables, a.NumNodes(), a.numLabels())
	inputs := a.numLabels()
	if attributes != nil {
		inputs = attributes.Cols
	}
	return &network{
		structure: s, adjacency: a, attributes: attributes,
		layout: newLayout(s.Layers, a.numLabels(), len(s.Final), inputs),
	}, err
}

func (n *network) write(d *npy.Dir) {
	d.WriteJSON("structure", n.structure)
	npy.Write(d, "weights", n.weights)
}

func openNetwork(q *sdk.Query) (*network, error) {
	return sdk.Once(&q.Model.Memo, func() (*network, error) {
		var s structure
		q.Model.ReadJSON("structure", &s)
		weights := npy.Read[float32](q.Model.Dir, "weights")
		if err := q.Model.Err(); err != nil {
			return nil, err
		}
		n, err := newNetwork(s, newAdjacency(q.Graph), q.Tables)
		if err == nil && (len(s.QueryOf) != n.numLabels() || len(weights) != n.size) {
			err = fmt.Errorf("the model is for %d relations, and the graph has %d", len(s.QueryOf)/2, len(n.Relations))
		}
		n.weights = weights
		return n, err
	})
}

// The rows of a query's weights. They are the sum of its own and those of query 0.
const (
	anchorRow    = iota // is added to the anchor's first state
	readoutRow          // turns a last state into a score
	priorRow            // turns a first state into a score
	matchRow            // adds to priorRow, by the anchor's first state
	unreachedRow        // stands in for the readout of a node that was not reached
	firstLayerRow
)

// The further rows of a query, for each layer.
const (
	priorityRow = iota
	biasRow
	contextRow
	rowsPerLayer
)

func layerRow(layer, row int) int { return firstLayerRow + layer*rowsPerLayer + row }

// A span is some weights that follow each other.
type span struct{ from, to int }

func (s span) of(weights []float32) []float32 { return weights[s.from:s.to] }

// part is piece i of those with so many rows.
func (s span) part(i, rows int) span {
	return span{s.from + i*rows*width, s.from + (i+1)*rows*width}
}

// layout says where the weights lie in one array.
type layout struct {
	// inputs has a row for each label and each attribute.
	inputs    span
	queries   span
	queryRows int
	perLayer  []layerLayout
	size      int
}

type layerLayout struct {
	// update has 2·width rows, and norm a gain and a shift.
	update, norm span
	// factors has two rows for each label: a message is multiplied by the first, plus the second times the context.
	factors span
	// pairs adds a row for each query and label, unless these are too many.
	pairs span
}

func newLayout(layers, labels, queries, inputs int) layout {
	const mostPairs = 2500
	l := layout{queryRows: layerRow(layers, 0)}
	take := func(rows int) span {
		l.size += rows * width
		return span{l.size - rows*width, l.size}
	}
	l.inputs, l.queries = take(inputs), take(queries*l.queryRows)
	pairs := queries * labels
	if pairs > mostPairs {
		pairs = 0
	}
	for range layers {
		l.perLayer = append(l.perLayer, layerLayout{take(2 * width), take(2), take(2 * labels), take(pairs)})
	}
	return l
}

func (n *network) pairRow(layer, query int, l label) (row span, has bool) {
	pairs := n.perLayer[layer].pairs
	return pairs.part(query*n.numLabels()+int(l), 1), pairs.to > pairs.from
}

// initialize draws the weights. Messages start out much alike, so that at first a state counts paths of any kind.
func (n *network) initialize(r parallel.Rand) {
	n.weights = make([]float32, n.size)
	draw := func(weights []float32, mean, deviation float32) {
		for i := range weights {
			weights[i] = mean + deviation*r.Normal()
		}
	}
	draw(n.inputs.of(n.weights), 0, 0.2)
	draw(kernel.State(n.queries.of(n.weights), readoutRow), 0, 0.1)
	for query := range n.Final {
		own := n.queries.part(query, n.queryRows).of(n.weights)
		draw(kernel.State(own, anchorRow), 0, 0.5)
		for layer := range n.Layers {
			draw(kernel.State(own, layerRow(layer, contextRow)), 0, 0.3)
		}
	}
	for _, l := range n.perLayer {
		draw(l.update.of(n.weights), 0, 0.06)
		draw(kernel.State(l.norm.of(n.weights), 0), 0.5, 0)
		for label := range n.numLabels() {
			rows := l.factors.part(label, 2).of(n.weights)
			draw(rows[:width], 0.5, 0.3)
			draw(rows[width:], 0, 0.3)
		}
	}
}
