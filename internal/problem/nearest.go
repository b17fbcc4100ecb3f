package problem

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown says that name is not a valid what, and names the nearest valid one.
func Unknown(what, name string, valid []string) string {
	message := fmt.Sprintf("unknown %s %q", what, name)
	if len(valid) == 0 {
		return message
	}
	message += fmt.Sprintf("; did you mean %q?", Nearest(name, valid))
	const mostListed = 12
	if len(valid) > 1 && len(valid) <= mostListed {
		message += " (valid: " + strings.Join(valid, ", ") + ")"
	}
	return message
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
