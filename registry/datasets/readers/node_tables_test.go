package readers

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// threeDrugs is a graph of the drugs d1, d2 and d3, and the targets t1 and t2.
const threeDrugs = "d1\tbinds\tt1\nd2\tbinds\tt1\nd3\tbinds\tt2\n"

// loadWithTables reads a dataset and spells its tables, whose notes join the dataset's.
func loadWithTables(t *testing.T, s Source) (d *datasets.Dataset, spelled string, err error) {
	d, err = Load(t.Context(), s, Options{})
	if err != nil {
		return nil, "", err
	}
	for _, source := range s.Tables() {
		read, summary, err := LoadTable(t.Context(), source, d.Schema, Options{Threads: 3})
		if err != nil {
			return nil, "", err
		}
		d.Summary.Notes = append(d.Summary.Notes, summary.Notes...)
		spelled += spellTable(d, read)
	}
	return d, spelled, nil
}

// spellTable writes the columns of attributes, and then each node with its row.
func spellTable(d *datasets.Dataset, t *graph.Table) string {
	var parts []string
	if t.Attributes != nil {
		var names []string
		for i := range t.Attributes.Cols {
			names = append(names, t.Attributes.Columns.At(i))
		}
		parts = append(parts, strings.Join(names, ","))
	}
	for i, node := range t.Nodes {
		row := make([]float32, len(t.Nodes))
		if t.Attributes != nil {
			row = t.Attributes.Row(i)
		} else {
			t.Similarity.Row(i, row)
		}
		parts = append(parts, fmt.Sprint(d.IDs.At(int(node)), row))
	}
	return strings.Join(parts, " ")
}

// tableCase is the file x as a table of threeDrugs. It gives want, or a note or an error that says some parts.
type tableCase struct {
	name, keys, content, want string
	says                      []string
	others                    files
}

func checkTables(t *testing.T, kind string, cases []tableCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			contents := files{"g": threeDrugs, "x": c.content}
			maps.Copy(contents, c.others)
			table := "{file: x, " + c.keys + "}"
			if strings.HasPrefix(c.keys, "[") {
				table = c.keys
			}
			d, got, err := loadWithTables(t, sourceIn(t, fmt.Sprintf("{edges: g, %s: {a: %s}}", kind, table), contents))
			expect(t, fmt.Sprint("table (", err, ")"), got, c.want)
			if err != nil && !problem.Is(err) {
				t.Errorf("%v is no problem", err)
			}
			message := fmt.Sprint(err)
			if err == nil {
				message = strings.Join(d.Summary.Notes, "\n")
			}
			for _, part := range c.says {
				if !strings.Contains(message, part) {
					t.Errorf("%q does not say %q", message, part)
				}
			}
		})
	}
}

// alike is the answer for a file that does not show whether it holds similarities.
const alike = "distances: false"

