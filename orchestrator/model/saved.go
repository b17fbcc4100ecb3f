package model

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/number"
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
	// NeighborTables has the folders of the tables that its relations of nearest neighbours come from, by their names.
	NeighborTables map[string]string
}

// manifest describes a saved model. Folders are named by their paths in it, and relations by their numbers in the
// schema under Data. It holds only types of this file, so that no change elsewhere reaches users' files.
type manifest struct {
	Format int    `json:"format"`
	Method string `json:"method"`

	Task       string   `json:"task"`
	Relations  []string `json:"relations"`
	Evidence   []string `json:"evidence"`
	Candidates string   `json:"candidates"`
	Seed       int64    `json:"seed"`

	// Data holds the schema and all edges, and Labels the curated examples.
	Data           string            `json:"data"`
	Labels         string            `json:"labels,omitempty"`
	Inverse        []int32           `json:"inverse"`
	Mirrored       []bool            `json:"mirrored"`
	InferredTypes  bool              `json:"inferred_types"`
	NeighborTables map[string]string `json:"neighbor_tables,omitempty"`

	Logits   bool             `json:"logits"`
	Labelled *[2]savedMoments `json:"labelled,omitempty"`
	Members  []savedMember    `json:"members"`
	Cold     []savedCold      `json:"cold,omitempty"`
	AlsoFor  []string         `json:"also_for,omitempty"`

	// Files has the SHA-256 of each path. Its content is the archive's entry `files/` and that checksum.
	Files map[string]string `json:"files"`
}

type savedCold struct {
	Kind      string        `json:"kind"`
	Isolated  bool          `json:"isolated,omitempty"`
	Estimated bool          `json:"estimated,omitempty"`
	Members   []savedMember `json:"members"`
}

func (m manifest) everyMember() []savedMember {
	members := slices.Clone(m.Members)
	for _, cold := range m.Cold {
		members = append(members, cold.Members...)
	}
	return members
}

type savedMember struct {
	Extractors []savedStep    `json:"extractors"`
	Learner    *savedStep     `json:"learner,omitempty"`
	Additive   bool           `json:"additive,omitempty"`
	Rerank     int            `json:"rerank,omitempty"`
	Blend      number.Weights `json:"blend,omitempty"`
	First      []savedFit     `json:"first,omitempty"`
	Parts      []savedPart    `json:"parts"`
	Decision   savedDecision  `json:"decision"`
	Learned    string         `json:"learned,omitempty"`
}

type savedStep struct {
	Name      string          `json:"name,omitempty"`
	Plugin    string          `json:"plugin"`
	Params    json.RawMessage `json:"params"`
	Calls     []string        `json:"calls"`
	Score     bool            `json:"use_score,omitempty"`
	Inductive bool            `json:"inductive,omitempty"`
	// Command starts a plugin that is not built in, and Dir is where it ran.
	Command []string `json:"command,omitempty"`
	Dir     string   `json:"dir,omitempty"`
	Env     []string `json:"env,omitempty"`
}

type savedPart struct {
	Extractors []savedExtractor `json:"extractors"`
	Learner    string           `json:"learner,omitempty"`
}

type savedExtractor struct {
	Fits     []savedFit `json:"fits"`
	Columns  string     `json:"columns,omitempty"`
	RowBytes int        `json:"row_bytes,omitempty"`
}

type savedFit struct {
	Graph  string            `json:"graph"`
	Model  string            `json:"model"`
	Tables map[string]string `json:"tables,omitempty"`
}

type savedMoments struct {
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
}

type savedDecision struct {
	Rule
	Relations map[int32]Rule `json:"relations,omitempty"`
}

// Rule is a cut and a calibration as a manifest holds them.
type Rule struct {
	Cut         *float64          `json:"cut"`
	Calibration *savedCalibration `json:"calibration"`
}

type savedCalibration struct {
	Ratio     float64   `json:"ratio"`
	Slope     float64   `json:"slope"`
	Intercept float64   `json:"intercept"`
	Scores    []float32 `json:"scores,omitempty"`
	Quantiles []float32 `json:"quantiles,omitempty"`
}

// moved is the member with each of its folders replaced.
func (m savedMember) moved(move func(dir string) string) savedMember {
	moveFits := func(fits []savedFit) []savedFit {
		fits = slices.Clone(fits)
		for i, fit := range fits {
			fits[i] = savedFit{move(fit.Graph), move(fit.Model), movedTables(fit.Tables, move)}
		}
		return fits
	}
	m.First = moveFits(m.First)
	m.Learned = move(m.Learned)
	m.Parts = slices.Clone(m.Parts)
	for p, part := range m.Parts {
		m.Parts[p] = savedPart{Learner: move(part.Learner)}
		for _, e := range part.Extractors {
			e.Fits, e.Columns = moveFits(e.Fits), move(e.Columns)
			m.Parts[p].Extractors = append(m.Parts[p].Extractors, e)
		}
	}
	return m
}

func movedTables(dirs map[string]string, move func(dir string) string) map[string]string {
	moved := maps.Clone(dirs)
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		moved[name] = move(dirs[name])
	}
	return moved
}
