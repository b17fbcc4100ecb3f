package predict

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Role is how a feature bears on a link.
type Role string

// The roles.
const (
	For Role = "for"
	// Resembling evidence is known links that are like the pair.
	Resembling Role = "resembling"
	// ThroughHubs speaks for the link, but even its most specific paths pass a hub.
	ThroughHubs Role = "through hubs"
	Against     Role = "against"
	// Unweighed evidence has no part in the score.
	Unweighed Role = "unweighed"
)

// roles are in the order of a summary.
var roles = []Role{For, Resembling, ThroughHubs, Against, Unweighed}

// Reason is a feature with its evidence, as people are shown it.
type Reason struct {
	Feature string         `json:"feature"`
	Role    Role           `json:"role"`
	Value   metrics.Number `json:"value"`
	Weight  metrics.Number `json:"weight"`
	// Count is the number of paths behind the feature, listed or not.
	Count int64 `json:"count"`
	// Similar says that its evidence is known links which are like the pair, and no paths.
	Similar bool `json:"similar"`
	// Rule says that the feature is a rule that fired, and its value the rule's confidence.
	Rule bool `json:"rule,omitempty"`
	// Lines has a path, or some that differ in one node, in each.
	Lines []string `json:"lines"`
	// needsRule says that its paths miss an end of the pair, so that they say nothing without the rule.
	needsRule bool
}

// What fits a screen.
const (
	screenFeatures = 8
	screenLines    = 2
	screenLinks    = 5
	// screenMinor bounds the features that speak against a link, and those without evidence, such as a degree.
	screenMinor = 3
)

func (q Inquiry) features() int { return cmp.Or(q.Features, screenFeatures) }

func (q Inquiry) lines(role Role) int {
	switch {
	case q.Lines != nil:
		return *q.Lines
	case role == Resembling:
		return screenLinks
	case role == For:
		return screenLines
	}
	return 1
}

// pathsToFold is how many paths of a feature are looked at, so that there are near-copies to fold.
func (q Inquiry) pathsToFold() int { return max(q.Paths, q.lines(For), 40) }

// hubDegree is the most edges of one relation that a node has without being a hub. In Hetionet the hubs are such nodes
// as CYP3A4 among drug targets, nausea among side effects, and the brain among the sites of expression.
const hubDegree = 200

// arrange keeps a reason's wanted paths, has them lead from the pair's head, and puts those through hubs last.
func (p *Predictor) arrange(pair graph.Triple, r *reason, through []int32) {
	isWanted := func(edge graph.Triple) bool { return through == nil || slices.Contains(through, edge.Relation) }
	var specific, general []graph.Path
	for _, path := range r.paths {
		if !slices.ContainsFunc(path.Edges, isWanted) {
			continue
		}
		if pair != p.Canonical(pair) && !touches(path.Edges[0], pair.Head) {
			slices.Reverse(path.Edges)
		}
		if p.passesHub(pair, path) {
			general = append(general, path)
		} else {
			specific = append(specific, path)
		}
	}
	r.paths = append(specific, general...)
	switch {
	case r.hasSimilarLinks(pair) && !r.weight.Defined():
		r.role = Resembling
	case r.role == For && len(specific) == 0 && len(general) > 0:
		r.role = ThroughHubs
	}
}

// hasSimilarLinks reports whether a reason's evidence is known links that are like the pair. The single edge on which
// a rule with a constant rests is not.
func (r reason) hasSimilarLinks(pair graph.Triple) bool {
	return !r.isRule && len(r.paths) > 0 && isSimilarLink(r.paths[0], pair)
}

// passesHub reports whether an inner node of a path is a hub in the relation by which the path enters or leaves it.
func (p *Predictor) passesHub(pair graph.Triple, path graph.Path) bool {
	nodes := nodesOf(pair.Head, path)
	for i, edge := range path.Edges {
		hubs := p.hubsOf(edge.Relation)
		if i > 0 && hubs[nodes[i]] || i+1 < len(path.Edges) && hubs[nodes[i+1]] {
			return true
		}
	}
	return false
}

