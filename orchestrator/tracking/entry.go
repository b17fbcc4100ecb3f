package tracking

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
)

// Our tags.
const (
	fingerprintTag = "linklab.fingerprint"
	placeTag       = "linklab.place"  // which of the fingerprint's runs this is
	loggedTag      = "linklab.logged" // the digest of all that the run holds
	errorTag       = "linklab.error"
)

const rootPlace = "experiment"

// entry is what one MLflow run should hold. Its exported fields are the same for all records of a
// fingerprint that had the same outcome.
type entry struct {
	Place, Name, Status string
	Params, Tags        map[string]string
	// Figures have one value, and Series one for each step.
	Figures  map[string]float64
	Series   []metric
	Inputs   []string // the digests of datasets
	Children []*entry

	parent   *entry
	datasets []dataset
	// sweep is set on a result that has candidates, and trials on a candidate.
	sweep  *sweep
	trials []record.Trial
	// seconds and about differ from run to run.
	seconds map[string]float64
	about   map[string]string
}

func newEntry(parent *entry, place, name, kind string) *entry {
	e := &entry{
		Place: place, Name: runName(name), Status: finished, parent: parent,
		Params: map[string]string{}, Tags: map[string]string{"linklab.kind": kind}, Figures: map[string]float64{},
	}
	if parent != nil {
		parent.Children = append(parent.Children, e)
	}
	return e
}

func runName(name string) string { return fmt.Sprintf("%.240s", name) }

// fail marks the entry as failed, if there is a cause.
func (e *entry) fail(cause *string) {
	if cause != nil {
		e.Status, e.about = failed, map[string]string{errorTag: storedText(*cause)}
	}
}

// entriesOf lays a record out as a run for the experiment, a child for each method and condition,
// and under these one for each candidate of a sweep.
func entriesOf(r *record.Record) *entry {
	root := newEntry(nil, rootPlace, r.Name, "experiment")
	root.Tags["mlflow.source.name"], root.Tags["mlflow.source.type"] = "linklab", "LOCAL"
	root.about = map[string]string{"linklab.run": r.Run, "linklab.version": r.Version}
	for _, summary := range r.Datasets {
		root.addDataset(summary)
	}
	for i := range r.Results {
		e := resultEntry(root, r, i)
		if e.Status == failed || slices.ContainsFunc(e.Children, func(c *entry) bool { return c.Status == failed }) {
			root.Status = failed
		}
	}
	return root
}

func resultEntry(root *entry, r *record.Record, i int) *entry {
	result := &r.Results[i]
	name := result.Method
	if len(result.Condition) > 0 {
		name += " [" + compare.Setting(result.Condition) + "]"
	}
	e := newEntry(root, fmt.Sprint("result ", i), name, "result")
	e.fail(result.Error)
	e.Params = paramsOf(result)
	if result.Dataset >= 0 && result.Dataset < len(r.Datasets) {
		e.Params["dataset"] = storedText(r.Datasets[result.Dataset].Name)
		e.addDataset(r.Datasets[result.Dataset])
	}
	if result.Error == nil {
		e.addOutcome(result)
	}
	for _, c := range r.Comparisons {
		if c.A == result.Method && compare.Setting(c.Condition) == compare.Setting(result.Condition) {
			e.addFigure(key("versus", c.B, c.Metric+"_difference"), c.Difference)
			e.addFigure(key("versus", c.B, c.Metric+"_p"), c.P)
		}
	}
	if result.Tuned() {
		e.addCandidates(result)
	}
	return e
}

func (e *entry) addOutcome(result *record.Result) {
	e.addEstimates(result.Metrics)
	for name, estimates := range result.External {
		e.addEstimates(estimates, "external", name)
	}
	for by, parts := range map[string]map[string]metrics.Estimates{
		"by_relation": result.ByRelation, "by_side": result.BySide, "by_group": result.ByGroup, "by_degree": result.ByDegree,
	} {
		for part, estimates := range parts {
			for name, estimate := range estimates {
				e.addFigure(key(by, part, name), estimate.Mean)
			}
		}
	}
	for i, repeat := range result.Repeats {
		for _, curve := range repeat.Curves {
			for k, step := range curve.Steps[:min(len(curve.Steps), len(curve.Values))] {
				e.addPoint(curveKey(curve.Name, i), step, curve.Values[k])
			}
		}
	}
	e.seconds = map[string]float64{
		"seconds/extract": result.Seconds.Extract, "seconds/learn": result.Seconds.Learn,
		"seconds/evaluate": result.Seconds.Evaluate,
	}
	slices.SortStableFunc(e.Series, byKey)
}

func byKey(a, b metric) int { return strings.Compare(a.Key, b.Key) }

func curveKey(name string, repeat int) string {
	return key("curves", name, fmt.Sprint("repeat ", repeat))
}

func (e *entry) addEstimates(estimates metrics.Estimates, under ...string) {
	for name, estimate := range estimates {
		k := key(append(slices.Clip(under), name)...)
		e.addFigure(k, estimate.Mean)
		if estimate.CI95 != nil {
			e.addFigure("ci95/"+k+"_low", estimate.CI95[0])
			e.addFigure("ci95/"+k+"_high", estimate.CI95[1])
		}
		for repeat, value := range estimate.Values {
			e.addPoint("repeats/"+k, int64(repeat), value)
		}
	}
}

func defined(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

func (e *entry) addFigure(key string, value metrics.Number) {
	if defined(float64(value)) {
		e.Figures[key] = float64(value)
	}
}

func (e *entry) addPoint(key string, step int64, value metrics.Number) {
	if defined(float64(value)) {
		e.Series = append(e.Series, metric{Key: key, Step: step, Value: float64(value)})
	}
}

func (e *entry) addDataset(s datasets.Summary) {
	var sums []string
	source := s.Name
	for _, file := range slices.Backward(s.Files) {
		sums, source = append(sums, file.SHA256), file.Path
	}
	profile := map[string]int{"nodes": s.Nodes, "num_rows": s.Edges, "relations": s.Relations}
	d := dataset{
		Name: fmt.Sprintf("%.500s", s.Name), Digest: digest(sums, profile),
		SourceType: "local", Source: text.JSON(map[string]string{"uri": source}), Profile: text.JSON(profile),
	}
	if !slices.Contains(e.Inputs, d.Digest) {
		e.Inputs, e.datasets = append(e.Inputs, d.Digest), append(e.datasets, d)
	}
}
