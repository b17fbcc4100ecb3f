package pathnet

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// trainingLinks has the edges of the target relations and the positive rows, from both ends. Rows may be only a sample
// of the edges, and an edge that a row calls false is no example. Without any rows, all relations are targets.
func trainingLinks(a *adjacency, fit *sdk.ExtractorFit) []link {
	isTarget := make([]bool, len(a.Relations))
	for r, relation := range a.Relations {
		isTarget[r] = fit.Train.Len()+fit.Valid.Len() == 0 && relation.Table == ""
	}
	for _, relation := range slices.Concat(fit.Train.Relation, fit.Valid.Relation) {
		isTarget[relation] = true
	}
	isFalse := make([]bool, a.Edges.Len())
	var links []link
	for row, class := range fit.Train.Labels {
		switch edge, isEdge := a.Find(fit.Train.At(row)); {
		case isEdge:
			isFalse[edge] = class == 0
		case class == 1:
			links = a.appendBothWays(links, fit.Train.At(row))
		}
	}
	for edge, relation := range a.Edges.Relation {
		if isTarget[relation] && !isFalse[edge] {
			links = a.appendBothWays(links, a.Edges.At(edge))
		}
	}
	return links
}

func (a *adjacency) appendBothWays(links []link, t sdk.Triple) []link {
	return append(links, a.fromHead(t), a.reverse(a.fromHead(t)))
}

func (a *adjacency) bothWays(triples sdk.Triples) (links []link) {
	for i := range triples.Len() {
		links = a.appendBothWays(links, triples.At(i))
	}
	return links
}

// queriesOf numbers the labels of some links from 1, and marks for each query the labels that lead to any of its
// answers. Query 0 has all.
func (a *adjacency) queriesOf(links []link) (queryOf []int, final [][]byte) {
	queryOf, final = make([]int, a.numLabels()), [][]byte{slices.Repeat([]byte{1}, a.numLabels())}
	for _, l := range links {
		if queryOf[l.label] == 0 {
			queryOf[l.label] = len(final)
			final = append(final, make([]byte, a.numLabels()))
		}
		for run, end := a.Runs(l.to); run < end; run++ {
			back := a.reverse(link{l.to, a.Labels[run], a.Ends(run)[0]})
			final[queryOf[l.label]][back.label] = 1
		}
	}
	return queryOf, final
}

// withLinkedAnswers drops the links whose answer has no other edge, unless held-out answers are cold too. Every wrong
// answer has an edge, so these links would teach that fewer edges are better.
func (a *adjacency) withLinkedAnswers(links []link, hidden [][]label, cold []coldness) []link {
	kept := slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		c := cold[a.reverse(l).label]
		return !c.From && !c.Either && !a.keepsAnEdge(l, hidden[l.label])
	})
	if len(kept) == 0 {
		return links
	}
	return kept
}

// keepsAnEdge reports whether a link's answer has an edge once the link is hidden, with some other labels.
func (a *adjacency) keepsAnEdge(l link, hidden []label) bool {
	if slices.ContainsFunc(a.AllEnds(l.to), func(node int32) bool { return node != l.from }) {
		return true
	}
	return slices.ContainsFunc(a.LabelsOf(l.to), func(back label) bool {
		other := a.reverse(link{l.to, back, l.from}).label
		return other != l.label && !slices.Contains(hidden, other)
	})
}
