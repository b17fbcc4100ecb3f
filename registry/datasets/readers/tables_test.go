package readers

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/linklab/linklab/registry/datasets/table"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const rows = "007,binds,NA\n1e5,binds,NA\n007,treats,null\n"
	const clean = "head,relation,tail\n" + rows
	with := func(old, replacement string) string { return strings.ReplaceAll(clean, old, replacement) }
	for name, content := range map[string]string{
		"commas": clean, "tabs": with(",", "\t"), "semicolons": with(",", ";"), "pipes": with(",", "|"),
		"blanks":              with(",", " \t "),
		"spaces after commas": with(",", ", "), "crlf": with("\n", "\r\n"), "cr": with("\n", "\r"),
		"no last line end": strings.TrimSpace(clean), "trailing commas": with("\n", ",,\n"),
		"empty rows": with("\n", "\n\n,,\n  \n"),
		"quotes":     `"` + strings.TrimSuffix(strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(clean), `"`),
		"bom":        "\uFEFF" + clean,
		"utf-16":     must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"gzip":       gzipped(clean),
		"zip":        zipped(files{"graph/any.csv": clean, "__MACOSX/._any.csv": "\x00"}),
		"no header":  rows, "joined files": clean + clean,
		"synonyms":       "Subject,PREDICATE,Object ID\n" + rows,
		"domain names":   "drug,action,gene\n" + rows,
		"other order":    "target,type,note,source\nNA,binds,x,007\nNA,binds,,1e5\nnull,treats,y,007\n",
		"pandas index":   ",head,relation,tail\n0,007,binds,NA\n1,1e5,binds,NA\n2,007,treats,null\n",
		"pandas unnamed": ",0,1,2\n0,007,binds,NA\n1,1e5,binds,NA\n2,007,treats,null\n",
		"bare index":     "0,007,binds,NA\n1,1e5,binds,NA\n2,007,treats,null\n",
		"R index":        "head relation tail\n\"1\" 007 binds NA\n\"2\" 1e5 binds NA\n\"3\" 007 treats null\n",
		"title":          "Table S1\n\n" + clean, "padded title": "My edges,,\n,,\n" + clean, "separator hint": "sep=,\n" +
			clean,
		"comments":         "# made on Monday, by us, here\n%more\n" + with("1e5", "# a remark\n1e5"),
		"commented header": "# tail,relation,head\n#\nNA,binds,007\nNA,binds,1e5\nnull,treats,007\n",
		"line breaks": "head,relation,tail,note\n007,binds,NA,\"one\ntwo, " +
			"three\"\n1e5,binds,NA,\n007,treats,null,\"a \"\"b\"\"\n\nc\"\n",
		"lone quotes": "head,relation,tail,note\n007,binds,NA,\"5\n1e5,binds,NA,x\n007,treats,null,3\"\n",
		"markdown": "| head | relation | tail " +
			"|\n|---|:-:|---|\n|007|binds|NA|\n|1e5|binds|NA|\n|007|treats|null|\n",
		"title and no header": "My edges\n\n" + rows,
		"sparse notes":        "drug,type,gene,note\n007,binds,NA,\n1e5,binds,NA,\n007,treats,null,seen\n",
		"edge label":          "from,to,label\n007,NA,binds\n1e5,NA,binds\n007,null,treats\n",
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "edges", edgesOf(load(t, "{edges: g.txt, missing: []}", files{"g.txt": content})),
				"007 -binds-> NA; 1e5 -binds-> NA; 007 -treats-> null")
		})
	}
}