func TestFormsOfASimilarityAgree(t *testing.T) {
	const want = "d1[1 0.5 0.25] d2[0.5 1 0] d3[0.25 0 1]"
	const bare = "1 0.5 0.25\n0.5 1 0\n0.25 0 1\n"
	ids := files{"ids": "d1\nd2\nd3\n"}
	cases := []tableCase{
		{name: "pandas", content: ",d1,d2,d3\nd1,1.0,0.5,0.25\nd2,0.5,1.0,0.0\nd3,0.25,0.0,1.0\n"},
		{name: "R", content: `"d1" "d2" "d3"` + "\n\"d1\" 1 0.5 0.25\n\"d2\" 0.5 1 0\n\"d3\" 0.25 0 1\n"},
		{name: "other orders", content: "id\td3\td1\td2\nd2\t0\t0.5\t1\nd3\t1\t0.25\t0\nd1\t0.25\t1\t0.5\n"},
		{
			name:    "decimal commas",
			content: "Likeness;;;\r\n;;;\r\n;d1;d2;d3\r\nd1;1;0,5;0,25\r\nd2;0,5;1;0\r\nd3;0,25;0;1\r\n",
		},
		{name: "columns alone", content: "d1,d2,d3\n" + strings.ReplaceAll(bare, " ", ",")},
		{name: "rows alone", content: "d1 1 0.5 0.25\nd2 0.5 1 0\nd3 0.25 0 1\n"},
		{name: "savetxt's header", content: "# d1 d2 d3\n" + bare},
		{name: "file of ids", keys: "ids: ids", content: bare, others: ids},
		{name: "ids under a header", keys: "ids: ids", content: bare, others: files{"ids": ",0\n0,d1\n1,d2\n2,d3\n"}},
		{name: "array", keys: "ids: ids", content: array("<f8", false, 3, 3, 1, .5, .25, .5, 1, 0, .25, 0, 1), others: ids},
		{name: "triangle", keys: alike, content: ",d1,d2,d3\nd1,,,\nd2,0.5,,\nd3,0.25,0,\n", says: []string{"mirror: 3"}},
		{name: "packed", content: gzipped(",d1,d2,d3\nd1,1,.5,.25\nd2,5e-1,1,0\nd3,+0.25,0,1\n")},
		{name: "workbook", content: sheetOf(",d1,d2,d3", "d1,1,0.5,0.25", "d2,0.5,1,0", "d3,0.25,0,1")},
		{name: "pairs", keys: alike, content: "d1\td2\t0.5\nd3\td1\t0.25\n", says: []string{"themselves, which get 1: 3"}},
		{name: "pairs under a header", content: "drug1,drug2,tanimoto\nd1,d2,0.5\nd2,d1,0.5\nd3,d1,0.25\nd2,d3,NA\n"},
		{name: "value first", content: "tanimoto,drug_a,drug_b,by\n0.5,d1,d2,x\n0.25,d3,d1,x\n"},
		{name: "stacked", keys: alike, content: ",,0\nd1,d2,0.5\nd3,d1,0.25\n"},
		{name: "pairs with an index", content: ",source,target,score\n0,d1,d2,0.5\n1,d3,d1,0.25\n"},
		{
			name: "two files", keys: "[x, y]", content: ",d1,d2\nd1,1,0.5\nd2,0.5,1\n",
			others: files{"y": "d3 d1 0.25\nd3 d3 1\n"},
		},
		{
			name: "a stranger", content: ",d1,d2,d9,d3\nd1,1,0.5,7,0.25\nd2,0.5,1,7,0\nd9,7,7,7,7\nd3,0.25,0,7,1\n",
			says: []string{"x:1", `"d9"`, "left out: 1"},
		},
	}
	for i := range cases {
		cases[i].want = want
	}
	checkTables(t, "similarities", cases)
}

func TestSimilarityKeepsWhatItsFileSays(t *testing.T) {
	checkTables(t, "similarities", []tableCase{
		{name: "not symmetric", content: ",d2,d1\nd1,0.3,1\nd2,1,-0.4\n", want: "d1[1 0.3] d2[-0.4 1]"},
		{name: "turned", keys: "transpose: true", content: ",d2,d1\nd1,0.3,1\nd2,1,-0.4\n", want: "d1[1 -0.4] d2[0.3 1]"},
		{name: "both directions", content: "d1,d2,0.3\nd2,d1,-0.4\n", want: "d1[1 0.3] d2[-0.4 1]"},
		{name: "distances", content: ",d1,d2\nd1,0,3\nd2,3,0\n", says: []string{"may hold distances"}},
		{name: "listed distances", content: "d1,d1,0\nd1,d2,3\n", says: []string{"may hold distances"}},
		{name: "no diagonal", content: "d1,d2,0.3\nd1,d3,0.9\n", says: []string{"may hold distances"}},
		{name: "an empty diagonal", content: ",d1,d2\nd1,,3\nd2,3,\n", says: []string{"may hold distances"}},
		{name: "e-values", content: "d1,d1,1e-30\nd1,d2,0.01\n", says: []string{"may hold distances"}},
		{name: "named distances", content: "from,to,distance\nd1,d2,0.3\n", says: []string{"may hold distances"}},
		{
			name: "distances with gaps", keys: "distances: true", content: ",d1,d2,d3\nd1,0,,\nd2,1,0,\nd3,4,NA,0\n",
			want: "d1[1 0.75 0] d2[0.75 1 0] d3[0 0 1]",
		},
		{name: "pairs of distances", keys: "distances: true", content: "d1,d2,0.25\n", want: "d1[1 0.75] d2[0.75 1]"},
		{name: "a negative distance", keys: "distances: true", content: "d1,d2,-2\n", says: []string{"negative"}},
		{name: "ragged", content: ",d1,d2,d3\nd1,1,0,0\nd2,0,1\nd3,0,0,1\n", says: []string{"x:3", "ragged"}},
		{name: "long row", content: ",d1,d2,d3\nd1,1,0,0\nd2,0,1,0,0\nd3,0,0,1\n", says: []string{"x:3", "ragged"}},
		{name: "few rows", content: ",d1,d2,d3\nd1,1,0,0\nd2,0,1,0\n", says: []string{"x:1", "not square", "2 rows and 3"}},
		{name: "features", content: "id,a,b\nd1,1,0\nd2,0,1\nd3,1,1\n", says: []string{"not square", "`attributes`"}},
		{name: "other rows", content: ",d1,d2\nd1,1,0\nd3,0,1\n", says: []string{"x:3", `"d3" has no column`}},
		{
			name: "text", content: ",d1,d2,d3\nd1,1,0,0\nd2,0,high,0\nd3,0,0,1\n",
			says: []string{"x:3", `"high"`, "not a number"},
		},
		{name: "infinite", content: ",d1,d2\nd1,inf,0\nd2,0,1\n", says: []string{"x:2", "too large"}},
		{name: "row twice", content: ",d1,d2\nd1,1,0\nd1,0,1\n", says: []string{"x:3", "repeated", "line 2"}},
		{name: "column twice", content: ",d1,d1\nd1,1,0\nd2,0,1\n", says: []string{"x:1", "repeated"}},
		{
			name: "pair twice", keys: alike, content: "d1,d2,0.3\nd1,d3,0.1\nd1,d2,0.4\n",
			says: []string{"x:3", "repeated", "line 1"},
		},
		{name: "no node", content: ",e1,e2\ne1,1,0\ne2,0,1\n", says: []string{"x:1", `"e1", match no node`}},
		{
			name: "too few ids", keys: "ids: ids", content: "1 0 0\n0 1 0\n0 0 1\n", others: files{"ids": "d1\nd2\n"},
			says: []string{"ids: lists 2", "3 columns"},
		},
	})
}

