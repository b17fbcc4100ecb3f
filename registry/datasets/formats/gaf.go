package formats

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// gafColumns are those of the Gene Ontology's annotation files. Version 1.0 lacks the last two.
var gafColumns = strings.Fields(`DB DB_Object_ID DB_Object_Symbol Qualifier GO_ID DB_Reference Evidence_Code With_From
	Aspect DB_Object_Name DB_Object_Synonym DB_Object_Type Taxon Date Assigned_By Annotation_Extension
	Gene_Product_Form_ID`)

// Positions in gafColumns.
const gafDB, gafID, gafSymbol, gafQualifier, gafTerm, gafAspect, gafDate = 0, 1, 2, 3, 4, 8, 13

// aspect is a branch of the ontology: the type of its terms, and the relation of a row that has no qualifier, as
// most have not before version 2.2.
type aspect struct{ termType, relation string }

var aspects = map[string]aspect{
	"F": {"MolecularFunction", "enables"}, "P": {"BiologicalProcess", "involved_in"},
	"C": {"CellularComponent", "located_in"},
}

func isGAFComment(cells []string) bool { return strings.HasPrefix(cells[0], "!") }

func isAnnotation(cells []string) bool {
	return len(cells) > gafDate && cells[gafDB] != "" && cells[gafID] != "" &&
		strings.HasPrefix(cells[gafTerm], "GO:") && aspects[cells[gafAspect]] != aspect{}
}

func isGAF(_ context.Context, f *File, lines []string) bool {
	rows := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return strings.HasPrefix(strings.TrimPrefix(line, `"`), "!")
	})
	isVersion := func(line string) bool { return strings.Contains(line, "!gaf-version") }
	return slices.ContainsFunc(lines, isVersion) || !f.namesEnds() && rowShape(isAnnotation).starts(rows)
}

// readGAF links each gene product to its terms, at the date of the annotation.
func readGAF(ctx context.Context, f *File, visit func(*Edge) error) error {
	f.Description, f.Header = "GO annotations: gene product, qualifier and term", gafColumns
	timeColumn, _ := f.columnFor(when)
	e, denied, hasPrefix := newEdge(), 0, f.ownPrefix(0, ":") != ""
	e.Dated = true
	const sentence = "is no GO annotation, which has 15 or 17 columns, with a term in the 5th and F, P or C in the 9th"
	err := f.shapedRows(ctx, isAnnotation, isGAFComment, sentence, func(row table.Row) (err error) {
		e.Row = row
		e.Head = Node{ID: row.Cells[gafID], Name: row.Cells[gafSymbol], Types: "GeneProduct"}
		if hasPrefix {
			e.Head.ID = row.Cells[gafDB] + ":" + e.Head.ID
		}
		branch := aspects[row.Cells[gafAspect]]
		e.Tail = Node{ID: row.Cells[gafTerm], Types: branch.termType}
		qualifier, isDenied := splitQualifier(row.Cells[gafQualifier])
		e.Relation = cmp.Or(f.Settings.Relation, qualifier, branch.relation)
		if isDenied {
			e.Relation = negation + e.Relation
			denied++
		}
		if timeColumn.Name != noColumn {
			dates := timeParser{dated: true, layout: "20060102"}
			e.Time, err = dates.read(row.Cells[gafDate])
		}
		if err != nil {
			return f.Problem(row.Line, "%v", err)
		}
		return visit(e)
	})
	f.noteCount(denied, "rows with the qualifier NOT, whose relation starts with "+negation)
	return err
}

// splitQualifier parts a cell such as NOT|enables.
func splitQualifier(cell string) (relation string, isDenied bool) {
	for word := range strings.SplitSeq(cell, "|") {
		if word = strings.TrimSpace(word); strings.EqualFold(word, "NOT") {
			isDenied = true
		} else {
			relation = cmp.Or(relation, word)
		}
	}
	return relation, isDenied
}
