package readers

import (
	"fmt"
	"strings"
	"testing"
)

func parquetOf[Row any](rows ...Row) string { return parquetWith(rows) }

type pairRow struct {
	Drug   string `parquet:"drug"`
	Target string `parquet:"target"`
}

type listRow struct {
	Drug    string   `parquet:"drug"`
	Targets []string `parquet:"target,list"`
}

func TestPlainFilesBringNoQuestion(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		edges   int
	}{
		"a sparse graph":             {numbered("D%[1]d,X%[1]d", 40), 40},
		"a sparse graph of words":    {"Alpha,Itch\nBeta,Ache\nGamma,Rash\nDelta,Gout\nKappa,Cold\nOmega,Flu\n", 6},
		"one typed triple":           {"Drug::1\tr\tGene::1\n", 1},
		"a node of several genes":    {"Gene::7 r Gene::9\nGene::7;8 r Gene::9\n", 2},
		"identifiers in two parts":   {"9606|A1 r 9606|B\n9606|B r 9606|C\n", 2},
		"a lone first edge":          {"D99,X99\n" + numbered("D%[1]d,X1", 40), 41},
		"a tail that is the count":   {"1 4\n1 2\n2 3\n3 9\n9 7\n", 5},
		"an edge from 0 to 1":        {"0 1\n5 6\n7 8\n", 3},
		"marks among odd names":      {"NA r a\nNA r b\nnan r a\nnan r b\nnull r c\ntrue r a\n", 6},
		"the gene NAN":               {genes + "NAN,KRAS\n", 5},
		"the gene NA, with its name": {"drug,gene_id,gene_name\nd1,NA,neuraminidase\nd1,HA,hemagglutinin\n", 2},
		"a data frame's NA":          {parquetOf(pairRow{"a", "NA"}, pairRow{"b", "NA"}, pairRow{"-", "NA"}), 3},
		"concepts of several types":  {"subject,subject_semtype,object\nC1,phsu,C2\nC1,orch,C3\n", 2},
		"one name with two types":    {"head,head_name,head_type,tail\n7,insulin,drug,8\n7,Insulin,gene,9\n", 2},
		"lists of types":             {"head,head_type,tail\nC1,a|b,C2\nC1,c,C3\n", 2},
		"a few synonyms":             {"drug_id,drug_name,gene_id\nD1,Other,G0\n" + numbered("D%[1]d,N%[1]d,G1", 40), 41},
		"a name that is missing":     {"drug_id,drug_name,gene_id\nD1,Alpha,G0\nD1,NA,G1\n", 2},
		"numbers that differ":        {"drug_id,gene_id\n1,11\n2,12\n", 2},
		"an index beside the identifiers": {"relation,x_index,x_id,x_type,x_name,x_source,y_index,y_id,y_type,y_name," +
			"y_source\nr,0,7,gene,A,NCBI,1,7,disease,B,MONDO\nr,1,7,disease,B,MONDO,2,8,gene,C,NCBI\n", 2},
		"a direction":          {"source,target,is_directed\na,b,1\nb,c,0\n", 2},
		"kinds that start so":  {"gene,drug,kind\na,x,non-coding\nb,x,negative modulator\nc,x,not determined\n", 3},
		"a denying relation":   {"a,associated,b\nb,not associated,c\n", 2},
		"evidence channels":    {"protein1 protein2 fusion combined_score\na b 0 900\nb c 0 400\n", 2},
		"an assay":             {"compound_id,target_id,assay\nCHEMBL1,CHEMBL2,CHEMBL3\nCHEMBL4,CHEMBL2,CHEMBL5\n", 2},
		"a copy of an end":     {"subject,object,original_object\na,b,b\nb,c,c\n", 2},
		"commas within a name": {"drug\tdisease\na\tFever, Scarlet\nb\tFever\n", 2},
	} {
		t.Run(name, func(t *testing.T) { expect(t, "edges", load(t, "g", files{"g": c.content}).Edges.Len(), c.edges) })
	}
}

