package plugins

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The first word of a command that this binary serves through an adapter. The words of a program follow it.
const (
	RunForScores  = "linklab:run"
	RunForVectors = "linklab:run-vectors"
	ScoreFiles    = "linklab:scores"
)

// The placeholders that linklab fills in. Any other stands for a param.
const (
	EdgesPlaceholder = "edges"
	PairsPlaceholder = "pairs"
	OutPlaceholder   = "out"
	SeedPlaceholder  = "seed"
)

var ownPlaceholders = []string{EdgesPlaceholder, PairsPlaceholder, OutPlaceholder, SeedPlaceholder}

// Adapter is RunForScores, RunForVectors, ScoreFiles or, for a plugin of its own, empty.
func (c Command) Adapter() string {
	if len(c.Args) > 0 && slices.Contains([]string{RunForScores, RunForVectors, ScoreFiles}, c.Args[0]) {
		return c.Args[0]
	}
	return ""
}

// GivesScores reports whether the command is that of an adapter which reads a file of scores.
func (c Command) GivesScores() bool { return c.Adapter() == RunForScores || c.Adapter() == ScoreFiles }

// Program is the words that the user wrote.
func (c Command) Program() []string {
	if c.Adapter() != "" {
		return c.Args[1:]
	}
	return c.Args
}

// AdaptedName is that of the first script or module among the words, or else that of the program.
func (c Command) AdaptedName() string {
	words := c.Program()
	if len(words) == 0 {
		return "scores"
	}
	namesScript := func(word string) bool { return hasScriptExtension(word) && !strings.Contains(word, " ") }
	at := slices.IndexFunc(words, namesScript)
	name := strings.TrimSuffix(filepath.Base(words[max(at, 0)]), filepath.Ext(words[max(at, 0)]))
	if at < 0 && len(words) > 2 && words[1] == "-m" {
		name, _, _ = strings.Cut(words[2], ".")
	}
	if VerifyName(name) != nil {
		return "run"
	}
	return name
}

// placeholder also matches one in double braces, which stands for itself in single ones.
var placeholder = regexp.MustCompile(`\{\{[A-Za-z_][\w-]*\}\}|\{[A-Za-z_][\w-]*\}`)

// Fill replaces the placeholders in a word. It does not look for more in their values.
func Fill(word string, value func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(word, func(match string) string {
		name := match[1 : len(match)-1]
		if name[0] == '{' {
			return name
		}
		return value(name)
	})
}

// Placeholders lists the names in braces among some words, each once.
func Placeholders(words []string) (names []string) {
	for _, word := range words {
		Fill(word, func(name string) string {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			return ""
		})
	}
	return names
}

// ParamNames lists the placeholders of an adapter's command that stand for params.
func (c Command) ParamNames() []string {
	isOwn := func(name string) bool { return slices.Contains(ownPlaceholders, name) }
	return slices.DeleteFunc(Placeholders(c.Program()), isOwn)
}

func (c Command) adaptedSchema() json.RawMessage {
	properties := map[string]any{}
	for _, name := range c.ParamNames() {
		properties[name] = struct{}{}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "additionalProperties": false, "properties": properties})
	return schema
}

// own is the files or the libraries that a plugin describes, or none of an adapter's. Its version stands for
// this binary, so that a program's results outlast an upgrade.
func (c Command) own(described []string) []string {
	if c.Adapter() != "" {
		return nil
	}
	return described
}

// Argument is a param's value as an argument: a text without its quotes, and all else as JSON.
func Argument(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// withParams is the words of an adapter's program, with the params of a JSON object filled in.
func (c Command) withParams(params []byte) (words []string) {
	if c.Adapter() == "" {
		return nil
	}
	var values map[string]json.RawMessage
	_ = json.Unmarshal(params, &values) // the spec reports one that is no object
	for _, word := range c.Program() {
		words = append(words, Fill(word, func(name string) string {
			if value, ok := values[name]; ok {
				return Argument(value)
			}
			return "{" + name + "}"
		}))
	}
	return words
}

// namedPaths are the texts of an adapter's command that may name a file or a folder beyond those of its checksum.
func (c Command) namedPaths(params any) (texts []string) {
	object, _ := json.Marshal(params)
	for i, word := range c.withParams(object) {
		if _, value, ok := strings.Cut(word, "="); ok {
			texts = append(texts, value)
		}
		if info, err := os.Stat(c.resolve(word)); err == nil && (info.IsDir() || word != c.Program()[i]) {
			texts = append(texts, word)
		}
	}
	return texts
}
