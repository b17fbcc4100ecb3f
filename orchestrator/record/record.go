// Package record defines the run record: the users' data, and the one source of tables, reports
// and MLflow runs.
package record

import (
	"fmt"
	"time"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
)

// Format is the version of the record's layout. Within a format, keys are only added, and a reader
// passes over those that it does not know.
const Format = 2

// Record is one run of a spec. `run --json` prints it, with the keys of [storedRecord].
//
// A record that [Open] returns has a run and at least one result. Each result without an error names one of Datasets,
// and each of its repeats names one of its candidates and a file of scores within Dir. Once it is committed, its
// record.json and its scores never change. A record of an older format is migrated in memory, and keeps its Format.
type Record struct {
	// Format is that in which the record was written.
	Format int
	Run    string
	// Dir is where the record was opened. It is not stored, so that the folder can be moved.
	Dir  string
	Name string
	// Fingerprint is the same for all runs of one spec on the same data with the same code.
	Fingerprint string
	Started     time.Time
	Seconds     float64
	Version     string
	// Partial is set if the run had not ended. Seconds then tells when the record was written.
	Partial *Partial
	// Spec is the file that was run.
	Spec string
	// SpecDir is the folder that the spec's paths and commands are relative to.
	SpecDir string
	// Git is nil if SpecDir was in no repository.
	Git *Git
	// Tracking is the MLflow server that the run is meant for, without credentials.
	Tracking    string
	Datasets    []datasets.Summary
	Plugins     []Plugin
	ParamFiles  []ParamFile
	Stages      Stages
	Results     []Result
	Comparisons []Comparison

	// findings are those that were made since it was opened.
	findings *Findings
}

// Stages counts what the run did.
type Stages struct {
	Run    int `json:"run"`
	Cached int `json:"cached"`
	Failed int `json:"failed"`
}

// Result is one method under one condition.
type Result struct {
	Method    string
	Condition map[string]any
	Baseline  bool
	Error     *string
	// Unfinished is set in a partial record, unless the result has all its repeats or has failed.
	Unfinished *Unfinished
	metrics.Breakdown[metrics.Estimates]
	External map[string]metrics.Estimates
	// ExternalSets says what each of them was measured on.
	ExternalSets []ExternalSet
	// Chosen has the params that won on validation data, for each repeat.
	Chosen     []map[string]any
	Candidates []Candidate
	// Trials has those of all repeats. [Result.AllTrials] also serves the records that lack them.
	Trials []Trial
	// Search is nil unless the spec has `sweep.search`.
	Search *Search
	// Ranges are those from which `sweep.random` drew.
	Ranges  []Axis
	Seconds Seconds
	// Dataset is a position in Record.Datasets.
	Dataset  int
	Protocol protocol.Config
	Seed     int64
	Select   string
	// Extractors and Learner have the params of the first candidate.
	Extractors []Step
	Learner    *Step
	// Rerank and Blend are the first candidate's too.
	Rerank int
	Blend  number.Weights
	// TunedBlend says that each repeat chose the blend on validation data.
	TunedBlend bool
	// LearnerPerPart says that each part of the training rows had its own learner, and that their scores were averaged.
	LearnerPerPart bool
	// ScoreFiles says that its scores were made outside linklab.
	ScoreFiles bool
	// Hide names the relations, sources and tables that it did not get.
	Hide []string
	// AblationOf, if `ablate` added the result, is the method that it is set against, and Ablated what only it lacked.
	AblationOf string
	Ablated    []string
	Repeats    []Repeat
	// Notes are what the plugins logged, and what was left out of the external sets.
	Notes []string
}

// ExternalSet counts the pairs of an external set that were scored, and those that were left out.
type ExternalSet struct {
	Name      string `json:"name"`
	Positives int    `json:"positives"`
	Negatives int    `json:"negatives"`
	// Against says where the negatives come from.
	Against        string `json:"against"`
	Known          int    `json:"known"`
	Unmatched      int    `json:"unmatched"`
	OtherRelations int    `json:"other_relations"`
}

func (s ExternalSet) String() string {
	return fmt.Sprintf("external set %s: %d positives against %d pairs (%s); left out: %d that the dataset knows, "+
		"%d with a node that it lacks, %d of other relations",
		s.Name, s.Positives, s.Negatives, s.Against, s.Known, s.Unmatched, s.OtherRelations)
}

// Step is a plugin with all its params.
type Step struct {
	Name   string         `json:"name"`
	Plugin string         `json:"plugin"`
	Params map[string]any `json:"params"`
}

// Candidate is one setting that was tried.
type Candidate struct {
	Params map[string]any
	Valid  metrics.Estimates
	Error  *string
}

// Seconds is the time that a result's stages took when they ran, cached since or not.
type Seconds struct {
	Extract  float64 `json:"extract"`
	Learn    float64 `json:"learn"`
	Evaluate float64 `json:"evaluate"`
}

// Repeat is what one repeat of a result rests on.
type Repeat struct {
	Audit protocol.Audit
	// Digests of format 1 compare only within their run. [Record.DigestsOf] gives those that compare across runs.
	Digests
	// Candidate is the winner's position in Result.Candidates.
	Candidate int
	Decision  metrics.Decision
	// Scores is the TSV file of the test scores or ranks, relative to the record's folder.
	Scores string
	Curves []Curve
	// Winner is nil in a record of format 1.
	Winner *Winner
}

// Curve is a learning curve of the winner. Its name starts with the step's: "complex.loss".
type Curve struct {
	Name   string           `json:"name"`
	Steps  []int64          `json:"steps"`
	Values []metrics.Number `json:"values"`
}

// Comparison is the paired difference A − B under one condition.
type Comparison struct {
	A string `json:"a"`
	B string `json:"b"`
	// RunA and RunB are set where several runs are compared.
	RunA       string             `json:"run_a,omitempty"`
	RunB       string             `json:"run_b,omitempty"`
	Condition  map[string]any     `json:"condition"`
	Metric     string             `json:"metric"`
	Difference metrics.Number     `json:"difference"`
	CI95       *[2]metrics.Number `json:"ci95"`
	// Freedom is the test's degrees of freedom, or 0 if they are not known.
	Freedom float64 `json:"freedom,omitempty"`
	// P is corrected for the overlap of the splits, and by Holm's method.
	P metrics.Number `json:"p"`
}
