package readers

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// stored gives the bytes that folds and plugins depend on.
func stored(t *testing.T, d *datasets.Dataset) files {
	dir, contents := t.TempDir(), files{}
	must(0, d.Write(dir))
	for _, name := range must(fs.Glob(os.DirFS(dir), "*/*")) {
		contents[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
	}
	return contents
}

func TestRandomGraphsMatchAMapAndIgnoreTheOrderOfLines(t *testing.T) {
	for seed, size := range []int{1, 5, 40, 300, 5000, 2*partSize + 7} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var rows []string
		want := map[[3]string][2]int{}
		node := func() string { return fmt.Sprint("some long prefix/", random.IntN(2+size/8)) }
		for range size {
			head, relation, tail := node(), fmt.Sprint("r", random.IntN(4)), node()
			weight, year := 2+random.IntN(3), 1990+random.IntN(30)
			rows = append(rows,
				fmt.Sprintf("%s,%s,%s,%d,%d,name%d,type%d\n", head, relation, tail, weight, year, random.IntN(3), random.IntN(3)))
			key := [3]string{relation, min(head, tail), max(head, tail)}
			if known, repeated := want[key]; repeated {
				weight, year = max(weight, known[0]), min(year, known[1])
			}
			want[key] = [2]int{weight, year}
		}
		var edges []string
		byNames := func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }
		for _, key := range slices.SortedFunc(maps.Keys(want), byNames) {
			edges = append(edges, fmt.Sprintf("%s -%s- %s=%d@%d", key[1], key[0], key[2], want[key][0], want[key][1]))
		}
		// The second header leaves the types to be inferred.
		for _, header := range []string{
			"head,relation,tail,weight,time,head_name,head_type\n", "head,relation,tail,weight,time,a,b\n",
		} {
			read := func(threads int) *datasets.Dataset {
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
				return must(Load(t.Context(), sourceIn(t, "{edges: g, symmetric: true, identifiers: shared}",
					files{"g": header + strings.Join(rows, "")}), Options{Threads: threads}))
			}
			d := read(1)
			if edgesOf(d) != strings.Join(edges, "; ") {
				t.Errorf("%d rows: the edges differ from the map's", size)
			}
			if !maps.Equal(stored(t, d), stored(t, read(3))) {
				t.Errorf("%d rows: shuffled lines give other bytes", size)
			}
		}
	}
}

// mirrored has 100 edges of r, and the mirrors of some of them in s.
func mirrored(r, s string, mirrors int) (rows string) {
	for i := range 100 {
		rows += fmt.Sprintf("a%d %s b%d\n", i, r, i)
		if i < mirrors {
			rows += fmt.Sprintf("b%d %s a%d\n", i, s, i)
		}
	}
	return rows
}

func TestSymmetricAndInverseRelationsAreDetected(t *testing.T) {
	d := load(t, "g", files{"g": mirrored("near", "near", 95) + mirrored("some", "some", 93)})
	expect(t, "190 of 195 mirrored", d.Relations[0].Symmetric, true)
	expect(t, "186 of 193 mirrored", d.Relations[1].Symmetric, false)
	expect(t, "edges", d.Edges.Len(), 100+193)

	d = load(t, "g", files{"g": mirrored("has", "in", 97)})
	expect(t, "97 of 100", fmt.Sprint(d.Inverse, d.Relations[0].Inverse), "[1 0]in")
	expect(t, "96 of 100", fmt.Sprint(load(t, "g", files{"g": mirrored("has", "in", 96)}).Inverse), "[-1 -1]")
	expect(t, "declared",
		fmt.Sprint(load(t, "{edges: g, inverse: {in: has}}", files{"g": mirrored("has", "in", 1)}).Inverse), "[1 0]")
	expect(t, "self-loops", load(t, "g", files{"g": "a r a\nb r b\n"}).Relations[0].Symmetric, false)
}

// numbered repeats a row, in which %[1]d counts from 0.
func numbered(row string, count int) (rows string) {
	for i := range count {
		rows += fmt.Sprintf(row+"\n", i)
	}
	return rows
}

