package experiment

import (
	"strings"
	"testing"
)

func TestDelveStartsWhatTheCommandWould(t *testing.T) {
	for command, want := range map[string]string{
		"go run .":                       "debug|--output|bin|--build-flags||.|--",
		"go run -tags x ./cmd/mine -v":   "debug|--output|bin|--build-flags|-tags x|./cmd/mine|--|-v",
		"go run main.go fit.go data.tsv": "debug|--output|bin|--build-flags||main.go|fit.go|--|data.tsv",
		"./linklab-plugin-mine -v":       "exec|./linklab-plugin-mine|--|-v",
	} {
		if got := strings.Join(delveArgs(strings.Fields(command), "bin"), "|"); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}
