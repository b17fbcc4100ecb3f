package formats

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/linklab/linklab/registry/datasets/table"
)

// predicationColumns are those of SemMedDB's table PREDICATION. Older dumps lack the last three.
var predicationColumns = strings.Fields(`PREDICATION_ID SENTENCE_ID PMID PREDICATE
	SUBJECT_CUI SUBJECT_NAME SUBJECT_SEMTYPE SUBJECT_NOVELTY OBJECT_CUI OBJECT_NAME OBJECT_SEMTYPE OBJECT_NOVELTY
	FACT_VALUE MOD_SCALE MOD_VALUE`)

// Positions in predicationColumns, and within the columns of an argument.
const (
	predicateAt, subjectAt, objectAt, predicationWidth = 3, 4, 8, 12
	cuiAt, nameAt, semtypeAt, noveltyAt                = 0, 1, 2, 3
)

var predicationStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^("?\d+"? *[,;\t] *){3}"?[A-Za-z_]+"? *[,;\t] *"?C?\d+[|",;\t]`)
})

func isSemMedDB(_ context.Context, _ *File, lines []string) bool {
	return isDump(lines) || slices.ContainsFunc(lines[:min(len(lines), mostTitles)], func(line string) bool {
		words := headerWords(line)
		return isPredicationHeader(words) || len(words) >= predicationWidth && predicationStart().MatchString(line)
	})
}

func isPredicationHeader(names []string) bool {
	return slices.Contains(names, "subjectcui") && slices.Contains(names, "predicate") &&
		slices.Contains(names, "objectcui")
}

// readSemMedDB gives each mention of a predication the weight 1.
func readSemMedDB(ctx context.Context, f *File, visit func(*Edge) error) error {
	rows, err := f.predicationRows(ctx)
	if err != nil {
		return err
	}
	f.Description = "SemMedDB predications, weighted by their number of mentions"
	f.Header = predicationColumns
	f.Counted = true
	var at [predicationWidth]int
	for i := range at {
		at[i] = i
	}
	e, intact, corrupt, firstCorrupt, generic := newEdge(), 0, 0, 0, 0
	err = rows(ctx, func(row table.Row) error {
		if intact == 0 && f.takePredicationHeader(row, &at) {
			corrupt, firstCorrupt = 0, 0 // those were titles
			return nil
		}
		e.Row, e.Relation = row, row.Cell(at[predicateAt])
		e.Head, e.Tail = f.argument(row, at[subjectAt:]), f.argument(row, at[objectAt:])
		if e.Relation == "" || e.Head.ID == "" || e.Tail.ID == "" || len(row.Cells) <= slices.Max(at[:]) ||
			row.Width() > len(f.Header) {
			corrupt, firstCorrupt = corrupt+1, cmp.Or(firstCorrupt, row.Line)
			return nil
		}
		intact++
		if f.DropGeneric && (isGeneric(row, at[subjectAt:]) || isGeneric(row, at[objectAt:])) {
			generic++
			return nil
		}
		return visit(e)
	})
	if err == nil && corrupt > intact {
		return f.Problem(firstCorrupt,
			"is not a SemMedDB predication, nor are most rows: they need 12 or 15 columns, with CUIs in the 5th and the 9th")
	}
	if corrupt > 0 {
		f.notef("corrupt rows left out, the first on line %d: %d", firstCorrupt, corrupt)
	}
	f.noteCount(generic, "mentions of generic concepts left out")
	return err
}

func (f *File) takePredicationHeader(row table.Row, at *[predicationWidth]int) bool {
	var names []string
	for _, cell := range row.Cells {
		names = append(names, plain(cell))
	}
	if !isPredicationHeader(names) {
		return false
	}
	for i := range at {
		at[i] = slices.Index(names, plain(predicationColumns[i]))
	}
	f.Header = slices.Clone(row.Cells)
	return true
}

// argument reads a subject or an object. Of a list, such as a CUI and its genes, the first stands.
// The identifier is empty if the row is corrupt.
func (f *File) argument(row table.Row, at []int) Node {
	ids := row.Cell(at[cuiAt])
	isShifted := !isBoolean(cmp.Or(row.Cell(at[noveltyAt]), "1")) // as after a name with a stray quote
	if isShifted || strings.ContainsFunc(ids, func(r rune) bool { return (r < '0' || r > '9') && r != 'C' && r != '|' }) {
		return Node{}
	}
	name := row.Cell(at[nameAt])
	for strings.HasPrefix(ids, "|") && !f.EarlierRules { // a gene without a CUI
		ids = ids[1:]
		if _, rest, found := strings.Cut(name, "|"); found {
			name = rest
		}
	}
	id, _, isList := strings.Cut(ids, "|")
	if isList {
		name, _, _ = strings.Cut(name, "|")
	}
	return Node{ID: id, Name: name, Types: row.Cell(at[semtypeAt])}
}

func isGeneric(row table.Row, at []int) bool { return booleanClass(row.Cell(at[noveltyAt])) == False }

type rowSource func(context.Context, func(table.Row) error) error

func (f *File) predicationRows(ctx context.Context) (rowSource, error) {
	lines, err := f.FirstLines(ctx)
	if err != nil || isDump(lines) {
		return f.dumpRows, err
	}
	t, err := table.Text(ctx, f.File, table.Dialect{
		Delimiter: table.Delimiters[f.layout().Delimiter], Quoting: table.Backslashed,
	})
	if err != nil {
		return nil, err
	}
	return t.Rows, nil
}
