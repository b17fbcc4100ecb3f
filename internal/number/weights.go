package number

import (
	"encoding/json"
	"slices"
	"strings"
)

// Weights are those of some scores in a sum. In JSON and in text, one weight is a plain number, and none is 0.
type Weights []float64

// Any reports whether some score counts.
func (w Weights) Any() bool {
	return slices.ContainsFunc(w, func(weight float64) bool { return weight != 0 })
}

// At is the weight of score i, which is 0 past the end.
func (w Weights) At(i int) float64 {
	if i >= len(w) {
		return 0
	}
	return w[i]
}

// MarshalJSON implements json.Marshaler.
func (w Weights) MarshalJSON() ([]byte, error) {
	if len(w) <= 1 {
		return json.Marshal(w.At(0))
	}
	return json.Marshal([]float64(w))
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *Weights) UnmarshalJSON(data []byte) error {
	var only float64
	if json.Unmarshal(data, &only) == nil {
		*w = Weights{only}
		return nil
	}
	return json.Unmarshal(data, (*[]float64)(w))
}

// String gives the weights as a spec would.
func (w Weights) String() string {
	text, _ := w.MarshalJSON() // weights are finite
	return strings.ReplaceAll(string(text), ",", ", ")
}
