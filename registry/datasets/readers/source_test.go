package readers

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/linklab/linklab/registry/datasets"
)

var labFiles = files{
	"base.tsv": "head\trelation\ttail\nD:1\tbinds\tG:1\nD:2\tbinds\tG:2\nD:2\ttreats\tX:1\n",
	"lab.csv": "drug,protein,organism,kd\n1,P1,Human,5\n1,P2,human,30\n2,P9,Human,1\n2,P1,Mouse,1\n2,P1,Human,31\n" +
		"7,P2,Human,2\n7,P3,Human,2\n,P1,Rat,2\n1,P3,Human,>9000\n",
	"genes.tsv": "From\tTo\nP1\t1\nP2\t2\nP3\t3\nP8\t4\nP8\t5\nP9\tNA\n",
}

const labSource = `{file: lab.csv, relation: binds, where: {organism: Human, kd: {max: 30}},
	prefix: {head: "D:", tail: "G:"}, map: {tail: genes.tsv}}`

func onlyIn(d *datasets.Dataset, name string) string {
	alone := d.Sources.OnlyIn(must(d.Sources.Find(name)))
	return spelled(d, d.Edges.Filter(alone), func(int) string { return "" })
}

func TestSourcesAreJoinedAndCountedInAnyOrder(t *testing.T) {
	for _, edges := range []string{"base.tsv, " + labSource, labSource + ", base.tsv"} {
		read := load(t, "edges: ["+edges+"]", labFiles)
		dir := t.TempDir()
		must(0, read.Write(dir))
		d := must(datasets.Open(dir))
		expect(t, "edges", edgesOf(d), "D:1 -binds-> G:1; D:1 -binds-> G:2; D:2 -binds-> G:2; D:7 -binds-> G:2; "+
			"D:7 -binds-> G:3; D:2 -treats-> X:1")
		expect(t, "counts", fmt.Sprint(d.Summary.Sources), "[{base.tsv 3 0 0 3 1 1 1} {lab.csv 4 4 1 4 1 2 1}]")
		expect(t, "only in lab", onlyIn(d, "lab"), "D:1 -binds-> G:2; D:7 -binds-> G:2; D:7 -binds-> G:3")
		expect(t, "only in base", onlyIn(d, "base.tsv"), "D:2 -binds-> G:2; D:2 -treats-> X:1")
		expectNote(t, d,
			`lab.csv: rows left out as unmapped, the first on line 4 (the tail "P9" has no target in genes.tsv): 1`)
		expectNote(t, d, `lab.csv: where: rows left out as "kd" is no number, the first on line 10: 1`)
		last := d.Summary.Files[len(d.Summary.Files)-1]
		expect(t, "mapping", fmt.Sprint(last.Role, " ", filepath.Base(last.Path), " ", len(last.SHA256)),
			"edges.map.tail genes.tsv 64")
	}
}

func TestSourcesAcrossPartsOfTheBuffer(t *testing.T) {
	contents := files{}
	for name, from := range map[string]int{"a": 0, "b": partSize} {
		var rows strings.Builder
		for i := range partSize + 10 {
			fmt.Fprintf(&rows, "n%d\tr\tn%d\n", from+i, from+i+1)
		}
		contents[name] = rows.String()
	}
	for _, s := range load(t, "edges: [a, b]", contents).Summary.Sources {
		expect(t, s.Name, [2]int{s.Edges, s.Known}, [2]int{partSize + 10, 10})
	}
}

func TestAChangedMappingChangesTheKey(t *testing.T) {
	key := func(mapping string) string {
		s := sourceIn(t, "edges: {file: g, map: {tail: m}}", files{"g": "a\tb\n", "m": mapping})
		return must(Identify(t.Context(), s, Options{}))
	}
	first := key("b\tc\n")
	expect(t, "same", key("b\tc\n"), first)
	expect(t, "changed", key("b\td\n") == first, false)
}

