package experiment

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

// addStudy adds a study and its ablations.
func (e *Experiment) addStudy(study spec.Study, data *Data) error {
	whole, err := data.give(study)
	if err != nil {
		return problem.AtKey("hide", "%s: %v", study.Method, err)
	}
	e.Studies = append(e.Studies, whole)
	if study.Candidates[0].Additive { // the baseline stays as it is, so that it measures the same for all
		return nil
	}
	if study.ReadsScoreFiles() { // they were made once, from the whole graph
		return nil
	}
	groups, err := data.groups(e.Spec.Ablate)
	if err != nil {
		return err
	}
	added := []*plan.Study{whole}
	for _, group := range groups {
		ablation, err := data.give(study.Without(group))
		if err != nil {
			return problem.AtKey("ablate", "%s: %v%s", study.Without(group).Method, err, stepAdvice(study, group))
		}
		// An inverse relation, or what the method does not get anyway, gives no new result.
		if slices.ContainsFunc(added, func(other *plan.Study) bool { return getTheSame(other, ablation) }) {
			continue
		}
		added = append(added, ablation)
	}
	variants, err := e.Spec.Ablate.Variants(study)
	if err != nil {
		return err
	}
	for _, variant := range variants {
		ablation := *whole
		ablation.Study, ablation.Follows, ablation.Vary = variant.Study, whole, variant.Vary
		if err := errors.Join(checkTables(variant.Study, whole.Tables), checkInductive(variant.Study)); err != nil {
			return err
		}
		added = append(added, &ablation)
	}
	e.Studies = append(e.Studies, added[1:]...)
	return errors.Join(e.checkNames(added[1:]), spec.CheckAblations(len(e.Studies)))
}

// stepAdvice is for those who name an extractor where a relation is due.
func stepAdvice(study spec.Study, group []string) string {
	for _, step := range study.Candidates[0].Extractors {
		if slices.Contains(group, step.Name) {
			return "; to leave out the extractor, write {extractor." + step.Name + ": null}"
		}
	}
	return ""
}

// checkNames refuses ablations that could not be told from a method, or from each other.
func (e *Experiment) checkNames(ablations []*plan.Study) error {
	for i, ablation := range ablations {
		name := ablation.Method
		if slices.ContainsFunc(e.Spec.Studies, func(other spec.Study) bool { return other.Method == name }) {
			return problem.AtKey("ablate", "adds %q, which is the name of a method; remove that method, or give it a `name`",
				name)
		}
		if slices.ContainsFunc(ablations[:i], func(other *plan.Study) bool { return other.Method == name }) {
			return problem.AtKey("ablate", "adds %q twice; remove one item", name)
		}
	}
	return nil
}

// give gives a study the data, less what it hides. The baseline gets no table and no relation that comes from one, as
// it stands for what popularity alone gives.
func (d *Data) give(study spec.Study) (given *plan.Study, err error) {
	given = &plan.Study{Study: study, Data: d.Stage}
	if study.Baseline {
		return given, nil
	}
	given.Tables, given.Neighborhoods = maps.Clone(d.tables), slices.Clone(d.neighborhoods)
	var edges []string
	for _, name := range study.Hide {
		isNamed := func(n stages.Neighborhood) bool { return n.Name == name || n.Table == name }
		_, isRelation := d.FindRelation(name)
		if isRelation || d.tables[name] == nil && !slices.ContainsFunc(d.neighborhoods, isNamed) {
			edges = append(edges, name)
			continue
		}
		delete(given.Tables, name)
		given.Neighborhoods = slices.DeleteFunc(given.Neighborhoods, isNamed)
	}
	if len(given.Tables) < len(d.tables) && checkTables(study, given.Tables) != nil {
		return nil, errors.New("the method cannot run without that table; hide less, or give it a spec of its own")
	}
	given.Hidden, err = protocol.Hide(d.Dataset, edges)
	return given, err
}

// getTheSame reports whether two studies of one method get the same graphs, and its steps the same tables.
func getTheSame(a, b *plan.Study) bool {
	for _, candidate := range a.Candidates {
		for _, step := range candidate.Extractors {
			if !maps.Equal(a.Tables.ReadBy(step), b.Tables.ReadBy(step)) {
				return false
			}
		}
	}
	sameRelation := func(a, b stages.Neighborhood) bool { return a.Edges == b.Edges }
	return reflect.DeepEqual(a.Hidden, b.Hidden) && slices.EqualFunc(a.Neighborhoods, b.Neighborhoods, sameRelation)
}

// groups lists what each ablation lacks.
func (d *Data) groups(ablate spec.Ablate) ([][]string, error) {
	var names []string
	switch ablate.Each {
	case "", spec.EachExtractor:
		return ablate.Groups, nil
	case spec.EachRelation:
		names = d.RelationNames()
		for _, n := range d.neighborhoods {
			names = append(names, n.Name)
		}
	case spec.EachTable:
		names = slices.Sorted(maps.Keys(d.tables))
	case spec.EachSource:
		if d.Sources == nil {
			return nil, problem.AtKey("ablate", "the dataset has one source; list several under `dataset.edges`, "+
				"or set `ablate: relations`")
		}
		names = d.Sources.Names
	}
	if names == nil {
		return nil, problem.AtKey("ablate", "the dataset has no `attributes` and no `similarities` to leave out")
	}
	return slices.Collect(slices.Chunk(names, 1)), nil
}

// WithoutAblations lists the studies that `ablate` did not add.
func WithoutAblations(studies []*plan.Study) []*plan.Study {
	return slices.DeleteFunc(slices.Clone(studies), func(study *plan.Study) bool { return study.AblationOf != "" })
}
