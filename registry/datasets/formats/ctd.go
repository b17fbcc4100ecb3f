package formats

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// The files of the Comparative Toxicogenomics Database are tables whose header is a comment. Each links two kinds
// of thing, and has further identifiers for organisms and for what an association was inferred from.

// ctdKind is a kind of thing. Its prefix makes the identifiers those of CTD's vocabularies and of PubTator.
type ctdKind struct{ column, nodeType, prefix string }

// ctdKinds are in the order in which they are a file's head and tail.
var ctdKinds = []ctdKind{
	{"ChemicalID", "Chemical", "MESH:"}, {"GeneID", "Gene", "Gene:"}, {"DiseaseID", "Disease", ""},
	{"PathwayID", "Pathway", ""}, {"PhenotypeID", "Phenotype", ""}, {"GOTermID", "Term", ""},
}

// ctdHeader gives the plain names of the columns, and the kinds of the ends, or nil if the file has no such header.
func (f *File) ctdHeader(ctx context.Context) (names []string, ends []ctdKind) {
	const mostComments = 100
	announced := false
	_ = f.Lines(ctx, func(number int, line string) error { // the reader meets the error again
		names = headerWords(line)
		found := slices.DeleteFunc(slices.Clone(ctdKinds), func(kind ctdKind) bool {
			return !slices.Contains(names, plain(kind.column))
		})
		isOwn := announced || slices.Contains(names, "directevidence") || slices.Contains(names, "interactionactions")
		announced = slices.Equal(names, []string{"fields"})
		if len(found) >= 2 && (isOwn || f.layout().Format == "ctd") {
			ends = found[:2]
		}
		if ends != nil || number == mostComments {
			return table.Stop
		}
		return nil
	})
	return names, ends
}

func isCTD(ctx context.Context, f *File, _ []string) bool {
	if f.EarlierRules || f.namesEnds() || f.Purpose == NodeList {
		return false
	}
	_, ends := f.ctdHeader(ctx)
	return ends != nil
}

// readCTD reads the file as a table whose ends are known, and whose other columns have only the roles that the spec
// gives them.
func readCTD(ctx context.Context, f *File, visit func(*Edge) error) error {
	names, ends := f.ctdHeader(ctx)
	if ends == nil {
		return f.Problem(0, "has no header of CTD's, which names two of ChemicalID, GeneID, DiseaseID and PathwayID")
	}
	stated := f.Settings.Columns
	defer func() { f.Settings.Columns = stated }()
	c := &f.Settings.Columns
	c.Head, c.Tail = Column{Name: ends[0].column}, Column{Name: ends[1].column}
	others := map[role]*Column{relation: &c.Relation, weight: &c.Weight, label: &c.Label, document: &c.Document}
	for r, column := range others {
		if !f.states(r) {
			*column = Column{Name: noColumn}
		}
	}
	unnamed := cmp.Or(f.Settings.Relation, strings.ToLower(ends[0].nodeType+"-"+ends[1].nodeType))
	prefixes := [2]string{f.ownPrefix(0, ends[0].prefix), f.ownPrefix(1, ends[1].prefix)}
	evidence, inferred := slices.Index(names, "directevidence"), 0
	err := readTable(ctx, f, func(e *Edge) error {
		for i, end := range [...]*Node{&e.Head, &e.Tail} {
			end.Types = ends[i].nodeType
			if !strings.Contains(end.ID, ":") {
				end.ID = prefixes[i] + end.ID
			}
		}
		e.Relation = cmp.Or(e.Relation, unnamed)
		if evidence >= 0 && e.Cell(evidence) == "" {
			inferred++
		}
		return visit(e)
	})
	f.Description = "CTD, as " + f.Description
	if inferred > 0 {
		f.notef("%s", f.Advise(fmt.Sprint("rows without direct evidence, which CTD has inferred: ", inferred),
			advice.If("only curated rows are meant").Set("where.DirectEvidence.not", "")))
	}
	return err
}