func TestFormsOfAttributesAgree(t *testing.T) {
	const rows = " d1[1.5 -2] d2[NaN 0.25] d3[3 4]"
	ids := files{"ids": "d3\nd1\nd2\n"}
	nan := math.NaN()
	named := []tableCase{
		{name: "plain", content: "id,mw,logp\nd3,3,4\nd1,1.5,-2\nd2,,0.25\n"},
		{name: "R", content: "\"mw\" \"logp\"\n\"d1\" 1.5 -2\n\"d2\" NA 0.25\n\"d3\" 3 4\n"},
		{name: "pandas' index", content: ",compound,mw,logp\n0,d1,1.5,-2\n1,d2,,0.25\n2,d3,3,4\n"},
		{
			name:    "pandas' index, saved twice",
			content: ",Unnamed: 0,id,mw,logp\n0,0,d1,1.5,-2\n1,1,d2,,0.25\n2,2,d3,3,4\n", says: []string{"left out"},
		},
		{name: "id last", content: "mw,logp,id\n1.5,-2,d1\nNaN,0.25,d2\n3,4,d3\n"},
		{name: "id stated", keys: "columns: {id: key}", content: "mw,key,logp\n1.5,d1,-2\nNaN,d2,0.25\n3,d3,4\n"},
		{name: "a title", content: "Table 1\n\nid;mw;logp\nd1;1,500;-2\n;;\nd2;;0,25\nd3;3;4\n"},
		{name: "a mark", keys: "missing: -999", content: "id,mw,logp\nd1,1.5,-2\nd2,-999.0,0.25\nd3,3,4\n"},
		{name: "names", content: "id,name,mw,logp\nd1,\"A, b\",1.5,-2\nd2,\"C\nd\",,0.25\nd3,E,3,4\n"},
		{name: "workbook", content: sheetOf("id,mw,logp", "d1,1.5,-2", "d2,,0.25", "d3,3,4")},
		{name: "prefix", keys: "prefix: {id: d}", content: "id,mw,logp\n1,1.5,-2\n2,,0.25\n3,3,4\n"},
		{
			name: "map", keys: "map: {id: m}", content: "id,mw,logp\na,1.5,-2\nb,,0.25\nc,3,4\nd1,0,0\n",
			others: files{"m": "from,to\na,d1\nb,d2\nc,d3\n"}, says: []string{"x:5", "left out: 1"},
		},
		{
			name: "more rows", keys: "[x, y]", content: "id,mw,logp\nd3,3,4\n",
			others: files{"y": "id,logp,mw\nd1,-2,1.5\nd2,0.25,\n"},
		},
		{
			name: "more columns", keys: "[x, y]", content: "id,mw\nd3,3\nd1,1.5\n",
			others: files{"y": "id,logp\nd1,-2\nd2,0.25\nd3,4\n"},
		},
	}
	numbered := []tableCase{
		{name: "word2vec", content: "4 2\nd1 1.5 -2 \n\" 0 0 \nd2 nan 0.25 \nd3 3 4 \n"},
		{name: "GloVe", content: "d1 1.5 -2\nd2 nan 0.25\nd3 3 4\n"},
		{name: "savetxt", keys: "ids: ids", content: "3e+00 4e+00\n1.5e+00 -2e+00\nnan 2.5e-01\n", others: ids},
		{name: "array", keys: "ids: ids", content: array("<f4", false, 3, 2, 3, 4, 1.5, -2, nan, .25), others: ids},
		{name: "by columns", keys: "ids: ids", content: array("<f8", true, 3, 2, 3, 1.5, nan, 4, -2, .25), others: ids},
		{name: "turned", keys: "transpose: true", content: ",d1,d2,d3\n1,-2,0.25,4\n0,1.5,,3\n"},
	}
	for i := range named {
		named[i].want = "mw,logp" + rows
	}
	for i := range numbered {
		numbered[i].want = "0,1" + rows
	}
	checkTables(t, "attributes", slices.Concat(named, numbered))
}

