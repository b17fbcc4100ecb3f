package readers

import (
	"context"
	"strings"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
	"github.com/linklab/linklab/registry/datasets/table"
)

// statement is the place at which a file says something of a node.
type statement struct {
	in             *input
	line           int
	listed, isTail bool
}

// identity is what it takes to tell whether a later row means the same node.
type identity struct {
	source int32 // in clashes.sources, from 1
	// file numbers from 1 the file of the latest row, and wasTail is the node's end there.
	file             int32
	wasTail, renamed bool
}

// clash is an identifier of which a file says two things.
type clash struct {
	formats.Clash
	in *input
}

// clashes finds the identifiers that may stand for several nodes.
type clashes struct {
	sources *intern.Table
	current *input
	files   int32
	// firm is the first clash that no node of one meaning would cause.
	firm clash
	// renaming is the first of so many nodes with two names, which may be synonyms.
	renaming clash
	renamed  int
}

// compare sets what a row says of a node against what earlier rows did.
func (s *nodeSet) compare(n formats.Node, said statement, before, now *nodeFacts) {
	if said.in != s.current {
		s.current = said.in
		s.files++
	}
	now.file, now.wasTail = s.files, said.isTail
	if n.Source != "" {
		now.source = 1 + s.sources.Add(n.Source)
	}
	name := s.names.Text(before.name)
	otherName := n.Name != "" && name != "" && n.Name != name && said.listed == before.nameListed
	otherType := before.types != 0 && now.types != before.types && said.listed == before.typesListed
	otherSource := before.source != 0 && now.source != before.source
	if !otherName && !otherType && !otherSource || s.firm.in != nil || !said.in.DescribesOnce() {
		return
	}
	// A bare number means something only within its type or source. Other identifiers are made to be shared,
	// by sources that each have their own words for them.
	isNumber := strings.Trim(n.ID, "0123456789") == ""
	if n.Name != "" && strings.EqualFold(n.Name, name) ||
		!isNumber && before.file != s.files && said.in.Purpose != formats.Split {
		return
	}
	found := clash{in: said.in}
	found.Line, found.AtBothEnds, found.Second.ID = said.line, before.wasTail != said.isTail, strings.Clone(n.ID)
	otherName = otherName && areUnrelated(name, n.Name)
	if otherName {
		found.First.Name, found.Second.Name = strings.Clone(name), strings.Clone(n.Name)
	}
	types := s.sets.texts.Text(before.types)
	otherType = otherType && !strings.EqualFold(types, n.Types) && !table.IsMark(types) && !table.IsMark(n.Types)
	if otherType && said.in.TypesOnce() && (!said.listed || otherName || isNumber) {
		found.First.Types, found.Second.Types = strings.Clone(types), strings.Clone(n.Types)
	}
	if otherSource && (otherName || isNumber) {
		found.First.Source, found.Second.Source = strings.Clone(s.sources.Text(before.source-1)), strings.Clone(n.Source)
	}
	switch {
	case found.First.Types != "" || found.First.Source != "" || otherName && isNumber && found.AtBothEnds:
		s.firm = found
	case otherName && !before.renamed:
		now.renamed = true
		s.renamed++
		if s.renaming.in == nil {
			s.renaming = found
		}
	}
}

// areUnrelated reports whether two names are more than spellings of each other, or a name and a mark for none.
func areUnrelated(a, b string) bool {
	if table.IsMark(a) || table.IsMark(b) {
		return false
	}
	a, b = " "+strings.ToLower(usualForm(a))+" ", " "+strings.ToLower(usualForm(b))+" "
	return !strings.Contains(a, b) && !strings.Contains(b, a)
}

// askIdentity doubts an identifier with two types, sources or names. A few nodes with two names have synonyms.
func (q *inquiry) askIdentity(_ context.Context, in *input) error {
	const synonymShare = 20
	found := &q.nodes.clashes
	switch {
	case q.Identifiers == "shared":
	case found.firm.in == in:
		return in.AskClash(found.firm.Clash, q.inputs[0].File)
	case found.renaming.in != in || found.firm.in != nil:
	case synonymShare*found.renamed >= q.graph.NumNodes():
		return in.AskClash(found.renaming.Clash, q.inputs[0].File)
	default:
		q.noteCount(found.renamed, "nodes with several names, such as %.60q (%.60q and %.60q)",
			found.renaming.Second.ID, found.renaming.First.Name, found.renaming.Second.Name)
	}
	return nil
}
