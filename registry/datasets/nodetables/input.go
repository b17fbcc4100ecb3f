// Package nodetables reads what is known about nodes apart from their edges: attributes and similarities.
package nodetables

import (
	"cmp"
	"encoding/json"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
)

// Input is a file of attributes or of similarities, and how to read it. In JSON it is a map, or the path alone.
type Input struct {
	File string `json:"file,omitempty" jsonschema_description:"The path, relative to the spec. Without it, the other keys adjust the catalogue's table of this name."`
	formats.Layout
	IDs         string                            `json:"ids,omitempty" jsonschema_description:"A file with the identifier of each row, one a line. For a similarity it names the columns too."`
	Categories  jsonform.OneOrMore[formats.Label] `json:"categories,omitempty" jsonschema_description:"Attributes: columns that hold categories, whatever they look like."`
	DropColumns jsonform.OneOrMore[formats.Label] `json:"drop_columns,omitempty" jsonschema_description:"Attributes: columns to leave out."`
	Distances   *bool                             `json:"distances,omitempty" jsonschema_description:"Similarities: whether the file holds distances, which are then turned into similarities."`
	AddNodes    bool                              `json:"add_nodes,omitempty" jsonschema_description:"Make a node of each identifier that the graph lacks, so that links can be predicted for it."`
	Neighbors   int                               `json:"neighbors,omitempty" jsonschema:"minimum=1" jsonschema_description:"Link each node to so many of those most like it, by edges of the relation similar:NAME."`
}

// Inputs are the files of one table. In JSON they are a list, or one alone.
type Inputs = jsonform.OneOrMore[Input]

// UnmarshalJSON takes a map or a path.
func (in *Input) UnmarshalJSON(data []byte) error {
	*in = Input{}
	if json.Unmarshal(data, &in.File) == nil {
		return nil
	}
	type fields Input
	return jsonform.Decode(data, (*fields)(in))
}

// JSONSchemaExtend admits a path beside the map.
func (Input) JSONSchemaExtend(schema *jsonschema.Schema) { jsonform.Admit(schema, "string", "object") }

// MapPaths gives a copy of the input in which change has replaced each path.
func (in Input) MapPaths(change func(string) string) Input {
	in.Layout = in.Layout.MapPaths(change)
	if in.File != "" {
		in.File = change(in.File)
	}
	if in.IDs != "" {
		in.IDs = change(in.IDs)
	}
	return in
}

// Over is base with the keys that the input sets.
func (in Input) Over(base Input) (joined Input) {
	type fields Input
	jsonform.Overlay((*fields)(&joined), base, in)
	return joined
}

// Kind is what a table holds, as its key in a spec.
type Kind string

// The kinds of table.
const (
	Attributes   Kind = "attributes"
	Similarities Kind = "similarities"
)

// Misplaced names a key of the input that means nothing for its kind of table, or is empty.
func (in Input) Misplaced(kind Kind) string {
	others := in.Columns
	others.ID = formats.Column{}
	if kind == Similarities {
		others.Head, others.Tail, others.Weight = formats.Column{}, formats.Column{}, formats.Column{}
	}
	for _, key := range []struct {
		name      string
		misplaced bool
	}{
		{"columns", others != formats.Columns{}},
		{"label_values", len(in.LabelValues.Positive)+len(in.LabelValues.Negative) > 0},
		{"dates", in.Dates != ""},
		{"row_type", in.RowType != ""},
		{"column_type", in.ColumnType != ""},
		{"list_separator", in.ListSeparator != ""},
		{"further_heads", in.FurtherHeads != nil},
		{"further_tails", in.FurtherTails != nil},
		{"distances", kind == Attributes && in.Distances != nil},
		{"top_k", in.TopK != 0},
		{"categories", kind == Similarities && in.Categories != nil},
		{"drop_columns", kind == Similarities && in.DropColumns != nil},
	} {
		if key.misplaced {
			return key.name
		}
	}
	return ""
}

// layout has `ids` under the keys of a matrix.
func (in Input) layout(kind Kind) formats.Layout {
	layout := in.Layout
	if kind == Similarities || !in.Transpose {
		layout.RowIDs = cmp.Or(in.RowIDs, in.IDs)
	}
	if kind == Similarities || in.Transpose {
		layout.ColumnIDs = cmp.Or(in.ColumnIDs, in.IDs)
	}
	return layout
}
