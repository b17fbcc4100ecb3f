package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

// Amount is a share if it is below 1, and a count otherwise.
type Amount float64

// Of is the amount out of a total, rounded to the nearest. A count may exceed the total.
func (a Amount) Of(total int) int {
	if a < 1 {
		return nearest(float64(a) * float64(total))
	}
	return nearest(float64(a))
}

// nearest rounds to a count, and stays far from overflow.
func nearest(x float64) int { return int(math.Round(min(x, 1<<50))) }

// Ratio is two numbers and a colon, such as "1:10". It keeps whatever the spec held, so that
// [Config.Validate] can say what is wrong with it, and at which key.
type Ratio string

// parts gives the two numbers. The ratio "none" has nothing on its right side.
func (r Ratio) parts() (left, right float64, err error) {
	if r == "none" {
		return 1, 0, nil
	}
	a, b, found := strings.Cut(string(r), ":")
	left, errLeft := strconv.ParseFloat(strings.TrimSpace(a), 64)
	right, errRight := strconv.ParseFloat(strings.TrimSpace(b), 64)
	switch {
	case !found && errLeft == nil:
		return 0, 0, fmt.Errorf(`%s is a bare number, not a ratio: write it in quotes, like "1:10" `+
			`(YAML 1.1 tools turn an unquoted 1:10 into 70)`, a)
	case errLeft != nil || errRight != nil || !(left > 0 && right >= 0) || math.IsInf(left+right, 0):
		return 0, 0, fmt.Errorf(`%q is not a ratio: write two positive numbers and a colon, like "1:10"`, string(r))
	}
	return left, right, nil
}

// times is how many of the right side go with n of the left: 0 if the ratio is not set.
func (r Ratio) times(n int) int {
	left, right, err := r.parts()
	if err != nil {
		return 0
	}
	return nearest(float64(n) * right / left)
}

// Odds is how many of the right side go with one of the left.
func (r Ratio) Odds() (float64, error) {
	left, right, err := r.parts()
	if err == nil && right == 0 {
		err = errors.New(`both sides of the ratio must be above 0, like "1:10"`)
	}
	return right / left, err
}

// UnmarshalJSON takes a string or a number.
func (r *Ratio) UnmarshalJSON(data []byte) error { return unmarshalText(data, (*string)(r)) }

// JSONSchema describes a ratio.
func (Ratio) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Extras: ofTypes("string", "number", "null"), Examples: []any{"1:1", "1:10"}}
}

// Imbalance is positives : negatives. Validation follows Test.
type Imbalance struct {
	Train Ratio `json:"train,omitempty"`
	Test  Ratio `json:"test,omitempty"`
}

// UnmarshalJSON takes one ratio for both parts, or a map.
func (im *Imbalance) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), "{") {
		type plain Imbalance
		return json.Unmarshal(data, (*plain)(im))
	}
	err := im.Train.UnmarshalJSON(data)
	im.Test = im.Train
	return err
}

// JSONSchema describes both ways to write an imbalance.
func (Imbalance) JSONSchema() *jsonschema.Schema {
	s := &jsonschema.Schema{
		Description: "Positives : negatives, as one ratio or one for train and one for test. " +
			"all takes every free typed pair. Default: 1:1, " +
			"or all of the data's own negatives; the learner of a rank gets up to 1:30.",
		Extras: ofTypes("string", "number", "object"), Examples: []any{"1:10", "all"},
		Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema,
	}
	s.Properties.Set("train", Ratio("").JSONSchema())
	s.Properties.Set("test", Ratio("").JSONSchema())
	return s
}

// Threshold is the name of the metric whose best cut on validation data is taken, or a probability.
type Threshold string

// Rule gives the metric to maximise or, if that is empty, the probability at which to cut.
func (t Threshold) Rule() (metric string, probability float64) {
	if p, err := strconv.ParseFloat(string(t), 64); err == nil && !math.IsNaN(p) && !math.IsInf(p, 0) {
		return "", p
	}
	return string(t), 0
}

// MarshalJSON writes a probability as a number.
func (t Threshold) MarshalJSON() ([]byte, error) {
	if metric, probability := t.Rule(); metric == "" && t != "" {
		return json.Marshal(probability)
	}
	return json.Marshal(string(t))
}

// UnmarshalJSON takes a string or a number.
func (t *Threshold) UnmarshalJSON(data []byte) error { return unmarshalText(data, (*string)(t)) }

// JSONSchema describes a threshold.
func (Threshold) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Description: "f1 or accuracy (the best cut on validation data), or a probability.",
		Extras:      ofTypes("string", "number"), Default: "f1", Examples: []any{"f1", "accuracy", 0.5},
	}
}

// JSONSchemaExtend makes every key optional.
func (Config) JSONSchemaExtend(s *jsonschema.Schema) { s.Required = nil }

// JSONSchemaExtend makes every key optional.
func (Split) JSONSchemaExtend(s *jsonschema.Schema) { s.Required = nil }

func ofTypes(types ...string) map[string]any { return map[string]any{"type": types} }

// unmarshalText reads a JSON string, or a number as it is written.
func unmarshalText(data []byte, text *string) error {
	if json.Unmarshal(data, text) == nil {
		return nil
	}
	return json.Unmarshal(data, (*json.Number)(text))
}
