package spec

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
)

// Limits on a spec. They hold with its aliases written out.
const (
	maxBytes  = 2 << 20
	maxValues = 200_000
	maxDepth  = 32
)

var (
	syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// YAML reads 010 as eight. Here it is text, and so a mistake where a number is due.
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]`)
)

// read parses a spec file.
func (m *mistakes) read(file string) (*node, error) {
	text, err := readAtMost(file, maxBytes+1)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, problem.InFile(file, 0,
			"cannot read the spec: %v; name a YAML file, or write one with `linklab init`", failure.Err)
	}
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, problem.InFile(file, 0,
			"a spec may have at most %d MiB; if this is a data file, name it under `dataset` in a spec", maxBytes>>20)
	}
	root, err := m.parse(text, func(line int) place { return place{file, line} })
	switch {
	case err != nil:
		return nil, err
	case root.isNull():
		return nil, problem.InFile(file, 0, "the spec is empty; it needs at least `dataset` and `extractor`")
	case root.kind != mapping:
		return nil, root.problem("", "a spec is a map of keys, such as `dataset: demo` and `extractor: degree`")
	}
	return root, nil
}

func readAtMost(file string, limit int64) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

// parser turns YAML's syntax tree into nodes, writing out aliases and merges.
type parser struct {
	*mistakes
	at            func(line int) place
	values, bytes int
}

// parse reads one YAML document. It is nil if the text holds none.
func (m *mistakes) parse(text []byte, at func(line int) place) (*node, error) {
	p := &parser{mistakes: m, at: at}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, p.explain(err)
		}
		next, err := p.convert(document.Content[0], document.Content[0].Line, 0)
		switch {
		case err != nil:
			return nil, err
		case root.isNull():
			root = next
		case !next.isNull():
			return nil, at(document.Line).problem("",
				"a second YAML document starts here; a spec is one document, and `methods` compares several methods")
		}
	}
}

func (p *parser) explain(err error) error {
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return p.at(0).problem("", "not valid YAML: %v", err)
	}
	line, _ := strconv.Atoi(parts[1])
	advice := "on this line and those beside it, check brackets, quotes and blanks (plain spaces only: no tabs, " +
		"no non-breaking spaces)"
	switch cause := parts[2]; {
	case strings.Contains(cause, "UTF-8") || strings.Contains(cause, "control characters"):
		advice = "save the spec as UTF-8 text"
	case strings.Contains(cause, "anchor"):
		advice = "define it earlier with &, or quote a value that starts with *"
	case strings.Contains(cause, "expected ',' or"):
		line = max(line, 1)
		advice += "; within brackets, quote a text that has braces, such as \"scores/{repeat}.tsv\""
	default:
		line = max(line, 1) // the parser leaves out the number of the first line
	}
	return p.at(line).problem("", "not valid YAML: %s; %s", parts[2], advice)
}

func (p *parser) convert(y *yaml.Node, line, depth int) (*node, error) {
	at := p.at(line)
	p.values++
	p.bytes += len(y.Value)
	switch {
	case depth > maxDepth:
		return nil, at.problem("", "values nest more than %d deep; does an alias refer to itself?", maxDepth)
	case p.values > maxValues || p.bytes > maxBytes:
		return nil, at.problem("", "with its aliases written out, a spec may have at most %d values and %d MiB",
			maxValues, maxBytes>>20)
	}
	switch y.Kind {
	case yaml.AliasNode:
		return p.convert(y.Alias, line, depth+1)
	case yaml.MappingNode:
		return p.convertMap(y, at, depth)
	case yaml.SequenceNode:
		n := &node{place: at, kind: list}
		for _, item := range y.Content {
			converted, err := p.convert(item, item.Line, depth+1)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, converted)
		}
		return n, nil
	}
	if !strings.HasPrefix(y.ShortTag(), "!!") {
		p.add(at.problem("", "the YAML tag %q means nothing in a spec; quote a value that starts with !", y.Tag))
	}
	return &node{place: at, text: y.Value, value: reading(y)}, nil
}

func (p *parser) convertMap(y *yaml.Node, at place, depth int) (*node, error) {
	n := newMap(at)
	var merged []*node
	for i := 0; i < len(y.Content); i += 2 {
		key := y.Content[i]
		p.bytes += len(key.Value)
		value, err := p.convert(y.Content[i+1], key.Line, depth+1)
		if err != nil {
			return nil, err
		}
		switch first := n.fields[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			p.add(value.problem("", "a key must be plain text"))
		case key.ShortTag() == "!!merge":
			merged = append(merged, value.each()...)
		case first != nil:
			p.add(value.problem("", "the key %q is already on line %d; keep one of them",
				key.Value, max(first.line, 1)))
		default:
			n.keys = append(n.keys, key.Value)
			if key.Value == runKey {
				value = bareBraces(value)
			}
			n.fields[key.Value] = value
		}
	}
	for _, source := range merged {
		if source.kind != mapping {
			p.add(source.problem("", "<< merges maps only"))
		}
		for _, key := range source.keys {
			if n.fields[key] == nil {
				n.keys = append(n.keys, key)
				n.fields[key] = source.fields[key]
			}
		}
	}
	return n, nil
}

// reading is what a scalar stands for. Dates, infinities and numbers with leading zeros stay text.
func reading(y *yaml.Node) any {
	switch y.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(y.Value, "true")
	case "!!int", "!!float":
		var number any
		if leadingZero.MatchString(y.Value) || y.Decode(&number) != nil {
			break
		}
		switch number := number.(type) {
		case int:
			return int64(number)
		case uint64:
			return float64(number)
		case float64:
			if !math.IsNaN(number) && !math.IsInf(number, 0) {
				return canonical(number)
			}
		}
	}
	return y.Value
}

// canonical gives a number its one form: int64 if it is whole, so that 1e3 and 1000.0 are 1000.
func canonical(x float64) any {
	if x == math.Trunc(x) && math.Abs(x) < 1<<63 {
		return int64(x)
	}
	return x
}