// provenLayouts are read without a question. earlier is the graph of a run from before, if it was another.
var provenLayouts = []struct {
	name, content, want, earlier string
}{
	{"pandas' numbers", "0\t1\t2\na\tr\tb\nc\tr\tb\n", "a -r-> b; c -r-> b", "0 -1-> 2; a -r-> b; c -r-> b"},
	{"R's numbers", "V1,V2\na,b\nc,b\n", "a -link- b; b -link- c", "V1 -link- V2; a -link- b; b -link- c"},
	{
		"lists in Parquet", parquetOf(listRow{"a", []string{"x", "y"}}, listRow{"b", []string{"y"}}),
		"a -link- x; a -link- y; b -link- y", "a -link- x|y; b -link- y",
	},
	{"names beside numbers", "head,relation_id,relation_label,tail\na,0,r,b\na,1,s,b\n", "a -r-> b; a -s-> b",
		"a -0-> b; a -1-> b"},
	{
		"an outcome", "Drug_ID,Drug,Target_ID,Target,Y\n1,CCO,K1,MKV,1\n2,CCN,K1,MKV,0\n",
		"1 -link- K1 | not 2 -link- K1", "",
	},
	{
		"a header in a comment", "# Disease ID\tDisease Name\tGene ID\nC1\tItch\tG1\nC1\tItch\tG2\n",
		"C1 -link- G1; C1 -link- G2", "C1 -Itch-> G1; C1 -Itch-> G2",
	},
	{"titles over columns", "Pair,,Value\ndrug,disease,weight\na,x,2\nb,x,3\n", "a -link- x=2; b -link- x=3", ""},
	{"a missing weight", "head,tail,weight\na,b,0.5\nb,c,NA\n", "a -link- b=0.5; b -link- c=1", ""},
	{"a missing time", "head,tail,year\na,b,2001\nb,c,-\n", "a -link- b@2001; b -link- c@+Inf", ""},
	{"typed headers", ":START_ID,:END_ID,:TYPE,weight:float\na,b,R,2\n", "a -R-> b=2", "a -R-> b"},
}

func TestLayoutsThatTheDataProves(t *testing.T) {
	for _, c := range provenLayouts {
		expect(t, c.name, factsOf(load(t, "g", files{"g": c.content})), c.want)
	}
	var rows strings.Builder
	for i := range 60 {
		fmt.Fprintf(&rows, "%03d\t%s\tx%d\n", i%30, []string{"007", "NO"}[i/30], i)
	}
	expect(t, "a relation called like a node", sizeOf(load(t, "g", files{"g": rows.String()})),
		"90 nodes, 60 edges of 007 NO")
	for name, c := range map[string]struct{ edges, nodes, want string }{
		"Neo4j":    {"a b\n", "personId:ID,name,:LABEL\na,A,Drug\nb,B,Gene\n", "a(A):Drug b(B):Gene"},
		"label":    {"a b\n", "id,name,label\na,A,Drug\nb,B,Drug\n", "a(A):Drug b(B):Drug"},
		"by index": {"0 1\n", "index,code,type\n0,X7,drug\n1,Y8,gene\n", "0(X7):drug 1(Y8):gene"},
		"by name":  {"A B\n", "id,name,type\n1,A,drug\n2,B,gene\n", "A(1):drug B(2):gene"},
		"by an index that overlaps the identifiers": {
			"0 1\n1 2\n", "index,id,name\n0,2,A\n1,77,B\n2,78,C\n", "0(A):Node 1(B):Node 2(C):Node",
		},
	} {
		expect(t, name, nodesOf(load(t, "{edges: g, nodes: n}", files{"g": c.edges, "n": c.nodes})), c.want)
	}
}

func TestEarlierRunsKeepTheirGraph(t *testing.T) {
	const earlier = "{edges: g, earlier_rules: true}"
	for _, c := range provenLayouts {
		if c.earlier != "" {
			expect(t, c.name, factsOf(load(t, earlier, files{"g": c.content})), c.earlier)
		}
	}
	for content, edges := range map[string]int{countedRing: 6, unknownHead: 5, withNA: 4, typedIDs: 2, verdicts: 3} {
		refused(t, "g", files{"g": content}, "(--set ")
		d := load(t, earlier, files{"g": content})
		expect(t, content, fmt.Sprint(d.Edges.Len(), d.Summary.Rules), fmt.Sprint(edges, 0))
	}
}

func TestMarksThatYAMLTakesForNullAreRefused(t *testing.T) {
	_, err := SourceOf("g").With([]string{"missing=[NA, NULL]"})
	expect(t, "error", strings.Contains(fmt.Sprint(err), "put it in quotes"), true)
}