func TestMirrorsAreDetectedAmongLabelsToo(t *testing.T) {
	const dataset, header = "{edges: g, labels: l}", "head relation tail label\n"
	edges := numbered("b%[1]d in a%[1]d", 50)
	d := load(t, dataset, files{"g": edges, "l": header + numbered("a%[1]d has b%[1]d 1", 50)})
	expect(t, "inverse", fmt.Sprint(d.Inverse), "[1 0]")
	some := header + numbered("a%[1]d has b%[1]d 1", 20)
	expect(t, "a sample of the inverse", fmt.Sprint(load(t, dataset, files{"g": edges, "l": some}).Inverse), "[1 0]")
	many := edges + numbered("c%[1]d has d%[1]d\ne%[1]d in f%[1]d", 3000)
	expect(t, "few labels among many edges", fmt.Sprint(load(t, dataset, files{"g": many, "l": some}).Inverse), "[1 0]")
	both := header + numbered("a%[1]d has b%[1]d 1", 20) + "a30 has b30 0\na31 has b31 0\n"
	expect(t, "edges that both classes have", fmt.Sprint(load(t, dataset, files{"g": edges, "l": both}).Inverse),
		"[-1 -1]")
	d = load(t, dataset, files{"g": edges, "l": header + numbered("a%[1]d near a0 1\na0 near a%[1]d 1", 50)})
	expect(t, "symmetric", d.Relations[1].Symmetric, true)
	d = load(t, dataset, files{"g": mirrored("near", "near", 100), "l": header + numbered("a%[1]d near b0 1", 50)})
	expect(t, "symmetric edges with labels one way", d.Relations[0].Symmetric, true)
}

func TestFilesWithTheEndsTheOtherWayRound(t *testing.T) {
	edges, turned := "drug,relation,disease\n"+numbered("d%[1]d,treats,x%[1]d", 30), numbered("x%[1]d,treats,d0", 30)
	for _, dataset := range []string{"{edges: g, labels: o}", "{edges: g, external: {trials: o}}", "{train: g, test: o}"} {
		d := load(t, dataset, files{"g": edges, "o": "disease,relation,drug\n" + turned})
		expect(t, dataset, nodesOf(d), nodesOf(load(t, "g", files{"g": edges})))
		refused(t, dataset, files{"g": edges, "o": "head,relation,tail\n" + turned},
			`its heads are the graph's tails of "treats"`)
	}
	hidden := files{
		"g": edges, "o": "head,relation,tail,label\n" + numbered("x%[1]d,treats,d%[1]d0,1\nd%[1]d,treats,d0,0", 12) +
			numbered("x%[1]d,treats,d0,1", 30),
	}
	refused(t, "{edges: g, labels: o}", hidden, "o: its heads")
	refused(t, "{edges: g, external: {trials: o}}", hidden, "o: its heads")
	contents := files{"g": edges, "new": "d1,treats,x2\n", "o": turned}
	refused(t, "{train: g, test: new, test_negatives: o}", contents, "o: its heads")
	refused(t, "{edges: g, external: {trials: {file: new, negatives: o}}}", contents, "o: its heads")
	expect(t, "stated columns",
		load(t, "{train: g, test: {file: o, columns: {head: 1, relation: 2, tail: 3}}}", contents).Edges.Len(), 60)

	grown := files{"g": numbered("mid%[1]d,is_a,top", 30), "o": numbered("leaf%[1]d,is_a,mid%[1]d", 30)}
	expect(t, "a growing tree", load(t, "{train: g, test: o}", grown).Edges.Len(), 60)
	chain := numbered("a%[1]d r b%[1]d\nb%[1]d r c%[1]d\nc%[1]d r a%[1]d", 30)
	refused(t, "{edges: g, labels: o}", files{"g": chain, "o": numbered("b%[1]d r a%[1]d", 30)}, "30 of its 30 true pairs")
}

func TestGivenSplitsStayAsGivenAndTheirLeaksAreCounted(t *testing.T) {
	d := load(t, "{train: a, valid: b, test: c}", files{"a": "x r y\nx s y\n", "b": "x s y\n", "c": "y r x\nz s x\n"})
	expect(t, "edges", edgesOf(d), "x -r-> y/1; y -r-> x/4; x -s-> y/3; z -s-> x/4")
	expect(t, "mirrored", fmt.Sprint(d.Mirrored), "[true false]")
	expect(t, "what plugins are told", d.Relations[0].Inverse, "")
	expect(t, "splits", fmt.Sprint(d.Profile().Splits), "[{train 2 0 0 0 0} {valid 1 0 1 0 0} {test 2 0 0 1 1}]")
}

