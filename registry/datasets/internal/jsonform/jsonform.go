// Package jsonform serves the settings that a spec may write in more than one form.
package jsonform

import (
	"bytes"
	"encoding/json"
	"slices"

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

// Overlay decodes the keys of each layer into joined, in order. Its type must not have an UnmarshalJSON that resets it.
func Overlay(joined any, layers ...any) {
	for _, layer := range layers {
		keys, _ := json.Marshal(layer) // settings are plain data
		_ = json.Unmarshal(keys, joined)
	}
}

// OneOrMore is a list that may be written as its only item.
type OneOrMore[T any] []T

// MarshalJSON writes a lone item without brackets.
func (l OneOrMore[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 1 {
		return json.Marshal(l[0])
	}
	return json.Marshal([]T(l))
}

// UnmarshalJSON takes a list or an item.
func (l *OneOrMore[T]) UnmarshalJSON(data []byte) error {
	*l = nil
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make([]T, 1)
	return json.Unmarshal(data, &(*l)[0])
}

// JSONSchemaExtend admits an item beside the list.
func (OneOrMore[T]) JSONSchemaExtend(schema *jsonschema.Schema) {
	item := schema.Items
	types, admitsSeveral := item.Extras["type"].([]string)
	if !admitsSeveral {
		types = []string{item.Type}
	}
	*schema = *item
	schema.Items, schema.MinItems = item, new(uint64(1))
	Admit(schema, slices.Concat(types, []string{"array"})...)
}
