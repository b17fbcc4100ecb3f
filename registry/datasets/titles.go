package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Titles gives relations whose names are codes what people call them. A spec has them as `relation_names`.
type Titles map[string]string

// Display is a relation as people are shown it.
func (t Titles) Display(name string) string {
	return graph.Relation{Name: name, Title: t[name]}.Display()
}

// Bearers lists the relations that have a title, whatever its letter case.
func (t Titles) Bearers(title string) []string {
	differs := func(name string) bool { return !strings.EqualFold(t[name], title) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), differs)
}

// Resolve gives the one of some relations that has a text as its name, or else as its title.
func (t Titles) Resolve(text string, names []string) (string, error) {
	if slices.Contains(names, text) {
		return text, nil
	}
	bearers := slices.DeleteFunc(t.Bearers(text), func(name string) bool { return !slices.Contains(names, name) })
	switch len(bearers) {
	case 0:
		return "", errors.New(problem.Unknown("relation", text, t.WithTitles(names)))
	case 1:
		return bearers[0], nil
	}
	return "", fmt.Errorf("several relations are called %q; give one of %s", text, strings.Join(bearers, ", "))
}

// WithTitles lists some names, and then their titles.
func (t Titles) WithTitles(names []string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		if title := t[name]; title != "" && !slices.Contains(all, title) {
			all = append(all, title)
		}
	}
	return all
}

// InPattern displays the relations in the name of a path pattern, such as `-CbG-> Gene <-DaG-`.
func (t Titles) InPattern(pattern string) string {
	arrows, classes := graph.SplitPattern(pattern)
	var words []string
	for i, arrow := range arrows {
		if arrow != "" { // a rule ends in a node
			words = append(words, t.inArrow(arrow))
		}
		if i < len(classes) {
			words = append(words, classes[i])
		}
	}
	return strings.Join(words, " ")
}

// inArrow displays the relation of an arrow. The first arrow of a feature's name may follow some other words.
func (t Titles) inArrow(arrow string) string {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		shaft := "-" + graph.QuoteInPattern(name, "") + "-"
		before, after, found := strings.Cut(arrow, shaft)
		lead := strings.TrimSuffix(before, "<")
		if found && (after == "" || after == ">") && (lead == "" || strings.HasSuffix(lead, " ")) {
			return before + "-" + t.Display(name) + "-" + after
		}
	}
	return arrow
}

// Titles has the titles of the dataset's relations, or is nil.
func (d *Dataset) Titles() (titles Titles) {
	for _, relation := range d.Relations {
		if relation.Title == "" {
			continue
		}
		if titles == nil {
			titles = Titles{}
		}
		titles[relation.Name] = relation.Title
	}
	return titles
}

// RelationCalled finds a relation by its name, or by a title that no other has. The error is a bare sentence.
func (d *Dataset) RelationCalled(text string) (int32, error) {
	if relation, found := d.FindRelation(text); found {
		return relation, nil
	}
	name, err := d.Titles().Resolve(text, d.RelationNames())
	relation, _ := d.FindRelation(name)
	return relation, err
}

// A pattern quotes a name that holds one of its separators, and escapes the blanks in it.
var quotedName = regexp.MustCompile(`"(?:[^"\\ ]|\\.)*"`)

// Unescaped is the name of a pattern with its relations and types as the data has them.
func Unescaped(pattern string) string {
	return quotedName.ReplaceAllStringFunc(pattern, func(quoted string) string {
		plain, _ := strconv.Unquote(quoted)
		return cmp.Or(plain, quoted)
	})
}
