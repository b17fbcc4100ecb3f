// Package advice has the answers that a message offers: keys of a dataset, with their values.
// Each is printed both as a spec has it and as --set takes it.
package advice

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/text"
)

// Open stands for a value that only the user knows, such as COLUMN.
type Open string

// Answer is a case that may hold, and the keys that state it.
type Answer struct {
	condition string
	settings  []setting
	shared    bool
}

type setting struct {
	path  []string
	value any
}

// If starts an answer. The condition is a literal that no other answer has, by which the tests find and follow it.
func If(condition string) Answer { return Answer{condition: condition} }

// Set adds a dotted key of the file, such as columns.head.
func (a Answer) Set(key string, value any) Answer {
	a.settings = append(slices.Clip(a.settings), setting{strings.Split(key, "."), value})
	return a
}

// ForDataset makes the keys those of the whole dataset.
func (a Answer) ForDataset() Answer {
	a.shared = true
	return a
}

// Sentence offers the answer about the file that the spec has at a dotted key, such as labels or edges.1.
func (a Answer) Sentence(file string) string {
	prefix, where := "dataset."+file+".", ""
	if a.shared {
		prefix, where = "dataset.", " under `dataset`"
	}
	keys := &yaml.Node{Kind: yaml.MappingNode}
	var flags []string
	for _, s := range a.settings {
		value := new(yaml.Node)
		_ = value.Encode(s.value) // plain data
		quote(value)
		put(keys, s.path, value)
		flags = append(flags, "--set "+text.ShellWord(prefix+strings.Join(s.path, ".")+"="+flow(value)))
	}
	written := flow(keys)
	return fmt.Sprintf("if %s, set `%s`%s (%s)", a.condition, written[1:len(written)-1], where, strings.Join(flags, " "))
}

// Lines offers several answers about a file, a line each, to follow a message.
func Lines(file string, answers ...Answer) string {
	var lines strings.Builder
	for _, a := range answers {
		lines.WriteString("\n  " + a.Sentence(file))
	}
	if slices.ContainsFunc(answers, func(a Answer) bool { return !a.shared }) {
		role := section.ReplaceAllString(position.ReplaceAllString(file, ""), "")
		fmt.Fprintf(&lines, "\n  In a spec, a file's keys stand beside it: `%s: {file: PATH, KEY: VALUE}`.", role)
	}
	return lines.String()
}

var (
	position = regexp.MustCompile(`\.\d+$`)
	section  = regexp.MustCompile(`^(external|attributes|similarities)\.`)
)

func put(holder *yaml.Node, path []string, value *yaml.Node) {
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: path[0]}
	if len(path) == 1 {
		holder.Content = append(holder.Content, key, value)
		return
	}
	for i := 0; i < len(holder.Content); i += 2 {
		if holder.Content[i].Value == path[0] {
			put(holder.Content[i+1], path[1:], value)
			return
		}
	}
	inner := &yaml.Node{Kind: yaml.MappingNode}
	holder.Content = append(holder.Content, key, inner)
	put(inner, path[1:], value)
}

var plainText = regexp.MustCompile(`^\w[\w /-]*$`)

// quote gives odd texts double quotes, since single ones would have to be escaped for a shell.
func quote(value *yaml.Node) {
	if value.Tag == "!!str" && (value.Style != 0 || !plainText.MatchString(value.Value)) {
		value.Style = yaml.DoubleQuotedStyle
	}
	for _, item := range value.Content {
		quote(item)
	}
}

// flow writes a value on one line.
func flow(value *yaml.Node) string {
	list := yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{value}}
	written, _ := yaml.Marshal(&list)
	return string(written[1 : len(written)-len("]\n")])
}