func TestAttributesAreNumbersBitsAndCategories(t *testing.T) {
	checkTables(t, "attributes", []tableCase{
		{
			name: "categories", content: "id,class,oral,new\nd2,b|a,yes,TRUE\nd1,b,No,False\nd3,NA,,\n",
			want: "class=a,class=b,oral,new d1[0 1 0 0] d2[1 1 1 1] d3[NaN NaN NaN NaN]",
		},
		{name: "bits", content: "id,fp\nd1,0110\nd2,1000\n", want: "fp[0],fp[1],fp[2],fp[3] d1[0 1 1 0] d2[1 0 0 0]"},
		{name: "no bits", content: "id,n\nd1,10\nd2,101\n", want: "n d1[10] d2[101]"},
		{name: "lists", content: "id,v\nd1,\"[0.5, 1]\"\nd2,[ 2.  -1.]\n", want: "v[0],v[1] d1[0.5 1] d2[2 -1]"},
		{name: "JSON Lines", content: `{"id": "d1", "v": [0.5, 1]}`, want: "v[0],v[1] d1[0.5 1]"},
		{name: "numbered categories", content: "id,g\nd1,7|9\nd2,3|7|9\n", want: "g=3,g=7,g=9 d1[0 1 1] d2[1 1 1]"},
		{name: "spellings", content: "id,c\nd1,gpcr\nd2,GPCR\nd3,ion\n", want: "c=GPCR,c=ion d1[1 0] d2[1 0] d3[0 1]"},
		{name: "a blank before a number", content: "id,c\nd1,type 1\nd2,type 2\n", want: "c=type 1,c=type 2 d1[1 0] d2[0 1]"},
		{name: "codes", keys: "categories: c", content: "id,c\nd1,7\nd2,3\n", want: "c=3,c=7 d1[0 1] d2[1 0]"},
		{
			name: "categories of two files", keys: "[x, y]", content: "id,c\nd1,b\n", others: files{"y": "id,c\nd2,a\n"},
			want: "c=a,c=b d1[0 1] d2[1 0]",
		},
		{name: "links", content: ",t1,t2\nd1,1,0\nd3,0,1\n", want: "t1,t2 d1[1 0] d3[0 1]", says: []string{"test away"}},
		{name: "lost zeros", content: "id,fp\nd1,1000000000000001\nd2,11\n", says: []string{"x:3", "ragged"}},
		{name: "text", content: "id,kd\nd1,3\nd2,<5\nd3,1\n", says: []string{"x:3", `"<5"`, `"kd"`, "not a number"}},
		{name: "ragged", content: "id,a,b\nd1,3,1\nd2,5\nd3,1,1\n", says: []string{"x:3", "ragged"}},
		{name: "twice", content: "id,a\nd1,3\nd2,5\nd1,1\n", says: []string{"x:4", "repeated", "line 2"}},
		{name: "cut short", content: "3 2\nd1 1 2\nd2 3 4\n", says: []string{"x:1", "3 rows, but has 2"}},
		{
			name: "array cut short", keys: "ids: i", content: array("<f4", false, 2, 2, 1, 2, 3), others: files{"i": "d1\nd2"},
			says: []string{"cut short"},
		},
		{name: "array without ids", content: array("<f4", false, 1, 2, 1, 2), says: []string{"match no node", "`ids: FILE`"}},
		{
			name: "clash", keys: "[x, y]", content: "id,a\nd1,1\n", others: files{"y": "id,a\nd1,2\n"},
			says: []string{"another value"},
		},
		{name: "misplaced key", keys: "top_k: 3", content: "id,a\nd1,1\n", says: []string{"attributes.a.top_k"}},
		{name: "the edges", keys: "[g]", says: []string{"give the test away"}},
	})
}

