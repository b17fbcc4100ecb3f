package record

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// FindingsFile holds a record's findings.
const FindingsFile = "findings.json"

// Findings is what the report shows beyond the scores. It takes the data and the models to make,
// so it is stored beside the record.
type Findings struct {
	Format  int              `json:"format"`
	Results []ResultFindings `json:"results"`
	Degrees []Histogram      `json:"degrees"`
}

// ResultFindings is what one result's models have learned, and what they predict.
type ResultFindings struct {
	// Result is a position in Record.Results.
	Result int `json:"result"`
	// ChosenBy is the validation metric in which the result was the best, if there were others.
	ChosenBy string `json:"chosen_by,omitempty"`
	// NewFit, if set, says that the models were fitted again and are not those that the run tested.
	NewFit string `json:"new_fit,omitempty"`
	// Relations are those of the Targets that are covered. Findings that lack them were stored by an earlier linklab:
	// they are of the largest relation alone, which has the Coverage and the Ratio, and their names have escapes.
	Relations []RelationFindings `json:"relations,omitempty"`
	Targets   int                `json:"targets,omitempty"`
	Coverage  metrics.Number     `json:"coverage"`
	Ratio     float64            `json:"ratio"`
	// Patterns are each relation's features of the highest and of the lowest weights, in falling order.
	Patterns []Pattern   `json:"patterns"`
	Rules    []MinedRule `json:"rules,omitempty"`
	// Predictions are the first of the Links, with their evidence.
	Predictions []Prediction `json:"predictions"`
	// Links are some of the Scored new ones, in falling order: the Top of all, the TopOfRelation of each relation, and
	// the best of the Heads and of the Tails.
	Links         []ListedLink `json:"links,omitempty"`
	Scored        int          `json:"scored,omitempty"`
	Top           int          `json:"top,omitempty"`
	TopOfRelation int          `json:"top_of_relation,omitempty"`
	Heads         NodeLists    `json:"heads,omitzero"`
	Tails         NodeLists    `json:"tails,omitzero"`
}

// RelationFindings says how far the findings cover a target relation.
type RelationFindings struct {
	Name  string `json:"name"`
	Edges int    `json:"edges"`
	// Searched is how many of the Heads that fit it had their new links scored: the best-connected ones.
	Heads    int `json:"heads"`
	Searched int `json:"searched"`
	// Ratio is the number of negatives for each positive at which the probabilities hold; 0 if unknown.
	Ratio float64 `json:"ratio"`
	// Features counts those that have a weight, and Coverage is the share of the positives that have a top one.
	Features int            `json:"features"`
	Coverage metrics.Number `json:"coverage"`
}

// NodeLists says that so many of the Nodes at one end of the scored links are Listed, with their best Each links.
type NodeLists struct {
	Nodes  int `json:"nodes"`
	Listed int `json:"listed"`
	Each   int `json:"each"`
}

// ListedLink is a new link without its evidence.
type ListedLink struct {
	Prediction
	// Rank is its place among all that were scored, from 1.
	Rank       int      `json:"rank"`
	RestatedBy []string `json:"restated_by,omitempty"`
}

// MinedRule is a rule with its means over the final models.
type MinedRule struct {
	Text       string         `json:"text"`
	Relation   string         `json:"relation"`
	Confidence metrics.Number `json:"confidence"`
	Correct    metrics.Number `json:"correct"`
	Predicted  metrics.Number `json:"predicted"`
}

// Pattern is a feature and its weight over the repeats.
type Pattern struct {
	Name string `json:"name"`
	// Relation is the target relation whose model has the pattern.
	Relation string         `json:"relation,omitempty"`
	Weight   metrics.Number `json:"weight"`
	// OddsRatio is undefined unless the model is linear.
	OddsRatio metrics.Number `json:"odds_ratio"`
	// Stability is the share of the repeats that have the pattern among their top ones of its sign.
	Stability metrics.Number `json:"stability"`
	// Coverage is the share of the positives that have the pattern.
	Coverage metrics.Number `json:"coverage"`
}

// Entity is a node.
type Entity struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
}

// Label is the entity's name, or else its identifier.
func (e Entity) Label() string {
	if e.Name == "" {
		return e.ID
	}
	return e.Name
}

// Link is a triple in the dataset's own words.
type Link struct {
	Head      Entity `json:"head"`
	Relation  string `json:"relation"`
	Tail      Entity `json:"tail"`
	Symmetric bool   `json:"symmetric,omitempty"`
}

// Prediction is a link as the ensemble of the repeats' models sees it.
type Prediction struct {
	Link
	Probability metrics.Number `json:"probability"`
	// Spread is the standard deviation of the members' probabilities.
	Spread metrics.Number `json:"spread"`
	// Votes is how many of the Members accept the link.
	Votes   int `json:"votes"`
	Members int `json:"members"`
	// Contributions are the features that add most to the score, in falling order.
	Contributions []Contribution `json:"contributions"`
}

// Contribution is one feature's part in a score, with its evidence.
type Contribution struct {
	Feature string `json:"feature"`
	// Value is the feature's value, and Weight what it adds to the score.
	Value  metrics.Number `json:"value"`
	Weight metrics.Number `json:"weight"`
	// Count is the number of paths behind the feature, listed or not.
	Count int64 `json:"count"`
	// Rule says that the feature is a rule that fired. Its paths may then miss an end of the prediction.
	Rule bool `json:"rule,omitempty"`
	// Paths has the most specific first. Each is a chain of edges from the prediction's head to its
	// tail, every edge in its own direction, or a single known link that resembles the prediction.
	Paths [][]Link `json:"paths,omitempty"`
}

// Histogram is the spread of degrees among some nodes, such as those of one type.
type Histogram struct {
	Name string `json:"name"`
	// Counts[0] counts the nodes without an edge, and Counts[i] those with a degree from 2^(i-1)
	// up to 2^i - 1: a degree's bin is bits.Len(degree).
	Counts []int `json:"counts"`
}

// WriteFindings stores findings in a record's folder, whole or not at all.
func WriteFindings(dir string, f *Findings) error {
	f.Format = Format
	return output.Replace(filepath.Join(dir, FindingsFile), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(f)
	})
}

// KeepFindings gives the record its findings. It has them even if they cannot be stored, as in a read-only folder.
func (r *Record) KeepFindings(f *Findings) error {
	r.findings = f
	return WriteFindings(r.Dir, f)
}

// Findings gives the record's findings, or nil if it has none.
func (r *Record) Findings() (*Findings, error) {
	if r.findings != nil {
		return r.findings, nil
	}
	return ReadFindings(r.Dir)
}

// ReadFindings reads the findings in a record's folder, or returns nil if there are none.
func ReadFindings(dir string) (*Findings, error) {
	f := &Findings{}
	err := readVersioned(filepath.Join(dir, FindingsFile), f, &f.Format)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}
