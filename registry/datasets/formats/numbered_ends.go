package formats

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// NumberedEnd is a column of bare numbers.
type NumberedEnd struct {
	*File
	// End is 0 for the head, and 1 for the tail.
	End int
	// Relation, unless it is empty, is that of the rows in question.
	Relation string
	// Mixed says that the file has other relations too, which a prefix would not tell apart.
	Mixed bool
}

// NumberedEnds lists those of a table that are called after a kind of node, such as drug_id.
func (f *File) NumberedEnds() (ends []NumberedEnd) {
	c := f.columns
	if c == nil || f.Identifiers == sharedIDs {
		return nil
	}
	for end, t := range f.translations() {
		isPlainTarget := c.kind(t.role) == "target" && c.kind(bothEnds[1-end]) == ""
		isAsWritten := t.prefix == "" && t.mappings == nil
		if c.kind(t.role) != "" && !isPlainTarget && isAsWritten && c.rows.column(c.of[t.role]).mostly(isInteger) {
			ends = append(ends, NumberedEnd{File: f, End: end})
		}
	}
	return ends
}

func (n NumberedEnd) kind() string  { return n.columns.kind(bothEnds[n.End]) }
func (n NumberedEnd) title() string { return n.columns.title(n.columns.of[bothEnds[n.End]]) }

// IsOtherKind reports whether two columns cannot hold the same nodes.
func (n NumberedEnd) IsOtherKind(other NumberedEnd) bool { return areTwoKinds(n.kind(), other.kind()) }

// AskShared doubts a number that the column shares with one of another kind in another file.
func (n NumberedEnd) AskShared(id string, other NumberedEnd) error {
	message := fmt.Sprintf("the identifier %.60q would be one node, but it stands in %s here and in %s of %s; "+
		"give one of the kinds a prefix, in every file that has it", id, n.title(), other.title(), filepath.Base(other.Path))
	return n.Ask(0, message,
		advice.If("each kind has its own numbers").Set("prefix."+bothEnds[n.End].String(), n.kind()+"::"), oneNode())
}

// MayMergeNumbers reports whether the file is a table, and the spec leaves open that its numbers name several nodes.
func (f *File) MayMergeNumbers() bool { return f.columns != nil && f.Identifiers != sharedIDs }

// IsSameKind reports whether the headers say that two columns hold the same nodes.
func (n NumberedEnd) IsSameKind(other NumberedEnd) bool {
	return isOneKind(n.kind(), other.kind()) && n.kind() != "target"
}

func (n NumberedEnd) String() string {
	if n.Relation == "" {
		return n.title()
	}
	return fmt.Sprintf("%s (relation %.60q)", n.title(), n.Relation)
}

// AskBare doubts a number that the column shares with another, where nothing says what either holds.
func (n NumberedEnd) AskBare(number int64, other NumberedEnd) error {
	place := other.String()
	if other.File != n.File {
		place += " of " + filepath.Base(other.Path)
	}
	message := fmt.Sprintf("the identifier %d would be one node, but it stands in %s and in %s, "+
		"and the rows do not show that these are numbered alike", number, place, n)
	switch {
	case n.Relation == "":
		return n.Ask(0, message, n.prefixing(), oneNode())
	case n.Mixed:
		return n.Ask(0, message+"; if they are not, write the kinds before the numbers, as in drug::3, "+
			"or add the columns head_type and tail_type", oneNode())
	}
	answer := advice.If("its numbers are of a kind that gets this prefix in every file")
	if other.File == n.File {
		answer = answer.Set("prefix.head", advice.Open("HEAD_KIND::"))
	}
	return n.Ask(0, message, answer.Set("prefix."+bothEnds[n.End].String(), advice.Open("KIND::")), oneNode())
}