func TestNumbersWithUnitsAreNeitherCategoriesNorLists(t *testing.T) {
	table := func(cells ...string) string {
		content := "id\tc\n"
		for i, cell := range cells {
			content += fmt.Sprintf("d%d\t%s\n", i+1, cell)
		}
		return content
	}
	cases := []tableCase{
		{name: "stated", keys: "categories: c", content: table("5 mg", "9 mg"), want: "c=5 mg,c=9 mg d1[1 0] d2[0 1]"},
		{name: "a proven list", content: "id,c\nd1,1 234\nd2,5 6\n", want: "c[0],c[1] d1[1 234] d2[5 6]"},
		{name: "brackets", content: table("[1 234]", "[5 678]"), want: "c[0],c[1] d1[1 234] d2[5 678]"},
		{name: "bands", content: table("17p13.1", "1q21"), want: "c=17p13.1,c=1q21 d1[1 0] d2[0 1]"},
		{name: "enzymes", content: table("1.1.1.1", "3.4.21"), want: "c=1.1.1.1,c=3.4.21 d1[1 0] d2[0 1]"},
		{name: "one of three", content: table("7TM", "ion", "ion"), want: "c=7TM,c=ion d1[1 0] d2[0 1] d3[0 1]"},
		{name: "after a number", content: table("987", "1 234", "5 678"), says: []string{"x:3", `"1 234"`, "grouped"}},
		{name: "like R's header", content: "drug\ta\tc\nd1\t7\t1 234\nd2\t8\t5 678\n", says: []string{"x:2", `"1 234"`}},
		{name: "a tab before a vector", content: "d1\t0.5 234\nd2\t1 6\n", want: "0,1 d1[0.5 234] d2[1 6]"},
		{name: "commas", content: "id,c\nd1,1 234\nd2,5 678\n", says: []string{"x:2", "one number or a list"}},
	}
	for _, cells := range [][]string{
		{"12%", "7.5%"}, {"3.5 nM", "2 µM"}, {"10nM", "-1e-3M"}, {"<5", ">= 10"}, {"$1,200", "$3"}, {"37°C", "4°C"},
		{"1.2 ± 0.3", "2±1"}, {"2 mg/m2", "3,5 mg/m2"}, {"12%", "low"}, {"1 234", "5 678"}, {"1 234.5", "1 234 567.5"},
		{"1\u00a0234", "5\u202f678"}, {"1'234", "5'678"}, {"1.234.567", "2.345.678"}, {"1.2x10^3", "5x10^-2"},
	} {
		cases = append(cases, tableCase{
			name: cells[0], content: table(cells...),
			says: []string{"x:2", fmt.Sprintf(`%q in the column "c"`, cells[0]), "categories: ", "drop_columns: "},
		})
	}
	checkTables(t, "attributes", cases)
}

