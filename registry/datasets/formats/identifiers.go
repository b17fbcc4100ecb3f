package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// The values of `identifiers`.
const (
	sharedIDs = "shared"
	perType   = "per-type"
	perSource = "per-source"
)

// qualified is a node under the identifier that it has in the graph, such as drug::3.
func (f *File) qualified(n Node) Node {
	scope := n.Types
	if f.Identifiers == perSource {
		scope = n.Source
	}
	if f.qualifies() && scope != "" && !strings.Contains(n.ID, "::") {
		n.ID = scope + "::" + n.ID
	}
	return n
}

func (f *File) qualifies() bool { return f.Identifiers == perType || f.Identifiers == perSource }

// eachQualified makes a visitor get its ends under the identifiers that they have in the graph.
func (f *File) eachQualified(visit func(*Edge) error) func(*Edge) error {
	if !f.qualifies() {
		return visit
	}
	return func(e *Edge) error {
		e.Head, e.Tail = f.qualified(e.Head), f.qualified(e.Tail)
		return visit(e)
	}
}

// findSources finds the unused columns that say from which vocabulary an identifier is.
func (c *columns) findSources(roles ...role) {
	for _, r := range roles {
		for _, column := range c.free() {
			if slices.Contains(synonyms[r], c.name(column)) {
				c.set(r, column)
			}
		}
	}
}

// findEndSources is findSources for edges. Without its like for the tail, "source database" says where a row is from.
func (c *columns) findEndSources() {
	c.findSources(headSource, tailSource)
	if !c.has(tailSource) && strings.HasPrefix(c.name(c.of[headSource]), "source") {
		c.set(headSource, absent)
	}
}

// DescribesOnce reports whether the file is a table, which gives a node one name and one source. Formats that
// come from text give each mention its own.
func (f *File) DescribesOnce() bool { return f.columns != nil && !f.columns.severalNames }

// TypesOnce reports whether the file gives a node one type.
func (f *File) TypesOnce() bool { return f.DescribesOnce() && !f.columns.severalTypes }

// findSeveral notes whether the table is of a kind in which a node has several names or types.
func (f *File) findSeveral(c *columns) {
	c.severalTypes = f.Format == "kgx"
	for _, r := range []role{headType, tailType, nodeTypes} {
		name := c.name(c.of[r])
		isList := func(cell string) bool { return strings.ContainsAny(cell, "|;") }
		c.severalNames = c.severalNames || strings.HasSuffix(name, "semtype") || strings.HasSuffix(name, "semantictype")
		c.severalTypes = c.severalTypes || slices.ContainsFunc(c.rows.column(c.of[r]), isList)
	}
}

// Clash is an identifier of which two rows say different things.
type Clash struct {
	Line int
	// First and Second have what differs, beside the identifier.
	First, Second Node
	// AtBothEnds says that one row has it as the head, and the other as the tail.
	AtBothEnds bool
}

// AskClash asks whether an identifier of this file is one node or several. edges is the dataset's first file.
func (f *File) AskClash(clash Clash, edges *File) error {
	var differences []string
	var answers []advice.Answer
	differs := func(what, first, second string) bool {
		if first != second {
			differences = append(differences, fmt.Sprintf("the %s %.60q and %.60q", what, first, second))
		}
		return first != second
	}
	c, ofEdges := f.columns, f.columns
	if f.Purpose == NodeList {
		ofEdges = edges.columns
	}
	hasBoth := func(a, b role) bool { return ofEdges != nil && ofEdges.has(a) && ofEdges.has(b) }
	if differs("types", clash.First.Types, clash.Second.Types) && hasBoth(headType, tailType) {
		answers = append(answers, advice.If("each type has its own identifiers").Set("identifiers", perType).ForDataset())
	}
	if differs("sources", clash.First.Source, clash.Second.Source) && hasBoth(headSource, tailSource) {
		answers = append(answers,
			advice.If("each source has its own identifiers").Set("identifiers", perSource).ForDataset())
	}
	if answers == nil && clash.AtBothEnds {
		answers = append(answers, f.prefixing())
	}
	if differs("names", clash.First.Name, clash.Second.Name) && c.has(headName) && c.has(tailName) {
		answers = append(answers, advice.If("the names tell the nodes apart").
			Set("columns.head", c.of[headName]+1).Set("columns.tail", c.of[tailName]+1))
	}
	message := fmt.Sprintf("the identifier %.60q would be one node, but has %s",
		clash.Second.ID, strings.Join(differences, ", and "))
	if answers == nil {
		message += "; give different nodes different identifiers"
	}
	return f.Ask(clash.Line, message, append(answers, oneNode())...)
}

