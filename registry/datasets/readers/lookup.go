package readers

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
)

// Lookup finds nodes by what users type for them.
type Lookup struct {
	d *datasets.Dataset
	// alike has, for the loose form of each text, the nodes that have it as their name or their identifier.
	alike map[string][]int32
}

// NewLookup readies the search for some texts, in one pass over the nodes.
func NewLookup(d *datasets.Dataset, texts ...string) *Lookup {
	l := &Lookup{d, map[string][]int32{}}
	for _, text := range texts {
		if _, isID := d.FindNode(text); !isID && text != "" {
			l.alike[string(looseForm(nil, []byte(text)))] = nil
		}
	}
	if len(l.alike) == 0 {
		return l
	}
	var form []byte
	for node := range int32(d.NumNodes()) {
		for _, spelling := range l.spellings(node) {
			form = looseForm(form[:0], spelling)
			nodes, wanted := l.alike[string(form)]
			if wanted && len(form) > 0 && (nodes == nil || nodes[len(nodes)-1] != node) {
				l.alike[string(form)] = append(nodes, node)
			}
		}
	}
	return l
}

// spellings gives a node's name, its identifier, and that without a type in front, as "DB01" is in "Compound::DB01".
func (l *Lookup) spellings(node int32) [3][]byte {
	var name []byte
	if l.d.Names.Len() > 0 {
		name = l.d.Names.View(int(node))
	}
	id := l.d.IDs.View(int(node))
	_, bare, _ := bytes.Cut(id, []byte("::"))
	return [3][]byte{name, id, bare}
}

// looseForm appends a text without its letter case, and without what keyboards and spreadsheets do to it.
func looseForm(form, text []byte) []byte {
	if mayBeUnusual(text) {
		text = []byte(strings.ToLower(usualForm(string(text))))
	}
	for _, c := range bytes.TrimPrefix(bytes.TrimSpace(text), []byte("'")) {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		form = append(form, c)
	}
	return form
}

// Find gives the nodes that one of the lookup's texts may mean: the one with that identifier, or else those with that
// name, or else those that are spelled like it. Nodes that fit go before those that do not.
func (l *Lookup) Find(text string, fits func(node int32) bool) []int32 {
	if node, isID := l.d.FindNode(text); isID {
		return []int32{node}
	}
	nodes := l.alike[string(looseForm(nil, []byte(text)))]
	nodes = preferring(nodes, fits)
	nodes = preferring(nodes, func(node int32) bool { return string(l.spellings(node)[0]) == text })
	return nodes
}

func preferring(nodes []int32, good func(int32) bool) []int32 {
	if len(nodes) < 2 || !slices.ContainsFunc(nodes, good) {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool { return !good(node) })
}

// ListEntry is what a user wrote for a node, with the nodes that it may mean.
type ListEntry struct {
	Line  int
	Text  string
	Nodes []int32
}

// Fault says why the entry does not name one node. It is empty if it does.
func (e ListEntry) Fault() string {
	switch len(e.Nodes) {
	case 0:
		return fmt.Sprintf("no node has the identifier or the name %.100q", e.Text)
	case 1:
		return ""
	}
	return fmt.Sprintf("several nodes have the name %.100q; give the identifier", e.Text)
}