func TestGivenNegatives(t *testing.T) {
	d := load(t, "{train: a, test: b, test_negatives: c}", files{
		"a": "d1 g1 1\nd1 g2 0\n", "b": "head,tail,label\nd2,g2,yes\nd3,g1,no\nd2,g1,?\n", "c": "g1 d1\nd2 g3\n",
	})
	expect(t, "edges", edgesOf(d), "d1 -link- g1/1; d2 -link- g2/4")
	expect(t, "negatives", spelled(d, d.Negatives, func(i int) string {
		return attribute("/", d.NegativeSplits, i)
	}), "d1 -link- g2/1; d2 -link- g3/4; d3 -link- g1/4")
	// Nodes that only negatives have must look like the others.
	expect(t, "nodes", nodesOf(d),
		"d1():link.head d2():link.head d3():link.head g1():link.tail g2():link.tail g3():link.tail")
	expectNote(t, d, "also given as true: 1")
	expectNote(t, d, "neither true nor false: 1")
}

func TestFalsePairsNeverPassForTrueOnes(t *testing.T) {
	ones := strings.Repeat("a1 b1 1\na2 b2 1\n", 600)
	refused(t, "g", files{"g": ones + "a1 b2 0\n"}, "g:1201: column 3 could hold labels or weights")
	refused(t, "{train: g, test: g}", files{"g": ones + "a1 b2 5\n"}, "g:1201: column 3 could hold labels or weights")
	refused(t, "g", files{"g": "head,tail,label\na,b,positive\nb,c,negative\n"}, "label_values")
	refused(t, "{train: g, test: g}", files{"g": "head,relation,tail,label\na,r,b,good\nb,r,c,bad\n"}, "label_values")
	refused(t, "{train: g, test: g}", files{"g": "head,tail,is_true\na,b,1\nb,c,0\n"}, `labels could be in "is_true"`)
	d := load(t, "{edges: g, labels: l}", files{"g": "a b\nb c\n", "l": "head,tail,verdict\na,b,T\nb,c,F\n"})
	expect(t, "labels under another name", examplesIn(d, d.Labels), "a -link- b:1; b -link- c:0")
	d = load(t, "{edges: g, label_values: {positive: [ok], negative: [failed]}}",
		files{"g": "head,tail,status\na,b,ok\nb,c,failed\n"})
	expect(t, "edges by their status", edgesOf(d), "a -link- b")
}

func TestTypes(t *testing.T) {
	contents := files{
		"g": "d1 binds g1\nd1 treats x\ng2 causes x\nd2 binds g2\n",
		"n": "d1,Aspirin,Drug\nd2,Other,Drug\ng1,A,Gene\ng2,B,Gene;Marker\nx,Pain,Disease\ny,Rare,Disease\n",
	}
	expect(t, "inferred", nodesOf(load(t, "g", contents)),
		"d1():binds.head d2():binds.head g1():binds.tail g2():binds.tail x():causes.tail")
	d := load(t, "{edges: g, nodes: n}", contents)
	expect(t, "stated", nodesOf(d),
		"d1(Aspirin):Drug d2(Other):Drug g1(A):Gene g2(B):Gene+Marker x(Pain):Disease y(Rare):Disease")
	expect(t, "joins", fmt.Sprint(d.Relations[0].Joins), "[[1 2] [1 3]]")
	d = load(t, "{edges: g, nodes: n, node_types: [Drug, Gene], drop_node_types: [Marker]}", contents)
	expect(t, "filtered", edgesOf(d)+" "+nodesOf(d)+fmt.Sprint(len(d.Relations)),
		"d1 -binds-> g1 d1(Aspirin):Drug d2(Other):Drug g1(A):Gene1")
	expect(t, "kept relations", edgesOf(load(t, "{edges: g, relations: [treats]}", contents)), "d1 -treats-> x")
	refused(t, "{edges: g, nodes: n, node_types: [Drugs]}", contents, `did you mean "Drug"`)
	refused(t, "{edges: g, nodes: n}", files{"g": "a b\n", "n": "id,name\n1,a\n"}, "lists none of the edges' nodes")

	contents["t"] = "Substance|treats|Ill|D|\nDrug|isa|Substance|D|\nGene|isa|Substance|D|\n" +
		"Marker|isa|Gene|D|\nMarker|treats|Ill|B|\n"
	contents["SRDEF"] = "STY|T1|Ill|B|x||||Disease||\n"
	expect(t, "allowed", fmt.Sprint(load(t, "{edges: g, nodes: n, allowed_types: t}", contents).Relations[2].Joins),
		"[[1 0] [2 0]]")
}

