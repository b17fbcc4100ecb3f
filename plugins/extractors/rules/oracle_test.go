package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk"
)

// oracle knows rules by their texts, and finds them by listing every path. It shares no code with the extractor.
type oracle struct {
	*sdk.Graph
	steps [][]step // from each node
	// paths counts, for each pair, the paths of each body.
	paths map[[2]int32]map[string]int
}

type step struct {
	arrow, back string
	to          int32
}

func arrowsOf(r sdk.Relation) (forward, back string) {
	if r.Symmetric {
		return "-" + r.Name + "-", "-" + r.Name + "-"
	}
	return "-" + r.Name + "->", "<-" + r.Name + "-"
}

func newOracle(g *sdk.Graph, maxLength, hub int) *oracle {
	o := &oracle{Graph: g, steps: make([][]step, g.NumNodes()), paths: map[[2]int32]map[string]int{}}
	for _, t := range g.Edges.Unpack() {
		if forward, back := arrowsOf(g.Relations[t.Relation]); t.Head != t.Tail {
			o.steps[t.Head] = append(o.steps[t.Head], step{forward, back, t.Tail})
			o.steps[t.Tail] = append(o.steps[t.Tail], step{back, forward, t.Head})
		}
	}
	isHub := func(node int32, arrow string) bool {
		return len(slices.DeleteFunc(slices.Clone(o.steps[node]), func(s step) bool { return s.arrow != arrow })) > hub
	}
	var walk func(nodes []int32, text string)
	walk = func(nodes []int32, text string) {
		last := nodes[len(nodes)-1]
		for _, s := range o.steps[last] {
			if slices.Contains(nodes, s.to) || len(nodes) > 1 && isHub(last, s.arrow) {
				continue
			}
			pair := [2]int32{nodes[0], s.to}
			if o.paths[pair] == nil {
				o.paths[pair] = map[string]int{}
			}
			o.paths[pair][text+" "+s.arrow+" Y"]++
			if len(nodes) < maxLength && !isHub(s.to, s.back) {
				walk(append(slices.Clip(nodes), s.to), fmt.Sprintf("%s %s %c", text, s.arrow, 'A'+len(nodes)-1))
			}
		}
	}
	for node := range int32(g.NumNodes()) {
		walk([]int32{node}, "X")
	}
	return o
}

// grounded counts the groundings of each rule that would predict a pair of two different nodes.
func (o *oracle) grounded(t sdk.Triple) map[string]int {
	r := o.Relations[t.Relation]
	link, _ := arrowsOf(r)
	rules, name := map[string]int{}, func(node int32) string { return "[" + o.IDs.At(int(node)) + "]" }
	for body, count := range o.paths[[2]int32{t.Head, t.Tail}] {
		if body != "X "+link+" Y" {
			rules["X "+link+" Y if "+body] = count
		}
	}
	withConstant := func(start string, node, constant int32, own string) {
		for _, s := range o.steps[node] {
			if s.to != constant || s.arrow != own {
				rules[start+" "+s.arrow+" "+name(s.to)]++
			}
			if s.to != constant {
				rules[start+" "+s.arrow+" A"]++
			}
		}
	}
	withConstant("X "+link+" "+name(t.Tail)+" if X", t.Head, t.Tail, link)
	if r.Symmetric {
		withConstant("X "+link+" "+name(t.Head)+" if X", t.Tail, t.Head, link)
	} else {
		withConstant(name(t.Head)+" "+link+" Y if Y", t.Tail, t.Head, "<-"+r.Name+"-")
	}
	return rules
}

// pairs are those of two different nodes, in both orders.
func (o *oracle) pairs(relation int32) (pairs []sdk.Triple) {
	for head := range int32(o.NumNodes()) {
		for tail := range int32(o.NumNodes()) {
			if head != tail {
				pairs = append(pairs, sdk.Triple{Head: head, Relation: relation, Tail: tail})
			}
		}
	}
	return pairs
}

// mine counts the pairs of every rule that has two correct ones. Both orders of a symmetric pair count once.
func (o *oracle) mine(relation int32) map[string]counts {
	all, seen := map[string]counts{}, map[string]bool{}
	for _, pair := range o.pairs(relation) {
		_, isEdge := o.Find(pair)
		for text := range o.grounded(pair) {
			key := fmt.Sprint(text, pair)
			if strings.Contains(text, "[") || isPalindrome(text) {
				key = fmt.Sprint(text, o.Canonical(pair))
			}
			if !seen[key] {
				seen[key] = true
				all[text] = counts{all[text].correct + float32(number.OneIf(isEdge)), all[text].predicted + 1}
			}
		}
	}
	maps.DeleteFunc(all, func(_ string, c counts) bool { return c.correct < 2 })
	return all
}

func isPalindrome(text string) bool {
	words := strings.Fields(text)[4:]
	for i := 1; i < len(words); i += 2 {
		arrow, opposite := words[i], words[len(words)-1-i]
		isDirected := strings.ContainsAny(arrow, "<>")
		if strings.Trim(arrow, "<>") != strings.Trim(opposite, "<>") || arrow == opposite && isDirected {
			return false
		}
	}
	return true
}

func kindOfText(text string) kind {
	words := strings.Fields(text)
	switch end := words[len(words)-1]; {
	case end == "A":
		return dangling
	case end == "Y" && len(words) > 7:
		return closed
	case end == "Y" || end == words[0] || end == words[2]:
		return direct
	}
	return constant
}

// confidences has those of the rules that fire for a pair, by their texts.
func (o *oracle) confidences(pair sdk.Triple, rules map[string]counts) map[string]float64 {
	_, isEdge := o.Find(pair)
	fired := map[string]float64{}
	for text := range o.grounded(pair) {
		if c := rules[text]; int(c.correct)-number.OneIf(isEdge) >= 2 {
			fired[text] = (float64(c.correct) - float64(number.OneIf(isEdge))) / (float64(c.predicted) + 5)
		}
	}
	return fired
}

// score is that of the default aggregation.
func (o *oracle) score(pair sdk.Triple, rules map[string]counts) float64 {
	var weighted []float64
	for text, confidence := range o.confidences(pair, rules) {
		if kindOfText(text) == dangling {
			confidence *= 0.1
		}
		weighted = append(weighted, confidence)
	}
	slices.Sort(weighted)
	slices.Reverse(weighted)
	allWrong, factor := 1.0, 1.0
	for _, confidence := range weighted[:min(len(weighted), mostVotes)] {
		allWrong *= 1 - factor*confidence
		factor *= 0.6
	}
	edges, ends := 0, 0
	for _, t := range o.Edges.Slice(o.Edges.Span(pair.Relation)).Unpack() {
		if t == o.Canonical(pair) {
			continue
		}
		edges++
		ends += number.OneIf(t.Head == pair.Head) + number.OneIf(t.Tail == pair.Tail)
		if o.Relations[t.Relation].Symmetric {
			ends += number.OneIf(t.Tail == pair.Head) + number.OneIf(t.Head == pair.Tail)
		}
	}
	return 1 - allWrong + 0.01*float64(ends)/float64(edges)
}
