// Package number has a float that survives JSON when it is undefined.
package number

import (
	"encoding/json"
	"math"
)

// Number is a measured value. NaN means undefined, and is null in JSON.
type Number float64

// Defined reports whether n has a value.
func (n Number) Defined() bool { return !math.IsNaN(float64(n)) }

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) error {
	*n = Number(math.NaN())
	return json.Unmarshal(data, (*float64)(n))
}

// OneIf is 1 or 0, and compiles to no branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
