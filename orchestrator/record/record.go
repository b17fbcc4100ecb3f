// Package record defines the run record: the users' data, and the one source of tables, reports
// and MLflow runs.
package record

import (
	"fmt"
	"time"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// Format is the version of the record's layout. Within a format, keys are only added, and a reader
// passes over those that it does not know.
const Format = 2

// Record is one run of a spec. `run --json` prints it.
type Record struct {
	// Format is that in which the record was written.
	Format int    `json:"format"`
	Run    string `json:"run"`
	// Dir is where the record was opened. It is not stored, so that the folder can be moved.
	Dir  string `json:"dir,omitempty"`
	Name string `json:"name"`
	// Fingerprint is the same for all runs of one spec on the same data with the same code.
	Fingerprint string    `json:"fingerprint"`
	Started     time.Time `json:"started"`
	Seconds     float64   `json:"seconds"`
	Version     string    `json:"version"`
	// Spec is the file that was run.
	Spec string `json:"spec,omitempty"`
	// SpecDir is the folder that the spec's paths and commands are relative to.
	SpecDir string `json:"spec_dir"`
	// Tracking is the MLflow server that the run is meant for, without credentials.
	Tracking    string              `json:"tracking,omitempty"`
	Datasets    []datasets.Summary  `json:"datasets"`
	Plugins     []plugins.Plugin    `json:"plugins"`
	ParamFiles  []plugins.ParamFile `json:"param_files,omitempty"`
	Stages      Stages              `json:"stages"`
	Results     []Result            `json:"results"`
	Comparisons []Comparison        `json:"comparisons"`
}

// Stages counts what the run did.
type Stages struct {
	Run    int `json:"run"`
	Cached int `json:"cached"`
	Failed int `json:"failed"`
}

// Result is one method under one condition.
type Result struct {
	Method    string         `json:"method"`
	Condition map[string]any `json:"condition"`
	Baseline  bool           `json:"baseline"`
	Error     *string        `json:"error"`
	metrics.Breakdown[metrics.Estimates]
	External map[string]metrics.Estimates `json:"external,omitempty"`
	// ExternalSets says what each of them was measured on.
	ExternalSets []ExternalSet `json:"external_sets,omitempty"`
	// Chosen has the params that won on validation data, for each repeat.
	Chosen     []map[string]any `json:"chosen"`
	Candidates []Candidate      `json:"candidates"`
	Seconds    Seconds          `json:"seconds"`
	// Dataset is a position in Record.Datasets.
	Dataset  int             `json:"dataset"`
	Protocol protocol.Config `json:"protocol"`
	Seed     int64           `json:"seed"`
	Select   string          `json:"select"`
	// Extractors and Learner have the params of the first candidate.
	Extractors []Step `json:"extractors"`
	Learner    *Step  `json:"learner"`
	// Rerank and Blend are the first candidate's too.
	Rerank int     `json:"rerank,omitempty"`
	Blend  float64 `json:"blend,omitempty"`
	// TunedBlend says that each repeat chose the blend on validation data.
	TunedBlend bool `json:"tuned_blend,omitempty"`
	// LearnerPerPart says that each part of the training rows had its own learner, and that their scores were averaged.
	LearnerPerPart bool     `json:"learner_per_part,omitempty"`
	Repeats        []Repeat `json:"repeats"`
	// Notes are what the plugins logged, and what was left out of the external sets.
	Notes []string `json:"notes,omitempty"`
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
	return fmt.Sprintf("external set %s: %d positives against %d pairs (%s); left out: %d that the dataset knows, %d with a node that it lacks, %d of other relations",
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
	Params map[string]any    `json:"params"`
	Valid  metrics.Estimates `json:"valid"`
	Error  *string           `json:"error"`
}

// Seconds is the time that a result's stages took when they ran, cached since or not.
type Seconds struct {
	Extract  float64 `json:"extract"`
	Learn    float64 `json:"learn"`
	Evaluate float64 `json:"evaluate"`
}

// Repeat is what one repeat of a result rests on.
type Repeat struct {
	Audit protocol.Audit `json:"audit"`
	// Digests of format 1 compare only within their run. [Record.DigestsOf] gives those that compare across runs.
	Digests
	// Candidate is the winner's position in Result.Candidates.
	Candidate int              `json:"candidate"`
	Decision  metrics.Decision `json:"decision"`
	// Scores is the TSV file of the test scores or ranks, relative to the record's folder.
	Scores string  `json:"scores"`
	Curves []Curve `json:"curves,omitempty"`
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
