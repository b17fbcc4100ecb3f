package sdk

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Call is what every call gets.
type Call struct {
	Model *Model
	// Threads is the number of cores to use. Results must not depend on it.
	Threads int
	// Memory is the call's budget in bytes, or 0 if there is none.
	Memory int64
	Report Reporter
}

// Model is the directory that Fit writes and later calls read. The SDK checks its Err after each call.
type Model struct {
	*npy.Dir
	Memo
}

// ModelAt returns the model in the directory at path.
func ModelAt(path string) *Model { return &Model{Dir: npy.At(path)} }

// ExtractorFit is the input of [Extractor.Fit]. Train, Valid and Seed are set only as far as
// [Plugin.Uses] declares them, and Valid may be empty even then.
type ExtractorFit struct {
	Call
	Graph        *Graph
	Train, Valid Examples
	Seed         uint64
}

// Query asks a fitted extractor about some pairs.
type Query struct {
	Call
	Graph *Graph
	Pairs Pairs
	// Training says that the pairs include all training rows, so a sparse block may leave out
	// columns that fewer than its MinSupport of them have.
	Training bool
	// Columns, if set, holds for each block the columns of the training rows. A sparse block may
	// leave out all others, and saves the SDK from matching names by returning exactly these.
	Columns []npy.Strings
	// Limit bounds the paths that Explain lists for a column.
	Limit int
}

// LearnerFit is the input of [Learner.Fit]. Valid and Seed are set only as far as [Plugin.Uses]
// declares them, and Valid may be empty even then.
type LearnerFit struct {
	Call
	Train, Valid Examples
	Seed         uint64
}

// LearnerQuery asks a fitted learner about some rows. The features have the columns that Fit saw.
type LearnerQuery struct {
	Call
	Pairs    Pairs
	Features Features
}

// Examples are pairs with labels, 1 or 0. Only a learner gets Features.
type Examples struct {
	Triples
	Labels   []uint8
	Features Features
}

// Size is what [Estimator] knows of a job.
type Size struct {
	Nodes, Relations, Edges int
	Rows                    int // training rows
}

// Evidence is what lies behind one column for one pair.
type Evidence struct {
	Column string `json:"column"`
	Count  int64  `json:"count"` // all paths, listed or not
	Paths  []Path `json:"paths"` // the most specific first
}

// Path is a chain of the graph's edges, or a single known link that resembles the pair.
type Path struct {
	Edges  []Triple `json:"edges"`
	Weight float64  `json:"weight"` // higher is more specific, or nearer
}

// Weights holds one weight for each column of the features, block after block.
type Weights struct {
	Columns []float64
	Bias    float64
	// Linear says that the weights are coefficients of a logit, so e^w is an odds ratio.
	Linear bool
}

// Embedding is a table with one row for each node, or for each relation.
type Embedding struct {
	Name        string
	OfRelations bool
	Vectors     Matrix
}

// Event is one report of a running call: progress, a line of log, or a point of a curve.
type Event struct {
	Done, Total int64
	Log         string
	Point       *Point
}

// Point is a value of a learning curve, such as the loss after an epoch.
type Point struct {
	Name  string
	Step  int64
	Value float64
}

// Reporter sends events to the user. The nil Reporter drops them.
type Reporter func(Event)

// Progress says how much of the call is done.
func (r Reporter) Progress(done, total int) { r.send(Event{Done: int64(done), Total: int64(total)}) }

// Logf tells the user something that the result should be read with. The run record keeps it.
func (r Reporter) Logf(format string, args ...any) { r.send(Event{Log: fmt.Sprintf(format, args...)}) }

// Metric adds a point to the learning curve name.
func (r Reporter) Metric(name string, step int, value float64) {
	r.send(Event{Point: &Point{Name: name, Step: int64(step), Value: value}})
}

func (r Reporter) send(e Event) {
	if r != nil {
		r(e)
	}
}

// Memo keeps values derived from a graph or a model while a process serves calls on it.
type Memo struct{ values sync.Map }

// Once returns the memo's value of type T, and builds it if there is none. A failed build is not kept.
func Once[T any](m *Memo, build func() (T, error)) (T, error) {
	type slot struct {
		sync.Mutex
		value T
		built bool
	}
	stored, _ := m.values.LoadOrStore(reflect.TypeFor[T](), &slot{})
	s := stored.(*slot)
	s.Lock()
	defer s.Unlock()
	if !s.built {
		value, err := build()
		if err != nil {
			return value, err
		}
		s.value, s.built = value, true
	}
	return s.value, nil
}
