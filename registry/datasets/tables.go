package datasets

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// PlainCategory is the same for the spellings of one category, such as GPCR and gpcr.
func PlainCategory(label string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(label)), ".")
}

// TableSummary says what was read of a table of attributes or of similarities.
type TableSummary struct {
	Name string `json:"name"`
	// Kind is "attributes" or "similarities".
	Kind string `json:"kind"`
	// Rows is the number of nodes that the table has. A similarity has as many columns.
	Rows    int `json:"rows"`
	Columns int `json:"columns"`
	// Missing counts the values that the files leave open.
	Missing int `json:"missing"`
	// Unmatched counts the identifiers that are no node, and were left out.
	Unmatched int `json:"unmatched"`
	// Coverage has an entry for each type of which a node has a row.
	Coverage []Coverage `json:"coverage"`
	Files    []File     `json:"files"`
	Notes    []string   `json:"notes,omitempty"`
	Layouts  []string   `json:"layouts,omitempty"`
}

// Coverage says how many of a type's nodes have a row in a table.
type Coverage struct {
	Type    string `json:"type"`
	Covered int    `json:"covered"`
	Nodes   int    `json:"nodes"`
}

// At is the summary of the same bytes at other paths, as [Summary.At] gives it.
func (t TableSummary) At(present []File) TableSummary {
	moved := Summary{Files: t.Files, Notes: t.Notes, Layouts: t.Layouts}.At(present)
	t.Files, t.Notes, t.Layouts = moved.Files, moved.Notes, moved.Layouts
	return t
}

// AddTable lists a table, and adds its files and notes to the dataset's summary.
func (d *Dataset) AddTable(t TableSummary) {
	d.Tables = append(slices.Clip(d.Tables), t)
	s := &d.Summary
	isListed := func(file File) bool { return slices.Contains(s.Files, file) } // as a table's that adds nodes
	s.Files = append(slices.Clip(s.Files), slices.DeleteFunc(slices.Clone(t.Files), isListed)...)
	s.Notes = append(slices.Clip(s.Notes), t.Notes...)
	s.Layouts = append(slices.Clip(s.Layouts), t.Layouts...)
}
