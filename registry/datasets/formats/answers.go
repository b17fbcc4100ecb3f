package formats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// advisef notes something, with the answer for the case that it is wrong.
func (f *File) advisef(answer advice.Answer, format string, args ...any) {
	f.notef("%s", f.Advise(fmt.Sprintf(format, args...), answer))
}

// forAllSplits makes an answer about one given split hold for the others, which may be too small to be doubted.
func (f *File) forAllSplits(answer advice.Answer) advice.Answer {
	if f.Purpose == Split && f.Settings.Missing == nil {
		return answer.ForDataset()
	}
	return answer
}

// stating adds the columns of a reading to an answer. It names them all, since no more is
// guessed of a table without a header once its ends are named.
func (c *columns) stating(answer advice.Answer) advice.Answer {
	for r := head; r <= tailName; r++ {
		if c.has(r) && (!c.headed() || r <= tail || r >= headType) {
			answer = answer.Set("columns."+r.String(), c.of[r]+1)
		}
	}
	return answer
}

// AskTurned asks whether the file's ends stand the other way round, beside some other answers.
func (f *File) AskTurned(message string, others ...advice.Answer) error {
	asWritten := advice.If("they are meant as they stand")
	if f.columns == nil {
		return f.Ask(0, message, append(others, asWritten.Set("columns.head", 1))...)
	}
	turned := *f.columns
	for _, pair := range [][2]role{{head, tail}, {headType, tailType}, {headName, tailName}} {
		turned.of[pair[0]], turned.of[pair[1]] = turned.of[pair[1]], turned.of[pair[0]]
	}
	answers := []advice.Answer{turned.stating(advice.If("its columns stand the other way round"))}
	return f.Ask(0, message, append(append(answers, others...), f.columns.stating(asWritten))...)
}

// namingEnds is the answer where only the user knows the columns.
func namingEnds() advice.Answer {
	return advice.If("two columns, by name or number, are the ends").
		Set("columns.head", advice.Open("HEAD")).Set("columns.tail", advice.Open("TAIL"))
}

// namingTriple is namingEnds for a table that also has a relation.
func namingTriple() advice.Answer {
	return advice.If("a third is the relation").Set("columns.head", advice.Open("HEAD")).
		Set("columns.relation", advice.Open("RELATION")).Set("columns.tail", advice.Open("TAIL"))
}

// NamingID is the answer where only the user knows a node table's column of identifiers.
func NamingID() advice.Answer {
	return advice.If("a column, by name or number, holds the identifiers").Set("columns.id", advice.Open("COLUMN"))
}

// askDelimiter is the error of a row whose cells may have been parted at the wrong character.
func (c *columns) askDelimiter(line int, message string) error {
	answer := advice.If("another character parts the columns").Set("delimiter", advice.Open("NAME"))
	names := strings.Join(slices.Sorted(maps.Keys(table.Delimiters)), ", ")
	return c.Ask(line, fmt.Sprintf("%s (it was read as %s; the delimiters are %s)", message, c.Kind, names), answer)
}
