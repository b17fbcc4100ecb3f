package readers

import (
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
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
	return jsonform.Decode(data, (*fields)(s))
}

// SourceOf is the dataset that one word stands for: an entry of the catalogue, or else a file of edges.
func SourceOf(nameOrPath string) Source {
	if slices.Contains(Names(), nameOrPath) {
		return Source{Name: nameOrPath}
	}
	return Source{Edges: filesAt(nameOrPath)}
}

// JSONSchemaExtend admits a text beside the map.
func (Source) JSONSchemaExtend(schema *jsonschema.Schema) { jsonform.Admit(schema, "string", "object") }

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
	return jsonform.Admit(&jsonschema.Schema{Items: &jsonschema.Schema{Type: "string"}}, "boolean", "array")
}
