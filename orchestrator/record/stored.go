package record

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// MarshalJSON writes the keys of record.json.
func (r Record) MarshalJSON() ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	err := encoder.Encode(convert.To[storedRecord](r))
	return data.Bytes(), err
}

// Stored is the result with the keys of record.json.
func (r *Result) Stored() StoredResult { return convert.To[StoredResult](*r) }

// storedRecord is the layout of record.json. It holds no struct of another package, so a change there cannot reach
// users' files. Each stored type has the fields of the type that it stands for, as [convert.To] demands. A field may be
// renamed on both sides or added to both, but a key stays as it is: testdata/format2 pins them all.
type storedRecord struct {
	Format      int             `json:"format"`
	Run         string          `json:"run"`
	Dir         string          `json:"dir,omitempty"`
	Name        string          `json:"name"`
	Fingerprint string          `json:"fingerprint"`
	Started     time.Time       `json:"started"`
	Seconds     float64         `json:"seconds"`
	Version     string          `json:"version"`
	Partial     *Partial        `json:"partial,omitempty"`
	Spec        string          `json:"spec,omitempty"`
	SpecDir     string          `json:"spec_dir"`
	Git         *Git            `json:"git,omitempty"`
	Tracking    string          `json:"tracking,omitempty"`
	Datasets    []storedDataset `json:"datasets"`
	Plugins     []Plugin        `json:"plugins"`
	ParamFiles  []ParamFile     `json:"param_files,omitempty"`
	Stages      Stages          `json:"stages"`
	Results     []StoredResult  `json:"results"`
	Comparisons []Comparison    `json:"comparisons"`
}

// StoredResult is a [Result] as record.json holds it.
type StoredResult struct {
	Method     string         `json:"method"`
	Condition  map[string]any `json:"condition"`
	Baseline   bool           `json:"baseline"`
	Error      *string        `json:"error"`
	Unfinished *Unfinished    `json:"unfinished,omitempty"`
	Breakdown
	External       map[string]storedEstimates `json:"external,omitempty"`
	ExternalSets   []ExternalSet              `json:"external_sets,omitempty"`
	Chosen         []map[string]any           `json:"chosen"`
	Candidates     []storedCandidate          `json:"candidates"`
	Trials         []Trial                    `json:"trials,omitempty"`
	Search         *Search                    `json:"search,omitempty"`
	Ranges         []Axis                     `json:"ranges,omitempty"`
	Seconds        Seconds                    `json:"seconds"`
	Dataset        int                        `json:"dataset"`
	Protocol       storedProtocol             `json:"protocol"`
	Seed           int64                      `json:"seed"`
	Select         string                     `json:"select"`
	Extractors     []Step                     `json:"extractors"`
	Learner        *Step                      `json:"learner"`
	Rerank         int                        `json:"rerank,omitempty"`
	Blend          number.Weights             `json:"blend,omitempty"`
	TunedBlend     bool                       `json:"tuned_blend,omitempty"`
	LearnerPerPart bool                       `json:"learner_per_part,omitempty"`
	ScoreFiles     bool                       `json:"score_files,omitempty"`
	Hide           []string                   `json:"hide,omitempty"`
	AblationOf     string                     `json:"ablation_of,omitempty"`
	Ablated        []string                   `json:"ablated,omitempty"`
	Repeats        []storedRepeat             `json:"repeats"`
	Notes          []string                   `json:"notes,omitempty"`
}

// Breakdown has the estimates of a [StoredResult].
type Breakdown struct {
	Metrics    storedEstimates            `json:"metrics"`
	ByRelation map[string]storedEstimates `json:"by_relation,omitempty"`
	BySide     map[string]storedEstimates `json:"by_side,omitempty"`
	ByGroup    map[string]storedEstimates `json:"by_group,omitempty"`
	ByDegree   map[string]storedEstimates `json:"by_degree,omitempty"`
}

type storedEstimates map[string]storedEstimate

type storedEstimate struct {
	Mean   metrics.Number     `json:"mean"`
	CI95   *[2]metrics.Number `json:"ci95"`
	Values []metrics.Number   `json:"values"`
}

type storedCandidate struct {
	Params map[string]any  `json:"params"`
	Valid  storedEstimates `json:"valid"`
	Error  *string         `json:"error"`
}

