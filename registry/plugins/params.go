package plugins

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Param is a plugin's param in words.
type Param struct{ Name, Takes, Default, Description string }

// property is what is shown of a JSON Schema.
type property struct {
	Type                               any
	Enum                               []any
	AnyOf, OneOf                       []property
	Default                            json.RawMessage
	Description, Format                string
	Items                              *property
	Minimum, Maximum                   json.Number
	ExclusiveMinimum, ExclusiveMaximum json.Number
}

// Params lists the plugin's params by name.
func (p *Plugin) Params() []Param {
	var schema struct {
		Properties map[string]property
		Required   []string
	}
	_ = json.Unmarshal(p.Schema, &schema) // a part of another shape is left out
	var params []Param
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[name]
		fallback := strings.Trim(string(property.Default), `"`)
		if slices.Contains(schema.Required, name) {
			fallback = "(required)"
		}
		params = append(params, Param{name, property.takes(), fallback, property.Description})
	}
	return params
}

func (p property) takes() string {
	var choices []string
	for _, value := range p.Enum {
		choices = append(choices, fmt.Sprint(value))
	}
	for _, alternative := range slices.Concat(p.AnyOf, p.OneOf) {
		choices = append(choices, alternative.takes())
	}
	if len(choices) > 0 {
		return strings.Join(choices, ", ")
	}
	words := "any"
	if p.Type != nil {
		words = strings.Trim(fmt.Sprint(p.Type), "[]")
	}
	for i, bound := range []json.Number{p.Minimum, p.ExclusiveMinimum, p.Maximum, p.ExclusiveMaximum} {
		if bound != "" {
			words += fmt.Sprintf(" %s %s", []string{"≥", ">", "≤", "<"}[i], bound)
		}
	}
	return words
}

// Space is the search space that the plugin publishes with its params, or nil.
func (p *Plugin) Space() json.RawMessage {
	var keywords map[string]json.RawMessage
	_ = json.Unmarshal(p.Schema, &keywords) // a schema of another shape has none
	return keywords[wire.SpaceKeyword]
}

// Declared lists what Fit depends on beside the graph and the params.
func (p *Plugin) Declared() string {
	var used []string
	for i, declared := range []bool{p.Uses.Train, p.Uses.Valid, p.Uses.Seed, p.Uses.Tables, p.Uses.Pilot} {
		if declared {
			used = append(used, []string{"training rows", "validation rows", "seed", "tables", "a pilot"}[i])
		}
	}
	return cmp.Or(strings.Join(used, ", "), "the graph alone")
}

// AllCalls lists the required and the optional calls.
func (p *Plugin) AllCalls() string {
	calls := []string{"fit", "transform"}
	if p.Kind == Learner {
		calls[1] = "score"
	}
	return strings.Join(slices.Compact(append(calls, p.Calls...)), ", ")
}
