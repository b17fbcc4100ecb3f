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

// checkTables refuses the steps of a study that need a table which it does not get.
func checkTables(study spec.Study, tables stages.Tables) error {
	var mistakes distinctErrors
	for _, candidate := range study.Candidates {
		for _, step := range candidate.Extractors {
			mistakes.add(checkStep(step, tables))
		}
	}
	return errors.Join(mistakes...)
}

func checkStep(step spec.Step, tables stages.Tables) error {
	if !step.Plugin.Uses.Tables {
		return nil
	}
	named, _ := step.Plugin.NamedTables(step.Params)
	for _, name := range named {
		if tables[name.Table] != nil {
			continue
		}
		known := ""
		if len(tables) > 0 {
			known = ": " + problem.Unknown("table", name.Table, slices.Sorted(maps.Keys(tables)))
		}
		return problem.AtKey("dataset", "add `similarities: {%s: FILE}` or `attributes: {%[1]s: FILE}`, or change "+
			"the param `%s` of %s, which names that table%s", name.Table, name.Param, step.Name, known)
	}
	if step.Plugin.NeedsTables && len(tables) == 0 {
		return problem.AtKey("dataset", "the extractor %s needs attributes or similarities of nodes; "+
			"add `attributes: {NAME: FILE}` or `similarities: {NAME: FILE}`", step.Name)
	}
	return nil
}
