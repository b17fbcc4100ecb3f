package formats

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/table"
)

// The UMLS's files end each field with "|", and have no header and no quoting.

var mrrelColumns = strings.Fields("CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF")

const mrstyFields = 6

// hasFields reports whether a line has so many fields, each ended by "|".
func hasFields(line string, fields int) bool {
	return strings.Count(line, "|") == fields && strings.HasSuffix(strings.TrimSpace(line), "|")
}

func isMRREL(_ context.Context, _ *File, lines []string) bool {
	return hasFields(lines[0], len(mrrelColumns)) && lines[0][0] == 'C'
}

func isMRSTY(_ context.Context, _ *File, lines []string) bool {
	return hasFields(lines[0], mrstyFields) && lines[0][0] == 'C' && strings.Contains(lines[0], "|T")
}

func isSRSTR(_ context.Context, f *File, lines []string) bool {
	line := strings.TrimSpace(lines[0])
	status := line[strings.LastIndexByte(strings.TrimSuffix(line, "|"), '|')+1:]
	return hasFields(line, 4) && slices.Contains([]string{"D|", "DNI|", "B|"}, status) ||
		hasFields(line, 3) && f.Purpose == TypePairs
}

// umlsRows visits the rows of a file, which must have some fields, and a value in the required ones.
func umlsRows(ctx context.Context, file table.File, fields int, required []int, visit func(table.Row) error) error {
	t, err := table.Text(ctx, file, table.Dialect{Delimiter: '|', Quoting: table.Unquoted})
	if err != nil {
		return err
	}
	return t.Rows(ctx, func(row table.Row) error {
		if len(row.Cells) < fields || slices.ContainsFunc(required, func(i int) bool { return row.Cells[i] == "" }) {
			return file.Problem(row.Line, "is not a whole row of %d fields that each end with |; complete or delete it", fields)
		}
		return visit(row)
	})
}

// readMRREL reads CUI2 RELA CUI1, with REL where RELA is empty.
func readMRREL(ctx context.Context, f *File, visit func(*Edge) error) error {
	const cui1, rel, cui2, rela, suppress = 0, 3, 4, 7, 14
	f.Description, f.Header = "UMLS relations, read as CUI2 RELA CUI1", mrrelColumns
	e, suppressed, loops := newEdge(), 0, 0
	err := umlsRows(ctx, f.File, len(mrrelColumns), []int{cui1, rel, cui2}, func(row table.Row) error {
		switch cells := row.Cells; {
		case cmp.Or(cells[suppress], "N") != "N":
			suppressed++
		case cells[cui1] == cells[cui2]:
			loops++
		default:
			e.Row, e.Head.ID, e.Relation, e.Tail.ID = row, cells[cui2], cmp.Or(cells[rela], cells[rel]), cells[cui1]
			return visit(e)
		}
		return nil
	})
	f.noteCount(suppressed, "suppressed or obsolete rows left out")
	f.noteCount(loops, "rows within one concept left out")
	return err
}

func readMRSTY(ctx context.Context, f *File, visit func(Node) error) error {
	const cui, name = 0, 3
	f.Description = "UMLS semantic types"
	return umlsRows(ctx, f.File, mrstyFields, []int{cui, name}, func(row table.Row) error {
		return visit(Node{ID: row.Cells[cui], Types: row.Cells[name]})
	})
}

func accompanySRSTR(f *File) { f.adopt(definitionsCompanion, "SRDEF") }

// readSRSTR reads the Semantic Network: as a graph its stated links, and as type pairs all that are inherited.
func readSRSTR(ctx context.Context, f *File, visit func(*Edge) error) error {
	const first, name, second, status = 0, 1, 2, 3
	f.Description = "the UMLS Semantic Network"
	abbreviations, inverses, err := f.definitions(ctx)
	if err != nil {
		return err
	}
	links, children := map[[3]string]string{}, map[string][]string{}
	err = umlsRows(ctx, f.File, status, []int{first, name}, func(row table.Row) error {
		if cells := row.Cells; cells[second] != "" {
			links[[3]string(cells)] = row.Cell(status)
			if cells[name] == "isa" && row.Cell(status) != "" {
				children[cells[second]] = append(children[cells[second]], cells[first])
			}
		}
		return nil
	})
	if err == nil && f.Purpose == TypePairs {
		links, err = f.inherit(links, children)
		for link, status := range maps.Clone(links) {
			if mirror := [3]string{link[second], link[name], link[first]}; inverses[link[name]] == link[name] && status != "B" {
				links[mirror] = status
			}
		}
	}
	e := newEdge()
	byNames := func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }
	for _, link := range slices.SortedFunc(maps.Keys(links), byNames) {
		if err == nil && links[link] != "B" {
			e.Head = Node{ID: link[first], Name: abbreviations[link[first]]}
			e.Relation = link[name]
			e.Tail = Node{ID: link[second], Name: abbreviations[link[second]]}
			err = visit(e)
		}
	}
	return err
}

// inherit passes each link that is defined (D) or blocked (B) down to the descendants of both its types.
func (f *File) inherit(links map[[3]string]string, children map[string][]string) (map[[3]string]string, error) {
	const most = 2_000_000
	all, work := maps.Clone(links), 0
	for link, status := range links {
		if status != "D" && status != "B" || link[1] == "isa" {
			continue
		}
		heads, tails := family(link[0], children), family(link[2], children)
		work += len(heads) * len(tails)
		if work > most {
			return nil,
				f.Problem(0, "has more inherited links than the limit of %d; give them as a table of type, relation, type", most)
		}
		for _, head := range heads {
			for _, tail := range tails {
				if inherited := [3]string{head, link[1], tail}; all[inherited] != "B" {
					all[inherited] = status
				}
			}
		}
	}
	return all, nil
}

// family is a type and its descendants.
func family(root string, children map[string][]string) []string {
	members, seen := []string{root}, map[string]bool{root: true}
	for i := 0; i < len(members); i++ {
		for _, child := range children[members[i]] {
			if !seen[child] {
				members = append(members, child)
				seen[child] = true
			}
		}
	}
	return members
}

// definitions gives the types the short names that SemMedDB uses, and the relations their inverses, if SRDEF is at
// hand.
func (f *File) definitions(ctx context.Context) (short, inverses map[string]string, _ error) {
	const name, abbreviation, inverse = 2, 8, 9
	short, inverses = map[string]string{}, map[string]string{}
	file, found := f.Companions[definitionsCompanion]
	if !found {
		return short, inverses, nil
	}
	return short, inverses, umlsRows(ctx, file, inverse+1, nil, func(row table.Row) error {
		short[row.Cells[name]], inverses[row.Cells[name]] = row.Cells[abbreviation], row.Cells[inverse]
		return nil
	})
}
