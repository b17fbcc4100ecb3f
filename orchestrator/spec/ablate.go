package spec

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

// Ablate is the top-level `ablate`. Only the data can tell which studies it adds.
type Ablate struct {
	// Each is EachRelation, EachSource, EachTable, EachExtractor or empty.
	Each string
	// Groups are the relations, sources and tables that are left out together.
	Groups [][]string

	place
	changes []change
	loader  *loader
}

// The values of [Ablate.Each].
const (
	EachRelation  = "relations"
	EachSource    = "sources"
	EachTable     = "tables"
	EachExtractor = "extractors"
)

// ablate reads the key, and tries its changes on the studies. Unless those are of all methods, a change may pass over
// them all.
func (l *loader) ablate(n *node, studies []Study, ofAll bool) Ablate {
	if n == nil {
		return Ablate{}
	}
	a := Ablate{Each: n.text, place: n.place, loader: l}
	for _, item := range n.items {
		if item.kind == mapping {
			a.changes = append(a.changes, l.changeOf(item))
		} else {
			a.Groups = append(a.Groups, textsOf(item))
		}
	}
	if len(l.found) > 0 {
		return a
	}
	if used := l.checkChanges(a, studies); ofAll {
		l.checkUnused(a, used, studies[0].Candidates[0])
	}
	return a
}

func textsOf(n *node) (texts []string) {
	for _, item := range n.each() {
		texts = append(texts, item.text)
	}
	return texts
}

// nameWithout is the name of a method that does not get some relations, sources or tables.
func nameWithout(method string, hidden []string) string {
	if len(hidden) == 0 {
		return method
	}
	return method + " without " + strings.Join(hidden, ", ")
}

// Without is the study again, without some more relations, sources or tables.
func (s Study) Without(group []string) Study {
	s.Method, s.AblationOf = nameWithout(s.Method, group), s.Method
	s.Hide = slices.Concat(s.Hide, group)
	s.Ablated = group
	return s
}

// CheckAblations refuses more studies than a sweep may have.
func CheckAblations(studies int) error {
	if studies > maxStudies {
		return problem.AtKey("ablate", "makes more results than the limit of %d; list the relations to leave out", maxStudies)
	}
	return nil
}
