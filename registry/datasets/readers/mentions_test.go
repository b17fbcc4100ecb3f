package readers

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/registry/datasets"
)

// mentionsIn writes each edge's mentions, with =weight, @time, #document and /split where the dataset has them.
func mentionsIn(d *datasets.Dataset) string {
	m := d.Mentions
	if m == nil {
		return "none"
	}
	return spelled(d, d.Edges, func(edge int) (text string) {
		for i, to := m.Span(edge); i < to; i++ {
			text += " " + attribute("=", m.Weight, i) + attribute("@", m.Time, i) +
				attribute("#", m.Document, i) + attribute("/", m.Split, i)
		}
		return text
	})
}

// annotated writes PubTator's bulk table for documents such as "7 a b c": a number and some genes.
func annotated(documents ...string) (rows string) {
	for _, document := range documents {
		words := strings.Fields(document)
		for _, gene := range words[1:] {
			rows += fmt.Sprintf("%s\tGene\t%s\tname\ttagger\n", words[0], gene)
		}
	}
	return rows
}

func TestMentionsAreKeptOnlyWhereSomethingDependsOnThem(t *testing.T) {
	const dated = "head,tail,weight,year\n"
	for _, c := range []struct{ name, dataset, rows, want string }{
		{"plain", "g", "a b\nb a\n", "none"},
		{"no times", "g", "a b 2\na b 3\n", "none"},
		{"no weights", "g", "head,tail,year\na,b,2001\na,b,2000\n", "none"},
		{"no repeats", "g", dated + "a,b,2,2000\nb,c,3,2001\n", "none"},
		{"lighter later", "g", dated + "a,b,3,2000\na,b,2,2001\n", "none"},
		{"heavier at once", "g", dated + "a,b,2,2000\na,b,3,2000\n", "none"},
		{"too light before", "{edges: g, min_weight: 3}", dated + "a,b,2,2000\na,b,3,2001\n", "none"},
		{"an edge without a time", "g", dated + "a,b,2,2000\na,b,3,2001\nb,c,1,\n",
			"a -link- b =2@2000 =3@2001; b -link- c =1@+Inf"},
		{"heavier later", "g", dated + "b,a,3,2001\na,b,2,2000\n", "a -link- b =2@2000 =3@2001"},
		{"heavier without a time", "g", dated + "a,b,3,\na,b,2,2000\n", "a -link- b =2@2000 =3@+Inf"},
		{"found symmetric", "g", "head,relation,tail,weight,year\nb,r,a,3,2001\na,r,b,2,2000\n",
			"a -r- b =2@2000 =3@2001"},
		{"documents", "g", annotated("8 a b", "7 a b c", "6 c"), "a -link- b #0 #1; a -link- c #0; b -link- c #0"},
		{"documents left out", "{edges: g, columns: {document: none}}", annotated("8 a b"), "none"},
		{"documents of light edges", "{edges: g, min_weight: 2}", annotated("1 a c", "2 a b", "3 a b"),
			"a -link- b #0 #1"},
	} {
		d := load(t, c.dataset, files{"g": c.rows})
		expect(t, c.name, mentionsIn(d), c.want)
		expect(t, c.name+", in the manifest",
			strings.Contains(stored(t, d)["data/manifest.json"], "mentions"), c.want != "none")
	}
}

func TestAnEdgeDatesFromWhenItReachesMinWeight(t *testing.T) {
	contents := files{"g": "head,tail,weight,year\na,b,5,2003\na,b,1,2000\na,b,2,2001\nb,c,1,1999\n"}
	expect(t, "without min_weight", edgesOf(load(t, "g", contents)), "a -link- b=5@2000; b -link- c=1@1999")
	expect(t, "with it", edgesOf(load(t, "{edges: g, min_weight: 2}", contents)), "a -link- b=5@2001")
}

