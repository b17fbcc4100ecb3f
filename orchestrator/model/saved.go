package model

import (
	"encoding/json"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
)

// Format is the version of saved models. Every later release opens it.
const Format = 1

// Subject is the graph that a model was trained on, and what it was trained to predict there.
type Subject struct {
	*datasets.Dataset
	// Protocol has the task, the target relations, the evidence and the candidates. A saved model keeps no more of it.
	Protocol protocol.Config
	Seed     int64
}

// manifest describes a saved model. Folders are named by their paths in it, and relations by their numbers in the
// schema under Data.
type manifest struct {
	Format int    `json:"format"`
	Method string `json:"method"`

	Task       string   `json:"task"`
	Relations  []string `json:"relations"`
	Evidence   []string `json:"evidence"`
	Candidates string   `json:"candidates"`
	Seed       int64    `json:"seed"`

	// Data holds the schema and all edges, and Labels the curated examples.
	Data          string  `json:"data"`
	Labels        string  `json:"labels,omitempty"`
	Inverse       []int32 `json:"inverse"`
	Mirrored      []bool  `json:"mirrored"`
	InferredTypes bool    `json:"inferred_types"`

	Logits   bool          `json:"logits"`
	Labelled *[2]Moments   `json:"labelled,omitempty"`
	Members  []savedMember `json:"members"`

	// Files has the SHA-256 of each path. Its content is the archive's entry `files/` and that checksum.
	Files map[string]string `json:"files"`
}

type savedMember struct {
	Extractors []savedStep      `json:"extractors"`
	Learner    *savedStep       `json:"learner,omitempty"`
	Additive   bool             `json:"additive,omitempty"`
	Rerank     int              `json:"rerank,omitempty"`
	Blend      float64          `json:"blend,omitempty"`
	First      []Fit            `json:"first,omitempty"`
	Parts      []Part           `json:"parts"`
	Decision   metrics.Decision `json:"decision"`
	Learned    string           `json:"learned,omitempty"`
}

type savedStep struct {
	Name   string          `json:"name,omitempty"`
	Plugin string          `json:"plugin"`
	Params json.RawMessage `json:"params"`
	Calls  []string        `json:"calls"`
	Score  bool            `json:"use_score,omitempty"`
	// Command starts a plugin that is not built in, and Dir is where it ran.
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
}

// moved is the member with each of its folders replaced.
func (m savedMember) moved(move func(dir string) string) savedMember {
	moveFits := func(fits []Fit) []Fit {
		fits = slices.Clone(fits)
		for i, fit := range fits {
			fits[i] = Fit{move(fit.Graph), move(fit.Model)}
		}
		return fits
	}
	m.First, m.Parts, m.Learned = moveFits(m.First), slices.Clone(m.Parts), move(m.Learned)
	for p, part := range m.Parts {
		m.Parts[p] = Part{Learner: move(part.Learner)}
		for _, e := range part.Extractors {
			m.Parts[p].Extractors = append(m.Parts[p].Extractors, Extractor{moveFits(e.Fits), move(e.Columns), e.RowBytes})
		}
	}
	return m
}
