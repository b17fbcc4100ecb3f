package readers

import (
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/linklab/linklab/registry/datasets"
)

// answering is a case about one file of edges.
func answering(content, condition, want string, open ...string) adviceCase {
	return adviceCase{condition: condition, dataset: "g", files: files{"g": content}, want: want, open: open}
}

func (c adviceCase) in(dataset string, more files) adviceCase {
	c.dataset = dataset
	for name, content := range more {
		c.files[name] = content
	}
	return c
}

func (c adviceCase) showing(show func(*datasets.Dataset) string) adviceCase {
	c.show = show
	return c
}

func sizeOf(d *datasets.Dataset) string {
	return fmt.Sprintf("%d nodes, %d edges of %s", d.NumNodes(), d.Edges.Len(), strings.Join(d.RelationNames(), " "))
}

func labelsOf(d *datasets.Dataset) string { return examplesIn(d, d.Labels) }

func twoSheets() string {
	book := excelize.NewFile()
	must(book.NewSheet("new"))
	must(0, book.SetSheetRow("Sheet1", "A1", &[]string{"a", "b"}))
	must(0, book.SetSheetRow("new", "A1", &[]string{"c", "d"}))
	return must(book.WriteToBuffer()).String()
}

const (
	countedRing = "5 5\n0 1\n1 2\n2 3\n3 4\n0 4\n"
	unknownHead = "Mittel,Leiden\nD1,X1\nD2,X1\nD3,X2\nD1,X2\n"
	genes       = "TP53,EGFR\nEGFR,KRAS\nKRAS,TP53\nMYC,TP53\n"
	withNA      = "drug,disease\nAlpha,NA\nBeta,NA\nGamma,NA\nAlpha,Itch\n"
	typedIDs    = "head_type,head,relation,tail_type,tail\ndrug,0,binds,gene,0\ndisease,0,has,gene,1\n"
	sourcedIDs  = "x_id,x_source,y_id,y_source\n7,NCBI,8,MONDO\n8,NCBI,7,NCBI\n"
	namedIDs    = "head_id,head_name,tail_id,tail_name\n1,Alpha,2,Itch\n2,Beta,1,Cough\n"
	verdicts    = "drug,gene,verdict\nd1,g1,associated\nd2,g1,not associated\nd3,g1,ambiguous\n"
	treatments  = "source,relation,target\nA,treats,x\nA,treats,y\nB,treats,y\nC,treats,z\n"
	relationEnd = "a\tx\tbinds\nb\ty\tbinds\nc\tz\tbinds\n"
	provenance  = "drug,target,source\na,b,DrugBank\n"
	fiveColumns = "8,a,r,b,x\n5,c,r,d,y\n"
)

var wholeNumbers = numbered("10%[1]d 0 20%[1]d", 20) + numbered("30%[1]d 1 40%[1]d", 20)

// The first line.
var _ = followed(
	answering(countedRing, "it is neither a row nor the header", "5 nodes, 5 edges of link").showing(sizeOf),
	answering(countedRing, "it is a row like the others", "6 nodes, 6 edges of link").showing(sizeOf).
		in("{edges: g, identifiers: shared}", nil),
	answering("5 4\n0 1 0.5\n1 2 2\n2 3 1\n3 4 1\n", "it is neither a row nor the header", "5 nodes, 4 edges of link").
		showing(sizeOf),
	answering("3 2\n0 1\n1 0\n1 2\n2 1\n", "it is neither a row nor the header", "0 -link- 1; 1 -link- 2"),
	answering("2\na b\nb c\n", "it is neither a row nor the header", "a -link- b; b -link- c"),
	answering(unknownHead, "it names the columns", "D1 -link- X1; D1 -link- X2; D2 -link- X1; D3 -link- X2"),
	answering("Mittel 1,Mittel 2,Wirkung,Name\n"+numbered("C%[1]d,C9,E%[1]d,itch", 5), "it names the columns",
		"6 nodes, 5 edges of link").showing(sizeOf),
	answering("Mittel 1,Mittel 2,Wirkung,Name\nC1,C2,E1,itch\nC2,C3,E1,itch\nC3,C4,E1,itch\n", "it names the columns",
		"C1 -link- C2; C2 -link- C3; C3 -link- C4"),
	answering("Mittel,Leiden\nAlpha,Itch\nBeta,Itch\nBeta,Ache\n", "it names the columns", "4 nodes, 3 edges of link").
		showing(sizeOf),
	answering("D1 X1\nD2 X2\n", "it names the columns", "D1():a D2():a X1():b X2():b").showing(nodesOf).
		in("{edges: g, nodes: n}", files{"n": "Kennung,Art\nD1,a\nD2,a\nX1,b\nX2,b\n"}),
	answering("Mittel,Leiden\nD1,X1\n", "it names the columns", "D1 -link- X1"),
	answering("Mittel,Leiden\nAlpha,Itch\nBeta,Ache\n", "it names the columns", "Ache -link- Beta; Alpha -link- Itch"),
	answering("Mittel,Leiden\nAlpha,Itch\nBeta,Itch\nBeta,Ache\nGamma,Rash\n", "it names the columns",
		"6 nodes, 4 edges of link").showing(sizeOf),
	answering("head,tail\n", "that line is a row", "head -link- tail"),
	answering("Von Nach\n1 2\n2 3\n", "that line is a row", "1 -link- 2; 2 -link- 3; Nach -link- Von"),
)

