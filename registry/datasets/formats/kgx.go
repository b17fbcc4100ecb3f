package formats

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// KGX's edges and nodes are ordinary tables, whose columns have usual names. They come as a pair.

func isKGX(_ context.Context, _ *File, lines []string) bool {
	names := headerWords(lines[0])
	if table.AreJSONLines(lines) {
		names = headerWords(strings.Join(table.JSONKeys(lines[0]), "\t"))
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	return has("subject") && has("object") && (has("predicate") || has("edgelabel"))
}

// headerWords gives the plain names in a line, whatever its delimiter.
func headerWords(line string) []string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\t,;|", r) })
	for i, word := range words {
		words[i] = plain(word)
	}
	return words
}

func accompanyKGX(f *File) {
	name := filepath.Base(f.Name())
	if at := strings.LastIndex(name, "edges"); at >= 0 && f.Purpose == Graph {
		f.adopt(nodesCompanion, name[:at]+"nodes"+name[at+len("edges"):])
	}
}
