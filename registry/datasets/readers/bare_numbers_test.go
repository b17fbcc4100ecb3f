package readers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// pairsOf writes so many synthetic rows of two numbers.
func pairsOf(rows int, draw func() (int, int)) string {
	var text strings.Builder
	for range rows {
		head, tail := draw()
		fmt.Fprintln(&text, head, tail)
	}
	return text.String()
}

// popular draws a number below n, the low ones more often.
func popular(rng *rand.Rand, n int) int { return int(float64(n) * rng.Float64() * rng.Float64()) }

// byAppearance numbers what a function draws in the order in which it first comes.
func byAppearance(draw func() int) func() int {
	var seen []int
	return func() int {
		own := draw()
		if !slices.Contains(seen, own) {
			seen = append(seen, own)
		}
		return slices.Index(seen, own)
	}
}

// scattered draws from n numbers below a million, as from a database's identifiers.
func scattered(rng *rand.Rand, n int) func() int {
	var ids []int
	for range n {
		ids = append(ids, popular(rng, 1_000_000))
	}
	return func() int { return ids[popular(rng, n)] }
}

const notAlike = "do not show that these are numbered alike"

func TestTwoNumberingsBringAQuestion(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 1))
		drug := byAppearance(func() int { return popular(rng, 100) })
		gene := byAppearance(func() int { return popular(rng, 400) })
		compound, protein := scattered(rng, 300), scattered(rng, 300)
		row := -1
		for name, rows := range map[string]string{
			"equal sizes, no loop": pairsOf(150, func() (int, int) {
				row++
				return row % 100, (row + 20 + row/100*(1+rng.IntN(60))) % 100
			}),
			"toy":           "1 1\n1 2\n2 1\n3 2\n",
			"sparse":        pairsOf(300, func() (int, int) { return rng.IntN(100), rng.IntN(250) }),
			"equal sizes":   pairsOf(900, func() (int, int) { return rng.IntN(100), rng.IntN(100) }),
			"by frequency":  pairsOf(3000, func() (int, int) { return popular(rng, 300), popular(rng, 500) }),
			"by appearance": "source target\n" + pairsOf(2000, func() (int, int) { return drug(), gene() }),
			"two databases": pairsOf(900, func() (int, int) { return compound() % 5000, protein() % 5000 }),
		} {
			t.Run(name, func(t *testing.T) { refused(t, "g", files{"g": rows}, notAlike) })
		}
	}
}

func TestOneNumberingBringsNoQuestion(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 2))
		gene, order, child := scattered(rng, 60), rng.Perm(600), 0
		for name, rows := range map[string]string{
			"a ring": "1 2\n2 3\n3 1\n",
			"no loops": pairsOf(400, func() (int, int) {
				head := rng.IntN(200)
				return head, (head + 1 + rng.IntN(199)) % 200
			}),
			"a tree": pairsOf(200, func() (int, int) {
				child++
				return child, popular(rng, child)
			}),
			"hubs and loops": pairsOf(4000, func() (int, int) { return order[popular(rng, 600)], order[popular(rng, 600)] }),
			"one database":   pairsOf(80, func() (int, int) { return gene(), gene() }),
			"two ranges":     pairsOf(200, func() (int, int) { return rng.IntN(50), 50 + rng.IntN(80) }),
			"one kind":       "gene1 gene2\n1 1\n1 2\n2 1\n3 2\n",
		} {
			t.Run(name, func(t *testing.T) { load(t, "g", files{"g": rows}) })
		}
	}
	load(t, "{edges: g, nodes: n}", files{"g": "1 1\n1 2\n3 2\n", "n": "id,name\n1,A\n2,B\n3,C\n"})
}

func TestRelationsMustShowThatTheyShareANumbering(t *testing.T) {
	const both = "edges: [{file: a, relation: r}, {file: b, relation: s}]"
	refused(t, both, files{"a": numbered("%d,G1", 90), "b": numbered("%d,G1", 40)}, notAlike, "of a")
	refused(t, "g", files{"g": numbered("%d,r,G1", 90) + numbered("%d,s,G1", 40)}, notAlike, "as in drug::3")
	sorted := "head,relation,tail\n" + numbered("%d,r,G1", 1500) + numbered("%d,s,G1", 40)
	refused(t, "g", files{"g": sorted}, notAlike, "as in drug::3")
	load(t, both, files{"a": numbered("%d,G1", 90), "b": numbered("%d,X1", 90)})
	load(t, both, files{"a": numbered("1%d07,G1", 90), "b": numbered("1%d07,X1", 12)})
	load(t, both, files{"a": "drug,gene\n" + numbered("%d,G1", 90), "b": "compound,disease\n" + numbered("%d,X1", 9)})

	// That the genes have one numbering says nothing of the drugs.
	rng := rand.New(rand.NewPCG(1, 3))
	genes := pairsOf(900, func() (int, int) {
		head := rng.IntN(199)
		return head, head + 1 + rng.IntN(199-head)
	})
	drugs := pairsOf(300, func() (int, int) { return rng.IntN(40), rng.IntN(200) })
	refused(t, "g", files{"g": strings.ReplaceAll(genes, " ", " near ") + strings.ReplaceAll(drugs, " ", " binds ")},
		notAlike, `"binds"`)
}

const ofAKind = "its numbers are of a kind that gets this prefix in every file"

var _ = followed(
	answering("1 1\n1 2\n2 1\n", "heads and tails are numbered apart",
		"head::1 -link- tail::1; head::1 -link- tail::2; head::2 -link- tail::1"),
	answering("1 1\n1 2\n2 1\n", "one identifier is one node", "1 -link- 1; 1 -link- 2"),
	answering("1 G1\n2 G2\n", ofAKind, "1 -r-> G1; 2 -r-> G2; disease::1 -s-> G2", "KIND", "disease").
		in("edges: [{file: g, relation: r}, {file: h, relation: s}]", files{"h": "1 G2\n"}),
	answering("1 1\n2 1\n", ofAKind, "drug::1 -r-> gene::1; drug::2 -r-> gene::1; X -s-> gene::1",
		"HEAD_KIND", "drug", "KIND", "gene").
		in("edges: [{file: g, relation: r}, {file: h, relation: s}]", files{"h": "X gene::1\n"}),
)

func TestASpreadsheetsErrorAmongNumbersBringsAQuestion(t *testing.T) {
	for _, cell := range []string{"#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"} {
		refused(t, "g", files{"g": "1,2\n2,3\n3," + cell + "\n1,3\n"}, "usually marks a missing value")
	}
}