// Missing values.
var _ = followed(
	answering(withNA+"Delta,\n", "it means no value, so that such rows are left out", "Alpha -link- Itch").
		in(`{edges: g, missing: [""]}`, nil),
	answering(withNA+"Delta,\n", "it is the name of a node", "5 nodes, 4 edges of link").showing(sizeOf).
		in(`{edges: g, missing: [""]}`, nil),
	answering(withNA+"Delta,-\n", "it means no value, so that such rows are left out", "Alpha -link- Itch").
		in("{edges: g, missing: NA}", nil),
	answering(withNA, "it means no value, so that such rows are left out", "Alpha -link- Itch"),
	answering(withNA, "it is the name of a node", "5 nodes, 4 edges of link").showing(sizeOf),
	answering("gene1\tgene2\nA1\t-\nA1\tB2\nN/A\tB2\n",
		"it means no value, so that such rows are left out", "A1 -link- B2"),
	answering("D1,r,X1\nD2,r,X2\nD3,r,X3\nD4,r,NULL\n", "it means no value, so that such rows are left out",
		"D1 -r-> X1; D2 -r-> X2; D3 -r-> X3"),
	answering(genes+"NA,TP53\nMYC,unknown\n", "it means no value, so that such rows are left out",
		"4 nodes, 4 edges of link").showing(sizeOf),
	answering("head,relation,tail\n,r,b\na,r,b\nb,,c\n", "an empty cell means no value", "b -link- c; a -r-> b"),
)

// Identifiers.
var _ = followed(
	answering(typedIDs, "each type has its own identifiers", "drug::0 -binds-> gene::0; disease::0 -has-> gene::1"),
	answering(typedIDs, "each type has its own identifiers", "disease::0(Itch):disease drug::0(Alpha):drug "+
		"gene::0():gene gene::1():gene").showing(nodesOf).
		in("{edges: g, nodes: n}", files{"n": "id,name,type\n0,Alpha,drug\n0,Itch,disease\n"}),
	answering(typedIDs, "one identifier is one node", "0():disease+drug+gene 1():gene").showing(nodesOf),
	answering(sourcedIDs, "each source has its own identifiers", "MONDO::8 -link- NCBI::7; NCBI::7 -link- NCBI::8"),
	answering(namedIDs, "the names tell the nodes apart", "Alpha -link- Itch; Beta -link- Cough"),
	answering(namedIDs, "heads and tails are numbered apart", "head::1 -link- tail::2; head::2 -link- tail::1"),
	answering("drug_id,gene_id\n"+numbered("1%[1]d,5000", 1500)+"5000,7\n", "heads and tails are numbered apart",
		"1503 nodes, 1501 edges of link").showing(sizeOf),
	answering("drug_id,target_id\n1,2\n2,3\n", "heads and tails are numbered apart",
		"drug::1 -link- target::2; drug::2 -link- target::3"),
	answering(":START_ID(Drug),:END_ID(Gene)\n1,1\n", "heads and tails are numbered apart", "Drug::1 -link- Gene::1"),
	answering("drug_id,gene_id\n1,2\n2,3\n", "one identifier is one node", "1 -link- 2; 2 -link- 3"),
)

