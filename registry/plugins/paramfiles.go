package plugins

import (
	"maps"
	"slices"
)

// ParamFiles gives the checksums of the files that the texts among an outside plugin's params name,
// since it may read them. known holds those that were hashed before, by path.
func (p *Plugin) ParamFiles(params any, known map[string]string) (sums []string) {
	if p.Command.IsBuiltin() {
		return nil
	}
	switch value := params.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			sums = append(sums, p.ParamFiles(value[key], known)...)
		}
	case []any:
		for _, item := range value {
			sums = append(sums, p.ParamFiles(item, known)...)
		}
	case string:
		path := p.Command.resolve(value)
		if _, hashed := known[path]; !hashed {
			known[path], _ = hashFile(path) // a text that names no file has no checksum
		}
		if known[path] != "" {
			sums = append(sums, known[path])
		}
	}
	return sums
}