func TestACatalogueNameBringsItsNodesAndSettings(t *testing.T) {
	demo := load(t, "demo", nil)
	expect(t, "alone", edgesOf(load(t, "edges: [demo]", nil)), edgesOf(demo))
	d := load(t, "{edges: [{file: x.csv, relation: binds}, demo], columns: {head: a, tail: b}}",
		files{"x.csv": "b,a\nGENE001,DRUG001\n"})
	expect(t, "name", d.Summary.Name, "demo + x.csv")
	expect(t, "nodes", nodesOf(d), nodesOf(demo))
	expect(t, "added", onlyIn(d, "x"), "DRUG001 -binds-> GENE001")
	expect(t, "symmetric", d.Relations[must(d.RelationCalled("interacts"))].Symmetric, true)
	part := load(t, "edges: [{file: demo, where: {relation: binds}}]", nil)
	expect(t, "relations", fmt.Sprint(part.RelationNames()), "[binds]")
	refused(t, "edges: {file: demo, prefix: {head: X}}", nil, "keeps its identifiers")
	expect(t, "a file of the name", edgesOf(load(t, "edges: demo", files{"demo": "a\tb\n"})), "a -link- b")
}

func TestEntriesJoinTheirTablesOfOneName(t *testing.T) {
	tables := parseSource(t, "edges: [yamanishi-ic, yamanishi-gpcr]").Tables()
	expect(t, "tables", len(tables), 2)
	for _, table := range tables {
		expect(t, table.Name, len(table.Inputs), 2)
	}
}

func TestANewNodeTakesTheTypeInItsPrefix(t *testing.T) {
	d := load(t, "{edges: [a, {file: b, relation: link}], nodes: n}", files{
		"a": "head,tail\nDrug::1,Gene::1\n", "b": "head,tail\nDrug::2,Gene::1\n",
		"n": "id,type\nDrug::1,Drug\nGene::1,Gene\n",
	})
	expect(t, "nodes", nodesOf(d), "Drug::1():Drug Drug::2():Drug Gene::1():Gene")
}

func TestListsUnderEveryKey(t *testing.T) {
	d := load(t, `{edges: g, nodes: [n1, n2], labels: [l1, l2], external: {x: [x1, {file: x2, negatives: [f1, f2]}]}}`,
		files{
			"g": "a\tr\tb\nb\tr\tc\nc\tr\td\n", "n1": "id,type\na,T\nb,T\n", "n2": "id,type\nc,T\nd,T\n",
			"l1": "head,tail,label\na,b,1\n", "l2": "head,tail,label\na,c,0\n",
			"x1": "a,d\n", "x2": "b,d\n", "f1": "b,a\n", "f2": "c,a\n",
		})
	expect(t, "nodes", nodesOf(d), "a():T b():T c():T d():T")
	expect(t, "facts", factsOf(d), "a -r-> b; b -r-> c; c -r-> d | a -r-> b:1; a -r-> c:0 | "+
		"a -r-> d:1; b -r-> a:0; b -r-> d:1; c -r-> a:0")
	refused(t, "{edges: g, labels: [l1, l2]}",
		files{"g": "a\tr\tb\n", "l1": "head,tail,label\na,b,1\n", "l2": "head,tail,label\na,b,0\n"}, "l2:2", "l1")
}

func TestOneOfSeveralFilesCannotHideAmongTheOthers(t *testing.T) {
	pairs := func(format string, from, to int) string {
		rows := "head,tail\n"
		for i := from; i < to; i++ {
			rows += fmt.Sprintf(format+"\n", i%40, i/3%40)
		}
		return rows
	}
	contents := files{
		"g": pairs("d%d,g%d", 0, 120), "along": pairs("d%d,g%d", 5, 105), "turned": pairs("g%[2]d,d%[1]d", 0, 12),
		"n": "id,type\nd1,Drug\n", "other": "id,type\nDB1,Drug\n",
	}
	const edges = "{file: g, relation: r}"
	refused(t, "edges: ["+edges+", {file: turned, relation: r}]", contents, "turned: ", "dataset.edges.1.columns.head=2")
	refused(t, "{edges: "+edges+", labels: [turned, along]}", contents, "turned: ", "dataset.labels.0.columns.head=2")
	refused(t, "{edges: g, nodes: [n, other]}", contents, "other: lists none")
}

