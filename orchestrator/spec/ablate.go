package spec

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

// Ablate is the top-level `ablate`. Only the data can tell which studies it adds.
type Ablate struct {
	// Each is EachRelation, EachSource, EachTable or empty.
	Each string
	// Groups are the relations, sources and tables that are left out together.
	Groups [][]string
}

// The values of [Ablate.Each].
const (
	EachRelation = "relations"
	EachSource   = "sources"
	EachTable    = "tables"
)

func ablateOf(n *node) (a Ablate) {
	if n.is(scalar) {
		return Ablate{Each: n.text}
	}
	for _, group := range n.each() {
		a.Groups = append(a.Groups, textsOf(group))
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