func (p *Predictor) hubsOf(relation int32) map[int32]bool {
	if hubs, found := p.hubsByRelation.Load(relation); found {
		return hubs.(map[int32]bool)
	}
	hubs, degrees := map[int32]bool{}, make([]int32, p.NumNodes())
	edges := p.Edges.Slice(p.Edges.Span(relation))
	for _, ends := range [][]int32{edges.Head, edges.Tail} {
		for _, node := range ends {
			degrees[node]++
			if degrees[node] == hubDegree+1 {
				hubs[node] = true
			}
		}
	}
	p.hubsByRelation.Store(relation, hubs)
	return hubs
}

// summary picks the reasons that weigh most, and orders them by their roles. It shows no path twice.
func (p *Predictor) summary(pair graph.Triple, reasons []reason, inquiry Inquiry) []Reason {
	summary, shown := []Reason{}, map[string]bool{}
	for _, r := range pick(reasons, inquiry) {
		described := p.inFull(pair, r, 0)
		for _, line := range p.folded(pair, r.paths, r.isRule) {
			if len(described.Lines) < inquiry.lines(r.role) && !shown[line] {
				shown[line] = true
				described.Lines = append(described.Lines, line)
			}
		}
		summary = append(summary, described)
	}
	return ByRole(summary)
}

// ByRole is a copy of some reasons in which those that speak for the link come first.
func ByRole(reasons []Reason) []Reason {
	reasons = slices.Clone(reasons)
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Compare(slices.Index(roles, a.Role), slices.Index(roles, b.Role))
	})
	return reasons
}

// pick takes the features that speak most for a link, and a few that speak most against it. If a number of features or
// some relations were asked for, it takes the first, whatever their roles.
func pick(reasons []reason, inquiry Inquiry) (picked []reason) {
	asked := inquiry.Features > 0 || inquiry.Through != nil
	if !asked {
		reasons = slices.DeleteFunc(slices.Clone(reasons), isCoordinate)
	}
	features, bare := 0, 0
	for _, r := range reasons {
		isFor := r.role == For || r.role == ThroughHubs
		switch {
		case r.role == Resembling:
			picked = append(picked, r)
		case features == inquiry.features():
		case asked || isFor && (len(r.paths) > 0 || bare < screenMinor):
			picked = append(picked, r)
			features++
			if len(r.paths) == 0 {
				bare++
			}
		}
	}
	against := 0
	for _, r := range slices.Backward(reasons) {
		if !asked && r.role == Against && against < screenMinor {
			picked = append(picked, r)
			against++
		}
	}
	return picked
}

// isCoordinate reports whether a feature is named by a number, as an embedding's are, which tells a reader nothing.
func isCoordinate(r reason) bool {
	_, err := strconv.Atoi(r.column)
	return err == nil && len(r.paths) == 0
}

// bestLines takes the first line of each reason that speaks for a link, then the second of each, and so on.
// Those through hubs fill what room is left. A similar link stands once, though two extractors give it two likenesses.
func bestLines(summary []Reason, count int) []string {
	lines, said := []string{}, map[string]bool{}
	for _, wanted := range [][]Role{{For, Resembling}, {ThroughHubs}} {
		for depth := range count {
			for _, r := range summary {
				if !slices.Contains(wanted, r.Role) || depth >= len(r.Lines) || len(lines) == count {
					continue
				}
				if gist := likeness.ReplaceAllString(r.Lines[depth], ""); !said[gist] {
					said[gist] = true
					lines = append(lines, r.standalone(depth))
				}
			}
		}
	}
	return lines
}

// standalone is a line as it reads without the name of its feature above it.
func (r Reason) standalone(line int) string {
	if r.needsRule {
		return r.Lines[line] + " (rule: " + r.Feature + ")"
	}
	return r.Lines[line]
}

// inFull describes a reason with its first paths, one in each line.
func (p *Predictor) inFull(pair graph.Triple, r reason, limit int) Reason {
	described := Reason{
		Feature: p.PlainFeature(r.feature), Role: r.role, Value: r.value, Weight: r.weight, Count: r.count,
		Similar: r.hasSimilarLinks(pair), Rule: r.isRule, Lines: []string{},
		needsRule: r.isRule && len(r.paths) > 0 && !joins(r.paths[0], pair),
	}
	for _, path := range r.paths[:min(len(r.paths), limit)] {
		described.Lines = append(described.Lines, p.describe(pair, bundle{Path: path, ofRule: r.isRule}))
	}
	return described
}
