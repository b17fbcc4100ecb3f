// Package jsonform serves the settings that a spec may write in more than one form.
package jsonform

import (
	"bytes"
	"encoding/json"

	"github.com/invopop/jsonschema"
)

// Admit gives a schema several types. Unlike oneOf, this leaves a validator one error for one mistake.
func Admit(schema *jsonschema.Schema, types ...string) *jsonschema.Schema {
	schema.Type, schema.Extras = "", map[string]any{"type": types}
	return schema
}

// Decode is json.Unmarshal that refuses unknown keys.
func Decode(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value)
}
