package paths

import (
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// namer turns patterns into names such as `-CbG-> Gene <-DaG-`, and back.
//
// An arrow ends at the first "- " or "-> ", and a class at the first " -" or " <-". A relation or a
// type that would upset this is quoted, with its spaces escaped.
type namer struct {
	*encoding
	arrows, classNames []string // for each label and each class
	labelOf            map[string]label
	classOf            map[string]int32
}

func newNamer(a *encoding) *namer {
	s := &namer{
		encoding: a, arrows: make([]string, labelLimit(a.schema)), labelOf: map[string]label{},
		classOf: map[string]int32{},
	}
	for relation := range a.schema.Relations {
		l := forward(int32(relation))
		for _, l := range []label{l, reverse(a.schema, l)} {
			s.arrows[l] = a.arrow(l)
			s.labelOf[s.arrows[l]] = l
		}
	}
	for class := range int32(a.classes) {
		s.classNames = append(s.classNames, a.className(class))
		s.classOf[s.classNames[class]] = class
	}
	return s
}

func (a *encoding) arrow(l label) string {
	relation := a.schema.Relations[l.relation()]
	shaft := "-" + quoted(relation.Name, "") + "-"
	switch {
	case relation.Symmetric:
		return shaft
	case l.isBackward():
		return "<" + shaft
	}
	return shaft + ">"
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
		names[i] = quoted(a.schema.Types[t], "{,}")
	}
	if len(names) == 1 {
		return names[0]
	}
	return "{" + strings.Join(names, ",") + "}"
}

var (
	arrowEnds = []string{"- ", "-> "}
	classEnds = []string{" -", " <-"}
)

// quoted leaves a name as it is if it is printable and holds no separator and none of the reserved characters.
func quoted(name, reserved string) string {
	escaped := strconv.Quote(name)
	holds := func(separator string) bool { return strings.Contains("-"+name, separator) }
	if name != "" && escaped[1:len(escaped)-1] == name && strings.TrimSpace(name) == name &&
		!strings.ContainsAny(name, reserved) &&
		!slices.ContainsFunc(arrowEnds, holds) && !slices.ContainsFunc(classEnds, holds) {
		return name
	}
	return strings.ReplaceAll(escaped, " ", `\x20`)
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
	var p pattern
	for range maxLength {
		arrow, rest := cutAtSpace(name, arrowEnds)
		l, ok := s.labelOf[arrow]
		if !ok {
			break
		}
		p = s.withLabel(p, l)
		if rest == "" {
			return p
		}
		className, rest := cutAtSpace(rest, classEnds)
		class, ok := s.classOf[className]
		if !ok {
			break
		}
		p = s.withClass(p, class)
		name = rest
	}
	return 0
}

// cutAtSpace splits text at the space in the first separator that it holds.
func cutAtSpace(text string, separators []string) (before, after string) {
	space := len(text)
	for _, separator := range separators {
		if i := strings.Index(text, separator); i >= 0 {
			space = min(space, i+strings.IndexByte(separator, ' '))
		}
	}
	return text[:space], text[min(space+1, len(text)):]
}