func TestWhere(t *testing.T) {
	contents := files{
		"g":    "head,tail,taxon,Evidence Code,score\na,b,9606.0,IEA,0.5\na,c,9606,IDA,2\na,d,10090,IDA,3\n",
		"g.nt": "<x:a> <x:r> <x:b> .\n<x:a> <x:s> <x:c> .\n",
	}
	for where, want := range map[string]string{
		"{taxon: 9606}": "a -link- b=0.5; a -link- c=2",
		"{evidence_code: {not: iea}, '3': [9606]}": "a -link- c=2",
		"{weight: {min: 2, max: 3}}":               "a -link- c=2; a -link- d=3",
	} {
		expect(t, where, edgesOf(load(t, "{edges: g, where: "+where+"}", contents)), want)
	}
	expect(t, "no columns", edgesOf(load(t, `edges: {file: g.nt, where: {relation: "x:s"}}`, contents)), "x:a -x:s-> x:c")
	expectNote(t, load(t, "{edges: g, where: {taxon: [9606, 7]}}", contents), `no row has ["7"]`)
	expectNote(t, load(t, "{edges: g, where: {evidence_code: {not: EIA}}}", contents), `no row has ["EIA"]`)
	refused(t, "{edges: g, where: {taxon: human}}", contents, "g:2", "leaves no row", `"9606.0" "9606" "10090"`)
	refused(t, "{edges: g, where: {taxon: 10090, score: {max: 1}}}", contents, "g:2", "no row meets all")
	refused(t, "{edges: g, where: {taxn: 1}}", contents, "g:1", `did you mean "taxon"`)
}

func TestTranslatedNodes(t *testing.T) {
	contents := files{"g": "a\tb\n", "n": "id,name\na,Ann\nb,Bo\nz,Zed\n", "m": "a,1\nb,2\n"}
	d := load(t, `{edges: g, nodes: n, map: {head: m, tail: m, id: m}, prefix: {head: N, tail: N, id: N}}`, contents)
	expect(t, "nodes", d.IDs.At(0)+d.Names.At(0)+d.IDs.At(1)+d.Names.At(1), "N1AnnN2Bo")
	expectNote(t, d, `the id "z" has no target in m): 1`)
	refused(t, "{edges: g, nodes: {file: n, prefix: {head: N}}}", contents, "take the key `id`")
}

func TestTargetsThatPandasWroteAsFloatsAreWholeNumbers(t *testing.T) {
	const spec, floats = "edges: {file: g, map: {tail: m}}", "from,to\nP1,71.0\nP2,\nP3,73.0\nP4,74.0\nP5,75.0\nP6,76.0\n"
	contents := files{"g": "d1\tbinds\tP1\nd2\tbinds\tP3\n", "m": floats}
	expect(t, "numbers", edgesOf(load(t, spec, contents)), "d1 -binds-> 71; d2 -binds-> 73")
	contents["m"] = floats + "P7,76.1\n"
	expect(t, "codes", edgesOf(load(t, spec, contents)), "d1 -binds-> 71.0; d2 -binds-> 73.0")
}

func TestHomeInAPath(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	s := parseSource(t, "edges: [~/g, ~g]").Anchor("/spec")
	expect(t, "paths", s.Edges[0].File+" "+s.Edges[1].File, "/home/someone/g /spec/~g")
}

func TestRelationNames(t *testing.T) {
	contents := files{"g": "a\tCtD\tx\na\tCuG\tg\nx\tDuG\tg\n", "more": "b,x\n", "l": "head,tail,label\nb,x,1\n"}
	const names = "relation_names: {CtD: treats, CuG: upregulates, DuG: upregulates}"
	d := load(t, "{edges: [g, {file: more, relation: treats}], labels: {file: l, relation: Treats}, "+names+"}", contents)
	expect(t, "facts", factsOf(d), "a -CtD-> x; b -CtD-> x; a -CuG-> g; x -DuG-> g | b -CtD-> x:1")
	expect(t, "display", d.Relations[must(d.RelationCalled("treats"))].Display(), "treats (CtD)")
	expect(t, "pattern", d.Titles().InPattern("-CuG-> CtD <-DuG-"), "-upregulates (CuG)-> CtD <-upregulates (DuG)-")
	expect(t, "rule", d.Titles().InPattern("X -CuG-> Y if X <-DuG- Y"),
		"X -upregulates (CuG)-> Y if X <-upregulates (DuG)- Y")
	expect(t, "a code with a blank", datasets.Titles{"is a": "kind"}.InPattern("paths: <-is a- Gene -is a-"),
		"paths: <-kind (is a)- Gene -kind (is a)-")
	_, err := d.RelationCalled("upregulates")
	expect(t, "ambiguous", fmt.Sprint(err), `several relations are called "upregulates"; give one of CuG, DuG`)
	expect(t, "dropped", edgesOf(load(t, "{edges: g, drop_relations: [upregulates], "+names+"}", contents)), "a -CtD-> x")
	refused(t, "{edges: g, relation_names: {CtX: treats}}", contents, "relation_names", `"CtD"`)
}

