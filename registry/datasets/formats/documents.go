package formats

import (
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// documentNames are the plain names of columns that may say where the ends of a row occur together.
var documentNames = slices.Concat(
	compounds("pmid pmcid doi", "- s"),
	compounds("pubmed doc document paper article abstract publication sentence paragraph passage patient",
		"- id ids no number index idx"),
	compounds("cord sent note report case visit encounter admission", "id ids uid"),
)

func (c *columns) mayNameDocuments(column int) bool {
	return slices.Contains(documentNames, c.name(column))
}

// guessDocuments takes the free columns that are called after documents. Together they name one, as a paper and
// the number of a sentence do. Only all rows of all files can show whether the guess holds.
func (f *File) guessDocuments(c *columns) {
	if f.Purpose <= Split && !c.settled[document] {
		c.guessedDocuments = slices.DeleteFunc(c.free(), func(i int) bool { return !c.mayNameDocuments(i) })
	}
}

// withoutDocument leaves two of three columns such as pmid, term1, term2, which are no triple.
func (c *columns) withoutDocument(three []int) []int {
	stem := func(column int) string { return strings.TrimRight(c.name(column), "12ab") }
	two := slices.DeleteFunc(slices.Clone(three), c.mayNameDocuments)
	if len(two) == 2 && stem(two[0]) == stem(two[1]) {
		return two
	}
	return three
}

// appendDocuments adds the documents that a row names.
func (c *columns) appendDocuments(documents []string, row table.Row) []string {
	name := knownDocument(row.Cell(c.of[document]))
	for _, column := range c.guessedDocuments {
		switch part := knownDocument(row.Cell(column)); {
		case name == "":
			name = part
		case part != "":
			name += "\t" + part
		}
	}
	switch {
	case name == "":
		return documents
	case strings.ContainsAny(name, listSeparators) && documentList.MatchString(name) && !thousands.MatchString(name):
		isSeparator := func(r rune) bool { return strings.ContainsRune(listSeparators, r) }
		return slices.AppendSeq(documents, strings.FieldsFuncSeq(name, isSeparator))
	}
	return append(documents, name)
}

const listSeparators = "|;, "

// documentList matches several identifiers such as 123 or PMID:123. A DOI or a title may hold separators too.
var documentList = regexp.MustCompile(`^[A-Za-z]*:?\d+([|;,] *[A-Za-z]*:?\d+)+$`)

// thousands matches one number as a spreadsheet may write it.
var thousands = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)

// knownDocument is empty for a mark of a missing value, which would make one document of unrelated rows.
func knownDocument(cell string) string {
	if table.IsMark(cell) {
		return ""
	}
	return cell
}
