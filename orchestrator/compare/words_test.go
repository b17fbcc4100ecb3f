package compare

import (
	"testing"

	"github.com/linklab/linklab/orchestrator/record"
)

func TestAnAxisShowsItsValuesAsTheyWereTyped(t *testing.T) {
	axis := record.Axis{Values: []any{"Gr>G", []any{"a&b"}, 0.5}, When: map[string][]any{"mode": {"x", "y"}}}
	if got, want := AxisWords(axis), `Gr>G, ["a&b"], 0.5; when mode is x or y`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