func TestTheSchemaOfSomeEdgesTellsNothingOfTheOthers(t *testing.T) {
	contents := files{
		"g": "d1 binds g1\nd1 treats x\nd2 treats g1\n", "n": "id,type\nd1,Drug\nd2,Drug\ng1,Gene\nx,Disease\n",
		"t": "head,relation,tail\nGene,treats,Gene\n",
	}
	of := func(dataset string) string {
		d := load(t, dataset, contents)
		s := d.SchemaOf(d.Edges.Slice(0, 2), 1)
		return fmt.Sprint(nodesOf(&datasets.Dataset{Graph: &sdk.Graph{Schema: s}}), " ", s.Relations[1].Joins)
	}
	expect(t, "inferred", of("g"), "d1():binds.head d2():Untyped g1():binds.tail x():treats.tail [[1 3]]")
	two := load(t, "g", files{"g": "a,x\nz,x\nz,y\n"})
	expect(t, "two sides without a direction", fmt.Sprint(two.SchemaOf(two.Edges, 1).TypeSetOf), "[0 1 1 0]")
	expect(t, "stated types", of("{edges: g, nodes: n}"), "d1():Drug d2():Drug g1():Gene x():Disease [[1 0]]")
	expect(t, "stated joins", of("{edges: g, nodes: n, allowed_types: t}"),
		"d1():Drug d2():Drug g1():Gene x():Disease [[2 2]]")
}

func TestLabelsAndExternalSets(t *testing.T) {
	contents := files{
		"g": "a r b\nb r c\nc s d\n",
		"l": "source,target,verdict\na,b,Approved\nb,c,failed\nc,a,open\nnew,a,Approved\n",
		"x": "a b\nnew a\na c\na c\nb d\nz a\n", "y": "d a\nb d\n",
	}
	source := sourceIn(t, "{edges: g, labels: l, external: {x: {file: x, negatives: y}}, columns: {label: verdict}, "+
		"label_values: {positive: [Approved], negative: [Failed]}}", contents)
	d := must(Load(t.Context(), source.ForRelations([]string{"r"}), Options{}))
	expect(t, "labels", examplesIn(d, d.Labels), "a -r-> b:1; b -r-> c:0; new -r-> a:1")
	set := d.External[0]
	expect(t, "external", fmt.Sprint(examplesIn(d, set.Examples), " ", set.Known, set.Unmatched),
		"a -r-> c:1; b -r-> d:1; d -r-> a:0 2 1")

	dir := t.TempDir()
	must(0, d.Write(dir))
	if opened := must(datasets.Open(dir)); !maps.Equal(stored(t, opened), stored(t, d)) ||
		!reflect.DeepEqual(opened.Summary, d.Summary) {
		t.Error("what was opened is not what was written")
	}
	source.External = nil
	without := stored(t, must(Load(t.Context(), source.ForRelations([]string{"r"}), Options{})))
	for name, content := range stored(t, d) {
		if !strings.HasPrefix(name, "external/") && without[name] != content {
			t.Errorf("the external set has changed %s", name)
		}
	}

	refused(t, "{edges: g, external: {x: x}}", contents, "x:1: names no relation")
	refused(t, "{edges: g, labels: l}", files{"g": "a b\n", "l": "a b T\nc a F\nb a F\n"}, "l:3: contradictory labels",
		"true on line 1")
	refused(t, "{edges: g, labels: l}", files{"g": "a b\n", "l": "head,tail,label\na,b,good\n"}, "label_values")
	refused(t, "{edges: g, labels: l}", files{"g": "a b\n", "l": "A B 1\n"}, "use the graph's identifiers")
	d = load(t, "{edges: g, labels: {file: MRREL.RRF, rename: {may_treat: TREATS}}}",
		files{"g": predications, "MRREL.RRF": mrrel})
	expect(t, "MRREL", examplesIn(d, d.Labels), "C01 -TREATS-> C02:1")
}