func TestInvalidBytesAreRefusedWithTheirLine(t *testing.T) {
	long := strings.Repeat("é€\tr\t𝒳\n", 30_000)
	expect(t, "cut characters", edgesOf(load(t, "g", files{"g": "a\tr\tb\n" + long})), "a -r-> b; é€ -r-> 𝒳")
	refused(t, "g", files{"g": "a\tr\tb\n" + long + "a\tr\t\xe9\n"}, "g:30002", "`encoding`")
	refused(t, "g", files{"g": "a\tb\rb\tc\rc\t\xe2\x82"}, "g:3", "`encoding`")
	refused(t, "g", files{"g": "\xff\xfea\x00\t\x00b\x00\n\x00\x00\xd8\t\x00b\x00"}, "g:2", "`encoding`")
	refused(t, "{edges: g, encoding: shift_jis}", files{"g": "a\tb\na\t\x81\n"}, "g:2", "shift_jis")
	refused(t, "{edges: g, encoding: klingon}", files{"g": "a\tb\n"}, "unknown `encoding`")
	expect(t, "mark", edgesOf(load(t, "{edges: g, encoding: latin-1}", files{"g": "\ufeffa\té\n"})), "a -link- é")
	old := load(t, "{edges: g, earlier_rules: true}", files{"g": "head,tail,note\na,b,\xe9\n"})
	expect(t, "an earlier run", edgesOf(old), "a -link- b")
}

var (
	apart      = files{"a": "D:1\tr\tG:1\nD:2\tr\tG:2\n", "b": "1\tr\tp2\n", "m": "1,D:1\np2,G:2\n"}
	twoTargets = files{"g": "a\tr\tp\na\tr\tq\n", "m": "p,x\nq,y\nq,z\n"}
)

var _ = followed(
	adviceCase{
		condition: "its identifiers lack their prefixes", dataset: "edges: [b, a]", files: apart,
		open: []string{"TEXT", `"D:"`, "TEXT", `"G:"`}, want: "D:1 -r-> G:1; D:1 -r-> G:p2; D:2 -r-> G:2",
	},
	adviceCase{
		condition: "a table of two columns turns them into the others'", dataset: "edges: [b, a]", files: apart,
		open: []string{"FILE", "m", "FILE", "m"}, want: "D:1 -r-> G:1; D:1 -r-> G:2; D:2 -r-> G:2",
	},
	adviceCase{
		condition: "it is rightly apart, and may count as part of another source", dataset: "edges: [b, a]",
		files: apart, want: "1 -r-> p2; D:1 -r-> G:1; D:2 -r-> G:2",
	},
	adviceCase{
		condition: "a row holds for all targets", dataset: "edges: {file: g, map: {tail: m}}", files: twoTargets,
		want: "a -r-> x; a -r-> y; a -r-> z",
	},
	adviceCase{
		condition: "such rows are to be left out", dataset: "{edges: g, map: {tail: m}}", files: twoTargets,
		want: "a -r-> x",
	},
	adviceCase{
		condition: "the mapping runs from its second column to its first", dataset: "edges: {file: g, map: {tail: m}}",
		files: files{"g": "a\tr\tp\n", "m": "x,p\n"}, want: "a -r-> x",
	},
	adviceCase{
		condition: "two of its columns are the mapping", dataset: "edges: {file: g, map: {tail: m}}",
		files: files{"g": "a\tr\tp\n", "m": "Gene,Kind,Protein\nx,k,p\n"},
		open:  []string{"COLUMN", "protein", "COLUMN", "1"}, want: "a -r-> x",
	},
	adviceCase{
		condition: "it is Latin-1, or from Windows in a Western language", dataset: "g",
		files: files{"g": "a\tM\xe9ni\xe8re\n"}, want: "Ménière -link- a",
	},
	adviceCase{
		condition: "it has another encoding, such as gbk or macintosh", dataset: "g",
		files: files{"g": "a\t\xd2\xa9\xce\xef\n"}, open: []string{"NAME", "gbk"}, want: "a -link- 药物",
	},
	adviceCase{
		condition: "it is UTF-16 without a byte-order mark", dataset: "g", want: "a -link- b",
		files: files{"g": must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("a\tb\n"))},
	},
)