func TestATableIsNoPartOfTheGraphsKey(t *testing.T) {
	keys := func(settings, content string) (ofGraph, ofTable string) {
		s := sourceIn(t, "{edges: g, attributes: {a: {file: x, "+settings+"}}}", files{"g": threeDrugs, "x": content})
		return must(Identify(t.Context(), s, Options{})), must(IdentifyTable(t.Context(), s.Tables()[0], Options{}))
	}
	bare := must(Identify(t.Context(), sourceIn(t, "g", files{"g": threeDrugs}), Options{}))
	ofGraph, ofTable := keys("", "id,a\nd1,1\n")
	expect(t, "the graph's key", ofGraph, bare)
	_, withNeighbors := keys("neighbors: 3", "id,a\nd1,1\n")
	expect(t, "the key in another folder, with neighbours", withNeighbors, ofTable)
	_, ofOtherValues := keys("", "id,a\nd1,2\n")
	_, ofOtherSettings := keys("categories: a", "id,a\nd1,1\n")
	adding, _ := keys("add_nodes: true", "id,a\nd1,1\n")
	addingMore, _ := keys("add_nodes: true", "id,a\nd1,1\nd4,1\n")
	if ofOtherValues == ofTable || ofOtherSettings == ofTable || adding == bare || adding == addingMore {
		t.Error("a key misses a change")
	}
}

func TestAddedNodesHaveTheTypeOfTheirTable(t *testing.T) {
	const dataset = "{edges: g, attributes: {a: {file: x, add_nodes: true}}}"
	d := load(t, dataset, files{"g": threeDrugs, "x": "id,a\nd1,1\nnew,2\n"})
	expect(t, "nodes", nodesOf(d),
		"d1():binds.head d2():binds.head d3():binds.head new():binds.head t1():binds.tail t2():binds.tail")
	dir := t.TempDir()
	must(0, d.Write(dir))
	expect(t, "added nodes", fmt.Sprint(must(datasets.Open(dir)).Added), "[3]")
	refused(t, dataset, files{"g": threeDrugs, "x": "id,a\nd1,1\nt1,1\nnew,2\n"}, "share no type", `"new"`)
	refused(t, dataset, files{"g": threeDrugs, "x": "id,a\nnew,2\n"}, "match no node")
}

func TestNumberedSimilaritiesFindTheirSide(t *testing.T) {
	contents := files{"g": "1 0 1\n0 1 0\n", "r": "1 0.5\n0.5 1\n", "c": "1 0 0\n0 1 0\n0 0 1\n"}
	_, got, err := loadWithTables(t, sourceIn(t, "{edges: g, format: matrix, similarities: {a: r, b: c}}", contents))
	expect(t, fmt.Sprint(err), got, "row0[1 0.5] row1[0.5 1]column0[1 0 0] column1[0 1 0] column2[0 0 1]")
}

func tableAdvice(condition, kind, content, want string, open ...string) adviceCase {
	return adviceCase{
		condition: condition, dataset: "{edges: g, " + kind + ": {a: x}}", open: open, tables: want,
		files: files{"g": threeDrugs, "x": content, "i": "d2\nd1\n"},
		want:  "d1 -binds-> t1; d2 -binds-> t1; d3 -binds-> t2",
	}
}

var _ = followed(
	tableAdvice("lower values mean more alike", "similarities", ",d1,d2\nd1,0,0.25\nd2,0.25,0\n",
		"d1[1 0.75] d2[0.75 1]"),
	tableAdvice("higher values mean more alike", "similarities", ",d1,d2\nd1,0,3\nd2,3,0\n", "d1[0 3] d2[3 0]"),
	tableAdvice("links are to be predicted for them", "attributes", "id,a\nd1,1\nd4,2\n", "a d1[1] d4[2]"),
	tableAdvice("its identifiers lack the start of the nodes' own", "attributes", "id,a\n3,1\n2,5\n", "a d2[5] d3[1]"),
	tableAdvice("another column has the nodes' identifiers", "attributes", "n,key\n7,d1\n8,d2\n", "n d1[7] d2[8]",
		"COLUMN", "key"),
	tableAdvice("a file lists the nodes of its rows", "attributes",
		"0.5 1\n1.5 2\n", "0,1 d1[1.5 2] d2[0.5 1]", "FILE", "i"),
	tableAdvice("its texts are categories", "attributes",
		"id,name,n\nd1,a,1\nd2,b,2\n", "name=a,name=b,n d1[1 0 1] d2[0 1 2]"),
	tableAdvice("each spelling is a category of its own", "attributes",
		"id,c\nd1,Co\nd2,CO\n", "c=CO,c=Co d1[0 1] d2[1 0]"),
	tableAdvice("the column is not needed", "attributes", "id,a,b\nd1,1,1e99\nd2,2,1\n", "a d1[1] d2[2]"),
	tableAdvice("the column holds categories", "attributes",
		"id,c\nd1,1\nd2,X\nd3,1\n", "c=1,c=X d1[1 0] d2[0 1] d3[1 0]"),
	tableAdvice("such a cell has no value", "attributes", "id,a\nd1,1\nd2,n.d.\nd3,2\n", "a d1[1] d2[NaN] d3[2]"),
	tableAdvice("the line has the values of a node", "attributes", "d1,3,7\nd2,2,2\n", "0,1 d1[3 7] d2[2 2]"),
	tableAdvice("the line has the columns' identifiers", "attributes", "key,3,7\nd2,2,2\n", "3,7 d2[2 2]"),
	tableAdvice("it lists pairs with a similarity", "similarities",
		"a,b,p,q\nd1,d2,0.1,0.5\nd2,d1,0.1,0.5\nd1,d1,0.1,1\n", "d1[1 0.5] d2[0.5 1]",
		"COLUMN", "a", "COLUMN", "b", "COLUMN", "q"),
)

