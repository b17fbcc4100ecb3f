package sdk

import (
	"errors"
	"os"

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

	output string
}

// WithScratch lends an empty folder. If the process is killed meanwhile, linklab removes it.
func (c Call) WithScratch(use func(dir string) error) error {
	dir, err := os.MkdirTemp(c.output, "scratch")
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir))
}

// Model is the directory that Fit writes and later calls read. The SDK checks its Err after each call.
type Model struct {
	*npy.Dir
	Memo
}

// ModelAt returns the model in the directory at path.
func ModelAt(path string) *Model { return &Model{Dir: npy.At(path)} }

// ExtractorFit is the input of [Extractor.Fit]. Tables, Train, Valid, Seed and Pilot are set only as far as
// [Plugin.Uses] declares them, and Tables and Valid may be empty even then.
type ExtractorFit struct {
	Call
	Graph        *Graph
	Tables       Tables
	Train, Valid Examples
	Seed         uint64
	Checkpoints  *Checkpoints
	// Pilot is nil except in a final model, which has no validation rows. It is what a fit with the same params wrote,
	// which had a part of the links as such rows. Its choices can stand in for those that this fit cannot make.
	Pilot *npy.Dir
}

// Query asks a fitted extractor about some pairs.
type Query struct {
	Call
	Graph *Graph
	// Tables are those that Fit got.
	Tables Tables
	Pairs  Pairs
	// Training says that the pairs include all training rows, so a sparse block may leave out
	// columns that fewer than its MinSupport of them have.
	Training bool
	// Columns, if set, holds for each block the columns of the training rows. A sparse block may
	// leave out all others, and saves the SDK from matching names by returning exactly these.
	Columns []npy.Strings
	// Limit bounds the paths that Explain lists for a column, and the rules that Rules lists.
	Limit int
}

// LearnerFit is the input of [Learner.Fit]. Valid and Seed are set only as far as [Plugin.Uses]
// declares them, and Valid may be empty even then.
type LearnerFit struct {
	Call
	Train, Valid Examples
	Seed         uint64
	Checkpoints  *Checkpoints
}

// LearnerQuery asks a fitted learner about some rows. The features have the columns that Fit saw.
type LearnerQuery struct {
	Call
	Pairs    Pairs
	Features Features
}

// Size is what [Estimator] knows of a job.
type Size struct {
	Nodes, Relations, Edges int
	Rows                    int // training rows
	// Heads and Tails count the nodes with a link at each end of the predicted relation that has the most.
	Heads, Tails int
}

// Weights holds one weight for each column of the features, block after block.
type Weights struct {
	Columns []float64
	Bias    float64
	// Linear says that the weights are coefficients of a logit, so e^w is an odds ratio.
	Linear bool
}
