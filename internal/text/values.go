package text

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// JSON writes a value on one line, with <, > and & as they are.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(out.String())
}

var plainWord = regexp.MustCompile(`^[\w.=:/+-]+$`)

// ShellWord quotes s, where that is needed, as one word of a command.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}
