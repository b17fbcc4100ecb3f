package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	violation "github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/linklab/linklab/internal/problem"
)

var typeNames = map[string]string{
	"integer": "a whole number", "number": "a number", "string": "text", "boolean": "true or false",
	"object": "a map", "array": "a list", "null": "null",
}

// checker words the ways in which one value breaks its schema.
type checker struct {
	*mistakes
	root  *node
	shape shape
	key   string
	// noun is what the value's keys are called: "key", or "logistic param".
	noun string
}

// check reports all that breaks the schema in the value of a key, and returns the rest as JSON data.
func (m *mistakes) check(n *node, schema *jsonschema.Schema, key, noun string) any {
	c := checker{mistakes: m, root: n, shape: shapeOf(schema), key: key, noun: noun}
	value := c.shape.valueOf(n)
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value)); ok {
		c.report(failure)
		return c.shape.valueOf(n)
	}
	return value
}

func (c *checker) report(failure *jsonschema.ValidationError) {
	n, key := c.root.closest(failure.InstanceLocation), joinKey(c.key, failure.InstanceLocation...)
	switch broken := failure.ErrorKind.(type) {
	case *violation.Schema, *violation.Group, *violation.Reference, *violation.AllOf:
		for _, cause := range failure.Causes {
			c.report(cause)
		}
	case *violation.AnyOf, *violation.OneOf:
		c.reportAlternatives(failure, n, key)
	case *violation.AdditionalProperties:
		valid := c.shapeAt(failure.InstanceLocation).keys()
		for _, unknown := range broken.Properties {
			c.reject(n.fields[unknown], key, "%s", unknownKey(c.noun, unknown, valid))
		}
	case *violation.Required:
		c.add(n.problem(key, "needs `%s`", strings.Join(broken.Missing, "` and `")))
	case *violation.Pattern:
		c.reject(n, key, "%s", patternAdvice(n, c.shapeAt(failure.InstanceLocation), broken.Want))
	default:
		c.reject(n, key, "%s", describe(n, broken))
	}
}

// reportAlternatives reports the mistakes of the alternative that has the value's type.
func (c *checker) reportAlternatives(failure *jsonschema.ValidationError, n *node, key string) {
	var wanted []string
	for _, cause := range failure.Causes {
		types := typesWanted(cause, len(failure.InstanceLocation))
		if types == nil {
			c.report(cause)
			return
		}
		wanted = append(wanted, types...)
	}
	if wanted == nil {
		c.reject(n, key, "%s fits more than one of the forms allowed here", n.shown())
		return
	}
	c.reject(n, key, "%s", wrongType(n, wanted))
}

// typesWanted is nil unless the failure says that the value at the given depth has the wrong type.
func typesWanted(failure *jsonschema.ValidationError, depth int) []string {
	if wrong, ok := failure.ErrorKind.(*violation.Type); ok && len(failure.InstanceLocation) == depth {
		return wrong.Want
	}
	var wanted []string
	for _, cause := range failure.Causes {
		types := typesWanted(cause, depth)
		if types == nil {
			return nil
		}
		wanted = append(wanted, types...)
	}
	return wanted
}

func (c *checker) shapeAt(path []string) shape {
	s, n := c.shape, c.root
	for _, key := range path {
		if n.kind == list {
			s = s.item()
		} else {
			s = s.field(key)
		}
		n = n.closest([]string{key})
	}
	return s
}

func unknownKey(noun, key string, valid []string) string {
	first, rest, dotted := strings.Cut(key, ".")
	if dotted && slices.Contains(valid, first) {
		return fmt.Sprintf("unknown %s %q; outside a sweep, write %q nested under %q", noun, key, rest, first)
	}
	if name, value, ok := strings.Cut(key, ":"); ok && slices.Contains(valid, name) {
		return fmt.Sprintf("unknown %s %q; put a space after the colon: `%s: %s`", noun, key, name, value)
	}
	if len(valid) == 0 {
		return fmt.Sprintf("unknown %s %q; there are none to set", noun, key)
	}
	return problem.Unknown(noun, key, valid)
}

func patternAdvice(n *node, s shape, pattern string) string {
	for _, schema := range s {
		if schema.Description != "" {
			return fmt.Sprintf("%s does not fit. %s", n.shown(), schema.Description)
		}
	}
	return fmt.Sprintf("%s does not match %s", n.shown(), pattern)
}

func describe(n *node, broken jsonschema.ErrorKind) string {
	bound := func(words string, limit *big.Rat) string {
		x, _ := limit.Float64()
		return fmt.Sprintf("must be %s %v, not %s", words, canonical(x), n.shown())
	}
	switch broken := broken.(type) {
	case *violation.Type:
		return wrongType(n, broken.Want)
	case *violation.Enum:
		valid := make([]string, len(broken.Want))
		for i, value := range broken.Want {
			valid[i] = fmt.Sprint(value)
		}
		if n.kind != scalar {
			return fmt.Sprintf("must be one of %s, not %s", strings.Join(valid, ", "), n.shown())
		}
		return problem.Unknown("value", n.text, valid)
	case *violation.Minimum:
		return bound("at least", broken.Want)
	case *violation.Maximum:
		return bound("at most", broken.Want)
	case *violation.ExclusiveMinimum:
		return bound("above", broken.Want)
	case *violation.ExclusiveMaximum:
		return bound("below", broken.Want)
	case *violation.MinItems:
		return fmt.Sprintf("must list at least %d, not %d", broken.Want, broken.Got)
	case *violation.MaxItems:
		return fmt.Sprintf("may list at most %d, not %d", broken.Want, broken.Got)
	case *violation.MaxProperties:
		return fmt.Sprintf("may have at most %d keys, not %d", broken.Want, broken.Got)
	}
	return broken.LocalizedString(message.NewPrinter(language.English))
}

func wrongType(n *node, wanted []string) string {
	var names []string
	for _, name := range wanted {
		if !slices.Contains(names, typeNames[name]) {
			names = append(names, typeNames[name])
		}
	}
	text := fmt.Sprintf("must be %s, not %s", strings.Join(names, " or "), n.shown())
	numeric := slices.Contains(wanted, "number") || slices.Contains(wanted, "integer")
	switch {
	case numeric && leadingZero.MatchString(n.text):
		text += "; drop the leading zero, which YAML tools take for octal"
	case numeric && isQuotedNumber(n):
		text += "; remove the quotes"
	case numeric && n.kind == list:
		text += "; to try several values, list them under `sweep.grid`"
	case n.kind == scalar && slices.Equal(wanted, []string{"array"}):
		text += "; put it in brackets"
	}
	return text
}

func isQuotedNumber(n *node) bool {
	var number float64
	return n.value == n.text && json.Unmarshal([]byte(n.text), &number) == nil
}

// shown is a value as a message names it.
func (n *node) shown() string {
	_, isText := n.value.(string)
	switch {
	case n.kind == mapping:
		return "a map"
	case n.kind == list:
		return "a list"
	case n.isNull():
		return "empty"
	case isText:
		return fmt.Sprintf("%.60q", n.text)
	}
	return fmt.Sprintf("%.60s", n.text)
}
