package readers

import (
	"fmt"
	"strings"
	"testing"
)

// These inputs are synthetic, and have the forms in which databases and papers publish their data.

var (
	trials     = "drug,disease,status\na,x,Approved\na,y,Withdrawn\nb,x,Terminated\n"
	twoFlags   = "gene,drug,seen,oral\na,x,TRUE,FALSE\nb,x,FALSE,TRUE\n"
	affinities = ",x,y\n" + numbered("d%[1]d,%[1]d.5,nan", 30)
)

var _ = followed(
	answering(trials, "it tells true rows from false ones", "a -link- x | not a -link- y; b -link- x"),
	answering(twoFlags, "one of them tells true rows from false ones", "a -link- x | not b -link- x", "COLUMN", "seen"),
	answering(twoFlags, "all rows are true", "a -link- x; b -link- x"),
	answering("drug,gene,effect\na,x,up\n", "an unused column has it", "a -up-> x", "COLUMN", "effect"),
	answering(affinities, "only high values are links, as for pKd", "d29 -link- x=29.5", "NUMBER", "29").
		in("{edges: g, format: matrix}", nil),
	answering(affinities, "only low values are links, as for Kd", "d0 -link- x", "NUMBER", "1").
		in("{edges: g, format: matrix}", nil),
	answering(affinities, "every value is a link", "32 nodes, 30 edges of link").showing(sizeOf).
		in("{edges: g, format: matrix}", nil),
)

func TestFormsOfTheFieldNeedNoAnswer(t *testing.T) {
	const wide = "#ID(s) A\tID(s) B\tMethod(s)\tHow\tWho\n"
	for name, c := range map[string]struct{ dataset, content, want string }{
		"a value that was not given": {
			"g", "subject,object,level\na,b,not_provided\nb,c,Not available\n", "a -link- b; b -link- c",
		},
		"the relation of an assay's value": {
			"g", "drug,gene,value,relation\na,x,5,=\nb,x,6,>\nc,x,,\n", "a -link- x; b -link- x; c -link- x",
		},
		"arrows as relations": {"g", "head,relation,tail\na,>,b\nb,<,c\n", "b -<-> c; a ->-> b"},
		"identifiers beside symbols": {
			"g", "Entrez ID 1,Symbol 1,Entrez ID 2,Symbol 2\n7,AA,8,(null)\n8,(null),9,CC\n", "7 -link- 8; 8 -link- 9",
		},
		"the database that a row is from": {
			"g", "source,target,source database\n1,2,One\n1,3,Other\n", "1 -link- 2; 1 -link- 3",
		},
		"a marked header": {
			"{edges: g, columns: {head: 1, tail: 2}}", wide + numbered("p:%[1]d\tp:9\tm:1\tm:2\tA", 3),
			"p:0 -link- p:9; p:1 -link- p:9; p:2 -link- p:9",
		},
		"a title above CTD's comments": {
			"g", "My export\n" + ctdDiseases, "MESH:C1 -chemical-disease-> MESH:D1; MESH:C2 -chemical-disease-> MESH:D1",
		},
		"a title with a comma above CTD's comments": {
			"g", "Genes, May\n" + ctdGenes, "MESH:C1 -chemical-gene-> Gene:7; MESH:C2 -chemical-gene-> Gene:7",
		},
		"a column that is there twice": {
			"{edges: g, format: matrix}", ",x,y,x\na,1,0,1\nb,0,1,0\n", "a -link- x; b -link- y",
		},
		"a row that is there twice": {
			"{edges: g, transpose: true}", ",x,y\na,1,0\nb,0,1\na,1,0\n", "a -link- x; b -link- y",
		},
		"measurements with a least weight": {"{edges: g, format: matrix, min_weight: 29}", affinities, "d29 -link- x=29.5"},
	} {
		t.Run(name, func(t *testing.T) {
			d := load(t, c.dataset, files{"g": c.content})
			expect(t, "edges", factsOf(d), c.want)
			expect(t, "duplicates", strings.Contains(strings.Join(d.Summary.Notes, "\n"), "repeated edges"), false)
		})
	}
}

func TestColumnsThatDescribeNodesDenyNoRow(t *testing.T) {
	content := "gene,drug,approved,oral,status\n" + numbered("g%[1]d,x,TRUE,FALSE,Approved", 20) +
		numbered("g%[1]d,y,FALSE,TRUE,Withdrawn", 15)
	d := load(t, "g", files{"g": content})
	expect(t, "edges", d.Edges.Len(), 35)
	expectNote(t, d, "only describe a node")
	refused(t, "g", files{"g": content + "g99,x,FALSE,FALSE,Approved\n"}, `"approved" holds true and false`)
	refused(t, "g", files{"g": content + "g99,x,TRUE,FALSE,Withdrawn\n"}, `"status" says "Withdrawn"`)
}

func TestAStrayZeroLeavesMeasurementsInDoubt(t *testing.T) {
	content := ",x,y\nd,0,nan\n" + numbered("d%[1]d,%[1]d.5,nan", 120)
	refused(t, "{edges: g, format: matrix}", files{"g": content}, "from 0.5 to 119.5")
	counts := strings.NewReplacer("nan", "0", ".5", "5").Replace(content)
	expect(t, "edges", load(t, "{edges: g, format: matrix}", files{"g": counts}).Edges.Len(), 120)
}

func TestUnknownWordsAboveFewRowsAreDoubted(t *testing.T) {
	refused(t, "g", files{"g": "Mittel,Leiden\nAlpha,Itch\nBeta,Itch\nBeta,Ache\n"}, "g:1", "occur nowhere else")
}

func TestTheEdgesShowWhichColumnIdentifiesNodes(t *testing.T) {
	contents := files{"g": "0 1\n", "n": "index,own_code,other_code,type\n0,X7,C1,drug\n1,Y8,C2,gene\n"}
	expect(t, "nodes", nodesOf(load(t, "{edges: g, nodes: n}", contents)), "0():drug 1():gene")
	contents["g"] = "C1 C2\n"
	expect(t, "nodes", nodesOf(load(t, "{edges: g, nodes: n}", contents)), "C1():drug C2():gene")
}

func TestAHierarchyOfFamiliesHasOneType(t *testing.T) {
	var rows strings.Builder
	for member := range 30 { // even cycles, as two families share their members
		fmt.Fprintf(&rows, "n%[1]d isa n100\nn%[1]d isa n101\n", member)
	}
	for family := range 40 {
		fmt.Fprintf(&rows, "n2%02[1]d isa n4%02[1]d\nn3%02[1]d isa n4%02[1]d\nn4%02[1]d isa n5%02[1]d\n", family)
	}
	expect(t, "types", fmt.Sprint(load(t, "g", files{"g": rows.String()}).Types), "[Node]")
}