func TestWhatATableMeans(t *testing.T) {
	for _, c := range []struct{ name, settings, content, want string }{
		{"two columns", "", "b a\na b\nc a\n", "a -link- b; a -link- c"},
		{"directed", "symmetric: false", "b a\nc a\n", "b -link-> a; c -link-> a"},
		{"weights, one missing", "", "0 17 3\n17 2\n17 0 2.5e-1\n", "0 -link- 17=3; 17 -link- 2=1"},
		{"most weights missing", "", "a b\nb c\nc d 2\n", "a -link- b=1; b -link- c=1; c -link- d=2"},
		{"decimal commas", "", "a;b;0,5\nb;c;12,25\n", "a -link- b=0.5; b -link- c=12.25"},
		{"grouped digits", "", "a;b;1,234.5\nb;c;1.234,5\n", "a -link- b=1234.5; b -link- c=1234.5"},
		{
			"numbers as tails", "", "aspirin\tbinds\t5743\nibuprofen\tbinds\t5742\n",
			"aspirin -binds-> 5743; ibuprofen -binds-> 5742",
		},
		{"names like a header", "", "drug1,disease1\ndrug2,disease1\n", "disease1 -link- drug1; disease1 -link- drug2"},
		{"unknown header over numbers", "", "Von Nach\n1 2\n2 3\n", "1 -link- 2; 2 -link- 3"},
		{
			"odd identifiers", "", "#1\tr\t5\" disk\n\"a\tr\tb\"\n=x, y\tr\t%2\n",
			"\"a -r-> b\"; #1 -r-> 5\" disk; =x, y -r-> %2",
		},
		{"named columns", "columns: {head: b, tail: A, weight: 3}", "a,b,c,d\nx,y,2,z\n", "x -link- y=2"},
		{"numbered columns", "columns: {head: 1, tail: 2, relation: 3}", "a b r\nb c r\n", "a -r-> b; b -r-> c"},
		{"stated header", "header: true", "Medikament,Ziel\nx,y\n", "x -link- y"},
		{"no weights", "columns: {weight: none}", "source,target,score\na,b,-1\n", "a -link- b"},
		{"provenance", "", "drug,gene,source\na,b,DrugBank\n", "a -link- b"},
		{"statistics", "", "gene1,gene2,r,p\na,b,0.9,1e-5\n", "a -link- b"},
		{"evidence beside a weight", "", "node1,node2,coexpression,combined_score\na,b,0,0.9\n", "a -link- b=0.9"},
		{"plural header", "", "drugs,targets\na,b\n", "a -link- b"},
		{"NetworkX", "", "a b {}\nb c {}\n", "a -link- b; b -link- c"},
		{"Gephi", "", "Source,Target,Type,Id,Label\nb,a,Undirected,0,\n", "a -Undirected- b"},
		{"true and false", "", "a,x,True\nb,y,False\nc,z,True\n", "a -link- x; c -link- z"},
		{"labels, settled", "columns: {label: 3}", "drug,protein,interaction\na,x,1\nb,x,0\n", "a -link- x"},
		{"no labels, settled", "columns: {label: none}", "drug,protein,new\na,x,1\nb,x,0\n", "a -link- x; b -link- x"},
		{"one numbering, settled", "columns: {head: 1, tail: 2}", "drug_id,gene_id\n1,2\n2,3\n", "1 -link- 2; 2 -link- 3"},
		{"one numbering of one kind", "", "tf,gene\n1,2\n2,3\n", "1 -link- 2; 2 -link- 3"},
		{"min_weight", "min_weight: 0.3", "a b 0.3\nb c 0.2\n", "a -link- b=0.3"},
		{"years", "", "head,tail,year\na,b,2001\nb,a,1999\n", "a -link- b@1999"},
		{"dates", "", "head;tail;date\na;b;1970-01-02\na;c;2 Jan 1970\na;d;January 2nd, " +
			"1970\na;e;02.01.1970\na;f;1970-01-02T01:00:00+01:00\na;g;1970\n",
			"a -link- b@86400; a -link- c@86400; a -link- d@86400; a -link- e@86400; a -link- f@86400; a -link- g@0"},
		{"month first", "", "a,b,01/02/1970\na,c,01/13/1970\n", "a -link- b@86400; a -link- c@1.0368e+06"},
		{"day first", "dates: day-first", "a,b,02/01/70\n", "a -link- b@86400"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, "edges", edgesOf(load(t, "{edges: g, "+c.settings+"}", files{"g": c.content})), c.want)
		})
	}
}

func TestNamesBesideIdentifiers(t *testing.T) {
	d := load(t, "g", files{"g": "drug_id,drug_name,geneId,geneSymbol\nD1,aspirin,5742,PTGS1\n"})
	expect(t, "nodes", nodesOf(d), "5742(PTGS1):link.tail D1(aspirin):link.head")
}

func TestPredicationsThatWereSavedAgain(t *testing.T) {
	d := load(t, "{edges: g, drop_generic: true}", files{"g": `1,5,9,TREATS,C1,a,phsu,1.0,C2,b,dsyn,1.0,,,
2,5,9,TREATS,C1,a,phsu,1.0,C3,Disease,dsyn,0.0,,,
3,5,9,TREATS,C1,a,phsu,1.0,C4,Fever, mock,dsyn,1.0,,,
`})
	expect(t, "edges", edgesOf(d), "C1 -TREATS-> C2=1")
	expectNote(t, d, "corrupt rows left out, the first on line 3")
}

// chain is an edge list that links each number to the next.
func chain(edges int) string {
	var list strings.Builder
	for i := range edges {
		fmt.Fprintln(&list, i, i+1)
	}
	return list.String()
}

func TestDoubtsAreNoted(t *testing.T) {
	for note, content := range map[string]string{
		`relations "Binds" and "binds" look alike`:          "a binds b\nb Binds c\n",
		`"cafe\u0301" and "caf\u00e9" look alike`:           "cafe\u0301 b\ncaf\u00e9 c\n",
		`"12" and "12.0" look alike`:                        "12 5\n7 12.0\n",
		"rows without a weight, which have the weight 1: 1": "head,tail,weight\na,b,\nb,c,2\n",
		`"7" and "7.0" look alike`:                          "7.0 9\n" + chain(30_000),
		"rows of weight 0":                                  "a b 0\nb c 2.5\n",
		`identifiers "Aspirin" and "aspirin" look alike`:    "aspirin x\nAspirin y\n",
		`types "Drug" and "drug" look alike`:                "head,head_type,tail\na,Drug,x\nb,drug,x\n",
		"line 1 is taken for a header":                      "Von Nach\n1 2\n2 3\n",
	} {
		expectNote(t, load(t, "g", files{"g": content}), note)
	}
}

