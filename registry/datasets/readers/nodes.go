package readers

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

// nodeSet gathers the nodes and what the files say of them, numbered as they first came.
type nodeSet struct {
	ids *intern.Table
	// facts may end before the last nodes, of which nothing was said.
	facts []nodeFacts
	names *intern.Table
	sets  typeSets
	clashes
	// numbered gives the outcome of the goroutine that is adding to ids. It is nil if there is none.
	numbered chan error
}

type nodeFacts struct {
	name, types int32 // in nodeSet.names and nodeSet.sets; 0 is none
	// listed says that a table of nodes has the node, and stays that it is kept even without an edge.
	listed, stays bool
	// These say that the name and the types are from that table.
	nameListed, typesListed bool
	identity
}

func newNodeSet() *nodeSet {
	s := &nodeSet{ids: intern.New(), names: intern.New(), sets: newTypeSets()}
	s.names.Add("")
	s.sources = intern.New()
	return s
}

// start runs a function that adds to ids. Nothing else may use them before wait has returned.
func (s *nodeSet) start(number func() error) {
	outcome := make(chan error, 1)
	s.numbered = outcome
	go func() { outcome <- number() }()
}

func (s *nodeSet) wait() error {
	if s.numbered == nil {
		return nil
	}
	err := <-s.numbered
	s.numbered = nil
	return err
}

// checkText is for the formats that are not text files, such as Parquet.
func checkText(what, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("the %s %.60q is not UTF-8 text; save the file as UTF-8", what, text)
	}
	return nil
}

func (s *nodeSet) checkNew(id string) error {
	if s.ids.Len() > maxNodes || s.ids.Bytes() > maxIDBytes {
		return fmt.Errorf("there are more nodes than the limit of %d, or their identifiers take over %d GiB",
			maxNodes, maxIDBytes>>30)
	}
	return checkText("identifier", id)
}

// isDescribed reports whether a file lists a node, or gives it a name or a type.
func (s *nodeSet) isDescribed(node int32) bool {
	return int(node) < len(s.facts) && (s.facts[node].listed || s.facts[node].name != 0 || s.facts[node].types != 0)
}

// of gives the facts of a node.
func (s *nodeSet) of(node int32) *nodeFacts {
	if missing := s.ids.Len() - len(s.facts); missing > 0 {
		s.facts = append(s.facts, make([]nodeFacts, missing)...)
	}
	return &s.facts[node]
}

// describe takes in what a row says of a node. Types add up, and of several names the first in the
// alphabet stands. A table of nodes, which is read first, has the last word.
func (s *nodeSet) describe(n formats.Node, said statement) (*nodeFacts, error) {
	listed := said.listed
	known := s.ids.Len()
	node := s.ids.Add(n.ID)
	if int(node) == known {
		if err := s.checkNew(n.ID); err != nil {
			return nil, err
		}
	}
	facts := s.of(node)
	before := *facts
	facts.listed = facts.listed || listed
	facts.nameListed = facts.nameListed || listed && n.Name != ""
	facts.typesListed = facts.typesListed || listed && n.Types != ""
	if present := s.names.Text(facts.name); n.Name != "" && n.Name != present && listed == facts.nameListed {
		if err := checkText("name", n.Name); err != nil {
			return nil, err
		}
		if present == "" || n.Name < present {
			facts.name = s.names.Add(n.Name)
		}
	}
	var err error
	if listed == facts.typesListed {
		facts.types, err = s.sets.with(facts.types, n.Types)
	}
	s.compare(n, said, &before, facts)
	return facts, err
}

// typeSets numbers the sets of type names. 0 is the empty set.
type typeSets struct {
	// texts holds each set as its sorted names, joined by "|".
	texts, types *intern.Table
	unions       map[union]int32
}

type union struct {
	set   int32
	types string
}

func newTypeSets() typeSets {
	s := typeSets{intern.New(), intern.New(), map[union]int32{}}
	s.texts.Add("")
	return s
}

func (s typeSets) names(set int32) []string { return splitTypes(s.texts.Text(set)) }

func splitTypes(types string) (names []string) {
	for name := range strings.SplitSeq(types, "|") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// with is the set that also has some types, which are separated by "|".
func (s typeSets) with(set int32, types string) (int32, error) {
	if known, ok := s.unions[union{set, types}]; ok {
		return known, nil
	}
	names := slices.Compact(slices.Sorted(slices.Values(append(s.names(set), splitTypes(types)...))))
	for _, name := range names {
		s.types.Add(name)
	}
	if len(names) > maxNodeTypes || s.types.Len() > maxTypes {
		return 0, fmt.Errorf("there are more types than the limit of %d, or of %d for a node; "+
			"is the column of types the right one?", maxTypes, maxNodeTypes)
	}
	larger := s.texts.Add(strings.Join(names, "|"))
	s.unions[union{set, strings.Clone(types)}] = larger
	return larger, checkText("type", types)
}
