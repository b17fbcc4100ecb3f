package readers

import (
	"fmt"
	"strings"
	"testing"
)

func tabbed(text string) string { return strings.ReplaceAll(text, "→", "\t") }

var (
	annotations = tabbed("!gaf-version: 2.2\n!\n" +
		"UniProtKB→P1→FOO→enables→GO:1→PMID:1→IDA→→F→5' \"mock→→protein→taxon:9606→19700102→UniProt→→\n" +
		"UniProtKB→P2→BAR→NOT|enables→GO:1→PMID:1→IDA→→F→→→protein→taxon:9606→19700103→UniProt→→\n! a remark\n" +
		"MGI→MGI:7→Baz→→GO:2→PMID:1→IEA→→P→→→gene→taxon:10090→19700101→MGI\n")
	ctdDiseases = tabbed("# CTD, synthetic\n#\n# Fields:\n" +
		"# ChemicalName→ChemicalID→CasRN→DiseaseName→DiseaseID→DirectEvidence→InferenceGeneSymbol→InferenceScore→" +
		"OmimIDs→PubMedIDs\n#\nAx→C1→→Ill→MESH:D1→therapeutic→→→→1|2\nBx→C2→→Ill→MESH:D1→→FOO→3.5→→3\n")
	ctdGenes = "# Fields:\n# ChemicalName,ChemicalID,CasRN,GeneSymbol,GeneID,GeneForms,Organism,OrganismID," +
		"Interaction,InteractionActions,PubMedIDs\n#\n" +
		"Ax,C1,,FOO,7,mRNA,Homo sapiens,9606,\"Ax, in mice, binds FOO\",affects^binding,1\n" +
		"Bx,C2,,FOO,7,,Mus musculus,10090,Bx raises FOO,increases^expression,2\n"
	pubTatorRelations = tabbed("1→treat→Chemical|MESH:D9→Disease|MESH:D1\n2→treat→Chemical|MESH:D9→Disease|MESH:D1\n" +
		"2→interact→Gene|8→Gene|5;6\n3→cause→SNP|RS#:1;HGVS:c.1G>A;CorrespondingGene:5→Disease|MESH:D1\n" +
		"4→treat→Chemical|-→Disease|MESH:D1\n")
	kgxLines = `{"id": "e1", "object": "M:1", "predicate": "bl:treats", "subject": "C:1", "publications": ["a", "b"]}` +
		"\n\n" + `{"subject": "C:2", "predicate": "bl:treats", "object": "M:1", "negated": true, "more": {"a": [1]}}`
	kgxNodeLines = `{"id": "C:1", "name": "Examplamab", "category": ["bl:Drug", "bl:Chemical"]}` + "\n" +
		`{"category": ["bl:Disease"], "id": "M:1", "name": null}` + "\n"
)

func predication(subject string) string {
	return "(1,2,'3','ISA','" + subject + "','it''s; (a)','t',1,'C9','d','u',1,NULL,NULL,NULL)"
}

func variantIn(document, id string) string {
	return tabbed(document + "|t|T.\n" + document + "→0→4→V9E→ProteinMutation→" + id + "\n" +
		document + "→5→9→F→Gene→7\n\n")
}