func TestIdentityIsContentAndSettings(t *testing.T) {
	identify := func(dataset string, contents files) string {
		return must(Identify(t.Context(), sourceIn(t, dataset, contents), Options{}))
	}
	expect(t, "renamed", identify("a.tsv", files{"a.tsv": "x y\n"}), identify("b.txt", files{"b.txt": "x y\n"}))
	keys := []string{
		identify("g", files{"g": "x y\n"}), identify("g", files{"g": "x z\n"}),
		identify("{edges: g, symmetric: false}", files{"g": "x y\n"}),
		identify("g", files{"g": "1\n0 0 0\n", "entity2id.txt": "a 0"}),
		identify("g", files{"g": "1\n0 0 0\n", "entity2id.txt": "b 0"}),
	}
	expect(t, "distinct keys", len(slices.Compact(slices.Sorted(slices.Values(keys)))), len(keys))
}

func TestSourceSurvivesJSON(t *testing.T) {
	source := sourceIn(t, `{name: demo, labels: {file: l, columns: {head: 2, tail: x}, header: false}, external: {a: b},
		symmetric: [r], label_values: {positive: [1, true, T]}, min_weight: 2}`, nil)
	var again Source
	must(0, json.Unmarshal(must(json.Marshal(source)), &again))
	if !reflect.DeepEqual(again, source) {
		t.Errorf("%+v became %+v", source, again)
	}
}

func TestRestreamBringsTheUsersColumns(t *testing.T) {
	source := sourceIn(t, "{train: a, test: b, min_weight: 2}", files{
		"a": "head,tail,weight,note\ny,x,3,one\nx,z,1,light\n", "b": "note,head,tail,weight\ntwo,w,x,2\n",
	})
	var got []string
	must(0, Restream(t.Context(), source, must(Load(t.Context(), source, Options{})), func(row Row) error {
		got = append(got, fmt.Sprint(row))
		return nil
	}))
	expect(t, "rows", strings.Join(got, " "),
		"{[head tail weight note] [y x 3 one] 1} {[head tail weight note] [w x 2 two] 0}")
}

func TestReadPairsByIdentifierOrName(t *testing.T) {
	d := must(Load(t.Context(), Source{Name: "demo"}, Options{}))
	treats, _ := d.FindRelation("treats")
	file := sourceIn(t, "p", files{
		"p": "head,tail,label\nDRUG002,disease 7,0\nnobody,DIS001,1\nDrug 1,DIS001,1\n",
	}).Edges[0].File
	var got []string
	for _, pair := range must(ReadPairs(t.Context(), d, file, treats)) {
		head := pair.Head.Fault()
		if head == "" {
			head = d.IDs.At(int(pair.Head.Nodes[0]))
		}
		got = append(got, fmt.Sprintf("%d %s %s %v", pair.Head.Line, head, d.IDs.At(int(pair.Tail.Nodes[0])), pair.True))
	}
	expect(t, "pairs", strings.Join(got, "; "),
		`2 DRUG002 DIS007 false; 3 no node has the identifier or the name "nobody" DIS001 true; 4 DRUG001 DIS001 true`)
}

// BenchmarkLookAlikes sets the full check of identifiers beside the one that large graphs get.
func BenchmarkLookAlikes(b *testing.B) {
	d := &datasets.Dataset{Graph: &sdk.Graph{Schema: &sdk.Schema{TypeSetOf: make([]int32, 1e6)}}}
	for node := range d.TypeSetOf {
		d.IDs.Append(fmt.Sprintf("Gene::%07d", node))
	}
	testkit.Measure(b, "full", func() { new(builder).noteAlike("identifiers", d.NumNodes(), 1, d.IDs.At) })
	testkit.Measure(b, "unusual", func() { new(builder).noteUnusualIDs(d) })
}
