package compare

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// Caption says what was tested, and on how many rows. Further lines say what was ranked among what,
// and which links could not be tested.
func (s *Section) Caption() []string {
	e := s.First()
	first := e.task()
	if e.Scored() && s.Paired {
		if len(e.Record.Datasets) > 1 {
			first += " on " + e.dataset().Name
		}
		first += fmt.Sprintf(", %s; tested on %s", e.Splits(), e.TestRows())
	}
	if s.Partial() {
		first = "PARTIAL: " + first
	}
	lines := []string{first}
	if e.IsRanking() {
		lines = append(lines, e.Ranking())
	} else if names := e.Protocol.Metrics; len(names) > 0 {
		lines = append(lines, strings.Join(names, ", ")+": "+e.Ranking())
	}
	if untested := e.Untested(); untested != "" && s.Paired {
		lines = append(lines, "never tested (split.cover): "+untested)
	}
	return lines
}

// DisplayRelation is a relation of the entry's dataset as people are shown it.
func (e *Entry) DisplayRelation(name string) string {
	return e.Record.Datasets[e.Dataset].Titles.Display(name)
}

// DisplayRelations displays each of some relations.
func (e *Entry) DisplayRelations(names []string) (relations []string) {
	for _, name := range names {
		relations = append(relations, e.DisplayRelation(name))
	}
	return relations
}

// task names what the entry predicts, and under how much noise.
func (e *Entry) task() string {
	task := string(e.Protocol.Task)
	const mostNamed = 3
	if relations := e.DisplayRelations(e.Protocol.Relations); len(relations) > mostNamed {
		task += " " + text.Count(len(relations), "relation")
	} else if len(relations) > 0 {
		task += " " + strings.Join(relations, ", ")
	}
	if e.Protocol.Noise != "" && e.Protocol.Task != protocol.Denoise {
		task += " with noise " + string(e.Protocol.Noise)
	}
	return task
}

var (
	sidePhrases = map[protocol.Side]string{
		protocol.BothSides: "heads and tails", protocol.HeadSide: "heads", protocol.TailSide: "tails",
	}
	candidatePhrases = map[protocol.Candidates]string{
		protocol.AllCandidates: "all nodes", protocol.TypedCandidates: "the nodes of a fitting type",
	}
)

// Ranking names the side and the candidates of a rank: "tails ranked among all nodes".
func (e *Entry) Ranking() string {
	q := e.question()
	if !e.IsRanking() {
		q.side, q.candidates = e.Protocol.SoughtSide(), protocol.TypedCandidates
	}
	ends := sidePhrases[q.side]
	// Without a direction, either end of a link may be the cold one.
	if e.Unit() == protocol.NodeUnit && q.side != protocol.BothSides && q.among == "" &&
		e.Protocol.Split.Kind.IsCold() {
		ends = "the ends that are not cold"
		if (q.side == protocol.HeadSide) == (e.Protocol.Split.Kind == protocol.ColdHead) {
			ends = "the cold ends"
		}
	}
	if e.Protocol.Split.Kind == protocol.Inductive && q.side != protocol.BothSides {
		ends = map[protocol.Side]string{protocol.HeadSide: "new nodes", protocol.TailSide: "the new nodes' partners"}[q.side]
	}
	return ends + " ranked among " + candidatePhrases[cmp.Or(q.candidates, protocol.AllCandidates)] + q.among
}

// Untested names the links that `cover` kept out of every test. It is empty if there are none.
func (e *Entry) Untested() string {
	p := e.Protocol
	count := rounded(e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Untestable) }))
	covered := p.Split.Cover && p.Split.Kind == protocol.Random &&
		(p.Task != protocol.Denoise || p.Unlabelled == protocol.UntestedEdges)
	switch {
	case !e.Scored():
		return ""
	case count > 0 && p.Split.Kind != protocol.Random && p.Graph != protocol.WithoutExamples:
		return text.Count(count, "positive") + " of each split, with an end that it leaves without a link"
	case count > 0:
		return text.Count(count, "positive") + ", each a node's only link"
	case e.Record.Format == 1 && covered: // it did not count them
		return "any positive that is a node's only link"
	}
	return ""
}

// Splits names the entry's splits: "5 random splits".
func (e *Entry) Splits() string {
	split := e.Protocol.Split
	n, kind, by := len(e.Repeats), split.Kind, ""
	switch {
	case e.Unit() == protocol.DocumentUnit:
		by = " by document"
	case split.Groups != "":
		by = " by " + filepath.Base(split.Groups)
	case kind == protocol.Given && split.Inference:
		by = " with an inference graph"
	case split.TestFrom != "":
		by = " at " + string(split.TestFrom)
	}
	if split.TestNodes != "" {
		by = " of " + filepath.Base(split.TestNodes) + by
	}
	switch {
	case split.Folds > 0:
		return text.Count(n, string(kind)+" fold") + by
	case kind == protocol.KFold:
		return text.Count(n, "fold") + by
	case e.OneSplit() && n > 1:
		return fmt.Sprintf("1 %s split%s with %d seeds", kind, by, n)
	}
	return text.Count(n, strings.TrimSpace(string(kind)+" split")) + by
}

// TestRows says how many test rows a repeat has on average.
func (e *Entry) TestRows() string {
	positives := rounded(e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Test.Positives) }))
	if e.IsRanking() {
		return text.Count(positives, "triple")
	}
	negatives := rounded(e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Test.Negatives) }))
	return text.Count(positives, "positive") + " and " + text.Count(negatives, "negative")
}
