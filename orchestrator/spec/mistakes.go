package spec

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

const maxMistakesShown = 50

// mistakes collects all that is wrong with a spec. The trials of a sweep repeat most of their
// mistakes, so each is kept once.
type mistakes struct {
	found map[problem.Problem]bool
	// failure is the first error that is not the user's, such as a plugin that crashes.
	failure error
}

func (at place) problem(key, format string, args ...any) error {
	return &problem.Problem{File: at.file, Line: at.line, Key: key, Message: fmt.Sprintf(format, args...)}
}

// seenFrom names a place in a message about another.
func (at place) seenFrom(other place) string {
	switch {
	case at.line == 0:
		return "in " + at.file
	case at.file == other.file:
		return fmt.Sprintf("on line %d", at.line)
	}
	return fmt.Sprintf("on line %d of %s", at.line, at.file)
}

func (m *mistakes) add(err error) {
	for _, one := range unjoin(err) {
		p, ok := errors.AsType[*problem.Problem](one)
		if !ok {
			m.failure = cmp.Or(m.failure, one)
			continue
		}
		if m.found == nil {
			m.found = map[problem.Problem]bool{}
		}
		m.found[*p] = true
	}
}

// reject reports a mistake in a value, unless one has been reported for it before.
func (m *mistakes) reject(n *node, key, format string, args ...any) {
	if !n.faulty {
		m.add(n.problem(key, format, args...))
	}
	n.faulty = true
}

// err joins the mistakes in the order of their lines.
func (m *mistakes) err() error {
	sorted := slices.SortedFunc(maps.Keys(m.found), func(a, b problem.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Key, b.Key),
			cmp.Compare(a.Message, b.Message))
	})
	var all []error
	for i := range sorted[:min(len(sorted), maxMistakesShown)] {
		all = append(all, &sorted[i])
	}
	if more := len(sorted) - len(all); more > 0 {
		all = append(all, problem.New("and %d more mistakes", more))
	}
	return errors.Join(append(all, m.failure)...)
}

func unjoin(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(e error) bool { return e == nil })
	}
	var all []error
	for _, part := range joined.Unwrap() {
		all = append(all, unjoin(part)...)
	}
	return all
}

// locate gives each problem that has a key and no file the place of that key, and the label of its
// dataset if that is set.
func locate(err error, label string, find func(path []string) place) error {
	all := unjoin(err)
	for i, one := range all {
		p, ok := errors.AsType[*problem.Problem](one)
		if !ok || p.Key == "" || p.File != "" {
			continue
		}
		// The text of whatever wraps the problem stays in the message.
		message := strings.Replace(one.Error(), p.Error(), p.Message, 1)
		if label != "" {
			message = "on " + label + ": " + message
		}
		all[i] = find(strings.Split(p.Key, ".")).problem(p.Key, "%s", message)
	}
	return errors.Join(all...)
}

func joinKey(prefix string, path ...string) string {
	return strings.Trim(prefix+"."+strings.Join(path, "."), ".")
}
