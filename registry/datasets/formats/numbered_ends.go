package formats

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// NumberedEnd is a column of bare numbers that is called after a kind of node, such as drug_id.
type NumberedEnd struct {
	*File
	// End is 0 for the head, and 1 for the tail.
	End int
}

// NumberedEnds lists such columns of a table that was read.
func (f *File) NumberedEnds() (ends []NumberedEnd) {
	c := f.columns
	if c == nil || f.Identifiers == sharedIDs {
		return nil
	}
	for end, t := range f.translations() {
		isPlainTarget := c.kind(t.role) == "target" && c.kind(bothEnds[1-end]) == ""
		isAsWritten := t.prefix == "" && t.mappings == nil
		if c.kind(t.role) != "" && !isPlainTarget && isAsWritten && c.rows.column(c.of[t.role]).mostly(isInteger) {
			ends = append(ends, NumberedEnd{f, end})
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
