package formats

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
)

// Input is a file and how to read it. In JSON it is a map, or the path alone.
type Input struct {
	File string `json:"file" jsonschema_description:"The path, relative to the spec. Under edges, also a name of the catalogue."`
	Name string `json:"name,omitempty" jsonschema_description:"What a source of edges is called. Default: its name in the catalogue, or its file's."`
	Layout
	Relation  string            `json:"relation,omitempty" jsonschema_description:"The relation of all rows, for a file that names none."`
	Negatives Paths             `json:"negatives,omitempty" jsonschema_description:"For an external set: a second file, laid out like the first, with its false pairs."`
	Rename    map[string]string `json:"rename,omitempty" jsonschema_description:"Keep only these relations of the file, each under the name given."`
	// Catalogue is the entry that brought the file, if one stands among the sources.
	Catalogue string `json:"catalogue,omitempty" jsonschema:"-"`
	// Key is where the spec has the file, once the dataset is laid out.
	Key string `json:"key,omitempty" jsonschema:"-"`
}

// Inputs are the files under one key. In JSON they are a list, or one alone.
type Inputs = jsonform.OneOrMore[Input]

// Paths are a list of paths, or one alone.
type Paths = jsonform.OneOrMore[string]

// Layout says how a file is laid out, where looking at it does not tell.
type Layout struct {
	Format      string      `json:"format,omitempty" jsonschema:"enum=table,enum=tsv,enum=csv,enum=jsonl,enum=edgelist,enum=pykeen,enum=hetionet,enum=drkg,enum=primekg,enum=kgx,enum=openke,enum=semmeddb,enum=mrrel,enum=mrsty,enum=srstr,enum=pubtator,enum=pubtator-relations,enum=sif,enum=gaf,enum=ctd,enum=ntriples,enum=matrix,enum=npy,enum=npz,enum=parquet,enum=xlsx" jsonschema_description:"Found from the file if not given."`
	Columns     Columns     `json:"columns,omitzero" jsonschema_description:"The column of each role, by name or by number from 1; none leaves a role out."`
	LabelValues LabelValues `json:"label_values,omitzero" jsonschema_description:"The labels that mean true and false. 1/0, true/false, T/F and yes/no need none."`
	Delimiter   string      `json:"delimiter,omitempty" jsonschema:"enum=tab,enum=comma,enum=semicolon,enum=pipe,enum=blanks" jsonschema_description:"What separates the columns of a text table."`
	Header      *bool       `json:"header,omitempty" jsonschema_description:"Whether the first row names the columns."`
	Skip        int         `json:"skip,omitempty" jsonschema:"minimum=0" jsonschema_description:"How many lines at the top are neither the header nor rows."`
	Missing     Marks       `json:"missing,omitzero" jsonschema_description:"The cells that mean no value, such as NA. A row without one of its ends is counted and left out."`
	Sheet       string      `json:"sheet,omitempty" jsonschema_description:"The sheet of a workbook."`
	Dates       string      `json:"dates,omitempty" jsonschema:"enum=day-first,enum=month-first" jsonschema_description:"How to read a date such as 03/04/2020."`
	Encoding    string      `json:"encoding,omitempty" jsonschema_description:"That of a text file, such as windows-1252. Default: UTF-8, or what a byte-order mark says."`

	ListSeparator string     `json:"list_separator,omitempty" jsonschema_description:"What separates several identifiers in the cell of an end, or none."`
	FurtherHeads  ColumnList `json:"further_heads,omitempty" jsonschema_description:"Columns that hold more heads of the row, or none."`
	FurtherTails  ColumnList `json:"further_tails,omitempty" jsonschema_description:"Columns that hold more tails of the row, or none."`

	Where  map[string]Condition `json:"where,omitempty" jsonschema_description:"Keep only the rows whose columns have a value, one of a list of values, or a number in a range."`
	Map    Maps                 `json:"map,omitzero" jsonschema_description:"Tables of two columns, from and to, that turn the file's identifiers into the graph's."`
	Prefix Prefixes             `json:"prefix,omitzero" jsonschema_description:"What to put before the file's identifiers, after map."`

	MatrixLayout
}

// Columns gives each role its column.
type Columns struct {
	Head     Column `json:"head,omitzero"`
	Relation Column `json:"relation,omitzero"`
	Tail     Column `json:"tail,omitzero"`
	Weight   Column `json:"weight,omitzero"`
	Time     Column `json:"time,omitzero"`
	Document Column `json:"document,omitzero"`
	Label    Column `json:"label,omitzero"`
	HeadType Column `json:"head_type,omitzero"`
	TailType Column `json:"tail_type,omitzero"`
	HeadName Column `json:"head_name,omitzero"`
	TailName Column `json:"tail_name,omitzero"`
	// The columns of a node table.
	ID    Column `json:"id,omitzero"`
	Name  Column `json:"name,omitzero"`
	Types Column `json:"types,omitzero"`
}

// Column is a column's name, or its number from 1.
type Column struct {
	Name   string
	Number int
}

// ColumnList is a list of columns, or one alone.
type ColumnList = jsonform.OneOrMore[Column]

// LabelValues lists the labels of the two classes. Rows with another label are counted and left out.
type LabelValues struct {
	Positive []Label `json:"positive,omitempty"`
	Negative []Label `json:"negative,omitempty"`
}

// Label is a label as a file has it. A spec may write it as a text, a number or a boolean.
type Label string

// Marks are the cells that mean "no value". An empty list, unlike nil, says that there are none.
type Marks []Label

// MapPaths gives a copy of the input in which change has replaced each path.
func (in Input) MapPaths(change func(string) string) Input {
	in.File, in.Layout = change(in.File), in.Layout.MapPaths(change)
	in.Negatives = slices.Clone(in.Negatives)
	for i, path := range in.Negatives {
		in.Negatives[i] = change(path)
	}
	return in
}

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

// MarshalJSON writes the name or the number.
func (c Column) MarshalJSON() ([]byte, error) {
	if c.Number > 0 {
		return json.Marshal(c.Number)
	}
	return json.Marshal(c.Name)
}

// UnmarshalJSON takes a name or a number.
func (c *Column) UnmarshalJSON(data []byte) error {
	*c = Column{}
	if json.Unmarshal(data, &c.Name) == nil {
		return nil
	}
	return json.Unmarshal(data, &c.Number)
}

// JSONSchema admits a name or a number from 1.
func (Column) JSONSchema() *jsonschema.Schema {
	return jsonform.Admit(&jsonschema.Schema{Minimum: "1"}, "string", "integer")
}

// UnmarshalJSON takes a text, or a number or a boolean as it is written.
func (l *Label) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(l)) != nil {
		*l = Label(data)
	}
	return nil
}

// JSONSchema admits any scalar.
func (Label) JSONSchema() *jsonschema.Schema {
	return jsonform.Admit(&jsonschema.Schema{}, "string", "number", "boolean")
}

// UnmarshalJSON takes a list, or one mark.
func (m *Marks) UnmarshalJSON(data []byte) error {
	var marks jsonform.OneOrMore[*Label]
	if err := json.Unmarshal(data, &marks); err != nil {
		return err
	}
	if marks == nil || slices.Contains(marks, nil) {
		return errors.New(`YAML reads null as no text; put it in quotes, as in ["NULL"]`)
	}
	*m = Marks{}
	for _, mark := range marks {
		*m = append(*m, *mark)
	}
	return nil
}

// JSONSchemaExtend admits one mark beside the list.
func (Marks) JSONSchemaExtend(schema *jsonschema.Schema) {
	jsonform.Admit(schema, "string", "number", "array")
}
