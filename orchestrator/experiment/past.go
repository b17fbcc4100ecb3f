package experiment

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
)

// Past is a run as some --set flags leave it.
type Past struct {
	*record.Record
	// Moved says that a flag tells where the run's files are now.
	Moved bool
	// results are those that ran with every value that the flags set.
	results []*record.Result
}

// PastOf applies --set flags to a run. A flag picks a condition, points to moved files, or asks
// for what the run does not have.
func PastOf(r *record.Record, sets []string) *Past {
	p := &Past{Record: r}
	for i := range r.Results {
		p.results = append(p.results, &r.Results[i])
	}
	for _, set := range sets {
		key, text, _ := strings.Cut(set, "=")
		key = strings.TrimSpace(key)
		hasAxis := func(result record.Result) bool { return result.Condition[key] != nil }
		if !slices.ContainsFunc(r.Results, hasAxis) && namesFiles(r, key) {
			p.Moved = true
			continue
		}
		var value any
		_ = yaml.Unmarshal([]byte(text), &value) // it then fits no result, and the spec's loader says why
		p.results = slices.DeleteFunc(p.results, func(result *record.Result) bool {
			own, ok := result.Condition[key]
			return !ok || compare.Value(own) != compare.Value(value) && own != text
		})
	}
	return p
}

var listPositions = regexp.MustCompile(`\.\d+\b`)

// entryOfDatasets is what stands before `dataset` in the key of one of several datasets.
var entryOfDatasets = regexp.MustCompile(`^datasets\..+\.(dataset\b)`)

func namesFiles(r *record.Record, key string) bool {
	key = entryOfDatasets.ReplaceAllString(key, "$1")
	role := listPositions.ReplaceAllString(strings.TrimSuffix(key, ".file"), "")
	isRole := func(f datasets.File) bool { return role == "dataset."+f.Role }
	return key == "base_dir" || key == "dataset" ||
		slices.ContainsFunc(r.Datasets, func(d datasets.Summary) bool { return slices.ContainsFunc(d.Files, isRole) })
}

// One is the only result of a method, as [Experiment.One] finds its study. It is nil if the flags
// ask for what the run does not have.
func (p *Past) One(method string) (*record.Result, error) {
	studies := make([]*plan.Study, len(p.results))
	for i, r := range p.results {
		studies[i] = &plan.Study{Study: spec.Study{Method: r.Method, Baseline: r.Baseline, Condition: r.Condition}}
	}
	if len(studies) < len(p.Results) && !slices.ContainsFunc(studies, isOf(method)) {
		return nil, nil
	}
	study, err := one(studies, method)
	if err != nil {
		return nil, err
	}
	return p.results[slices.Index(studies, study)], nil
}

// Of lists the results that the flags leave, of one method if that is named.
func (p *Past) Of(method string) (results []*record.Result, err error) {
	var names []string
	for _, result := range p.results {
		if method == "" || result.Method == method {
			results = append(results, result)
		}
		if !slices.Contains(names, result.Method) {
			names = append(names, result.Method)
		}
	}
	switch {
	case len(p.results) == 0:
		return nil, problem.New("--set: the run %s has no such condition; `linklab compare` shows them", p.Run)
	case len(results) == 0:
		return nil, problem.New("--method: %s", problem.Unknown("method", method, names))
	}
	return results, nil
}

// ResultOf finds a study in the run that was reopened. It is nil if there is no such run or result.
func (e *Experiment) ResultOf(study *plan.Study) *record.Result {
	if e.Past == nil {
		return nil
	}
	for _, result := range e.Past.results {
		fits := result.Method == study.Method
		for key, value := range study.Condition {
			fits = fits && sameJSON(result.Condition[key], value)
		}
		if fits {
			return result
		}
	}
	return nil
}

