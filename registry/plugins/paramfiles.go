package plugins

import (
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/problem"
)

// ParamFile is a file or a folder that a param names.
type ParamFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// ParamFiles finds the files and folders that the texts among an outside plugin's params name, since it may
// read them. known holds the checksums that were taken before, by path.
func (p *Plugin) ParamFiles(params any, known map[string]string) ([]ParamFile, error) {
	if p.Command.IsBuiltin() {
		return nil, nil
	}
	var files []ParamFile
	for _, text := range append(textsIn(params), p.Command.namedPaths(params)...) {
		// These stand for no path, and for a separator.
		if text == "" || text == "/" {
			continue
		}
		path := p.Command.resolve(text)
		if _, hashed := known[path]; !hashed {
			sum, err := hashPath(path, p.outputs) // a text that names nothing has no checksum
			if problem.Is(err) {
				return nil, err
			}
			known[path] = sum
		}
		if known[path] != "" {
			files = append(files, ParamFile{path, known[path]})
		}
	}
	return files, nil
}

func textsIn(params any) (texts []string) {
	switch value := params.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, textsIn(value[key])...)
		}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case string:
		texts = append(texts, value)
	}
	return texts
}
