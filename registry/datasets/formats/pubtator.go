package formats

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

// maxConcepts is the most concepts of one document, each pair of which is an edge.
const maxConcepts = 2000

var (
	conceptTypes = []string{"Gene", "Disease", "Chemical", "Species", "CellLine"}
	// The identifier of a variant holds the characters that part the identifiers of other types.
	variantTypes = []string{
		"Mutation", "DNAMutation", "ProteinMutation", "SNP", "Variant", "SequenceVariant", "DNAAcidChange",
		"ProteinAcidChange",
	}
)

func isConceptType(name string) bool {
	return slices.Contains(conceptTypes, name) || slices.Contains(variantTypes, name)
}

// isPassage reports whether a line is a title or an abstract: "PMID|t|text".
func isPassage(line string) bool {
	parts := strings.SplitN(line, "|", 3)
	return len(parts) == 3 && (parts[1] == "t" || parts[1] == "a") && isInteger(parts[0])
}

func isPubTator(_ context.Context, _ *File, lines []string) bool {
	cells := strings.Split(lines[0], "\t")
	return isPassage(lines[0]) && strings.Contains(lines[0], "|t|") ||
		len(cells) == 5 && isInteger(cells[0]) && isConceptType(cells[1])
}

// corpus holds which documents mention which concepts.
type corpus struct {
	file           *File
	documents, ids *intern.Table
	concepts       []Node
	mentions       []uint64 // a document and a concept each
}

// readPubTator links the concepts that a document mentions together, once for each document.
func readPubTator(ctx context.Context, f *File, visit func(*Edge) error) error {
	f.Description = "PubTator annotations: concepts that share a document, weighted by the number of such documents"
	f.Counted = true
	c := corpus{file: f, documents: intern.New(), ids: intern.New()}
	unnamed, relations := 0, 0
	err := f.Lines(ctx, func(number int, line string) error {
		line = strings.TrimSpace(line)
		if line == "" || isPassage(line) {
			return nil
		}
		var found bool
		switch cells := strings.Split(line, "\t"); {
		case len(cells) >= 5 && isInteger(cells[1]): // PMID, start, end, text, type, id
			found = c.add(cells[0], cells[4], append(cells, "")[5], cells[3])
		case len(cells) >= 3 && isConceptType(cells[1]): // PMID, type, id, mentions, resource
			name, _, _ := strings.Cut(append(cells, "")[3], "|")
			found = c.add(cells[0], cells[1], cells[2], name)
		case len(cells) >= 3 && !isInteger(cells[1]):
			relations++
			return nil
		default:
			return f.Problem(number,
				"is no title, abstract, mention or relation; a mention is PMID, start, end, text, type and id, separated by tabs")
		}
		if !found {
			unnamed++
		}
		return nil
	})
	if err != nil {
		return err
	}
	f.noteCount(unnamed, "mentions without an identifier left out")
	f.noteCount(relations, "relation lines not used")
	return c.pairs(ctx, visit)
}

// add notes a mention, and reports whether it has an identifier.
func (c *corpus) add(document, kind, ids, name string) (found bool) {
	for _, id := range c.file.conceptIDs(kind, ids) {
		number := c.ids.Add(id)
		if int(number) == len(c.concepts) {
			c.concepts = append(c.concepts, Node{ID: c.ids.Text(number)})
		}
		concept := &c.concepts[number]
		if name != "" && (concept.Name == "" || name < concept.Name) {
			concept.Name = strings.Clone(name)
		}
		if !strings.Contains(concept.Types, "|"+kind+"|") {
			concept.Types += "|" + kind + "|"
		}
		c.mentions = append(c.mentions, uint64(c.documents.Add(document))<<32|uint64(number))
		found = true
	}
	return found
}

// conceptIDs makes identifiers that are unique across types: MESH:D003924, Gene:1017, Species:9606.
func (f *File) conceptIDs(kind, field string) (ids []string) {
	parts := []string{field}
	if !slices.Contains(variantTypes, kind) {
		parts = strings.FieldsFunc(field, func(r rune) bool { return r == ';' || r == ',' || r == '|' })
	} else if !f.EarlierRules {
		parts[0] = variantID(field)
	}
	for _, id := range parts {
		id, _, _ = strings.Cut(strings.TrimSpace(id), "(Tax:")
		switch {
		case id == "" || id == "-" || id == "-1" || id == "None":
		case isInteger(id):
			ids = append(ids, kind+":"+id)
		case isNumber(id): // a tagger's score
		case (id[0] == 'C' || id[0] == 'D') && isInteger(id[1:]):
			ids = append(ids, "MESH:"+id)
		default:
			ids = append(ids, id)
		}
	}
	return ids
}

// variantID keeps of tmVar's parts those that say which variant it is, as PubTator3's table of relations has them.
// VariantGroup only counts within a document.
func variantID(field string) string {
	parts := strings.Split(field, ";")
	with := func(key string) []string {
		return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return !strings.HasPrefix(part, key) })
	}
	names := slices.Concat(with("RS#:"), with("HGVS:"))
	if len(with("HGVS:")) > 0 || len(names) > 0 && len(with("tmVar:")) > 0 {
		return strings.Join(append(names, with("CorrespondingGene:")...), ";")
	}
	isCounter := func(part string) bool { return strings.HasPrefix(part, "VariantGroup:") }
	return strings.Join(slices.DeleteFunc(parts, isCounter), ";")
}

func (c *corpus) pairs(ctx context.Context, visit func(*Edge) error) error {
	f := c.file
	slices.Sort(c.mentions)
	mentions, e := slices.Compact(c.mentions), newEdge()
	column, _ := f.columnFor(document)
	for from, to := 0, 0; from < len(mentions) && ctx.Err() == nil; from = to {
		document := mentions[from] >> 32
		for to < len(mentions) && mentions[to]>>32 == document {
			to++
		}
		if to-from > maxConcepts {
			return f.Problem(0, "the document %s has more concepts than the limit of %d; leave it out",
				c.documents.Text(int32(document)), maxConcepts)
		}
		if column.Name != noColumn {
			e.Documents = append(e.Documents[:0], c.documents.Text(int32(document)))
		}
		for i := from; i < to; i++ {
			for _, other := range mentions[i+1 : to] {
				e.Head, e.Tail = c.concepts[int32(mentions[i])], c.concepts[int32(other)]
				if e.Head.ID > e.Tail.ID {
					e.Head, e.Tail = e.Tail, e.Head
				}
				if err := visit(e); err != nil {
					return err
				}
			}
		}
	}
	return ctx.Err()
}
