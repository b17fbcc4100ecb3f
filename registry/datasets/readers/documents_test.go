package readers

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/registry/datasets"
)

// inDocuments writes some pairs, such as "ab bc", for each of 20 documents with nodes of their own.
// In the layout, D stands for the document, and H and T for the ends.
func inDocuments(layout, pairs string) (rows string) {
	for document := range 20 {
		for pair := range strings.FieldsSeq(pairs) {
			fill := strings.NewReplacer("D", fmt.Sprint(100+document),
				"H", fmt.Sprint(pair[:1], document), "T", fmt.Sprint(pair[1:], document))
			rows += fill.Replace(layout) + "\n"
		}
	}
	return rows
}

func documentsIn(d *datasets.Dataset) int {
	if d.Mentions == nil {
		return 0
	}
	return d.Mentions.Documents
}

func TestDocumentsAreFoundOnlyWhereTheRowsProveThem(t *testing.T) {
	const header, clique = "head,tail,pmid\n", "ab ac bc"
	table := func(pairs string) string { return header + inDocuments("H,T,D", pairs) }
	for _, c := range []struct {
		name, rows string
		want       int
	}{
		{"cliques", table(clique), 20},
		{"both ways, with self-loops", table("ab ba ac ca bc cb aa"), 20},
		{"two sides", table("ax ay bx by"), 20},
		{"no pairs within one type", table("ab ax ay bx by"), 20},
		{"single pairs", table("ab"), 0},
		{"one node's partners", table("ab ac ad"), 0},
		{"chains", table("ab bc cd"), 0},
		{"rings", table("ab bc cd de ea"), 0},
		{"too few", header + "a,b,7\na,c,7\nb,c,7\n", 0},
		{"cliques among more that are none", table(clique) + inDocuments("H,T,9D", "pq qr rs st"), 0},
		{"cliques among single pairs", table(clique) + inDocuments("H,T,8D\nH,Tx,9D", "pq"), 60},
		{"missing values", table(clique) + inDocuments("H,T,NA", "pq rs tu vw"), 100},
		{"pandas' missing values", table(clique) + inDocuments("H,T,<NA>", "pq rs tu vw"), 100},
		{"a database's missing values", table(clique) + inDocuments(`H,T,\N`, "pq rs tu vw"), 100},
		{"several relations", "head,relation,tail,Doc ID\n" +
			inDocuments("H,r,T,D", "ab ac") + inDocuments("H,s,T,D", "bc"), 20},
		{"sentences", "head,tail,pmid,sentence\n" +
			inDocuments("H,T,D,7", clique) + inDocuments("H,T,D,8", "cd ce de"), 40},
		{"in front", "pmid,term1,term2\n" + inDocuments("D,H,T", clique), 20},
		{"called as nodes are", "paper,gene_a,gene_b\n" + inDocuments("D,H,T", clique), 20},
		{"lists", "head,tail,pmids\n" + inDocuments("H,T,D|9D", clique) + inDocuments("H,T,9D", "ad bd cd"), 40},
		{"no lists", "head,tail,doi\n" + inDocuments("H,T,10.1002/D;2-X", clique), 20},
		{"thousands", header + inDocuments(`H,T,"12,345,D"`, clique), 20},
		{"beside remarks", "head,tail,pmid,note\n" + inDocuments("H,T,D,on H and T", clique), 20},
		{"an end", "pmid,gene\n" + inDocuments("H,T", "ax ay bx by"), 0},
	} {
		d := load(t, "g", files{"g": c.rows})
		expect(t, c.name, documentsIn(d), c.want)
		if c.want == 0 {
			without := load(t, "{edges: g, columns: {document: none}}", files{"g": c.rows})
			expect(t, c.name+": stored as without the column", maps.Equal(stored(t, d), stored(t, without)), true)
		}
	}
	expectNote(t, load(t, "g", files{"g": table(clique)}), `co-occurrences in the documents of "pmid"`)
	expectNote(t, load(t, "g", files{"g": table("ab")}), `not used, as the data does not show co-occurrences`)
	expect(t, "named", documentsIn(load(t, "{edges: g, columns: {document: 3}}", files{"g": table("ab")})), 20)
	expect(t, "left out", documentsIn(load(t, "{edges: g, columns: {document: none}}", files{"g": table(clique)})), 0)
	expect(t, "spread over given splits",
		documentsIn(load(t, "{train: a, test: b}", files{"a": table("ab ac"), "b": table("bc")})), 20)
	refused(t, "{edges: g, columns: {document: pmdi}}", files{"g": table(clique)}, "g:1: columns.document", `"pmid"`)
}

func TestTablesOfCooccurrencesAgreeWithPubTator(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var documents, rows, totals []string
	papers := map[string][]string{}
	for paper := 100; paper < 400; paper++ {
		genes := random.Perm(60)[:2+random.IntN(4)]
		slices.Sort(genes)
		documents = append(documents, fmt.Sprint(paper))
		for i, gene := range genes {
			documents[len(documents)-1] += fmt.Sprint(" g", gene)
			for _, other := range genes[:i] {
				pair := fmt.Sprintf("g%d,g%d", other, gene)
				rows = append(rows, fmt.Sprintf("%s,%d\n", pair, paper))
				papers[pair] = append(papers[pair], fmt.Sprint(paper))
			}
		}
	}
	for _, pair := range slices.Sorted(maps.Keys(papers)) {
		totals = append(totals, fmt.Sprintf("%s,%d,%s\n", pair, len(papers[pair]), strings.Join(papers[pair], "; ")))
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	want := load(t, "g", files{"g": annotated(documents...)})
	expect(t, "a row for each mention",
		mentionsIn(load(t, "g", files{"g": "head,tail,pmid\n" + strings.Join(rows, "")})), mentionsIn(want))
	d := load(t, "g", files{"g": "head,tail,count,pmids\n" + strings.Join(totals, "")})
	expect(t, "a row for each edge", mentionsIn(d), mentionsIn(want))
	expect(t, "its weights", edgesOf(d), edgesOf(want))
	expect(t, "they add up, and no row is a repeat", fmt.Sprint(d.Mentions.Sum, d.Summary.Duplicates), "true 0")
}

func TestWeightsThatCountNoDocumentsStay(t *testing.T) {
	d := load(t, "{edges: g, columns: {document: pmids}}", files{"g": "head,tail,score,pmids\na,b,2,7|8\nb,c,5,8\n"})
	expect(t, "mentions", mentionsIn(d), "a -link- b =2#0 =2#1; b -link- c =5#1")
}

// A graph is complete multipartite exactly if no edge has a third node that is a neighbour of neither end.
func TestCompletenessOfAllGraphsOfSixNodes(t *testing.T) {
	const n = 6
	var g documentGraph
	for set := 1; set < 1<<(n*(n-1)/2); set++ {
		var linked [n][n]bool
		var pairs []uint64
		bit := 1
		for a := range uint64(n) {
			for b := range a {
				if set&bit != 0 {
					linked[a][b], linked[b][a] = true, true
					pairs = append(pairs, a<<32|b)
				}
				bit *= 2
			}
		}
		want := true
		for _, pair := range pairs {
			for _, neighbours := range linked {
				if slices.Contains(neighbours[:], true) && !neighbours[pair>>32] && !neighbours[uint32(pair)] {
					want = false
				}
			}
		}
		g.set(pairs)
		if g.isComplete() != want {
			t.Fatalf("%x: complete is not %v", pairs, want)
		}
	}
}
