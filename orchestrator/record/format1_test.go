package record

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// format1 is a run on the synthetic demo graph. It stands for users' old records: never write it anew.
const format1 = "testdata/format1"

func TestFormat1KeepsAllItsKeys(t *testing.T) {
	file, err := os.Open(filepath.Join(format1, File))
	testkit.Must(t, err)
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	testkit.Must(t, decoder.Decode(&storedRecord{}))
}

func TestFormat1GivesItsMetricsAgain(t *testing.T) {
	r, err := Open(format1)
	testkit.Must(t, err)
	result := r.Results[0]
	if result.Method != "paths+logistic" || result.Chosen[0]["learner.params.c"] != 0.1 || r.Comparisons[0].B != "degree" {
		t.Errorf("read %+v", result)
	}
	test, err := r.NewReader().Scores(result.Repeats[0])
	testkit.Must(t, err)
	for name, value := range metrics.Overall(test, result.Repeats[0].Decision) {
		if stored, ok := result.Metrics[name]; ok && !(math.Abs(float64(stored.Mean-value)) < 1e-12) {
			t.Errorf("%s is %v from the scores and %v in the record", name, value, stored.Mean)
		}
	}
}