// array is a .npy file of float32 or float64 values.
func array(kind string, byColumns bool, rows, columns int, values ...float64) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%d, %d), }\n",
		kind, map[bool]string{true: "True", false: "False"}[byColumns], rows, columns)
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	for _, value := range values {
		if kind == "<f4" {
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(float32(value)))
		} else {
			file = binary.LittleEndian.AppendUint64(file, math.Float64bits(value))
		}
	}
	return string(file)
}

// sheetOf is a workbook whose table starts at B2. Its rows are given with commas.
func sheetOf(rows ...string) string {
	book := excelize.NewFile()
	for i, row := range rows {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("B", i+2), new(strings.Split(row, ","))))
	}
	return must(book.WriteToBuffer()).String()
}

func TestDamagedTablesGiveAResultOrAProblem(t *testing.T) {
	type listed struct {
		ID   string    `parquet:"id"`
		List []float32 `parquet:"v,list"`
		Mass int32     `parquet:"mw,dict"`
	}
	samples := []string{
		",d1,d2,d3\nd1,1,0.5,0\nd2,0.5,1,\nd3,0,0,1\n", "1 0 0\n0 1 0\n0 0 1\n", "2 2\nd1 1 2\nd2 3 4\n",
		"id,c,fp,v\nd1,a|b,0110,\"[1, 2]\"\nd2,a,1000,[3 4]\n", "a\tb\ts\nd1\td2\t0.5\nd1\td3\t0,1\n", "# d1 d2\n1 0\n0 1\n",
		array("<f4", true, 3, 2, 1, 2, 3, 4, 5, 6), parquetOf(listed{"d1", []float32{1, 2}, 3}, listed{"d2", nil, 4}),
	}
	const alphabet = ",;\t \n\n\"#019.-e|[]d\x00"
	random := rand.New(rand.NewPCG(7, 8))
	graphSource := sourceIn(t, "g", files{"g": threeDrugs, "i": "d1\nd2\nd3\n"})
	d, dir := must(Load(t.Context(), graphSource, Options{})), filepath.Dir(graphSource.Edges[0].File)
	for range 300 {
		content := []byte(samples[random.IntN(len(samples))])
		for range 1 + random.IntN(4) {
			at := random.IntN(len(content) + 1)
			content = slices.Replace(content, at, min(len(content), at+random.IntN(3)*random.IntN(3)),
				alphabet[random.IntN(len(alphabet))])
		}
		must(0, os.WriteFile(filepath.Join(dir, "x"), content, 0o666))
		keys := []string{"", "", "ids: i", "transpose: true", "header: true", "header: false"}[random.IntN(6)]
		source := parseSource(t, fmt.Sprintf(
			"{edges: {file: x}, attributes: {a: {file: x, %s}}, similarities: {b: {file: x, %[1]s}}}",
			keys)).Anchor(dir)
		_, err := Load(t.Context(), Source{Edges: source.Edges, Layout: formats.Layout{Format: "matrix"}}, Options{})
		errs := []error{err}
		for _, table := range source.Tables() {
			_, _, err := LoadTable(t.Context(), table, d.Schema, Options{})
			errs = append(errs, err)
		}
		for _, err := range errs {
			if err != nil && !problem.Is(err) {
				t.Errorf("%q with %q: %v is no problem", content, keys, err)
			}
		}
	}
}
