package readers

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// sided writes synthetic rows between two sides. An identifier's last letter is its side; its start tells nothing
// unless a prefix is given.
type sided struct {
	strings.Builder
	rng      *rand.Rand
	prefixed bool
}

func (s *sided) id(side string, n int) string {
	if s.prefixed {
		return fmt.Sprint(side, n, side)
	}
	return fmt.Sprint(n, side)
}

// row writes one row, turned round with some chance.
func (s *sided) row(head, relation, tail string, turned float64) {
	if s.rng.Float64() < turned {
		head, tail = tail, head
	}
	fmt.Fprintln(s, strings.Join(strings.Fields(head+" "+relation+" "+tail), "\t"))
}

// block joins each of 60 heads, numbered from first on, to 4 of 20 tails.
func (s *sided) block(head, relation, tail string, first int, turned float64) {
	for i := range 240 {
		s.row(s.id(head, first+i/4), relation, s.id(tail, first+s.rng.IntN(20)), turned)
	}
}

// sidesOf lists, sorted, the last letters that the identifiers of each type have.
func sidesOf(s *sdk.Schema) string {
	letters := make([]string, len(s.Types))
	for node := range s.NumNodes() {
		id, t := s.IDs.At(node), s.TypesOf(int32(node))[0]
		if last := id[len(id)-1:]; !strings.Contains(letters[t], last) {
			letters[t] += last
		}
	}
	for t := range letters {
		letters[t] = string(slices.Sorted(slices.Values([]byte(letters[t]))))
	}
	slices.Sort(letters)
	return strings.Join(letters, " ")
}

func TestSidesAreFoundHoweverRowsAreWritten(t *testing.T) {
	for _, c := range []struct {
		name, want string
		write      func(s *sided)
	}{
		{"either order", "d s", func(s *sided) { s.block("d", "", "s", 0, 0.5) }},
		{"a few turned rows", "d s", func(s *sided) { s.block("d", "treats", "s", 0, 0.015) }},
		{"stray rows", "d s", func(s *sided) {
			s.block("d", "", "s", 0, 0)
			s.row("0d", "", "1d", 0)
			s.row("2s", "", "3s", 0)
		}},
		{"stray rows in either order", "d s", func(s *sided) {
			s.row("0d", "", "1d", 0)
			s.block("d", "", "s", 0, 0.5)
		}},
		{"components of one shape", "d s", func(s *sided) {
			for k := range 4 {
				s.block("d", "", "s", 100*k, 0.5)
			}
		}},
		{"lone pairs with prefixes", "d s", func(s *sided) {
			s.prefixed = true
			for k := range 30 {
				s.row(s.id("d", 100+k), "", s.id("s", 100+k), 0.5)
			}
			s.block("d", "", "s", 0, 0.5)
		}},
		{"several relations", "d g s", func(s *sided) {
			s.block("d", "treats", "s", 0, 0.5)
			s.block("d", "binds", "g", 0, 0.5)
			s.block("g", "near", "g", 0, 0)
			for k := range 12 { // a forest, whose sides only the other relations show
				s.row(s.id("g", k), "marks", s.id("s", k/2), 0.5)
			}
		}},
		{"a tree", "n", func(s *sided) {
			for k := 1; k < 300; k++ {
				s.row(s.id("n", k), "", s.id("n", s.rng.IntN(k)), 0)
			}
		}},
		{"a wide hierarchy", "n", func(s *sided) {
			for k := 1; k < 1000; k++ {
				s.row(s.id("n", k), "is_a", s.id("n", k/50), 0)
			}
		}},
		{"regulators that regulate each other", "n", func(s *sided) {
			for range 3000 {
				s.row(s.id("n", s.rng.IntN(10)), "regulates", s.id("n", s.rng.IntN(1000)), 0)
			}
		}},
		{"a sparse random graph", "n", func(s *sided) {
			for range 650 {
				s.row(s.id("n", s.rng.IntN(1000)), "", s.id("n", s.rng.IntN(1000)), 0)
			}
		}},
	} {
		for seed := range uint64(5) {
			s := &sided{rng: rand.New(rand.NewPCG(seed, 1))}
			c.write(s)
			d := load(t, "{edges: e.tsv, header: false}", files{"e.tsv": s.String()})
			what := fmt.Sprint(c.name, ", seed ", seed)
			expect(t, what, sidesOf(d.Schema), c.want)
			expect(t, what+", for plugins", sidesOf(d.SchemaOf(d.Edges, 1)), c.want)
			for r, relation := range d.Relations {
				if c.want != "n" && relation.Name != "near" {
					expect(t, what+": a node fits with itself", d.Fitting(int32(r)).Has(0, 0), false)
				}
			}
		}
	}
}

