package formats

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// PubTator3's table of relations has rows such as 123, treat, Chemical|MESH:D1, Disease|MESH:D2.

var pubTatorRelationColumns = []string{"PMID", "Type", "1st", "2nd"}

// undirectedRelations are those whose ends may come in either order.
var undirectedRelations = strings.Fields(
	"associate compare cotreat drug_interact interact negative_correlate positive_correlate")

func isPubTatorRelation(cells []string) bool {
	isEntity := func(cell string) bool {
		kind, _, found := strings.Cut(cell, "|")
		return found && isConceptType(kind)
	}
	return table.Row{Cells: cells}.Width() == len(pubTatorRelationColumns) && cells[1] != "" &&
		isEntity(cells[2]) && isEntity(cells[3])
}

func isPubTatorRelations(_ context.Context, f *File, lines []string) bool {
	return !f.EarlierRules && !f.namesEnds() && rowShape(isPubTatorRelation).starts(lines)
}

// readPubTatorRelations gives each article that states a relation the weight 1.
func readPubTatorRelations(ctx context.Context, f *File, visit func(*Edge) error) error {
	f.Description, f.Header = "PubTator3 relations, weighted by their number of articles", pubTatorRelationColumns
	f.Counted = true
	column, _ := f.columnFor(document)
	if column == (Column{}) && f.Purpose <= Split {
		f.GuessedDocuments = `"PMID"`
	}
	e, unnamed := newEdge(), 0
	const sentence = "is no relation of PubTator3, such as 123, treat, Chemical|MESH:D1, Disease|MESH:D2"
	err := f.shapedRows(ctx, isPubTatorRelation, nil, sentence, func(row table.Row) error {
		e.Row, e.Relation = row, row.Cells[1]
		e.Documents = nil
		if column.Name != noColumn && knownDocument(row.Cells[0]) != "" {
			e.Documents = row.Cells[:1]
		}
		var headIDs, tailIDs string
		e.Head.Types, headIDs, _ = strings.Cut(row.Cells[2], "|")
		e.Tail.Types, tailIDs, _ = strings.Cut(row.Cells[3], "|")
		// Between two types the file has one order, which is kept.
		if e.Head.Types == e.Tail.Types && slices.Contains(undirectedRelations, e.Relation) &&
			!slices.Contains(f.Symmetric, e.Relation) {
			f.Symmetric = append(f.Symmetric, strings.Clone(e.Relation))
		}
		heads, tails := f.conceptIDs(e.Head.Types, headIDs), f.conceptIDs(e.Tail.Types, tailIDs)
		if len(heads) == 0 || len(tails) == 0 {
			unnamed++
		}
		if len(heads)+len(tails) > maxConcepts {
			return f.Problem(row.Line, "has more concepts than the limit of %d; leave it out", maxConcepts)
		}
		for _, e.Head.ID = range heads {
			for _, e.Tail.ID = range tails {
				if err := visit(e); err != nil {
					return err
				}
			}
		}
		return nil
	})
	f.noteCount(unnamed, "relations without an identifier left out")
	return err
}
