package experiment

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// loadTable reads one of a dataset's tables, unless the cache has it, and adds its files and notes to the summary.
func (w *Workspace) loadTable(ctx context.Context, data *Data, source readers.TableSource) error {
	content, err := readers.IdentifyTable(ctx, source, readers.Options{Threads: w.Cores, Notef: w.Notef})
	if err != nil {
		return err
	}
	stage := w.Plan.Add(stages.Table(data.Stage, source, content), "")
	entry, err := w.Runner.Get(ctx, stage)
	if err != nil {
		return err
	}
	dir, summary, err := stages.ReadTable(entry)
	if err != nil {
		return err
	}
	data.tables[source.Name] = stage
	data.AddTable(summary.At(source.Files()))
	if source.Neighbors == 0 {
		return nil
	}
	relation := datasets.NeighborRelation(source.Name, source.Neighbors)
	if slices.Contains(data.RelationNames(), relation.Name) {
		return problem.AtKey("dataset."+source.Key(),
			"`neighbors` adds the relation %s, which the graph has already; rename the table", relation.Name)
	}
	if err := datasets.CheckNeighbors(summary.Kind == "attributes", summary.Rows, source.Neighbors); err != nil {
		return problem.AtKey("dataset."+source.Key(), "%v", err)
	}
	edges := w.Plan.Add(stages.Neighbors(stage, relation), "")
	data.neighborhoods = append(data.neighborhoods, stages.Neighborhood{Relation: relation, Edges: edges})
	data.neighborTables[source.Name] = dir
	return nil
}

// giveTables gives each study the tables of its data, and the relations that come from them. The baseline gets
// neither, as it stands for what popularity alone gives.
func (e *Experiment) giveTables() {
	for _, study := range e.Studies {
		if data := e.DataOf(study); !study.Baseline {
			study.Tables, study.Neighborhoods = data.tables, data.neighborhoods
		}
	}
}

// checkTables refuses the steps of a study that need a table which the data lacks.
func (d *Data) checkTables(study spec.Study) error {
	var mistakes distinctErrors
	for _, candidate := range study.Candidates {
		for _, step := range candidate.Extractors {
			mistakes.add(d.checkStep(step))
		}
	}
	return errors.Join(mistakes...)
}

func (d *Data) checkStep(step spec.Step) error {
	if !step.Plugin.Uses.Tables {
		return nil
	}
	named, _ := step.Plugin.NamedTables(step.Params)
	for _, name := range named {
		if d.tables[name.Table] != nil {
			continue
		}
		known := ""
		if len(d.tables) > 0 {
			known = ": " + problem.Unknown("table", name.Table, slices.Sorted(maps.Keys(d.tables)))
		}
		return problem.AtKey("dataset", "add `similarities: {%s: FILE}` or `attributes: {%[1]s: FILE}`, or change "+
			"the param `%s` of %s, which names that table%s", name.Table, name.Param, step.Name, known)
	}
	if step.Plugin.NeedsTables && len(d.tables) == 0 {
		return problem.AtKey("dataset", "the extractor %s needs attributes or similarities of nodes; "+
			"add `attributes: {NAME: FILE}` or `similarities: {NAME: FILE}`", step.Name)
	}
	return nil
}
