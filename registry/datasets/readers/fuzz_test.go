package readers

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets"
)

// checkAnyBytes reads a file in each role. It must give a sound dataset or a problem.
func checkAnyBytes(t *testing.T, content []byte) {
	for _, dataset := range []string{
		"g", "{edges: clean, nodes: g}", "{edges: clean, labels: g}", "{edges: clean, allowed_types: g}",
	} {
		p := parseSource(t, dataset).lay()
		var err error
		for _, in := range p.inputs {
			in.Data = append([]byte{}, content...)
			if in.Role == roleEdges && dataset != "g" {
				in.Data = []byte("C01 r C02\n")
			}
			if err == nil {
				err = in.Detect(t.Context())
			}
		}
		if err == nil {
			err = p.enter(t.Context())
		}
		var d *datasets.Dataset
		if err == nil {
			b := newBuilder(p, 1)
			err = b.read(t.Context())
			if err == nil {
				d, err = b.build(t.Context())
			}
		}
		if err != nil && !problem.Is(err) {
			t.Fatalf("%q: %v is no problem", content, err)
		}
		if err == nil {
			checkSound(t, d)
		}
	}
}

func checkSound(t *testing.T, d *datasets.Dataset) {
	for i := range d.Edges.Len() {
		if edge := d.Edges.At(i); edge != d.Canonical(edge) || i > 0 && d.Edges.At(i-1).Compare(edge) >= 0 ||
			!(d.Weight(i) >= 0) {
			t.Fatalf("edge %d is not canonical, in order and of a sound weight: %s", i, edgesOf(d))
		}
	}
	if d.Profile().Edges == 0 || slices.ContainsFunc(d.TypeSets, func(set []int32) bool { return len(set) == 0 }) {
		t.Fatalf("no edges, or a node without a type: %s", nodesOf(d))
	}
}

func seeds(t testing.TB) (all [][]byte) {
	for _, s := range append(specimens(t), publishedSpecimens()...) {
		if content, has := s.files["g"]; has {
			all = append(all, []byte(content))
		}
	}
	return append(all, []byte("title\n,head;tail\t\"weight\",date\r\n0,a,\"b\nc\",1,2/3/2020\n# x\n"),
		[]byte("a b 1\nb c 0.5\n"))
}

func FuzzReaders(f *testing.F) {
	for _, seed := range seeds(f) {
		f.Add(seed)
	}
	f.Fuzz(checkAnyBytes)
}

func TestDamagedSpecimensGiveADatasetOrAProblem(t *testing.T) {
	const special = "\t,;| \"\n\r\\#0-"
	random := rand.New(rand.NewPCG(1, 1))
	for _, seed := range seeds(t) {
		for range 8 {
			content := slices.Clone(seed)
			for range 1 + random.IntN(3) {
				content[random.IntN(len(content))] = special[random.IntN(len(special))]
			}
			from := random.IntN(len(content))
			checkAnyBytes(t, slices.Delete(content, from, min(len(content), from+random.IntN(2)*random.IntN(30))))
		}
	}
}