// publishedSpecimens are synthetic files in the layouts of the field's databases and tools.
func publishedSpecimens() []specimen {
	const threePredications = "C1 -ISA-> C9=1; C2 -ISA-> C9=1; C3 -ISA-> C9=1"
	tuples := predication("C1") + ",\n" + predication("C2") + ",\n" + predication("C3") + ";\n"
	kgxGraph := "C:2 -NEG_bl:treats-> M:1; C:1 -bl:treats-> M:1"
	return []specimen{
		{
			"sif", "g.sif", files{"g.sif": tabbed("a→pp→b→c d\nz\nb→pd→a\n")}, "b -pd-> a; a -pp- b; a -pp- c d", "",
		},
		{"sif, blanks", "g.sif.gz", files{"g.sif.gz": gzipped("1 pp 2  3\n")}, "1 -pp- 2; 1 -pp- 3", ""},
		{"sif, stated", "{edges: g, format: sif}", files{"g": "a pp b c\n"}, "a -pp- b; a -pp- c", ""},
		{
			"sif, with a header", "g.sif", files{"g.sif": "DRUG_A INTERACTION_TYPE DRUG_B SOURCE_DB\na1 pp b1 kegg\n"},
			"a1 -pp-> b1", "",
		},
		{"sif, weighted", "g.sif", files{"g.sif": "a pp b 0.5\nb pp c 2\n"}, "a -pp-> b=0.5; b -pp-> c=2", ""},
		{
			"gaf", "g", files{"g": annotations},
			"UniProtKB:P2 -NEG_enables-> GO:1@172800; UniProtKB:P1 -enables-> GO:1@86400; MGI:MGI:7 -involved_in-> GO:2@0",
			"GO:1():MolecularFunction GO:2():BiologicalProcess MGI:MGI:7(Baz):GeneProduct UniProtKB:P1(FOO):GeneProduct " +
				"UniProtKB:P2(BAR):GeneProduct",
		},
		{
			"gaf, mapped", "{edges: g, columns: {time: none}, where: {evidence_code: {not: IEA}}, map: {head: m}}",
			files{"g": annotations, "m": "P1,FOO\nMGI:7,Baz\n"}, "FOO -enables-> GO:1", "",
		},
		{
			"ctd, diseases", "g", files{"g": ctdDiseases},
			"MESH:C1 -chemical-disease-> MESH:D1; MESH:C2 -chemical-disease-> MESH:D1",
			"MESH:C1(Ax):Chemical MESH:C2(Bx):Chemical MESH:D1(Ill):Disease",
		},
		{
			"ctd, genes", "g", files{"g": ctdGenes}, "MESH:C1 -chemical-gene-> Gene:7; MESH:C2 -chemical-gene-> Gene:7",
			"Gene:7(FOO):Gene MESH:C1(Ax):Chemical MESH:C2(Bx):Chemical",
		},
		{
			"ctd, adjusted", `{edges: g, columns: {relation: InteractionActions}, where: {OrganismID: 9606}, prefix: {tail: G}}`,
			files{"g": ctdGenes}, "MESH:C1 -affects^binding-> G7", "",
		},
		{
			"pubtator relations", "g", files{"g": pubTatorRelations},
			"RS#:1;HGVS:c.1G>A;CorrespondingGene:5 -cause-> MESH:D1=1; Gene:5 -interact- Gene:8=1; " +
				"Gene:6 -interact- Gene:8=1; MESH:D9 -treat-> MESH:D1=2", "",
		},
		{
			"pubtator variants", "g", files{
				"g": variantIn("1", "tmVar:p|SUB|V|9|E;HGVS:p.V9E;VariantGroup:0;CorrespondingGene:7;RS#:9") +
					variantIn("2", "tmVar:p|SUB|V|9|E;HGVS:p.V9E;VariantGroup:3;CorrespondingGene:7;RS#:9;CA#:5") +
					variantIn("3", "tmVar:p|SUB|V|9|;VariantGroup:1"),
			}, "Gene:7 -link- RS#:9;HGVS:p.V9E;CorrespondingGene:7=2; Gene:7 -link- tmVar:p|SUB|V|9|=1", "",
		},
		{
			"mariadb", "g", files{
				"g": "INSERT INTO `PREDICATION` VALUES\n" + tuples + "INSERT INTO `PREDICATION_AUX` VALUES\n" + tuples,
			}, threePredications, "C1(it's; (a)):t C2(it's; (a)):t C3(it's; (a)):t C9(d):u",
		},
		{"mariadb, older", "g", files{"g": "INSERT INTO `PREDICATION` VALUES " + tuples}, threePredications, ""},
		{
			"a dump with columns", "g", files{
				"g": "insert into predication (`OBJECT_CUI`, `PREDICATE`, `SUBJECT_CUI`)\nVALUES ('C9',\n 'ISA', '|71');\n",
			}, "71 -ISA-> C9=1", "",
		},
		{
			"kgx lines", "x_edges.jsonl", files{"x_edges.jsonl": kgxLines, "x_nodes.jsonl": kgxNodeLines}, kgxGraph,
			"C:1(Examplamab):bl:Chemical+bl:Drug C:2():Untyped M:1():bl:Disease",
		},
		{
			"kgx lines, packed", "g", files{"g": tarred(files{"edges.jsonl": kgxLines, "nodes.jsonl": kgxNodeLines})},
			kgxGraph, "",
		},
		{
			"json lines", "g", files{"g": `{"source": 12345678901234567890, "target": "caf\u00e9", "weight": 2.5}`},
			"12345678901234567890 -link- café=2.5", "",
		},
		{
			"json lines with several tails", "g",
			files{"g": `{"head": "a", "tail": "b"}` + "\n" + `{"head": "a", "tail": ["c", "d"]}`},
			"a -link- b; a -link- c; a -link- d", "",
		},
		{"json lists", "g", files{"g": `["a", "r", "b"]` + "\n" + `["b", "r", "c"]`}, "a -r-> b; b -r-> c", ""},
	}
}

