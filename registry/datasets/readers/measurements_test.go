package readers

import (
	"fmt"
	"strings"
	"testing"
)

// allPairs writes a synthetic value for each pair of 6 compounds and 6 targets.
func allPairs() string {
	var rows strings.Builder
	for i := range 36 {
		fmt.Fprintf(&rows, "d%d,g%d,%d\n", i/6, i%6, 10*i+5)
	}
	return rows.String()
}

const (
	highLinks = "only high values are links, as for pKd"
	lowLinks  = "only low values are links, as for Kd"
	affinity  = "d1,g1,8.5\nd2,g1,5\n"
)

var _ = followed(
	answering("drug,target,Kd (nM)\nd1,g1,3\nd2,g1,>10000\n", lowLinks, "d1 -link- g1", "NUMBER", "30"),
	answering("drug,target,Ki\nd1,g1,<0.1\nd2,g1,<100\nd3,g1,900\n", lowLinks, "d1 -link- g1", "NUMBER", "30"),
	answering("head,tail,count\na,b,0\na,c,0\nb,c,3\n", highLinks, "b -link- c=3", "NUMBER", "1"),
	answering(",g1,g2\n"+numbered("d%[1]d,0,%[1]d.5", 30), highLinks, "d29 -link- g2=29.5", "NUMBER", "29").
		in("{edges: g, format: matrix}", nil),
	answering("drug,target,pKi\n"+affinity, highLinks, "d1 -link- g1", "NUMBER", "7"),
	answering("drug,target,pKi\n"+affinity, "all rows are true", "d1 -link- g1; d2 -link- g1"),
	answering("drug,target,score\n"+affinity, highLinks, "d1 -link- g1=8.5", "NUMBER", "7"),
	answering("drug,target,score\n"+affinity, lowLinks, "d2 -link- g1", "NUMBER", "7"),
	answering("drug,target,Messwert\n"+affinity, highLinks, "d1 -link- g1", "NUMBER", "7"),
	answering("Mittel,Ziel,Messwert\n"+affinity, highLinks, "d1 -link- g1=8.5", "NUMBER", "7"),
	answering(allPairs(), lowLinks, "d0 -link- g0; d0 -link- g1", "NUMBER", "20").
		in("{edges: g, columns: {head: 1, tail: 2, weight: 3}}", nil),
	answering(numbered("d%[1]d,g%[1]d,%[1]d.5", 30), highLinks, "d29 -link- g29=29.5", "NUMBER", "29"),
	answering("drug,target,IC50\n"+affinity, lowLinks, "d2 -link- g1/1; d3 -link- g1/4", "NUMBER", "7").
		in("{train: g, test: t}", files{"t": "drug,target,IC50\nd3,g1,2\nd4,g1,90\n"}),
)

func TestWeightsAndBookkeepingAreNoMeasurements(t *testing.T) {
	for _, content := range []string{
		"source,target,score\n" + affinity, "gene,disease,score\n" + affinity, "drug,target,weight\n" + affinity,
		"drug,target,assay_id,pmid\nd1,g1,17,1234567\nd2,g1,18,1234568\n",
		"drug,target,Kd,label\nd1,g1,3,1\nd2,g1,900,0\n",
		"head,tail,count\n" + allPairs(),
		"drug,target,mass\n" + numbered("d1,g%[1]d,180.2\nd2,g%[1]d,46.1", 12),
		numbered("d%[1]d,g%[1]d,0.%[1]d", 30),
	} {
		load(t, "g", files{"g": content})
	}
	load(t, "{edges: g, min_weight: 7}", files{"g": "drug,target,score\n" + affinity})
}

func TestARangeTakesNoThousandsForAFraction(t *testing.T) {
	contents := files{"g": "drug;target;Kd\nd1;g1;3,5\nd2;g1;10.000\n"}
	refused(t, "{edges: g, where: {Kd: {max: 30}}}", contents, "g:3", "may mark thousands")
}