func oneNode() advice.Answer {
	return advice.If("one identifier is one node").Set("identifiers", sharedIDs).ForDataset()
}

// prefixing keeps heads and tails apart. Labels and other splits must follow, but other sources must not.
func (f *File) prefixing() advice.Answer {
	c := f.columns
	kinds := [2]string{c.kind(head), c.kind(tail)}
	if kinds[0] == "" || kinds[1] == "" || kinds[0] == kinds[1] {
		kinds = [2]string{"head", "tail"}
	}
	answer := advice.If("heads and tails are numbered apart").
		Set("prefix.head", kinds[0]+"::").Set("prefix.tail", kinds[1]+"::")
	if f.Settings.Prefix == (Prefixes{}) && (f.Purpose == Split || f.Key == "edges") {
		return answer.ForDataset()
	}
	return answer
}

// kind is the word by which an end's column tells what it holds, if it does.
func (c *columns) kind(end role) string {
	if match := neo4jColumn.FindStringSubmatch(c.header.Cell(c.of[end])); match != nil {
		return match[3]
	}
	if match := entityColumn.FindStringSubmatch(c.name(c.of[end])); match != nil {
		return match[1]
	}
	return ""
}

// callsEndsByRole reports whether the header says no more of the ends than "source" and "target" do.
func (c *columns) callsEndsByRole() bool {
	return slices.Contains(synonyms[head], c.name(c.of[head])) && slices.Contains(synonyms[tail], c.name(c.of[tail]))
}

// mayNumberEndsApart reports whether the ends are whole numbers, in columns that are called after two kinds of node.
// Naming both columns by number says that they are one kind.
func (f *File) mayNumberEndsApart(c *columns) bool {
	byNumber := func(r role) bool {
		column, _ := f.columnFor(r)
		return column.Number > 0
	}
	one, other := c.kind(head), c.kind(tail)
	differ := one != "" && other != "" && one != other
	if !neo4jColumn.MatchString(c.header.Cell(c.of[head])) {
		differ = areTwoKinds(one, other)
	}
	return differ && f.Purpose <= Split && (!byNumber(head) || !byNumber(tail)) &&
		c.rows.column(c.of[head]).mostly(isInteger) && c.rows.column(c.of[tail]).mostly(isInteger)
}

// AskNumbering doubts two kinds of node that share a number, as drug 3 and gene 3 would be one node.
func (f *File) AskNumbering(GraphStats) error {
	if f.survey == nil || f.survey.sharedNumber.Line == 0 || f.Identifiers == sharedIDs || f.translatesEndsApart() {
		return nil
	}
	c, shared := f.columns, f.survey.sharedNumber
	if f.Identifiers == perType && c.has(headType) || f.Identifiers == perSource && c.has(headSource) {
		return nil
	}
	message := fmt.Sprintf("the identifier %s would be one node, but it stands in both %s and %s; give each kind a prefix",
		shared.Cells[0], c.title(c.of[head]), c.title(c.of[tail]))
	return f.Ask(shared.Line, message, f.prefixing(), oneNode())
}

// NodeOf is the identifier that the graph has for the cell of an end, or empty if the cell is not mapped.
func (f *File) NodeOf(cell string, isTail bool) string {
	ends := f.translations()
	column := ends[0]
	if isTail {
		column = ends[len(ends)-1]
	}
	if ids, _ := column.of(cell); len(ids) > 0 {
		return ids[0]
	}
	return ""
}