func TestTheTimesOfAGAFFileAreDates(t *testing.T) {
	contents := files{"g": annotations, "lab": "head,relation,tail,date\nUniProtKB:P1,enables,GO:3,1970-01-04\n"}
	expect(t, "dated alone", load(t, "g", contents).Dated, true)
	expect(t, "beside other dates", fmt.Sprint(load(t, "edges: [g, lab]", contents).Times), "[172800 86400 259200 0]")
}

func TestALoneNodeOfASIFFileStays(t *testing.T) {
	expect(t, "a lone node", load(t, "g.sif", files{"g.sif": "a pp b\nz\n"}).Profile().Isolated, 1)
}

func TestAKeyThatComesLateIsAColumn(t *testing.T) {
	const row = `{"subject": "a", "predicate": "r", "object": "b"`
	d := load(t, "g", files{"g": strings.Repeat(row+"}\n", 1500) + row + `, "negated": true}`})
	expect(t, "edges", edgesOf(d), "a -NEG_r-> b; a -r-> b")
}

func TestDamagedPublishedFormatsAreRefused(t *testing.T) {
	refused(t, "g.sif", files{"g.sif": "a pp b\nb pp\n"}, "g.sif:2", "neither a node alone")
	refused(t, "g", files{"g": annotations + "UniProtKB\tP3\n"}, "g:7", "no GO annotation")
	refused(t, "g", files{"g": pubTatorRelations + "5\ttreat\tGene|1\n"}, "g:6", "no relation of PubTator3")
	refused(t, "g", files{"g": "5\ttreat\tMESH:D1\tDisease|MESH:D2\n" + pubTatorRelations}, "g:1", "no relation")
	refused(t, "g", files{"g": "INSERT INTO `PREDICATION` VALUES\n" + predication("C1") + ",\n"}, "g:2", "cut short")
	refused(t, "g", files{"g": kgxLines + "\n{\"subject\": \"C:3\", \"obj"}, "g:4", "no JSON object")
	refused(t, "g", files{"g": kgxLines + "\n" + `{"subject": "C:3"} {"subject": "C:4"}`}, "g:4", "no JSON object")
	refused(t, "{edges: g, format: ctd}", files{"g": "a,b\n"}, "no header of CTD's")
}

var _ = followed(adviceCase{
	condition: "only curated rows are meant", dataset: "g", files: files{"g": ctdDiseases},
	want: "MESH:C1 -chemical-disease-> MESH:D1",
})
