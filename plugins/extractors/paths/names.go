package paths

import (
	"strings"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// namer turns patterns into names such as `-CbG-> Gene <-DaG-`, and back.
type namer struct {
	*encoding
	arrows, classNames []string // for each label and each class
	labelOf            map[string]label
	classOf            map[string]int32
}

func newNamer(a *encoding) *namer {
	s := &namer{
		encoding: a, arrows: make([]string, relations.LabelLimit(a.schema)), labelOf: map[string]label{},
		classOf: map[string]int32{},
	}
	for relation := range a.schema.Relations {
		l := relations.Forward(int32(relation))
		for _, l := range []label{l, relations.Reverse(a.schema, l)} {
			s.arrows[l] = l.Arrow(a.schema)
			s.labelOf[s.arrows[l]] = l
		}
	}
	for class := range int32(a.classes) {
		s.classNames = append(s.classNames, a.className(class))
		s.classOf[s.classNames[class]] = class
	}
	return s
}

func (a *encoding) className(class int32) string {
	if a.kind == predicates {
		return "*"
	}
	types := []int32{class}
	if a.kind == compound {
		types = a.schema.TypeSets[class]
	}
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = graph.QuoteInPattern(a.schema.Types[t], "{,}")
	}
	if len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ",") + "}"
}

func (s *namer) names(patterns []pattern) npy.Strings {
	var names npy.Strings
	for _, p := range patterns {
		names.Append(s.name(p))
	}
	return names
}

func (s *namer) name(p pattern) string {
	p, l := s.cutLabel(p)
	if p == 0 {
		return s.arrows[l]
	}
	p, class := s.cutClass(p)
	return s.name(p) + " " + s.classNames[class] + " " + s.arrows[l]
}

// parse gives the pattern of a name, or 0 if no pattern of at most maxLength edges has that name.
func (s *namer) parse(name string, maxLength int) pattern {
	arrows, classes := graph.SplitPattern(name)
	if len(arrows) > maxLength {
		return 0
	}
	var p pattern
	for i, arrow := range arrows {
		if i > 0 {
			class, known := s.classOf[classes[i-1]]
			if !known {
				return 0
			}
			p = s.withClass(p, class)
		}
		l, known := s.labelOf[arrow]
		if !known {
			return 0
		}
		p = s.withLabel(p, l)
	}
	return p
}
