package readers

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

const (
	predications = `"1","5","91","TREATS","C01","Examplamab","phsu","1","C02","Fever, \"mock\"","dsyn","1",\N,\N,\N
2,6,92,"TREATS","C01","Examplamab","orch",1,"C02","Fever, \"mock\"","dsyn",1,\N,\N,\N
"3","7","93","NEG_CAUSES","C03|9001","FOO1 gene|FOO1","gngm","1","C04","Disease\\","dsyn","0",\N,\N,\N
"4","7","93","CAUSES","C03","FOO1 gene","gngm","1","1|humn","x","dsyn","1",\N,\N,\N
`
	mrrel = "C02|A2|SCUI|RO|C01|A1|SCUI|may_treat|R1||MED-RT|MED-RT|||N||\n" +
		"C01|A1|SCUI|RO|C02|A2|SCUI|may_be_treated_by|R2||MED-RT|MED-RT|||N||\n" +
		"C03|A3|SCUI|RO|C01|A1|SCUI|may_treat|R3||MED-RT|MED-RT|||O||\nC01|A1|SCUI|SY|C01|A4|SCUI||R4||MSH|MSH|||N||\n" +
		"C04|A1|SCUI|PAR|C03|A4|SCUI||R4||MSH|MSH|||N||\n"
	kgxEdges = "id\tobject\trelation\tpredicate\tsubject\tnegated\ne1\tM:1\tRO:1\tbl:treats\tC:1\t\n" +
		"e2\tM:1\tRO:1\tbl:treats\tC:2\tTrue\n"
	kgxNodes = "category\tid\tname\nbl:Drug|bl:Chemical\tC:1\tExamplamab\nbl:Disease\tM:1\t\n"
	pubtator = "91|t|Examplamab in a|b fever.\n91|a|It " +
		"helped.\n91\t0\t10\tExamplamab\tChemical\tMESH:C1\n91\t14\t24\tfever\tDisease\tD2\n" +
		"91\t30\t35\tfever\tDisease\tMESH:D2\n" +
		"91\tCID\tC1\tD2\n\n92|t|More.\n92\t0\t1\tE\tChemical\tC1\n92\t2\t3\tfever\tDisease\tMESH:D2;0.27\n" +
		"92\t4\t5\tFOO\tGene\t7\t(extra)\n92\t6\t7\tit\tGene\t-\n"
	ntriples = "# a comment\n<http://x/d#1> <http://x/binds> _:b1 .\n<http://x/d#1> " +
		"<http://www.w3.org/2000/01/rdf-schema#label> \"Exampl\\u00E9 \\\"A\\\" . B\"@en .\n" +
		"_:b1\t<http://x/is>  <http://x/\\u00E9> <http://x/graph> . # why\n"
)

// npyFile is an array as NumPy saves it.
func npyFile[T npy.Element](t testing.TB, values ...T) string {
	dir := npy.At(t.TempDir())
	npy.Write(dir, "a", values)
	return string(must(os.ReadFile(dir.File("a.npy"))))
}

func matrixFile(t testing.TB, format string, arrays files) string {
	arrays["format.npy"] = strings.Replace(npyFile(t, []byte(format)...), "|u1", "|S3", 1)
	return zipped(arrays)
}

func parquetFile() string {
	type row struct {
		Score  float32   `parquet:"score"`
		Source int64     `parquet:"source"`
		Target string    `parquet:"target,optional"`
		Types  []string  `parquet:"target_type,list"`
		Date   time.Time `parquet:"date,timestamp(microsecond)"`
	}
	var file bytes.Buffer
	must(0, parquet.Write(&file, []row{{0.5, 1234567890123456789, "007", []string{"a", "b"}, time.Unix(86400, 0)}}))
	return file.String()
}

