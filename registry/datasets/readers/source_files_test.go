package readers

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// shards are files of drugs and genes without a header, of which some have the gene first.
func shards(count int, turned ...int) (contents files, list string) {
	rng := rand.New(rand.NewPCG(1, 1))
	contents = files{"test": "d1\tr\tg1\n"}
	formats := map[int]string{}
	for _, shard := range turned {
		formats[shard] = "g%[2]d\tr\td%[1]d\n"
	}
	var names []string
	for shard := range count {
		name := fmt.Sprintf("s%02d", shard)
		for range 60 {
			format, isTurned := formats[shard]
			if !isTurned {
				format = "d%d\tr\tg%d\n"
			}
			contents[name] += fmt.Sprintf(format, rng.IntN(30), rng.IntN(30))
		}
		names = append(names, name)
	}
	return contents, "[" + strings.Join(names, ", ") + "]"
}

func TestATurnedFileIsFoundAmongAnyNumber(t *testing.T) {
	contents, list := shards(3, 1)
	refused(t, "{test: test, train: "+list+"}", contents, "s01: ", "dataset.train.1.columns.head=3")
	refused(t, "edges: [{file: s00, name: x}, {file: s01, name: x}, {file: s02, name: x}]", contents, "s01: ")
	contents["s01"] += contents["s01"] + "g1\tr\td77\n"
	refused(t, "edges: "+list, contents, "s01: ")
	d := load(t, "{test: test, train: [s00, {file: s01, columns: {head: 3, relation: 2, tail: 1}}, s02]}", contents)
	expect(t, "joins", len(d.Relations[0].Joins), 1)

	contents, list = shards(25, 7, 20)
	refused(t, "edges: "+list, contents, "s07: ")
	contents, list = shards(25)
	expect(t, "sources", len(load(t, "edges: "+list, contents).Summary.Sources), 25)
}

func TestNewNodesOfASourceGetTheTypesOfTheirEnds(t *testing.T) {
	contents := files{
		"a": "head,relation,tail\nd1,binds,g1\nd1,mixes,g1\ng1,mixes,d1\n", "n": "id,type\nd1,Drug\ng1,Gene\n",
		"b": "head,relation,tail\nd2,binds,g1\nd2,binds,g2\nx,mixes,g1\n",
	}
	d := load(t, "{edges: [a, b], nodes: n}", contents)
	expect(t, "nodes", nodesOf(d), "d1():Drug d2():Drug g1():Gene g2():Gene x():Untyped")
	expectNote(t, d, "get that of the others at their end of a relation: 2")
}

func TestMinWeightDropsNoSourceInSilence(t *testing.T) {
	contents := files{"a": "head,tail\nx,y\ny,z\n", "b": "head,tail,weight\nx,z,900\nx,w,100\n"}
	refused(t, "{edges: [a, b], min_weight: 700}", contents, "min_weight", "edges of a, which have no weights")
	d := load(t, "edges: [a, {file: b, relation: link, where: {weight: {min: 700}}}]", contents)
	expect(t, "edges", edgesOf(d), "x -link- y=1; x -link- z=900; y -link- z=1")
}

func TestTheDatasetsWhereAppliesToALoneEntry(t *testing.T) {
	d := load(t, "{edges: demo, where: {relation: binds}}", nil)
	expect(t, "relations", fmt.Sprint(d.RelationNames()), "[binds]")
}

func TestTheKeySaysWhichMatrixHasWhichIdentifiers(t *testing.T) {
	const matrix = "1 0\n0 1\n"
	contents := files{"m1": matrix, "m2": matrix, "m3": matrix, "r1": "a\nb\n", "r2": "c\nd\n", "c": "x\ny\n"}
	key := func(third string) string {
		item := "{file: %s, format: matrix, row_ids: %s, column_ids: c}, "
		spec := fmt.Sprintf("edges: ["+strings.Repeat(item, 3)+"]", "m1", "r1", "m2", "r2", "m3", third)
		return must(Identify(t.Context(), sourceIn(t, spec, contents), Options{}))
	}
	expect(t, "same", key("r1"), key("r1"))
	expect(t, "changed", key("r1") == key("r2"), false)
}

var numberedApart = files{"a": "drug_id,gene_id\n1,101\n2,102\n", "b": "disease_id,gene_id\n1,102\n"}

var _ = followed(adviceCase{
	condition: "each kind has its own numbers", dataset: "edges: [{file: b, relation: s}, {file: a, relation: r}]",
	files: numberedApart, want: "1 -r-> 101; 2 -r-> 102; disease::1 -s-> 102",
})

func TestFilesMayShareTheNumbersOfOneKind(t *testing.T) {
	expect(t, "shared", load(t, "{edges: [a, {file: b, relation: s}], identifiers: shared}", numberedApart).NumNodes(), 4)
	contents := files{"a": numberedApart["a"], "b": "compound_id,protein_id\n1,102\n", "c": "source,target\n101,1\n"}
	expect(t, "one kind", load(t, "edges: [a, b, {file: c, relation: link}]", contents).NumNodes(), 4)
}

var _ = followed(adviceCase{
	condition: "it has a relation of its own", dataset: "edges: [a, b]",
	files: files{"a": "drug,gene\nd1,g1\n", "b": "gene,disease\ng1,s1\n"}, want: "g1 -gene_disease-> s1; d1 -link- g1",
})

var unnamedRelations = files{"a": "d1,g1\nd2,g1\n", "b": "g1,s1\ng1,s2\n"}

var _ = followed(
	adviceCase{
		condition: "it has a relation of its own", dataset: "edges: [a, b]", files: unnamedRelations,
		open: []string{"NAME", "causes"}, want: "g1 -causes-> s1; g1 -causes-> s2; d1 -link- g1; d2 -link- g1",
	},
	adviceCase{
		condition: "both have the same relation", dataset: "edges: [a, b]", files: unnamedRelations,
		want: "d1 -link- g1; d2 -link- g1; g1 -link- s1; g1 -link- s2",
	},
)

func TestOnlyANameOrAHeaderGivesSourcesOneRelation(t *testing.T) {
	load(t, "edges: [{file: a, name: all}, {file: b, name: all}]", unnamedRelations)
	load(t, "edges: [a, b]", files{"a": "drug,target\nd1,g1\n", "b": "target,compound\ng1,d2\n"})
	for _, header := range []string{"", "source,target\n", "node1,node2\n"} {
		refused(t, "edges: [a, b]", files{"a": header + "d1,g1\n", "b": header + "g1,s1\n"}, "names no relation")
	}
	refused(t, "edges: [a, b]", files{"a": ",g1,g2\nd1,1,0\nd2,0,1\n", "b": ",s1,s2\nd1,1,0\nd2,0,1\n"},
		"names no relation")
}
