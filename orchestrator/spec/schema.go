package spec

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	generate "github.com/invopop/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// outline is the schema of a spec without `dataset`, `protocol` and the plugins' params.
//
//go:embed schema.json
var outline []byte

type object = map[string]any

// Schema is the JSON Schema of a spec, with the params of the built-in plugins, for editors.
func Schema(ctx context.Context, registry Registry) ([]byte, error) {
	builtins, err := registry.Builtins(ctx)
	if err != nil {
		return nil, err
	}
	schema := assemble(nil)
	for _, plugin := range builtins {
		var params object
		if err := json.Unmarshal(plugin.Schema, &params); err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", plugin.Name, err)
		}
		// An identifier of its own keeps the references inside it valid.
		params["$id"], params["description"] = "urn:linklab:plugin:"+plugin.Name, plugin.Summary
		delete(params, "$schema")
		step := schema["$defs"].(object)[plugin.Kind].(object)
		appendTo(step, "examples", plugin.Name)
		appendTo(step["properties"].(object)["plugin"].(object), "examples", plugin.Name)
		appendTo(step, "allOf", object{
			"if": object{
				"required": []string{"plugin"}, "properties": object{"plugin": object{"const": plugin.Name}},
			},
			"then": object{"properties": object{"params": params}},
		})
	}
	return json.MarshalIndent(schema, "", "  ")
}

func appendTo(o object, key string, item any) {
	items, _ := o[key].([]any)
	o[key] = append(items, item)
}

// assemble adds the schemas of `dataset` and `protocol` to the outline.
func assemble(override func(reflect.Type) *generate.Schema) object {
	var schema object
	mustSucceed(json.Unmarshal(outline, &schema))
	for key, value := range (object{"dataset": readers.Source{}, "protocol": protocol.Config{}}) {
		schema["properties"].(object)[key] = schemaOf(reflect.TypeOf(value), override)
	}
	for t, name := range sharedTypes {
		schema["$defs"].(object)[name] = schemaOf(t, override)
	}
	return schema
}

// sharedTypes stand under many keys. Spelled out under each, they would take longer to compile than a spec to check.
var sharedTypes = map[reflect.Type]string{
	reflect.TypeFor[formats.Inputs](): "files", reflect.TypeFor[formats.Mappings](): "mappings",
}

// schemaOf spells out a type, and refers to the shared ones within it.
func schemaOf(root reflect.Type, override func(reflect.Type) *generate.Schema) *generate.Schema {
	mapper := func(t reflect.Type) *generate.Schema {
		if name := sharedTypes[t]; name != "" && t != root {
			return &generate.Schema{Ref: "#/$defs/" + name}
		}
		if override != nil {
			return override(t)
		}
		return nil
	}
	reflector := generate.Reflector{Anonymous: true, DoNotReference: true, Mapper: mapper}
	schema := reflector.ReflectFromType(root)
	schema.Version = ""
	return schema
}

// grammar is the schema that a spec is checked against, before its plugins are known.
var grammar = sync.OnceValue(func() *jsonschema.Schema {
	text, err := json.Marshal(assemble(labelsAsText))
	mustSucceed(err)
	schema, err := compile(text)
	mustSucceed(err)
	return schema
})

// spaceSchema is the schema of the space that a plugin publishes. Its axes are maps as in a spec, and may have `for`.
var spaceSchema = sync.OnceValue(func() *jsonschema.Schema {
	var schema object
	mustSucceed(json.Unmarshal(outline, &schema))
	axis := schema["$defs"].(object)["searched"].(object)
	keys := axis["properties"].(object)
	axis["type"], keys["for"] = "object", object{"enum": []string{"features", "score"}}
	keys["when"].(object)["additionalProperties"] = object{"type": "array", "minItems": 1}
	compiled, err := compile(mustMarshal(object{"type": "object", "maxProperties": 64, "additionalProperties": axis}))
	mustSucceed(err)
	return compiled
})

// labelsAsText keeps the label 1.0 from becoming 1, which is another label in a file.
func labelsAsText(t reflect.Type) *generate.Schema {
	if t == reflect.TypeFor[formats.Label]() {
		return &generate.Schema{Type: "string"}
	}
	return nil
}

// mustSucceed is for errors that only a fault in this program can cause.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}
