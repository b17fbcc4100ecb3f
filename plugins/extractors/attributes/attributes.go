// Package attributes describes a pair by what is known about its ends: their attributes, and how alike each is to
// the other's known partners.
package attributes

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

// Plugin is the extractor `attributes`.
var Plugin = sdk.Plugin{
	Name:    "attributes",
	Summary: "The ends' attributes, and how alike each end is to the other's known partners",
	New:     func() any { return &Params{Tables: []string{}, Vectors: "auto"} },
	// The training rows only say which ends have rows in which table.
	Uses:        sdk.Uses{Tables: true, Train: true},
	NeedsTables: true, Inductive: true, SharedFeatures: true,
	Space: sdk.Space{"vectors": sdk.OneOf("auto", "none").ForFeatures()},
}

// Params are those of the extractor.
type Params struct {
	Tables  []string `json:"tables" jsonschema:"format=table" jsonschema_description:"The attributes and similarities to use, by name. By default, all."`
	Vectors string   `json:"vectors" jsonschema:"enum=auto,enum=all,enum=none" jsonschema_description:"Which of the head's attributes, the tail's and their product are features: those that some training row has, all three, or none."`
}

// fitted is what Fit keeps of a table of attributes.
type fitted struct {
	Scaling *likeness.Scaling `json:"scaling"`
	// Head, Tail and Product say which blocks of vectors there are.
	Head    bool `json:"head"`
	Tail    bool `json:"tail"`
	Product bool `json:"product"`
}

// table is a table of a call, with what Fit kept of it.
type table struct {
	*likeness.Measure
	fitted
}

const modelFile = "tables"

// Fit finds each table's scaling, and its blocks.
func (p *Params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteIgnored(fit, "attributes")
	model, linked := map[string]fitted{}, likeness.Linked(fit.Graph)
	names := []string{}
	for _, t := range fit.Tables {
		names = append(names, t.Name)
		if t.Attributes == nil || ctx.Err() != nil {
			continue
		}
		f := fitted{Scaling: likeness.Standardize(t, linked)}
		switch p.Vectors {
		case "all":
			f.Head, f.Tail, f.Product = true, true, true
		case "auto":
			f.chooseBlocks(fit.Graph, t, fit.Train.Triples)
		}
		model[t.Name] = f
	}
	fit.Report.Params(map[string]any{"tables": names})
	fit.Report.Unused(len(model) == 0, "vectors")
	fit.Model.WriteJSON(modelFile, model)
	return ctx.Err()
}

func (f *fitted) chooseBlocks(g *sdk.Graph, t *sdk.Table, rows sdk.Triples) {
	for i, relation := range rows.Relation {
		_, head := t.RowOf(rows.Head[i])
		_, tail := t.RowOf(rows.Tail[i])
		symmetric := g.Relations[relation].Symmetric
		f.Head = f.Head || head || tail && symmetric
		f.Tail = f.Tail || tail && !symmetric
		f.Product = f.Product || head && tail
	}
}

func tablesOf(query *sdk.Query) ([]table, error) {
	model, err := sdk.Once(&query.Model.Memo, func() (model map[string]fitted, err error) {
		query.Model.ReadJSON(modelFile, &model)
		return model, query.Model.Err()
	})
	if err != nil {
		return nil, err
	}
	tables := make([]table, len(query.Tables))
	for i, t := range query.Tables {
		f, kept := model[t.Name]
		if kept != (t.Attributes != nil) || kept && len(f.Scaling.Mean) != t.Attributes.Cols {
			return nil, fmt.Errorf("the table %s is of another kind or width than the one that was fitted", t.Name)
		}
		tables[i] = table{&likeness.Measure{Table: t, Scaling: f.Scaling}, f}
	}
	return tables, nil
}

// Transform gives each table's likenesses, and the vectors of those with attributes.
func (p *Params) Transform(ctx context.Context, query *sdk.Query) ([]sdk.Block, error) {
	tables, err := tablesOf(query)
	if err != nil {
		return nil, err
	}
	var blocks []sdk.Block
	for _, t := range tables {
		values, err := compare(ctx, query, t.Measure)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, sdk.Block{Dense: &values, Columns: likenessColumns(t.Table.Name)})
		blocks = append(blocks, t.vectorBlocks(query.Graph, query.Pairs)...)
	}
	return blocks, nil
}

// Score sums, over the tables and both ends, an end's largest likeness to the other's known partners.
func (p *Params) Score(ctx context.Context, query *sdk.Query) ([]float32, error) {
	tables, err := tablesOf(query)
	if err != nil {
		return nil, err
	}
	scores := make([]float32, query.Pairs.Len())
	for _, t := range tables {
		values, err := compare(ctx, query, t.Measure)
		if err != nil {
			return nil, err
		}
		for i := range scores {
			row := values.Row(i)
			scores[i] += row[headEnd.largest()] + row[tailEnd.largest()]
		}
	}
	return scores, nil
}
