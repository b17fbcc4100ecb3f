package readers

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestFormsOfAFileOfGroups(t *testing.T) {
	for form, content := range map[string]string{
		"plain":          "d1,lung\nd2,lung\nd3,skin\nd4,skin\n",
		"turned":         "area\tdisease\nlung\td1\nlung\td2\nskin\td3\nskin\td4\n",
		"names and case": "asthma;Lung\nCough;lung\nacne;skin\nrash;skin\nscurvy;skin\n",
		"id and name":    "id,name,area\nd1,asthma,lung\nd2,cough,lung\nd3,acne,skin\nd4,rash,skin\n",
		"named by nodes": "asthma,asthma\ncough,asthma\nacne,acne\nrash,acne\nscurvy,acne\n",
		"shared nodes":   "d1,a\nd2,b\nd1,b\nd3,c1ccccc1\nd4,c1ccccc1\nd5,C1CCCCC1\n",
	} {
		source := sourceIn(t, "{edges: e.csv, nodes: n.csv}", files{
			"e.csv": "head,tail\nx,d1\nx,d2\nx,d3\nx,d4\nx,d5\n", "groups.csv": content,
			"n.csv": "id,name\nd1,asthma\nd2,cough\nd3,acne\nd4,rash\nd5,gout\n",
		})
		groups := filepath.Join(filepath.Dir(source.Edges[0].File), "groups.csv")
		d, err := Load(t.Context(), source.ForSplit("", groups, nil), Options{})
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		expect(t, form, fmt.Sprint(d.Groups), "[0 0 2 2 4 5]")
	}
}