type storedProtocol struct {
	Task       string             `json:"task,omitempty"`
	Relations  []string           `json:"relations,omitempty"`
	Split      storedSplit        `json:"split,omitzero"`
	Graph      string             `json:"graph,omitempty"`
	Examples   float64            `json:"examples,omitempty"`
	Parts      int                `json:"parts,omitempty"`
	Evidence   []string           `json:"evidence,omitempty"`
	Negatives  string             `json:"negatives,omitempty"`
	Imbalance  storedImbalance    `json:"imbalance,omitzero"`
	Connected  int                `json:"connected,omitempty"`
	Threshold  protocol.Threshold `json:"threshold,omitempty"`
	Candidates string             `json:"candidates,omitempty"`
	Side       string             `json:"side,omitempty"`
	Metrics    []string           `json:"metrics,omitempty"`
	Queries    int                `json:"queries,omitempty"`
	Noise      string             `json:"noise,omitempty"`
	NoiseKind  string             `json:"noise_kind,omitempty"`
	Baseline   bool               `json:"baseline"`
	Labelled   float64            `json:"labelled,omitempty"`
	Annotation string             `json:"annotation,omitempty"`
	Unlabelled string             `json:"unlabelled,omitempty"`
}

type storedSplit struct {
	Kind    string  `json:"kind,omitempty"`
	Cover   bool    `json:"cover"`
	Test    float64 `json:"test"`
	Valid   float64 `json:"valid"`
	Repeats int     `json:"repeats,omitempty"`

	Folds     int    `json:"folds,omitempty"`
	TestNodes string `json:"test_nodes,omitempty"`
	Groups    string `json:"groups,omitempty"`

	ValidFrom string `json:"valid_from,omitempty"`
	TestFrom  string `json:"test_from,omitempty"`

	Inference    bool  `json:"inference,omitempty"`
	EarlierRules bool  `json:"earlier_rules,omitempty"`
	Skipped      []int `json:"skipped,omitempty"`
}

type storedImbalance struct {
	Train string `json:"train,omitempty"`
	Test  string `json:"test,omitempty"`
}

type storedRepeat struct {
	Audit storedAudit `json:"audit"`
	Digests
	Candidate int            `json:"candidate"`
	Decision  storedDecision `json:"decision"`
	Scores    string         `json:"scores"`
	Curves    []Curve        `json:"curves,omitempty"`
	Winner    *Winner        `json:"winner,omitempty"`
}

type storedAudit struct {
	Graph      string       `json:"graph"`
	GraphEdges int          `json:"graph_edges"`
	Train      storedCounts `json:"train"`
	Valid      storedCounts `json:"valid"`
	Test       storedCounts `json:"test"`
	Unseen     int          `json:"unseen"`
	Untestable int          `json:"untestable,omitempty"`
	Unmatched  int          `json:"unmatched,omitempty"`
	Unlisted   int          `json:"unlisted,omitempty"`
	Unit       string       `json:"unit,omitempty"`
	Parts      int          `json:"parts,omitempty"`
	Restating  []string     `json:"restating,omitempty"`
	Evidence   []string     `json:"evidence,omitempty"`
	Overlap    float64      `json:"overlap"`
	Notes      []string     `json:"notes,omitempty"`
}

type storedCounts struct {
	Positives int `json:"positives"`
	Negatives int `json:"negatives"`
}

type storedDecision struct {
	Rule
	Relations map[int32]Rule `json:"relations,omitempty"`
}

// Rule is a cut and a calibration as record.json holds them.
type Rule struct {
	Cut         *float64           `json:"cut"`
	Calibration *storedCalibration `json:"calibration"`
}

type storedCalibration struct {
	Ratio     float64   `json:"ratio"`
	Slope     float64   `json:"slope"`
	Intercept float64   `json:"intercept"`
	Scores    []float32 `json:"scores,omitempty"`
	Quantiles []float32 `json:"quantiles,omitempty"`
}

type storedDataset struct {
	Name       string            `json:"name"`
	Files      []storedFile      `json:"files"`
	Nodes      int               `json:"nodes"`
	Edges      int               `json:"edges"`
	Relations  int               `json:"relations"`
	Duplicates int               `json:"duplicates,omitempty"`
	Notes      []string          `json:"notes"`
	Layouts    []string          `json:"layouts,omitempty"`
	Rules      int               `json:"rules,omitempty"`
	Titles     map[string]string `json:"relation_names,omitempty"`
	Sources    []storedSource    `json:"sources,omitempty"`
}

type storedSource struct {
	Name       string `json:"name"`
	Kept       int    `json:"kept"`
	Filtered   int    `json:"filtered"`
	Unmapped   int    `json:"unmapped"`
	Edges      int    `json:"edges"`
	Known      int    `json:"known"`
	Joined     int    `json:"joined"`
	HalfJoined int    `json:"half_joined"`
}

type storedFile struct {
	Role   string `json:"role"`
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}