func workbookFile(sheets map[string][][]any) string {
	book := excelize.NewFile()
	must(0, book.SetCellValue("Sheet1", "A1", "Read me"))
	for name, rows := range sheets {
		must(book.NewSheet(name))
		for i, row := range rows {
			must(0, book.SetSheetRow(name, fmt.Sprint("B", i+2), &row))
		}
	}
	return must(book.WriteToBuffer()).String()
}

type specimen struct {
	name, dataset string
	files         files
	edges, nodes  string
}

// specimens are made-up files of every format. The one called g is the file of edges.
func specimens(t testing.TB) []specimen {
	const semmedEdges, semmedNodes = "C03 -NEG_CAUSES-> C04=1; C01 -TREATS-> C02=2",
		`C01(Examplamab):orch+phsu C02(Fever, "mock"):dsyn C03(FOO1 gene):gngm C04(Disease\):dsyn`
	const kgxGraph, kgxTypes = "C:2 -NEG_bl:treats-> M:1; C:1 -bl:treats-> M:1",
		"C:1(Examplamab):bl:Chemical+bl:Drug C:2():Untyped M:1():bl:Disease"
	shape := npyFile[int64](t, 3, 3)
	return []specimen{
		{"semmeddb", "g", files{"g": predications}, semmedEdges, semmedNodes},
		{"semmeddb, common", "{edges: g, min_weight: 2}", files{"g": predications}, "C01 -TREATS-> C02=2", ""},
		{"semmeddb, specific", "{edges: g, drop_generic: true}", files{"g": predications}, "C01 -TREATS-> C02=2", ""},
		{
			"semmeddb, exported", "{edges: g, encoding: latin1}", files{
				"g": "OBJECT_CUI,PREDICATE,SUBJECT_CUI,SUBJECT_NAME\nC2,ISA,C1,caf\xe9\n",
			}, "C1 -ISA-> C2=1", "C1(café):ISA.head C2():ISA.tail",
		},
		{"semmeddb, dumped", "g", files{"g": "-- MySQL dump\nINSERT INTO `PREDICATION` VALUES (1,2,'3','ISA','C1','a (b), " +
			"c\\'s','t',1,'C2','d','u',1,NULL,NULL,NULL)," +
			"(2,2,'3','ISA','C1','z','t',1,'C2','d','u',1,NULL,NULL,NULL);\n"}, "C1 -ISA-> C2=2", "C1(a (b), c's):t C2(d):u"},
		{"mrrel and mrsty", "{edges: g, nodes: MRSTY.RRF, drop_relations: [may_be_treated_by]}",
			files{
				"g": mrrel, "MRSTY.RRF": "C01|T1|A1|Amino Acid, " +
					"Peptide|AT1|256|\nC01|T2|A2|Drug|AT2||\nC02|T3|B|Disease|AT3||\nC09|T3|B|Disease|AT4||\n",
			},
			"C03 -PAR-> C04; C01 -may_treat-> C02", "C01():Amino Acid, Peptide+Drug C02():Disease C03():Untyped C04():Untyped"},
		{
			"srstr", "g", files{
				"g": "Drug|treats|Ill|D|\nRoot|isa||D|\nDrug|isa|Root|D|\nRoot|treats|Ill|B|\n",
			}, "Drug -isa-> Root; Drug -treats-> Ill", "",
		},
		{"hetionet", "g", files{
			"g": "source\tmetaedge\ttarget\nGene::2\tGiG\tGene::1\nGene::2\tGr>G\tGene::1\nGene::1\tGpBP\tBiological " +
				"Process::GO:9\n",
		},
			"Gene::1 -GiG- Gene::2; Gene::1 -GpBP-> Biological Process::GO:9; Gene::2 -Gr>G-> Gene::1",
			"Biological Process::GO:9():Biological Process Gene::1():Gene Gene::2():Gene"},
		{"drkg", "g", files{"g": "Compound::DB1\tDB::treats::Compound:Disease\tDisease::MESH:D9\n"},
			"Compound::DB1 -DB::treats::Compound:Disease-> Disease::MESH:D9",
			"Compound::DB1():Compound Disease::MESH:D9():Disease"},
		{"primekg", "g",
			files{"g": "relation,display_relation,x_index,x_id,x_type,x_name,x_source,y_index,y_id,y_type,y_name,y_source\n" +
				"indication,ind,1,9,drug,Ex,DB,2,9,gene/protein,\"fever, mock\",MONDO\nindication,ind,2,9,gene/protein,\"fever, " +
				"mock\",MONDO,1,9,drug,Ex,DB\n"},
			"1 -indication- 2", "1(Ex):drug 2(fever, mock):gene/protein"},
		{"kgx", "x_edges.tsv", files{"x_edges.tsv": kgxEdges, "x_nodes.tsv": kgxNodes}, kgxGraph, kgxTypes},
		{
			"kgx, packed", "g", files{
				"g": gzipped(tarred(files{"./kg/x_edges.tsv": kgxEdges, "./kg/x_nodes.tsv": kgxNodes})),
			}, kgxGraph, kgxTypes,
		},
		{"openke", "g", files{
			"g": "2\n0 1 0\n1  0\t1 \n", "entity2id.txt": "2\r\n00260881\t0\r\nmock fever\t1\r\n",
			"relation2id.txt": "2\nr 1\ns 0\n",
		},
			"mock fever -r-> 00260881; 00260881 -s-> mock fever", ""},
		{
			"openke, older", "g", files{
				"g": "http://a\thttp://b\thttp://r\r\n", "relation2id.txt": "http://r\t0\n",
			}, "http://a -http://r-> http://b", "",
		},
		{
			"pykeen", "{edges: g, format: pykeen}", files{"g": "head\tis a\ttail\nNA\tis a\t1\n"},
			"NA -is a-> 1; head -is a-> tail", "",
		},
		{
			"pubtator", "g", files{"g": pubtator}, "Gene:7 -link- MESH:C1=1; Gene:7 -link- MESH:D2=1; MESH:C1 -link- MESH:D2=2",
			"Gene:7(FOO):Gene MESH:C1(E):Chemical MESH:D2(fever):Disease",
		},
		{
			"pubtator, bulk", "g", files{
				"g": "1\tGene\t9\tFOO|foo\tGNorm\n2\tGene\t9\tFOO\tGNorm\n1\tSpecies\t9\tmice\tSR\n",
			}, "Gene:9 -link- Species:9=1", "",
		},
		{"ntriples", "g", files{"g": ntriples}, "http://x/d#1 -http://x/binds-> _:b1; _:b1 -http://x/is-> http://x/é",
			`_:b1():http://x/binds.tail http://x/d#1(Examplé "A" . B):http://x/binds.head http://x/é():http://x/is.tail`},
		{"csr", "g", files{
			"g": matrixFile(t, "csr", files{
				"shape.npy": shape, "indptr.npy": npyFile[int32](t, 0, 1, 2, 2), "indices.npy": npyFile[int32](t, 1, 0),
				"data.npy": npyFile[float64](t, 3, 3),
			}),
		},
			"0 -link- 1=3", "0():Node 1():Node 2():Node"},
		{"csc", "{edges: g, symmetric: false}", files{
			"g": matrixFile(t, "csc", files{
				"shape.npy": shape, "indptr.npy": npyFile[int64](t, 0, 1, 1, 1), "indices.npy": npyFile[int64](t, 2),
				"data.npy": npyFile[uint8](t, 1),
			}),
		},
			"2 -link-> 0", ""},
		{"coo, not square", "g", files{
			"g": matrixFile(t, "coo", files{
				"shape.npy": npyFile[int64](t, 1, 2), "row.npy": npyFile[int32](t, 0, 0, 0), "col.npy": npyFile[int32](t, 0, 1, 0),
				"data.npy": npyFile[float32](t, 1, 0, 2),
			}),
		},
			"column0 -link- row0=3", "column0():column column1():column row0():row"},
		{
			"parquet", "g", files{"g": parquetFile()}, "007 -link- 1234567890123456789=0.5@86400",
			"007():a+b 1234567890123456789():Untyped",
		},
		{"xlsx", "g", files{
			"g": workbookFile(map[string][][]any{
				"S1": {{"Table 1"}, {}, {"Source", "Target", "Weight"}, {1234567890123456, "007", 0.25}},
			}),
		},
			"007 -link- 1234567890123456=0.25", ""},
		{"xlsx, two sheets", "{edges: g, nodes: g}", files{
			"g": workbookFile(map[string][][]any{"Edges": {{"a", "b"}}, "Nodes": {{"id", "type"}, {"a", "T"}, {"b", "U"}}}),
		},
			"a -link- b", "a():T b():U"},
	}
}

