package plugins

import (
	"maps"
	"slices"
)

// ParamFile is a file that a param names.
type ParamFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// ParamFiles finds the files that the texts among an outside plugin's params name, since it may
// read them. known holds the checksums that were taken before, by path.
func (p *Plugin) ParamFiles(params any, known map[string]string) (files []ParamFile) {
	if p.Command.IsBuiltin() {
		return nil
	}
	switch value := params.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			files = append(files, p.ParamFiles(value[key], known)...)
		}
	case []any:
		for _, item := range value {
			files = append(files, p.ParamFiles(item, known)...)
		}
	case string:
		path := p.Command.resolve(value)
		if _, hashed := known[path]; !hashed {
			known[path], _ = hashFile(path) // a text that names no file has no checksum
		}
		if known[path] != "" {
			files = append(files, ParamFile{path, known[path]})
		}
	}
	return files
}