func TestBadTablesAreRefusedWithLineAndCause(t *testing.T) {
	var relationLast, numbers strings.Builder
	for i := range 40 {
		fmt.Fprintf(&relationLast, "d%d\tg%d\tbinds\n", i, i)
		fmt.Fprintf(&numbers, "%d %d %d\n", 100+i, i%2, 200+i)
	}
	whole := gzipped(strings.Repeat("a\tr\tb\n", 1000))
	for _, c := range []struct{ name, settings, content, says string }{
		{"empty", "", "\n \n", "g: is empty"},
		{"header only", "", "head,tail\n", "g:1: has a header and no rows"},
		{"one column", "", "a\nb\n", "g:1: has too few columns"},
		{"short row", "", "a\tr\tb\nc\tr\td\ne\tr\n", "g:3: too few columns"},
		{"long row", "", "head,tail\na,b\nc,fever, mock\nd,e\n", "g:3: has 3 columns"},
		{"empty cell", "", "head,relation,tail\n,r,b\n", `g:2: the head ("head") is empty`},
		{"negative weight", "", "a b 1.5\nb c -2\n", `g:2: the weight "-2"`},
		{"endless weight", "", "a b Inf\nb c 2\n", `g:1: the weight "Inf"`},
		{"word as weight", "", "head,tail,weight\na,b,high\n", `g:2: the weight "high" is not a number`},
		{"thousands", "", "a;b;1,234\nb;c;2\nc;d;3\n", "decimals or thousands"},
		{"day or month", "", "head,tail,date\na,b,03/04/2020\n", "set `dates`"},
		{"no date", "", "head,tail,date\na,b,2020-01-01\na,c,soon\n", `g:3: the time "soon"`},
		{"relation last", "", relationLast.String(), "`columns`"},
		{"three whole numbers", "", numbers.String(), "`columns`"},
		{"labels or weights", "", "a b 1\nb c 0\n", "labels or weights"},
		{"labels or relations", "", "drug,protein,interaction\na,x,1\nb,x,0\n", "labels or relations"},
		{"labels by another name", "", "drug,protein,active\na,x,1\nb,x,0\n", "`columns: {label: 3}`"},
		{"labels called y", "", "compound,sequence,y\na,x,1\nb,z,0\n", "say which is which"},
		{
			"true rows first", "", "drug,protein,active\n" + strings.Repeat("a,x,1\n", 1500) + "b,x,0\n",
			"`columns: {label: 3}`",
		},
		{"labels as scores", "", "drug,protein,score\na,x,1\nb,x,0\n", "labels or weights"},
		{"index of chosen rows", "", "7,a,binds,x\n2,b,binds,y\n", "only number the rows"},
		{"two numberings", "", "drug_id,gene_id\n1,2\n2,3\n", "give each kind a prefix"},
		{"relation last, few rows", "", "a\tx\tbinds\nb\ty\tbinds\nc\tz\tbinds\n", "more like a relation"},
		{"JSON on one line", "", `{"links": [{"source": "a", "target": "b"}]}`, "is JSON"},
		{"NetworkX attributes", "", "a b {'weight': 2}\n", "write_weighted_edgelist"},
		{"source or drug", "", "drug,target,source\na,b,DrugBank\n", "`columns: {head"},
		{"two delimiters", "", "a,b;c\nd,e;f\n", "`delimiter`"},
		{"unknown column", "columns: {head: drg}", "drug,tail\na,b\n", `did you mean "drug"`},
		{"column past the end", "columns: {tail: 5}", "a,b\n", "has 2 columns"},
		{"latin-1", "", "a,b\ncaf\xe9,b\n", "g:2: has bytes"},
		{"binary", "", "\x01\x00\x02\x00", "is not text"},
		{"cut short", "", whole[:len(whole)-12], "damaged or cut short"},
		{"endless row", "", strings.Repeat("a,", 20_000), "more columns than the limit"},
		{"endless line", "", "a,b\n" + strings.Repeat("x", table.MaxLine+10), "g:2: the line is longer"},
		{
			"unknown relation", "relations: [bind]", "a binds b\n",
			`dataset.relations: unknown relation "bind"; did you mean "binds"`,
		},
		{"unknown symmetric", "symmetric: [x]", "a binds b\n", "dataset.symmetric"},
		{"no weights", "min_weight: 2", "a b\n", "dataset.min_weight"},
	} {
		t.Run(c.name, func(t *testing.T) { refused(t, "{edges: g, "+c.settings+"}", files{"g": c.content}, c.says) })
	}
	refused(t, "edges.tsv", nil, "edges.tsv: no such file")
	refused(t, "hetionnet", nil, `did you mean "hetionet"`)
}