func TestFormatsAreToldAndRead(t *testing.T) {
	for _, s := range append(specimens(t), publishedSpecimens()...) {
		t.Run(s.name, func(t *testing.T) {
			d := load(t, s.dataset, s.files)
			expect(t, "edges", edgesOf(d), s.edges)
			if s.nodes != "" {
				expect(t, "nodes", nodesOf(d), s.nodes)
			}
		})
	}
	expectNote(t, load(t, "g", files{"g": predications}), "corrupt rows left out, the first on line 4: 1")
}

func TestDamagedFormatsAreRefused(t *testing.T) {
	sheet := [][]any{{"a", "b"}}
	for says, contents := range map[string]files{
		"g:1: announces 3 rows and has 1": {"g": "3\n0 1 0\n"},
		`g:2: "5" is not a number that`:   {"g": "1\n0 5 0\n", "entity2id.txt": "a 0\n"},
		"g:6: is not a whole row":         {"g": mrrel + "C01|A1|\n"},
		"g:5: is not an N-Triples":        {"g": ntriples + "<http://a> <http://b> .\n"},
		"g:2: is no title":                {"g": "1|t|x\nstray text\n"},
		"pickle": {
			"g": zipped(files{"arr_0.npy": strings.Replace(npyFile[uint8](t, 1), "'|u1'", "'|O' ", 1)}),
		},
		"outside its shape": {
			"g": matrixFile(t, "coo", files{
				"shape.npy": npyFile[int64](t, 1, 1), "row.npy": npyFile[int32](t, 4), "col.npy": npyFile[int32](t, 0),
				"data.npy": npyFile[float32](t, 1),
			}),
		},
		"with `sheet`":           {"g": workbookFile(map[string][][]any{"A": sheet, "B": sheet})},
		"is damaged":             {"g": parquetFile()[:200]},
		"unclear which is meant": {"g": zipped(files{"a.csv": "a,b", "b.csv": "a,b"})},
	} {
		t.Run(says, func(t *testing.T) { refused(t, "g", contents, says) })
	}
}

// The Semantic Network's own expansion, SRSTRE2, is the oracle for inheritance.
func TestSemanticNetworkInheritsAsPublished(t *testing.T) {
	dir := filepath.Join(os.Getenv("LINKLAB_DATA"), "umls-semantic-network")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("LINKLAB_DATA lacks umls-semantic-network")
	}
	links := func(name string) (all []string) {
		file := formats.File{File: table.File{Path: filepath.Join(dir, name)}, Purpose: formats.TypePairs}
		must(0, file.Detect(t.Context()))
		must(0, file.Edges(t.Context(), func(e *formats.Edge) error {
			if e.Relation != "isa" {
				all = append(all, e.Head.Name+" "+e.Relation+" "+e.Tail.Name)
			}
			return nil
		}))
		return all
	}
	got, want := links("SRSTR"), links("SRSTRE2")
	expect(t, "links", len(got), len(want))
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Error("the inherited links differ")
	}
}
