package readers

import (
	"fmt"
	"strings"
	"testing"
)

func TestFormsOfAMatrixAgree(t *testing.T) {
	const bare = "1 0 0 1\n0 1 0 0\n0 0 0 0\n"
	const ids = "row_ids: r, column_ids: c"
	for name, c := range map[string]struct{ keys, content string }{
		"pandas":         {"", ",w,x,y,z\na,1,0,0,1\nb,0,1,0,0\nc,0,0,0,0\n"},
		"a named corner": {"", "drug\tw\tx\ty\tz\t\na\t1.0\t0.0\t0.0\t1.0\t\nc\t0\t0\t0\t0\t\nb\t0\t1\t0\t0\t\n"},
		"R":              {"", "\"w\" \"x\" \"y\" \"z\"\n\"a\" 1 0 0 1\n\"b\" 0 1 0 0\n\"c\" 0 0 0 0\n"},
		"R's logicals":   {"format: matrix", "w,x,y,z\na,TRUE,FALSE,FALSE,TRUE\nb,FALSE,TRUE,NA,FALSE\nc,0,0,0,0\n"},
		"a title":        {"", "Known links;;;;\nFrom;2020;;;\n\n;w;x;y;z\na;1;;;1\n\nb;;1;;\nc;;;;0\n"},
		"decimal commas": {"format: matrix", ";w;x;y;z\na;1,0;0,0;0,0;1,0\nb;0,0;1,0;0,0;0,0\nc;0,0;0,0;0,0;0,0\n"},
		"aligned":        {"format: matrix", "    w  x  y  z\na   1  0  0  1\nb   0  1  0  0\nc   0  0  0  0\n"},
		"an index":       {"", ",drug,w,x,y,z\n0,a,1,0,0,1\n1,b,0,1,0,0\n2,c,0,0,0,0\n"},
		"ids last":       {"format: matrix", "w,x,y,z,key\n1,0,0,1,a\n0,1,0,0,b\n0,0,0,0,c\n"},
		"turned":         {"transpose: true", ",c,b,a\nw,0,0,1\nx,0,1,0\ny,0,0,0\nz,0,0,1\n"},
		"workbook":       {"", sheetOf(",w,x,y,z", "a,1,0,0,1", "b,0,1,0,0", "c,0,0,0,0")},
		"savetxt":        {ids, strings.NewReplacer("1", "1.0000e+00", "0", "0.0000e+00").Replace(bare)},
		"array":          {ids, array("<f4", false, 3, 4, 1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			contents := files{"m": c.content, "r": "a\nb\nc\n", "c": "name\nw\nx\ny\nz\n"}
			d := load(t, "{edges: {file: m, relation: r, "+c.keys+"}}", contents)
			expect(t, "edges", edgesOf(d), "a -r-> w; a -r-> z; b -r-> x")
			expect(t, "nodes", nodesOf(d), "a():r.head b():r.head c():r.head w():r.tail x():r.tail y():r.tail z():r.tail")
		})
	}
}

// What pandas writes with index=False.
var _ = followed(adviceCase{
	condition: "the matrix starts with a header", dataset: "edges: {file: m, relation: r, row_ids: r, column_ids: c}",
	files: files{"m": "0,1,2\n1,0,0\n0,0,1\n", "r": "0\nd1\nd2\n", "c": "0\nt1\nt2\nt3\n"},
	want:  "d1 -r-> t1; d2 -r-> t3",
})

func TestTheHeaderOfAFileOfIdentifiersNamesNoRow(t *testing.T) {
	const spec = "edges: {file: m, relation: r, row_ids: rows, column_ids: columns}"
	contents := files{"m": "1,0,0\n0,0,1\n", "rows": "drug_id\nd2\n", "columns": "0\nt1\nt2\nt3\n"}
	refused(t, spec, contents, `lists 1 identifiers below the header "drug_id"`, "2 rows")

	contents["rows"] = "SRC\nABL1\n"
	refused(t, spec, contents, "a line with the word id")
	contents["rows"] = "id\nSRC\nABL1\n"
	expect(t, "a gene like a header", edgesOf(load(t, spec, contents)), "ABL1 -r-> t3; SRC -r-> t1")
}

func TestNumberedSidesOfAMatrixStayApart(t *testing.T) {
	for _, content := range []string{"1 0 0\n0 0 2.5\n", ",0,1,2\n0,1,0,0\n1,0,0,2.5\n"} {
		d := load(t, "{edges: m, format: matrix}", files{"m": content})
		expect(t, "edges", edgesOf(d), "column0 -link- row0=1; column2 -link- row1=2.5")
		expect(t, "nodes and types", fmt.Sprint(d.NumNodes(), len(d.Types)), "5 2")
	}
	d := load(t, "{edges: m, format: matrix}", files{"m": "0 1 0\n1 0 0\n0 0 0\n"})
	expect(t, "a symmetric matrix", edgesOf(d)+" | "+nodesOf(d), "0 -link- 1 | 0():Node 1():Node 2():Node")
	d = load(t, "{edges: m, format: matrix, prefix: {head: h, tail: t}}", files{"m": "0 1\n0 0\n"})
	expect(t, "prefixes", nodesOf(d), "h0():link.head h1():link.head t0():link.tail t1():link.tail")
}

