package graph

import (
	"slices"
	"strconv"
	"strings"
)

// A path pattern is named by its arrows and the classes of its inner nodes, as in `-CbG-> Gene <-DaG-`.
// An arrow ends at the first of arrowEnds, and a class at the first of classEnds.
var (
	arrowEnds = []string{"- ", "-> "}
	classEnds = []string{" -", " <-"}
)

// QuoteInPattern leaves the name of a relation or a type as it is if it is printable and holds no separator and none
// of the reserved characters. Otherwise it is quoted, with its spaces escaped.
func QuoteInPattern(name, reserved string) string {
	escaped := strconv.Quote(name)
	holds := func(separator string) bool { return strings.Contains("-"+name, separator) }
	if name != "" && escaped[1:len(escaped)-1] == name && strings.TrimSpace(name) == name &&
		!strings.ContainsAny(name, reserved) &&
		!slices.ContainsFunc(arrowEnds, holds) && !slices.ContainsFunc(classEnds, holds) {
		return name
	}
	return strings.ReplaceAll(escaped, " ", `\x20`)
}

// SplitPattern gives the arrows of a pattern's name, and the classes between them.
func SplitPattern(name string) (arrows, classes []string) {
	for {
		arrow, rest := cutAtSpace(name, arrowEnds)
		arrows = append(arrows, arrow)
		if rest == "" {
			return arrows, classes
		}
		var class string
		class, name = cutAtSpace(rest, classEnds)
		classes = append(classes, class)
	}
}

// PatternCrosses reports whether a pattern has an arrow of one of some relations.
func PatternCrosses(name string, relations []string) bool {
	arrows, _ := SplitPattern(name)
	return slices.ContainsFunc(relations, func(relation string) bool {
		shaft := "-" + QuoteInPattern(relation, "") + "-"
		return slices.Contains(arrows, shaft) || slices.Contains(arrows, shaft+">") || slices.Contains(arrows, "<"+shaft)
	})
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
