package spec

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// shape is what a JSON Schema allows in one place: its alternatives, with references followed.
// An empty shape says nothing.
type shape []*jsonschema.Schema

// compile reads a self-contained schema: a reference to a file or an address is an error.
func compile(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	const address = "linklab:///schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

func shapeOf(schemas ...*jsonschema.Schema) shape { return shape(nil).plus(schemas...) }

func (s shape) plus(schemas ...*jsonschema.Schema) shape {
	for _, schema := range schemas {
		if schema != nil && !slices.Contains(s, schema) {
			s = append(s, schema).plus(schema.Ref).plus(schema.OneOf...).plus(schema.AnyOf...).plus(schema.AllOf...)
		}
	}
	return s
}

// field is the shape of a key's value.
func (s shape) field(key string) shape {
	var inner shape
	for _, schema := range s {
		if named := schema.Properties[key]; named != nil {
			inner = inner.plus(named)
		} else if other, ok := schema.AdditionalProperties.(*jsonschema.Schema); ok {
			inner = inner.plus(other)
		}
	}
	return inner
}

// item is the shape of a list's items.
func (s shape) item() shape {
	var inner shape
	for _, schema := range s {
		older, _ := schema.Items.(*jsonschema.Schema)
		inner = inner.plus(schema.Items2020, older)
	}
	return inner
}

// at is the shape at the end of a path of keys.
func (s shape) at(path []string) shape {
	for _, key := range path {
		s = s.field(key)
	}
	return s
}

// keys lists the keys that the shape names.
func (s shape) keys() []string {
	var keys []string
	for _, schema := range s {
		keys = slices.AppendSeq(keys, maps.Keys(schema.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// types lists the JSON types that the shape names.
func (s shape) types() []string {
	var types []string
	for _, schema := range s {
		if schema.Types != nil {
			types = append(types, schema.Types.ToStrings()...)
		}
	}
	return types
}

// integral reports whether the only numbers that fit are whole.
func (s shape) integral() bool {
	types := s.types()
	return slices.Contains(types, "integer") && !slices.Contains(types, "number")
}

// admits reports whether a scalar is of a type that the shape allows.
func (s shape) admits(value any) bool {
	types := s.types()
	has := func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	switch value.(type) {
	case nil:
		return has("null")
	case bool:
		return has("boolean")
	case int64, float64:
		return has("number") || has("integer")
	}
	return has("string")
}

// valueOf is a node as JSON data. Where text is due, a scalar stays as it was typed, so that the
// relation 1e5 is not 100000. A key whose value is faulty, or null where that means nothing, is left out.
func (s shape) valueOf(n *node) any {
	switch n.kind {
	case mapping:
		object := make(map[string]any, len(n.keys))
		for key, value := range n.fields {
			inner := s.field(key)
			if !value.faulty && (!value.isNull() || inner.admits(nil)) {
				object[key] = inner.valueOf(value)
			}
		}
		return object
	case list:
		inner, items := s.item(), make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = inner.valueOf(item)
		}
		return items
	}
	if n.value != nil && !s.admits(n.value) && s.admits(n.text) {
		return n.text
	}
	return s.keepPoint(n.value, n.text)
}

// tellsWhole reports whether a plugin may treat 1 and 1.0 differently: its schema names both types,
// or none. To scikit-learn, max_features 1 is one column and 1.0 is all of them.
func (s shape) tellsWhole() bool {
	types := s.types()
	return len(types) == 0 || slices.Contains(types, "integer") && slices.Contains(types, "number")
}

// keepPoint leaves a whole number the decimal point that it was written with, where that matters.
func (s shape) keepPoint(value any, text string) any {
	if whole, ok := value.(int64); ok && strings.Contains(text, ".") && s.tellsWhole() {
		return json.Number(strconv.FormatInt(whole, 10) + ".0")
	}
	return value
}

// fillDefaults gives the absent keys of an object, and of the objects in it, their defaults.
func (s shape) fillDefaults(value any) {
	object, ok := value.(map[string]any)
	if !ok {
		return
	}
	for _, key := range s.keys() {
		inner := s.field(key)
		if given, ok := object[key]; ok {
			inner.fillDefaults(given)
		} else if value, ok := inner.defaultValue(); ok {
			object[key] = value
		}
	}
}

func (s shape) defaultValue() (value any, ok bool) {
	for _, schema := range s {
		if schema.Default != nil {
			return s.canonicalCopy(*schema.Default), true
		}
	}
	return nil, false
}

// allowsBelow reports whether a number may be less than x, and allowsAbove whether it may be more.
func (s shape) allowsBelow(x float64) bool {
	return !slices.ContainsFunc(s, func(s *jsonschema.Schema) bool { return s.Enum != nil || isLimit(s.Minimum, x) })
}

func (s shape) allowsAbove(x float64) bool {
	return !slices.ContainsFunc(s, func(s *jsonschema.Schema) bool { return s.Enum != nil || isLimit(s.Maximum, x) })
}

func isLimit(limit *big.Rat, x float64) bool {
	if limit == nil {
		return false
	}
	value, _ := limit.Float64()
	return value == x
}

// canonicalCopy copies JSON data, with each number in its one form.
func (s shape) canonicalCopy(value any) any {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		x, _ := value.Float64()
		return s.keepPoint(canonical(x), value.String())
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.item().canonicalCopy(item)
		}
		return items
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, field := range value {
			object[key] = s.field(key).canonicalCopy(field)
		}
		return object
	}
	return value
}
