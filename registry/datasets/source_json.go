package datasets

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"
)

// UnmarshalJSON takes a map, a catalogue name or a path.
func (s *Source) UnmarshalJSON(data []byte) error {
	*s = Source{}
	var text string
	if json.Unmarshal(data, &text) == nil {
		*s = SourceOf(text)
		return nil
	}
	type fields Source
	return decodeStrictly(data, (*fields)(s))
}

// SourceOf is the dataset that one word stands for: an entry of the catalogue, or else a file of edges.
func SourceOf(nameOrPath string) Source {
	if slices.Contains(Names(), nameOrPath) {
		return Source{Name: nameOrPath}
	}
	return Source{Edges: Input{File: nameOrPath}}
}

// JSONSchemaExtend admits a text beside the map.
func (Source) JSONSchemaExtend(schema *jsonschema.Schema) { admit(schema, "string", "object") }

// UnmarshalJSON takes a map or a path.
func (in *Input) UnmarshalJSON(data []byte) error {
	*in = Input{}
	if json.Unmarshal(data, &in.File) == nil {
		return nil
	}
	type fields Input
	return decodeStrictly(data, (*fields)(in))
}

// JSONSchemaExtend admits a path beside the map.
func (Input) JSONSchemaExtend(schema *jsonschema.Schema) { admit(schema, "string", "object") }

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
	return admit(&jsonschema.Schema{Minimum: "1"}, "string", "integer")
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
	return admit(&jsonschema.Schema{}, "string", "number", "boolean")
}

// MarshalJSON writes the boolean or the list.
func (s Symmetry) MarshalJSON() ([]byte, error) {
	if s.All != nil {
		return json.Marshal(*s.All)
	}
	return json.Marshal(s.Relations)
}

// UnmarshalJSON takes a boolean or a list.
func (s *Symmetry) UnmarshalJSON(data []byte) error {
	*s = Symmetry{}
	if json.Unmarshal(data, &s.Relations) == nil {
		return nil
	}
	return json.Unmarshal(data, &s.All)
}

// JSONSchema admits a boolean or a list of names.
func (Symmetry) JSONSchema() *jsonschema.Schema {
	return admit(&jsonschema.Schema{Items: &jsonschema.Schema{Type: "string"}}, "boolean", "array")
}

// admit gives a schema several types. Unlike oneOf, this leaves a validator one error for one mistake.
func admit(schema *jsonschema.Schema, types ...string) *jsonschema.Schema {
	schema.Type, schema.Extras = "", map[string]any{"type": types}
	return schema
}

func decodeStrictly(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
