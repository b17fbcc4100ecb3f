package sdk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/plugins/sdk/wire"
)

func (p Plugin) describe() (*wire.Description, error) {
	params := p.New()
	schema, err := schemaOf(params, p.Space)
	if err != nil {
		return nil, fmt.Errorf("params of %s: %w", p.Name, err)
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	d := &wire.Description{
		Name: p.Name, Summary: p.Summary, Version: cmp.Or(p.Version, "1"), Schema: string(schema),
		Files: append([]string{executable}, p.DataFiles...), Libraries: libraries(),
		UsesTrain: p.Uses.Train, UsesValid: p.Uses.Valid, UsesSeed: p.Uses.Seed, UsesPilot: p.Uses.Pilot, Logits: p.Logits,
		UsesTables: p.Uses.Tables || p.NeedsTables, NeedsTables: p.NeedsTables, Inductive: p.Inductive,
		SharedFeatures: p.SharedFeatures, Patterns: p.Patterns, Resumable: p.Resumable, NotRepeatable: p.NotRepeatable,
	}
	switch params.(type) {
	case Extractor, ScoringExtractor:
		_, transforms := params.(Extractor)
		d.SharedFeatures = d.SharedFeatures || !transforms
		d.Kind = wire.Extractor
		d.Calls = slices.Concat(offers[Scorer](params, wire.Score), offers[Explainer](params, wire.Explain),
			offers[Embedder](params, wire.Embed), offers[RuleLister](params, wire.Rules),
			offers[VectorScorer](params, wire.Vectors), offers[TermScorer](params, wire.Terms))
	case Learner:
		d.Kind = wire.Learner
		d.UsesTrain = true
		d.Calls = append([]string{wire.Score}, offers[Weigher](params, wire.Explain)...)
	default:
		return nil, fmt.Errorf("%s: New returns a %T, which is neither an sdk.Extractor nor an sdk.Learner",
			p.Name, params)
	}
	return d, nil
}

// libraries has the versions of Go and of the modules that this program was built from.
var libraries = sync.OnceValue(func() map[string]string {
	versions := map[string]string{"go": runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			versions[module.Path] = cmp.Or(module.Replace, module).Version
		}
	}
	return versions
})

func offers[Ability any](params any, call string) []string {
	if _, ok := params.(Ability); ok {
		return []string{call}
	}
	return nil
}

// schemaOf reads the schema from the tags of params, and the defaults from its values.
func schemaOf(params any, space Space) ([]byte, error) {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true}
	schema := reflector.Reflect(params)
	schema.Version = ""
	if len(space) > 0 {
		schema.Extras = map[string]any{wire.SpaceKeyword: space}
	}
	defaults, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	if err := setDefaults(schema, defaults); err != nil {
		return nil, err
	}
	return json.Marshal(schema)
}

func setDefaults(schema *jsonschema.Schema, object json.RawMessage) error {
	if schema.Properties == nil {
		return nil
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(object, &values); err != nil {
		return err
	}
	for name, property := range schema.Properties.FromOldest() {
		value, ok := values[name]
		if !ok || string(value) == "null" || slices.Contains(schema.Required, name) {
			continue
		}
		property.Default = value
		if err := setDefaults(property, value); err != nil {
			return err
		}
	}
	return nil
}
