// Package model is a trained method as a value: what its plugins learned, how to score pairs with that, and how to
// save it. It knows nothing of plans or of the cache.
package model

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/registry/plugins"
)

// Step is a plugin with its params.
type Step struct {
	Plugin   string
	Checksum string
	Command  plugins.Command
	Params   json.RawMessage
	// Calls lists the plugin's optional calls.
	Calls []string `json:",omitempty"`
	// Files are the checksums of the files that the params name.
	Files   []string `json:",omitempty"`
	Fault   string   `json:",omitempty"`
	AsScore bool     `json:",omitempty"`
	// Inductive says that what its fits write is about no node.
	Inductive bool `json:",omitempty"`
}

// Has reports whether the plugin has an optional call.
func (s Step) Has(call string) bool { return slices.Contains(s.Calls, call) }

// Method is the steps of a model, without anything that they learned.
type Method struct {
	Extractors []Step
	Learner    *Step
	// Additive says that a score is the sum of a term for each end.
	Additive bool `json:",omitempty"`
	// Rerank is the length of the first extractor's shortlists, or 0.
	Rerank int `json:",omitempty"`
}

// Model is a method with the folders of what it learned.
//
// It only reads these, and they must outlive it. It has one part or more, whose scores it averages; each has an entry
// for each of the method's extractors. Without a learner there is one part, and the extractors' own scores count.
// A Model is safe for concurrent use.
type Model struct {
	Method
	*Runtime
	// Names tell the extractors apart in the names of features.
	Names []string
	Parts []Part
	// First are the fits of a reranker's first extractor.
	First []Fit
	// Blend has the weights with which the extractors' own scores are added: a reranker's first to the learner's, or
	// all of them to each other.
	Blend number.Weights
}

// Part is a learner with the extractors that feed it.
type Part struct {
	Extractors []Extractor
	Learner    string
}

// Extractor is what one extractor needs to describe new pairs.
type Extractor struct {
	// Fits has one entry or, with cross_fit, one for each share of all pairs.
	Fits []Fit
	// Columns is the folder of blocks that have the learner's columns, if there is a learner.
	Columns string
	// RowBytes is the size of a row's features, if Columns does not show it.
	RowBytes int
}

// Fit is the folder that an extractor wrote, and those of the graph and the tables that it was fitted on.
type Fit struct {
	Graph string
	Model string
	// Tables has the folders by the tables' names.
	Tables map[string]string
}

// cacheManifest stands in the folder of each cached stage, and is no part of what a plugin wrote.
const cacheManifest = "manifest.json"

// Learned reports whether the fit wrote anything. If it did not, its features follow from the graph alone.
func (f Fit) Learned() (bool, error) {
	entries, err := os.ReadDir(f.Model)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != cacheManifest }), err
}

// Ignores reports whether an extractor has no part in the score, since its weight in the blend is 0.
func (m *Model) Ignores(extractor int) bool {
	return m.Learner == nil && len(m.Extractors) > 1 && m.Blend.At(extractor) == 0
}

// Weighs reports whether there is a learner that can weigh its features.
func (m Method) Weighs() bool { return m.Learner != nil && m.Learner.Has("explain") }
