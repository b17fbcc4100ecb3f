package readers

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
)

// The synthetic graph `demo` has two planted mechanisms by which a drug treats a disease:
//
//	-binds-> Gene <-associates-                     the drug binds a gene of the disease
//	-binds-> Gene -interacts- Gene <-associates-    it binds a partner of such a gene
//
// All else is drawn at random: a few more treatments, the pathways and the side effects.
const (
	demoDrugs, demoGenes, demoDiseases = 300, 600, 120
	demoPathways, demoSideEffects      = 40, 60

	directChance, partnerChance, bareChance = 0.8, 0.5, 0.0008
)

var demoFiles = sync.OnceValue(func() map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	nodes, edges := []byte("id\tname\ttype\n"), []byte("head\trelation\ttail\n")
	kind := func(prefix, name string, n int) (ids []string) {
		for i := range n {
			ids = append(ids, fmt.Sprintf("%s%03d", prefix, i+1))
			nodes = fmt.Appendf(nodes, "%s\t%s %d\t%s\n", ids[i], name, i+1, name)
		}
		return ids
	}
	drugs, genes := kind("DRUG", "Drug", demoDrugs), kind("GENE", "Gene", demoGenes)
	diseases := kind("DIS", "Disease", demoDiseases)
	pathways, sideEffects := kind("PATH", "Pathway", demoPathways), kind("SE", "SideEffect", demoSideEffects)

	add := func(head, relation, tail string) { edges = fmt.Appendf(edges, "%s\t%s\t%s\n", head, relation, tail) }
	// link gives each head some distinct tails, and lists the neighbours of all nodes.
	link := func(heads []string, relation string, tails []string, least, most int) map[string][]string {
		neighbours := map[string][]string{}
		for _, head := range heads {
			for left := least + random.IntN(most-least+1); left > 0; {
				if tail := tails[random.IntN(len(tails))]; tail != head && !slices.Contains(neighbours[head], tail) {
					neighbours[head] = append(neighbours[head], tail)
					neighbours[tail] = append(neighbours[tail], head)
					add(head, relation, tail)
					left--
				}
			}
		}
		return neighbours
	}
	binds, associates := link(drugs, "binds", genes, 1, 3), link(diseases, "associates", genes, 3, 6)
	interacts := link(genes, "interacts", genes, 0, 2)
	link(genes, "participates", pathways, 1, 2)
	link(drugs, "causes", sideEffects, 1, 4)

	for _, drug := range drugs {
		chances := map[string]float64{}
		raise := func(gene string, chance float64) {
			for _, disease := range associates[gene] {
				chances[disease] = max(chances[disease], chance)
			}
		}
		for _, gene := range binds[drug] {
			raise(gene, directChance)
			for _, partner := range interacts[gene] {
				raise(partner, partnerChance)
			}
		}
		for _, disease := range diseases {
			if random.Float64() < max(chances[disease], bareChance) {
				add(drug, "treats", disease)
			}
		}
	}
	return map[string][]byte{"nodes.tsv": nodes, "edges.tsv": edges}
})