func TestTheFirstColumnHoldsTheHeads(t *testing.T) {
	s := &sided{rng: rand.New(rand.NewPCG(1, 1))}
	s.block("z", "", "a", 0, 0.1)
	nodes := "id\ttype\n"
	for n := range 60 {
		nodes += fmt.Sprintf("%dz\tZ\n%[1]da\tA\n", n)
	}
	for _, spec := range []string{"{edges: e.tsv, header: false}", "{edges: {file: e.tsv, header: false}, nodes: n.tsv}"} {
		d := load(t, spec, files{"e.tsv": s.String(), "n.tsv": nodes})
		for _, schema := range []*sdk.Schema{d.Schema, d.SchemaOf(d.Edges, 1)} {
			for _, edge := range d.Edges.Unpack() {
				if head := d.IDs.At(int(schema.Oriented(edge).Head)); !strings.HasSuffix(head, "z") {
					t.Fatalf("%s: %s is a head", spec, head)
				}
			}
		}
	}
}

// Only a held-out link says which way round a lone pair goes, so plugins must get the same types either way.
func TestHeldOutLinksGiveNoSides(t *testing.T) {
	var shown []string
	for _, held := range []string{"100x\t0d\n", "100x\t0s\n"} {
		s := &sided{rng: rand.New(rand.NewPCG(1, 1))}
		s.block("d", "", "s", 0, 0.5)
		d := load(t, "{edges: e.tsv, header: false}", files{"e.tsv": s.String() + "100x\t100y\n" + held})
		schema := d.SchemaOf(without(d, strings.Fields(held)), 1)
		shown = append(shown, fmt.Sprint(schema.Types, schema.TypeSetOf))
	}
	expect(t, "types", shown[0], shown[1])
}

func without(d *datasets.Dataset, ends []string) sdk.Triples {
	return d.Edges.Filter(func(i int) bool {
		return !slices.Contains(ends, d.IDs.At(int(d.Edges.Head[i]))) ||
			!slices.Contains(ends, d.IDs.At(int(d.Edges.Tail[i])))
	})
}

// One row of a gene among the heads or the tails of another relation must not make genes fit it.
func TestAStrayRowMergesNoTypes(t *testing.T) {
	for _, stray := range []string{"3g treats 4s", "3d treats 4g", "3s binds 4g", "3d near 4g", "3g treats 999s"} {
		for _, prefixed := range []bool{false, true} {
			s := &sided{rng: rand.New(rand.NewPCG(1, 1))}
			s.block("d", "treats", "s", 0, 0)
			s.block("d", "binds", "g", 0, 0)
			s.block("g", "near", "g", 0, 0)
			fields := strings.Fields(stray)
			s.row(fields[0], fields[1], fields[2], 0)
			rows := s.String()
			if prefixed { // the types are stated
				rows = regexp.MustCompile(`\d+([dgs])\b`).ReplaceAllString(rows, "$1::$0")
			}
			d := load(t, "{edges: e.tsv, header: false, symmetric: [near]}", files{"e.tsv": rows})
			expect(t, stray, sidesOf(d.Schema), "d g s")
			for _, relation := range d.Relations {
				expect(t, stray+": joins of "+relation.Name, len(relation.Joins), 1)
			}
			expectNote(t, d, fmt.Sprintf("stray links of %q, which are at odds with its two sides: 1", fields[1]))
			if !strings.Contains(stray, "999") { // a node with nothing but a stray link has no type for plugins
				expect(t, stray+", for plugins", sidesOf(d.SchemaOf(d.Edges, 1)), "d g s")
			}
		}
	}
}

func TestAStrayNodeWithSeveralRowsMergesNoTypes(t *testing.T) {
	for _, rows := range []int{2, 5} {
		s := &sided{rng: rand.New(rand.NewPCG(1, 1))}
		s.block("d", "treats", "s", 0, 0)
		s.block("d", "binds", "g", 0, 0)
		s.block("g", "marks", "s", 0, 0)
		for i := range rows {
			s.row("3g", "treats", s.id("s", i), 0)
		}
		d := load(t, "{edges: e, header: false}", files{"e": s.String()})
		expect(t, "types", sidesOf(d.Schema), "d g s")
		expect(t, "for plugins", sidesOf(d.SchemaOf(d.Edges, 1)), "d g s")
		expectNote(t, d, fmt.Sprintf(`stray links of "treats", which are at odds with its two sides: %d`, rows))
	}
}

func TestFewSharedNodesAndSmallTypesAreNoStrays(t *testing.T) {
	s := &sided{rng: rand.New(rand.NewPCG(1, 1))}
	s.block("d", "treats", "s", 0, 0)
	s.block("d", "binds", "g", 57, 0) // three drugs in 60 have links of both relations
	expect(t, "few shared nodes", sidesOf(load(t, "{edges: e, header: false}", files{"e": s.String()}).Schema), "d g s")

	var rows strings.Builder
	for i := range 240 {
		fmt.Fprintf(&rows, "Drug::%d\ttreats\tIll::%d\n", i/4, s.rng.IntN(20))
	}
	d := load(t, "e", files{"e": rows.String() + "Antibody::1\ttreats\tIll::1\nAntibody::1\ttreats\tIll::2\n"})
	expect(t, "a small type", fmt.Sprint(len(d.Relations[0].Joins), d.WithStrays), "2 []")
}
