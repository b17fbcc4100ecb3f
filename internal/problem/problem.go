// Package problem marks errors that the user can fix: a bad spec, bad data or bad usage.
// They end the program with exit status 2.
package problem

import (
	"errors"
	"fmt"
)

// Problem is a mistake in the user's input.
type Problem struct {
	File string
	Line int // from 1; 0 if unknown
	// Key is the spec key at fault, such as "protocol.imbalance". The spec turns it into a line.
	Key     string
	Message string
}

func (p *Problem) Error() string {
	text := p.Message
	if p.Key != "" {
		text = p.Key + ": " + text
	}
	switch {
	case p.Line > 0:
		return fmt.Sprintf("%s:%d: %s", p.File, p.Line, text)
	case p.File != "":
		return p.File + ": " + text
	}
	return text
}

// New is a problem that has no place in a file.
func New(format string, args ...any) error { return &Problem{Message: fmt.Sprintf(format, args...)} }

// InFile is a problem on a line of a file, or in the file as a whole if line is 0.
func InFile(file string, line int, format string, args ...any) error {
	return &Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// AtKey is a problem with the value of a spec key.
func AtKey(key, format string, args ...any) error {
	return &Problem{Key: key, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is a Problem, or wraps or joins one.
func Is(err error) bool {
	_, ok := errors.AsType[*Problem](err)
	return ok
}
