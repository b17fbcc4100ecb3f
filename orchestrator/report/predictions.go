package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
)

// predicted lists a result's new links, says among which they were sought, and gives the evidence for the first.
func predicted(found record.ResultFindings) (part block) {
	for _, p := range first(found.Predictions, mostPredictions) {
		part.Predictions = append(part.Predictions, predictionOf(p))
	}
	var p prose
	ratio := found.Ratio
	if len(found.Links) > 0 && len(found.Relations) > 0 {
		p.search(found)
		part.Tables = []table{linkTable(found)}
		ratio = found.Relations[0].Ratio
	}
	if len(found.Links) > 0 && len(found.Relations) > 1 {
		t := newTable("What was searched in each relation", "lrrrr", "relation", "edges", "heads", "heads searched", "prior")
		for _, r := range found.Relations {
			t.add(r.Name, whole(r.Edges), whole(r.Heads), whole(r.Searched), oneIn(r.Ratio))
		}
		t.Folded = true
		part.Tables = append(part.Tables, t)
		p.say(ratio > 0, "Probabilities hold at each relation's prior, which the second table gives.")
	} else {
		p.say(ratio > 0, "Probabilities hold where %s is a link.", oneIn(ratio))
	}
	p.say(ratio > 0, "Where links are rarer, the true chance is lower.")
	part.Paragraphs = p.paragraph()
	return part
}

func (p *prose) search(found record.ResultFindings) {
	searched := slices.DeleteFunc(slices.Clone(found.Relations), func(r record.RelationFindings) bool {
		return r.Searched == 0 && r.Heads > 0
	})
	isCut := slices.ContainsFunc(searched, func(r record.RelationFindings) bool { return r.Searched < r.Heads })
	relations, scored := covered(found, len(searched)), text.Count(found.Scored, "new link")
	if isCut || len(searched) < found.Targets {
		p.say(true, "To keep the report quick, only %s of %s were scored.", scored, relations)
		p.say(isCut && found.Targets == 1, "They are those of its %s best-connected heads, of %s.",
			whole(found.Relations[0].Searched), whole(found.Relations[0].Heads))
		p.say(isCut && found.Targets > 1, "In a large relation, they are those of the best-connected heads.")
		p.say(true, "The command linklab predict searches all pairs, and may find likelier ones.")
	} else {
		p.say(true, "The ranks are among the %s of %s that the command linklab predict scores.", scored, relations)
	}
	lists := []string{fmt.Sprintf("the best %d in all", found.Top)}
	if found.Targets > 1 {
		lists = append(lists, fmt.Sprintf("the best %d of each relation", found.TopOfRelation))
	}
	p.say(len(found.Links) < found.Scored, "The table has %s, so the ranks that you see for one node may have gaps.",
		listed(append(lists, nodeLists(found.Heads, "head"), nodeLists(found.Tails, "tail"))))
}

func nodeLists(l record.NodeLists, end string) string {
	best := fmt.Sprintf("the best %d", l.Each)
	if l.Each == 1 {
		best = "the best one"
	}
	if l.Listed < l.Nodes {
		return fmt.Sprintf("%s of %s of the %s", best, whole(l.Listed), text.Count(l.Nodes, end))
	}
	return best + " of each " + end
}

func linkTable(found record.ResultFindings) table {
	links := first(found.Links, mostListed)
	t := newTable("New links", "lllrrrl", "head", "relation", "tail", "probability", "votes", "rank", "restated by")
	ids := map[string][]string{}
	for _, link := range links {
		for _, node := range []record.Entity{link.Head, link.Tail} {
			ids[node.Label()] = appendNew(ids[node.Label()], node.ID)
		}
	}
	label := func(node record.Entity) string {
		if len(ids[node.Label()]) > 1 {
			return node.Label() + " (" + node.ID + ")"
		}
		return node.Label()
	}
	for _, link := range links {
		t.add(label(link.Head), relationCell(found, link.Relation), label(link.Tail), significant(link.Probability),
			fmt.Sprintf("%d of %d", link.Votes, link.Members), whole(link.Rank), strings.Join(link.RestatedBy, ", "))
	}
	return t.browsed("relation", "head", "tail")
}