// Columns that deny their rows.
var _ = followed(
	answering("drug,gene,comment\n"+numbered("d1,g1,70%[1]d", 30)+numbered("d2,g%[1]d,Not Active", 3)+"d3,g1,inactive\n",
		"those rows do not hold", "d1 -link- g1"),
	answering(verdicts, "it tells true rows from false ones", "d1 -link- g1 | not d2 -link- g1"),
	answering(verdicts, "all rows are true", "d1 -link- g1; d2 -link- g1; d3 -link- g1"),
	answering("disease,qualifier,phenotype,aspect\nd1,,p1,P\nd2,NOT,p1,P\n", "it tells true rows from false ones",
		"d1 -link- p1 | not d2 -link- p1"),
	answering("subject,object,negated\na,b,\nb,c,true\nc,d,false\n", "it tells true rows from false ones",
		"a -link- b; c -link- d | not b -link- c"),
	answering("g1\tr\td1\thigh\t1\tA\ng2\tr\td1\t\t0\tB\n",
		"it tells true rows from false ones", "g1 -r-> d1 | not g2 -r-> d1").
		in("{edges: g, columns: {head: 1, relation: 2, tail: 3}}", nil),
	answering("drug,protein,active\n"+strings.Repeat("a,x,1\n", 1500)+"b,x,0\n", "it tells true rows from false ones",
		"a -link- x | not b -link- x"),
	answering("a b\nb c\nc d\n", "it tells true rows from false ones", "a -link- c:1; b -link- d:0").showing(labelsOf).
		in("{edges: g, labels: {file: l, columns: {head: 1, tail: 2}}}", files{"l": "a c 1\nb d 0\n"}),
	answering("b g1\n", "it tells true rows from false ones", "b -link- g1; d1 -link- g1 | not d2 -link- g1").
		in("{edges: [z, {file: g, relation: link}]}", files{"z": verdicts}),
	answering("drug,protein,interaction\na,x,1\nb,x,0\n",
		"it tells true rows from false ones", "a -link- x | not b -link- x"),
	answering("drug,protein,interaction\na,x,1\nb,x,0\n", "they are two relations", "b -0-> x; a -1-> x"),
	answering("drug,protein,score\na,x,1\nb,x,0\n", "0 means that the pair is not linked", "a -link- x | not b -link- x"),
	answering(strings.Repeat("a1 x1 1\nb1 y1 1\n", 600)+"b1 x1 -1\n", "0 means that the pair is not linked",
		"a1 -link- x1; b1 -link- y1 | not b1 -link- x1"),
	answering("a x 1\nb y 1\nc x 0\nd y 0\n", "they are head, tail and label",
		"a -link- x; b -link- y | not c -link- x; d -link- y"),
	answering("a b 1\nb c 0\n", "every row is an edge of that weight", "a -link- b=1; b -link- c=0"),
	answering("from,to,label\na,x,good\nb,x,bad\n", "it has verdicts", "a -link- x | not b -link- x",
		"TRUE_WORD", "good", "FALSE_WORD", "bad"),
	answering("head,tail,label\na,b,positive\nb,c,negative\n",
		"the labels have other words", "a -link- b | not b -link- c",
		"TRUE_WORD", "positive", "FALSE_WORD", "negative"),
	answering("head,tail,label\na,b,positive\nb,c,negative\n", "all rows are true", "a -link- b; b -link- c"),
	answering("head,tail,ok\na,b,1\nb,c,0\n",
		"one of them holds the labels", "a -link- b/1; a -link- c/4 | not b -link- c",
		"COLUMN", "ok").in("{train: g, test: t}", files{"t": "a c\n"}),
)

const neighbours = "a b c\nb c d\nc d e\nd e f\ne f a\n"

var namesBetween = numbered("C%[1]d\tIllness %[1]d\tG%[1]d\nC%[1]d\tIllness %[1]d\tG9", 5)

// A relation beside a column that may have the relations.
const typedDrugs = "head,type,tail\nd1,small,c1\nd2,biotech,c2\n"

var _ = followed(
	answering(typedDrugs, "all rows have the relation that you named", "d1 -in-> c1; d2 -in-> c2").
		in("{edges: {file: g, relation: in}}", nil),
	answering(typedDrugs, "that column has the relations", "d2 -biotech-> c2; d1 -small-> c1").
		in("{edges: {file: g, relation: in}}", nil),
)

