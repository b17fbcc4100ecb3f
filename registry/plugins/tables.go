package plugins

import (
	"encoding/json"
	"maps"
	"slices"
)

// tableFormat marks, in a plugin's schema, the params that name tables.
const tableFormat = "table"

// NamedTable is a table that a param names.
type NamedTable struct{ Param, Table string }

// NamedTables lists the tables that some params name. onlyThese says that the plugin reads no other, because it has
// params that name tables and all of them are set.
func (p *Plugin) NamedTables(params json.RawMessage) (named []NamedTable, onlyThese bool) {
	var schema struct{ Properties map[string]property }
	values := map[string]any{}
	_ = json.Unmarshal(p.Schema, &schema) // a part of another shape is left out
	_ = json.Unmarshal(params, &values)   // without params, the defaults stand
	unset := false
	for _, param := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !schema.Properties[param].namesTables() {
			continue
		}
		if _, given := values[param]; !given {
			var fallback any
			_ = json.Unmarshal(schema.Properties[param].Default, &fallback) // without a default, nothing is named
			values[param] = fallback
		}
		before := len(named)
		for _, table := range textsIn(values[param]) {
			if table != "" {
				named = append(named, NamedTable{param, table})
			}
		}
		unset = unset || len(named) == before
	}
	return named, len(named) > 0 && !unset
}

func (p property) namesTables() bool {
	return p.Format == tableFormat || p.Items != nil && p.Items.namesTables() ||
		slices.ContainsFunc(slices.Concat(p.AnyOf, p.OneOf), property.namesTables)
}
