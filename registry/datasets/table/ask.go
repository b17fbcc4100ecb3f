package table

import "github.com/linklab/linklab/registry/datasets/internal/advice"

// Ask is a Problem that keys of the spec can settle.
func (f File) Ask(line int, message string, answers ...advice.Answer) error {
	if f.Key == "" {
		return f.Problem(line, "%s; save it as a plain table, with a header that names its columns", message)
	}
	return f.Problem(line, "%s%s", message, advice.Lines(f.Key, answers...))
}

// Advise adds an answer to the text of a note.
func (f File) Advise(note string, answer advice.Answer) string {
	if f.Key == "" {
		return note
	}
	return note + "; " + answer.Sentence(f.Key)
}