// Further ends.
var _ = followed(
	answering(neighbours, "a row is a node and its neighbours", "6 nodes, 10 edges of link").showing(sizeOf),
	answering("drug,gene\nd1,EGFR|KRAS\nd2,KRAS|MYC\n", "each item is a node", "5 nodes, 4 edges of link").showing(sizeOf),
	answering("drug,gene\n"+numbered("d%[1]d,MYC", 1200)+"d1,MYC;KRAS\n", "each item is a node",
		"1202 nodes, 1201 edges of link").showing(sizeOf),
	answering(neighbours, "they are relations", "6 nodes, 5 edges of b c d e f").showing(sizeOf),
	answering(namesBetween, "they are the names of these nodes", "11 nodes, 10 edges of link, Illness 0").
		showing(func(d *datasets.Dataset) string { return sizeOf(d) + ", " + d.Names.At(0) }),
	answering("gene,hpo_id,hpo_name,disease_id\nA,HP:1,Itch,D1\nA,HP:2,Ache,D1\n",
		"two columns, by name or number, are the ends", "A -link- HP:1; A -link- HP:2", "HEAD", "gene", "TAIL", "hpo_id"),
	answering("drug,target1,target2,target3\nd1,g1,g2,\nd2,g2,g3,g4\n", "each of them makes an edge",
		"d1 -link- g1; d1 -link- g2; d2 -link- g2; d2 -link- g3; d2 -link- g4").
		in("{edges: g, columns: {head: drug, tail: target1}}", nil),
	answering("d1 binds g1 g2\nd2 binds g3 g4\n", "each of them makes an edge",
		"d1 -binds-> g1; d1 -binds-> g2; d2 -binds-> g3; d2 -binds-> g4"),
	answering("d1 binds g1 g2\nd2 binds g3 g4\n", "they make no edges", "d1 -binds-> g1; d2 -binds-> g3"),
	answering("drug,gene\nd1,EGFR|KRAS\nd2,KRAS\n",
		"each item is a node", "EGFR -link- d1; KRAS -link- d1; KRAS -link- d2"),
	answering("drug,gene\nd1,\"P12, P34\"\nd2,P5\n", "each item is a node", "P12 -link- d1; P34 -link- d1; P5 -link- d2"),
	answering("drug,gene\nd1,EGFR|KRAS\nd2,KRAS\n", "the whole cell is one node", "EGFR|KRAS -link- d1; KRAS -link- d2"),
)

// Ends that fit only when turned.
var _ = followed(
	answering(treatments, "its columns stand the other way round", "A -treats-> z:1; B -treats-> x:0; C -treats-> x:1").
		showing(labelsOf).in("{edges: g, labels: l}", files{"l": "disease,drug,label\nz,A,1\nx,B,0\nx,C,1\n"}),
	answering(treatments, "its columns stand the other way round", "A -treats-> z:1; B -treats-> x:0; C -treats-> x:1").
		showing(labelsOf).in("{edges: g, labels: l}", files{"l": "z treats A 1\nx treats B 0\nx treats C 1\n"}),
	answering(treatments, "its columns stand the other way round", "A -treats-> z:1; C -treats-> x:1").
		showing(func(d *datasets.Dataset) string { return examplesIn(d, d.External[0].Examples) }).
		in("{edges: g, external: {trials: l}}", files{"l": "z A\nx C\n"}),
	answering(treatments, "they are meant as they stand", "x -treats-> B:0; x -treats-> C:1; z -treats-> A:1").
		showing(labelsOf).in("{edges: g, labels: l}", files{"l": "z treats A 1\nx treats B 0\nx treats C 1\n"}),
	answering(numbered("a%[1]d r b%[1]d\nb%[1]d r c%[1]d\nc%[1]d r a%[1]d", 12), "the relation has no direction",
		"true 12").
		in("{edges: g, labels: l}", files{"l": numbered("b%[1]d r a%[1]d", 12)}).
		showing(func(d *datasets.Dataset) string {
			return fmt.Sprint(d.Relations[0].Symmetric, d.Labels.Filter(func(i int) bool {
				return d.Edges.Contains(d.Labels.At(i))
			}).Len())
		}),
)

