package sdk

import (
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The types of package [graph], which documents them.
type (
	Graph        = graph.Graph
	Schema       = graph.Schema
	Relation     = graph.Relation
	Neighbors    = graph.Neighbors
	Triple       = graph.Triple
	Triples      = graph.Triples
	Grid         = graph.Grid
	Pairs        = graph.Pairs
	Examples     = graph.Examples
	Table        = graph.Table
	Tables       = graph.Tables
	Attributes   = graph.Attributes
	Similarity   = graph.Similarity
	Memo         = graph.Memo
	Evidence     = graph.Evidence
	Path         = graph.Path
	Rule         = graph.Rule
	Explanation  = graph.Explanation
	ColumnWeight = graph.ColumnWeight
)

// The types of package [block], which documents them.
type (
	Block     = block.Block
	Features  = block.Features
	Matrix    = block.Matrix
	CSR       = block.CSR
	Factored  = block.Factored
	Operator  = block.Operator
	Embedding = block.Embedding
	Vectors   = block.Vectors
)

// Sought is [graph.Sought].
const Sought = graph.Sought

// The operators of a factored block.
const (
	Product           = block.Product
	AbsDifference     = block.AbsDifference
	SquaredDifference = block.SquaredDifference
	Mean              = block.Mean
)

// WriteExplanation is [graph.WriteExplanation].
func WriteExplanation(d *npy.Dir, e Explanation) { graph.WriteExplanation(d, e) }

// ReadExplanation is [graph.ReadExplanation].
func ReadExplanation(d *npy.Dir) Explanation { return graph.ReadExplanation(d) }

// Labelled is [graph.Labelled].
func Labelled(positives, negatives []Triple) Examples { return graph.Labelled(positives, negatives) }

// WriteLabels is [graph.WriteLabels].
func WriteLabels(d *npy.Dir, labels []uint8) { graph.WriteLabels(d, labels) }

// ReadLabels is [graph.ReadLabels].
func ReadLabels(d *npy.Dir) []uint8 { return graph.ReadLabels(d) }

// ReadSchema is [graph.ReadSchema].
func ReadSchema(d *npy.Dir) *Schema { return graph.ReadSchema(d) }

// ReadGraph is [graph.ReadGraph].
func ReadGraph(schema *Schema, edges *npy.Dir) *Graph { return graph.ReadGraph(schema, edges) }

// Once is [graph.Once].
func Once[T any](m *Memo, build func() (T, error)) (T, error) { return graph.Once(m, build) }

// TriplesOf is [graph.TriplesOf].
func TriplesOf(list ...Triple) Triples { return graph.TriplesOf(list...) }

// ReadTriples is [graph.ReadTriples].
func ReadTriples(d *npy.Dir, prefix string) Triples { return graph.ReadTriples(d, prefix) }

// ReadPairs is [graph.ReadPairs].
func ReadPairs(d *npy.Dir) Pairs { return graph.ReadPairs(d) }

// Revise is [graph.Revise].
func Revise[T any](g *Graph, build func(old T, changed []bool) T) T { return graph.Revise(g, build) }

// SortedSet is [graph.SortedSet].
func SortedSet(list []Triple) Triples { return graph.SortedSet(list) }

// Union is [graph.Union].
func Union(lists ...Triples) Triples { return graph.Union(lists...) }

// WriteBlocks is [block.WriteBlocks].
func WriteBlocks(d *npy.Dir, blocks []Block) { block.WriteBlocks(d, blocks) }

// ReadBlocks is [block.ReadBlocks].
func ReadBlocks(d *npy.Dir) []Block { return block.ReadBlocks(d) }

// WriteScores is [block.WriteScores].
func WriteScores(d *npy.Dir, scores []float32) { block.WriteScores(d, scores) }

// ReadScores is [block.ReadScores].
func ReadScores(d *npy.Dir) []float32 { return block.ReadScores(d) }

// WriteEmbeddings is [block.WriteEmbeddings].
func WriteEmbeddings(d *npy.Dir, embeddings []Embedding) { block.WriteEmbeddings(d, embeddings) }

// ReadEmbeddings is [block.ReadEmbeddings].
func ReadEmbeddings(d *npy.Dir) []Embedding { return block.ReadEmbeddings(d) }

// NewMatrix is [block.NewMatrix].
func NewMatrix(rows, cols int) Matrix { return block.NewMatrix(rows, cols) }

// ReadMatrix is [block.ReadMatrix].
func ReadMatrix(d *npy.Dir, name string) Matrix { return block.ReadMatrix(d, name) }