func TestWeighAgreesWithReadingOnlyTheEarlierRows(t *testing.T) {
	const header = "head,relation,tail,weight,year,paper\n"
	for seed, size := range []int{30, 400, partSize + 9} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		rows, earlier := []string{}, "n0,r0,n1,3,2000,\n"
		rows = append(rows, earlier)
		for range size {
			nodes, year := 3+size/200, 2000+random.IntN(10)
			rows = append(rows, fmt.Sprintf("n%d,r%d,n%d,%d,%d,%s\n",
				random.IntN(nodes), random.IntN(2), random.IntN(nodes),
				random.IntN(6), year, strings.Repeat("p", random.IntN(5))))
			if year < 2005 {
				earlier += rows[len(rows)-1]
			}
		}
		for _, keys := range []string{
			"columns: {label: none}", "min_weight: 3", "min_weight: 3, columns: {document: paper}",
		} {
			dataset := "{edges: g, symmetric: true, " + keys + "}"
			read := func(threads int) *datasets.Dataset {
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
				source := sourceIn(t, dataset, files{"g": header + strings.Join(rows, "")})
				return must(Load(t.Context(), source, Options{Threads: threads}))
			}
			d, dir := read(1), t.TempDir()
			if !maps.Equal(stored(t, d), stored(t, read(3))) {
				t.Errorf("%d rows, %s: shuffled lines give other bytes", size, keys)
			}
			must(0, d.Write(dir))
			m := must(datasets.Open(dir)).Mentions
			if !reflect.DeepEqual(m, d.Mentions) {
				t.Errorf("%d rows, %s: what was opened is not what was written", size, keys)
			}
			all := spelled(d, d.Edges, func(edge int) string {
				weight, exists := m.Weigh(edge, func(i int) bool { return m.Time[i] < 2005 })
				expect(t, "an edge exists from its time", exists, d.Times[edge] < 2005)
				if !exists {
					return "!"
				}
				return fmt.Sprint("=", weight, "@", d.Times[edge])
			})
			isLater := func(edge string) bool { return strings.HasSuffix(edge, "!") }
			got := slices.DeleteFunc(strings.Split(all, "; "), isLater)
			if strings.Join(got, "; ") != edgesOf(load(t, dataset, files{"g": header + earlier})) {
				t.Errorf("%d rows, %s: the edges differ from those of the earlier rows", size, keys)
			}
		}
	}
}

func TestCountedMentionsAddUp(t *testing.T) {
	d := load(t, "{edges: g, min_weight: 2}", files{"g": annotated("1 a b", "2 a b", "3 a b")})
	for documents, want := range []string{"0 false", "1 false", "2 true", "3 true"} {
		weight, exists := d.Mentions.Weigh(0, func(i int) bool { return int(d.Mentions.Document[i]) < documents })
		expect(t, fmt.Sprint(documents, " documents"), fmt.Sprint(weight, exists), want)
	}
}

func TestHeldOutRowsHaveNoPartInATrainingEdge(t *testing.T) {
	contents := files{"a": "x y 2\nx z 1.5\n", "b": "x y 7\nw x 3\n", "c": "x y 9\nx z 9\nw x 4\n"}
	expect(t, "weights", edgesOf(load(t, "{train: a, valid: b, test: c}", contents)),
		"w -link- x=3/6; x -link- y=2/7; x -link- z=1.5/5")
	expect(t, "min_weight", edgesOf(load(t, "{train: a, valid: b, test: c, min_weight: 2}", contents)),
		"w -link- x=3/6; x -link- y=2/7; x -link- z=9/4")
	contents = files{"a": annotated("1 a b", "2 a b", "3 a c"), "b": annotated("4 a b", "5 a c")}
	expect(t, "counts", edgesOf(load(t, "{train: a, test: b}", contents)), "a -link- b=2/5; a -link- c=1/5")
	expect(t, "least counts", edgesOf(load(t, "{train: a, test: b, min_weight: 2}", contents)), "a -link- b=2/1")
}

func TestSharesDocument(t *testing.T) {
	const header = "head,tail,paper\n"
	contents := files{"a": header + "a,b,p1\nf,g,\n", "b": header + "d,e,p2\n", "c": header + "a,c,p1\nc,d,p2\ne,f,\n"}
	sharing := func(dataset string, with datasets.Split) string {
		d := load(t, dataset, contents)
		shares := d.SharesDocument(with)
		sharers := d.Edges.Filter(func(i int) bool { return d.Splits[i] == datasets.Test && shares(i) })
		return spelled(d, sharers, func(int) string { return "" })
	}
	const dataset = "{train: a, valid: b, test: c, columns: {document: %s}}"
	expect(t, "with training", sharing(fmt.Sprintf(dataset, "paper"), datasets.Train), "a -link- c")
	expect(t, "with validation too", sharing(fmt.Sprintf(dataset, "paper"), datasets.Train|datasets.Valid),
		"a -link- c; c -link- d")
	expect(t, "without documents", sharing(fmt.Sprintf(dataset, "none"), datasets.Train), "")
}
