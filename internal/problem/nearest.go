package problem

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown says that name is not a valid what. It names the valid one that may have been meant, and lists them all
// if they are few.
func Unknown(what, name string, valid []string) string {
	message, mostListed := fmt.Sprintf("unknown %s %q", what, name), 40
	meant, found := meantBy(name, valid)
	if found {
		message += fmt.Sprintf("; did you mean %q?", meant)
		mostListed = 12
	}
	switch {
	case len(valid) == 0, found && (len(valid) == 1 || len(valid) > mostListed):
		return message
	case len(valid) > mostListed:
		valid = append(valid[:mostListed:mostListed], "…")
	}
	return message + " (valid: " + strings.Join(valid, ", ") + ")"
}

// meantBy finds the valid name of which name is a slip of the keys, a part, a longer form or the initials spelled out.
func meantBy(name string, valid []string) (meant string, found bool) {
	const shortestPart = 3
	name = strings.ToLower(name)
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_- ", r) })
	initials := ""
	for _, word := range words {
		initials += word[:1]
	}
	related := slices.DeleteFunc(slices.Clone(valid), func(candidate string) bool {
		candidate = strings.ToLower(candidate)
		shorter, longer := min(len(name), len(candidate)), max(len(name), len(candidate))
		isPart := shorter >= shortestPart && (strings.Contains(name, candidate) || strings.Contains(candidate, name))
		return !isPart && candidate != initials && 5*Distance(name, candidate) > 2*longer+2
	})
	return Nearest(name, related), len(related) > 0
}

// Nearest is the valid name that takes the fewest edits to reach, letter case aside.
func Nearest(name string, valid []string) string {
	nearest, least := "", -1
	for _, candidate := range valid {
		if d := Distance(name, candidate); least < 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// Distance counts the edits between the beginnings of two names, letter case aside.
func Distance(a, b string) int {
	const longest = 200
	return levenshtein.ComputeDistance(strings.ToLower(a[:min(len(a), longest)]),
		strings.ToLower(b[:min(len(b), longest)]))
}