func TestTopKKeepsEachHeadsLargestCells(t *testing.T) {
	const want = "a -r-> b=0.5; b -r-> c=0.75; c -r-> a=0.25"
	for _, content := range []string{
		",a,b,c\na,1,0.5,0.5\nb,0.5,1,0.75\nc,0.25,-1,1\n", ",c,b,a\nc,1,-1,0.25\nb,0.75,1,0.5\na,0.5,0.5,1\n",
	} {
		expect(t, "edges", edgesOf(load(t, "{edges: {file: m, relation: r, top_k: 1}}", files{"m": content})), want)
	}
}

func TestBadMatricesAreRefused(t *testing.T) {
	for content, parts := range map[string][]string{
		",x,y\na,1,0\nb,1\nc,0,1\n":        {"m:3", "ragged"},
		",x,y\na,1\nb,1,0\nc,0,1\n":        {"m:2", "ragged"},
		"1 0\n1 0 0\n0 1 0\n":              {"m:1", "ragged"},
		",x,y\na,1,0,0\nb,1,0,0\nc,0,1,1":  {"m:1", "ragged"},
		",x,y\na,1,0\nb,yes,0\nc,0,1\n":    {"m:3", `"yes" in the column "x"`, "not a number"},
		",x,y\na,1,0\nb,-1,0\n":            {"m:3", "negative"},
		",x,y\na,1,0\na,0,1\n":             {"m:3", "repeated"},
		",x,x\na,1,0\nb,0,1\n":             {"m:1", "repeated"},
		",x,y\na,1,0\n,0,1\n":              {"m:3", "no identifier"},
		",x,y\na,1,0\nb,1,1\nTotal,2,1\n":  {"totals"},
		",x,y\na,\"1,234\",0\nb,0,1\n":     {"m:2", "thousands"},
		strings.Repeat("0 ", 1<<20+1) + "": {"limit"},
	} {
		refused(t, "{edges: m, format: matrix}", files{"m": content}, parts...)
	}
}

func TestTablesOfNumbersAreNoMatrices(t *testing.T) {
	for content, want := range map[string]string{
		",source,target\n0,0,1\n1,1,0\n":                    "0 -link- 1",
		"gene1,gene2,p1,p2,n\n7,8,0.1,0.2,3\n8,9,0.1,0.2,3": "7 -link- 8; 8 -link- 9",
		"0 1 2\n1 2 1\n":                   "0 -link- 1=2; 1 -link- 2=1",
		"drug,gene,weight\na,7,1\nb,8,0.5": "7 -link- a=1; 8 -link- b=0.5",
		"a,1017,0.5\nb,1017,1\nc,5599,2\n": "1017 -link- a=0.5; 1017 -link- b=1; 5599 -link- c=2",
	} {
		expect(t, content, edgesOf(load(t, "m", files{"m": content})), want)
	}
}

func TestYamanishiHasThePublishedCounts(t *testing.T) {
	for name, want := range map[string]string{
		"yamanishi-nr":   "90 links; chemical [{Drug 54 54}]; sequence [{Target 26 26}]",
		"yamanishi-gpcr": "635 links; chemical [{Drug 223 223}]; sequence [{Target 95 95}]",
		"yamanishi-ic":   "1476 links; chemical [{Drug 210 210}]; sequence [{Target 204 204}]",
	} {
		source := needData(t, name)
		d := must(Load(t.Context(), source, Options{}))
		got := fmt.Sprint(d.Edges.Len(), " links")
		for _, table := range source.Tables() {
			_, summary, err := LoadTable(t.Context(), table, d.Schema, Options{})
			got += fmt.Sprint("; ", table.Name, " ", must(summary, err).Coverage)
		}
		expect(t, name, got, want)
		expect(t, "the heads", d.Types[d.TypesOf(d.Edges.Head[0])[0]], "Drug")
	}
}

var _ = followed(
	adviceCase{
		condition: "it has a row for each head and a column for each tail", dataset: "m",
		files: files{"m": "drug,Cough,Itch\na,0.5,0\nb,0,2\n"}, want: "Cough -link- a=0.5; Itch -link- b=2",
	},
	adviceCase{
		condition: "each row is an edge, with values beside it", dataset: "m", open: []string{"COLUMN", "1", "COLUMN", "2"},
		files: files{"m": "5 6 0.1 0.2 0.3\n6 7 0.1 0.2 0.3\n"}, want: "5 -link- 6; 6 -link- 7",
	},
	adviceCase{
		condition: "row 1 and column 1 are the same node", dataset: "{edges: {file: m, format: matrix, relation: r}}",
		files: files{"m": "0 1\n0 0\n"}, want: "0 -r-> 1",
	},
	adviceCase{
		condition: "rows and columns are nodes of two kinds", dataset: "{edges: {file: m, format: matrix, relation: r}}",
		files: files{"m": "0 1\n0 0\n"}, want: "row0 -r-> column1",
	},
	adviceCase{
		condition: "it is a wide matrix of numbers", dataset: "m",
		files: files{"m": strings.Repeat("0,", 17_000) + "1\n"}, want: "column17000 -link- row0",
	},
)
