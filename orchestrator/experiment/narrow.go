package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Narrow lists the studies of the method with a name or, without one, of all methods but the baseline.
func (e *Experiment) Narrow(method string) ([]*plan.Study, error) { return narrow(e.Studies, method) }

func isOf(method string) func(*plan.Study) bool {
	return func(study *plan.Study) bool { return study.Method == method || (method == "" && !study.Baseline) }
}

func narrow(all []*plan.Study, method string) ([]*plan.Study, error) {
	var studies []*plan.Study
	var names []string
	for _, study := range all {
		if isOf(method)(study) {
			studies = append(studies, study)
		}
		if !slices.Contains(names, study.Method) {
			names = append(names, study.Method)
		}
	}
	if len(studies) == 0 {
		return nil, problem.New("--method: %s", problem.Unknown("method", method, names))
	}
	for _, study := range studies {
		otherData := !sameJSON(study.Condition[spec.DatasetKey], studies[0].Condition[spec.DatasetKey])
		if otherData || study.Method == studies[0].Method && study != studies[0] {
			return nil, problem.New("the spec has several conditions; pick one, as in %s",
				setFlags(studies[0].Condition))
		}
	}
	return studies, nil
}

// One is the only study that Narrow leaves.
func (e *Experiment) One(method string) (*plan.Study, error) { return one(e.Studies, method) }

func one(all []*plan.Study, method string) (*plan.Study, error) {
	studies, err := narrow(all, method)
	if err != nil {
		return nil, err
	}
	if len(studies) > 1 {
		var names []string
		for _, study := range studies {
			names = append(names, study.Method)
		}
		return nil, problem.New("the spec has several methods; pick one with --method: %s", strings.Join(names, ", "))
	}
	return studies[0], nil
}

func setFlags(condition map[string]any) string {
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(condition)) {
		flags = append(flags, "--set "+text.ShellWord(key+"="+compare.Value(condition[key])))
	}
	return strings.Join(flags, " ")
}