// NewFit says that members are not the models of the run that was reopened, and how that shows.
// It is empty if they are, or if there is no such run.
func (e *Experiment) NewFit(ctx context.Context, members []*Member) (string, error) {
	study := members[0].Study
	results, err := e.resultsOnSameRows(ctx, study)
	if e.Past == nil || err != nil {
		return "", err
	}
	why := "its scores on the validation rows differ"
	switch {
	case len(results) == 0:
		why = "its test rows differ"
	case members[0].Audit.Valid.Positives == 0:
		if e.Past.Format == record.Format && slices.Contains(results, e.ResultOf(study)) {
			return "", nil
		}
		why = "it has no validation rows to be checked on, and may differ"
	case slices.ContainsFunc(results, func(r *record.Result) bool { return sameModels(members, r) }):
		return "", nil
	}
	return e.newFit(study, "fit", why), nil
}

// NoteNewFolds tells the user if a study's folds are not those of the run that was reopened.
func (e *Experiment) NoteNewFolds(ctx context.Context, study *plan.Study) error {
	results, err := e.resultsOnSameRows(ctx, study)
	if e.Past == nil || err != nil {
		return err
	}
	why := "its graph or its other rows differ"
	if len(results) == 0 {
		why = "its test rows differ"
	}
	for repeat, trials := range study.Trials {
		now, err := e.audit(ctx, trials[0])
		if err != nil {
			return err
		}
		results = slices.DeleteFunc(results, func(r *record.Result) bool {
			return !sameSizes(now, r.Repeats[repeat].Audit)
		})
	}
	if len(results) == 0 {
		e.Notef("%s", e.newFit(study, "split", why))
	}
	return nil
}

func (e *Experiment) newFit(study *plan.Study, what, why string) string {
	return fmt.Sprintf("This is a new %s for %s: %s from what the run %s recorded, "+
		"so the run's figures do not describe it.", what, study.Method, why, e.Past.Run)
}

func sameSizes(a, b protocol.Audit) bool {
	return a.Graph == b.Graph && a.GraphEdges == b.GraphEdges && a.Train == b.Train && a.Valid == b.Valid
}

// resultsOnSameRows lists the run's results of a study's method that had the test rows which the study has now.
func (e *Experiment) resultsOnSameRows(ctx context.Context, study *plan.Study) ([]*record.Result, error) {
	if e.Past == nil {
		return nil, nil
	}
	candidates := []*record.Result{e.ResultOf(study)}
	if candidates[0] == nil {
		candidates = PastOf(e.Past.Record, nil).results
	}
	now := make([]record.Digests, len(study.Trials))
	for repeat, trials := range study.Trials {
		var err error
		now[repeat], err = e.digests(ctx, trials[0])
		if err != nil {
			return nil, err
		}
	}
	var results []*record.Result
	for _, result := range candidates {
		if result.Method != study.Method {
			continue
		}
		then, err := e.Past.DigestsOf(result)
		if err != nil {
			return nil, err
		}
		if slices.EqualFunc(now, then, func(a, b record.Digests) bool { return a.Rows == b.Rows }) {
			results = append(results, result)
		}
	}
	return results, nil
}

// sameModels goes by the validation figures, the cut and the calibration, which all follow from
// the scores of the validation rows.
func sameModels(members []*Member, result *record.Result) bool {
	for i, m := range members {
		repeat := result.Repeats[i]
		if !sameRule(m.Decision.Rule, repeat.Decision.Rule) {
			return false
		}
		for name, now := range m.Values {
			then := result.Validation(i, name)
			if then.Defined() && !near(float64(now), float64(then), leastSize) {
				return false
			}
		}
	}
	return true
}

// sameRule measures the intercept and the cut in logits. Their own size says nothing, as they may well be zero.
func sameRule(a, b metrics.Rule) bool {
	if (a.Cut == nil) != (b.Cut == nil) || (a.Calibration == nil) != (b.Calibration == nil) {
		return false
	}
	oneLogit := leastSize
	if c, d := a.Calibration, b.Calibration; c != nil {
		if !near(c.Slope, d.Slope, leastSize) || !near(c.Intercept, d.Intercept, 1) {
			return false
		}
		oneLogit = 1 / max(math.Abs(c.Slope), 1)
	}
	return a.Cut == nil || near(*a.Cut, *b.Cut, oneLogit)
}

const leastSize = 0.01

// near allows for the rounding of another kind of CPU, and for where a solver stops. A value counts as at least size.
func near(a, b, size float64) bool { return math.Abs(a-b) <= 1e-4*max(math.Abs(a), math.Abs(b), size) }
