package readers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadNodeList(t *testing.T) {
	d := load(t, "{edges: e.tsv, nodes: n.tsv}", files{
		"e.tsv": "head\trelation\ttail\nDrug::D1\ttreats\ts1\nDrug::D2\ttreats\ts2\nDrug::D3\ttreats\ts3\n7\ttreats\ts4\n",
		"n.tsv": "id\tname\ttype\nDrug::D1\tAspirin\tDrug\nDrug::D2\tTwin\tDrug\nDrug::D3\tTwin\tDrug\n7\tCold\tDrug\n" +
			"s1\tCrohn's disease\tDisease\ns2\tAnemia, aplastic\tDisease\ns3\tAnemia\tDisease\ns4\tCold\tDisease\n",
	})
	isDisease := func(node int32) bool { return d.Types[d.TypesOf(node)[0]] == "Disease" }
	for content, want := range map[string]string{
		"s2\ns1\n": "s2 s1",
		"\ufeffDisease\r\n\r\n CROHN’S DISEASE \r\n": "s1",
		"My list\n\nname\nAnemia, aplastic\nCold\n":  "s2 s4",
		"\"Anemia, aplastic\"\n# later\ns1":          "s2 s1",
		"Anemia, sickle\n":                           `the name "Anemia, sickle", and no other line names one`,
		"Anemia, sickle\ns1\n":                       "?0 s1",
		"newcomer\nTwin\nd1\n7.0\n":                  "?0 ?2 Drug::D1 7",
		"rank;id;name\n1;s3;Anemia\n2;s1;Crohn\n":    "s3 s1",
		"id,note\ns3,a\n,b\ns1,c\n":                  "s3 ?0 s1",
		"Aspirin\ts1\nAspirin\ts2\n":                 "s1 s2",
		"Anemia, sickle\nAnemia, other\ns1\n":        "?0 ?0 s1",
		"id, note\ns1, a\ns2, b\ns3\n":               "s1 s2 s3",
		"sep=,\nid,name,note\ns3,Anemia,a\n,,b\n":    "s3 ?0",
		"s1,s2\ns3,s4\n":                             "columns 1 and 2 name different nodes",
		"\n":                                         "is empty",
	} {
		file := filepath.Join(t.TempDir(), "list.txt")
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		entries, err := ReadNodeList(t.Context(), d, file, isDisease)
		var got []string
		for _, entry := range entries {
			if entry.Fault() == "" {
				got = append(got, d.IDs.At(int(entry.Nodes[0])))
			} else {
				got = append(got, "?"+string(rune('0'+len(entry.Nodes))))
			}
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(got, " ") != want {
			t.Errorf("%q gives %v and the error %v, want %s", content, got, err, want)
		}
	}
}