// Layouts that the first rows leave open.
var _ = followed(
	answering(wholeNumbers, "they are head, relation and tail", "80 nodes, 40 edges of 0 1").showing(sizeOf),
	answering(wholeNumbers, "they are head, tail and weight", "42 nodes, 40 edges of link").showing(sizeOf),
	answering(relationEnd, "they are head, tail and relation", "a -binds-> x; b -binds-> y; c -binds-> z"),
	answering("a x r 0.5\nb y r 2\nc z r 3\n", "they are head, tail and relation", "a -r-> x=0.5; b -r-> y=2; c -r-> z=3"),
	answering("7,a,binds,x\n2,b,binds,y\n", "the first only numbers the rows", "a -binds-> x; b -binds-> y"),
	answering(provenance, "the source only says where a row is from", "a -link- b"),
	answering(provenance, "the source is the head", "DrugBank -link- b"),
	answering("k,l,m,n\na,b,1,2\na,b,3,4\n", "two columns, by name or number, are the ends", "a -link- b",
		"HEAD", "k", "TAIL", "l"),
	answering(fiveColumns, "two columns, by name or number, are the ends",
		"a -link- b; c -link- d", "HEAD", "2", "TAIL", "4"),
	answering(fiveColumns, "a third is the relation", "a -r-> b; c -r-> d", "HEAD", "2", "RELATION", "3", "TAIL", "4"),
	answering("a,b;c\nd,e;f\n", "commas do", "a -link- b;c; d -link- e;f"),
	answering("a,b;c\nd,e;f\n", "semicolons do", "a,b -link- c; d,e -link- f"),
	answering("a|b\nc|d\n", "another character parts the columns",
		"a -link- b; c -link- d", "NAME", "pipe").in("{edges: g, delimiter: comma}", nil),
	answering("%%MatrixMarket matrix coordinate real general\n%made\n2 3 2\n1 1 0.5\n2 3 2\n",
		"rows and columns are different nodes", "column::1 -link- row::1=0.5; column::3 -link- row::2=2"),
	answering("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
		"rows and columns are the same nodes", "1 -link- 2; 2 -link- 3"),
	answering("id;x;y\na;1;0\nb;0;1\n",
		"the values follow another delimiter", "a -link- x; b -link- y", "NAME", "semicolon").
		in("{edges: g, format: matrix, delimiter: tab}", nil),
	answering("head,tail,date\na,b,1970-01-02\n", "this file's edges need no times", "a -link- b@86400; b -link- c@+Inf").
		in("{edges: [{file: g, relation: link}, h]}", files{"h": "head,tail,year\nb,c,2001\n"}),
	answering(twoSheets(), "one of the sheets is meant", "c -link- d", "NAME", "new"),
	answering("a b 1.5\nb c -2\n", "the edges need no weights", "a -link- b; b -link- c"),
	answering("head,tail,date\na,b,2020-01-01\na,c,soon\n", "the edges need no times", "a -link- b; a -link- c"),
	answering("a,b,02/01/1970\n", "the day comes first", "a -link- b@86400"),
	answering("a,b,01/02/1970\n", "the month comes first", "a -link- b@86400"),
	answering("head,tail,n\na,b,3\nb,c,1\n",
		"a column, by name or number, has the weights", "a -link- b=3", "COLUMN", "n").
		in("{edges: g, min_weight: 2}", nil),
	answering("a r b\nb s c\n", "all its rows are of one relation", "a -s-> c:1", "NAME", "s").showing(labelsOf).
		in("{edges: g, labels: l}", files{"l": "a c\n"}),
	answering("a b\nb c\n",
		"a column, by name or number, holds the identifiers", "a():T b():T c():Untyped", "COLUMN", "key").showing(nodesOf).
		in("{edges: g, nodes: n}", files{"n": "key,other,type\na,1,T\nb,2,T\n"}),
	answering("a b\n", "three of them, by number or none, describe the nodes", "a(A):T b(B):T",
		"ID", "2", "NAME", "4", "TYPES", "3").showing(nodesOf).
		in("{edges: g, nodes: n}", files{"n": "x,a,T,A\nx,b,T,B\n"}),
)

// An answer about one file leaves the others right.
var _ = followed(
	answering(unknownHead, "it names the columns", "5 nodes, 5 edges of link").showing(sizeOf).
		in("{train: g, test: t}", files{"t": "Mittel,Leiden\nD2,X2\n"}),
	answering(withNA, "it means no value, so that such rows are left out", "Alpha -link- Itch/1; Beta -link- Itch/4").
		in("{train: g, test: t}", files{"t": "Beta,Itch\nDelta,NA\n"}),
	answering("drug_id,gene_id\n1,2\n2,3\n", "heads and tails are numbered apart",
		"drug::1 -link- gene::2/1; drug::1 -link- gene::3/4; drug::2 -link- gene::3/1").
		in("{train: g, test: t}", files{"t": "drug_id,gene_id\n1,3\n"}),
	answering(treatments, "its columns stand the other way round", "A -treats-> z:1; B -treats-> x:1; C -treats-> x:1").
		showing(labelsOf).in("{edges: g, labels: [z, a]}", files{"a": "B x\n", "z": "z A\nx C\n"}),
)
