package readers

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/linklab/linklab/registry/datasets"
)

// noteLookAlikes points out names that may be one name typed in two ways. They stay apart, as typed.
func (b *builder) noteLookAlikes(d *datasets.Dataset) {
	// Short names, such as those of Hetionet's relations, differ by letter case on purpose.
	b.noteAlike("relations", len(d.Relations), len("CtD"), func(i int) string { return d.Relations[i].Name })
	b.noteAlike("types", len(d.Types), 1, func(i int) string { return d.Types[i] })
	const mostTypedByHand = 20_000
	if d.NumNodes() <= mostTypedByHand {
		b.noteAlike("identifiers", d.NumNodes(), 1, d.IDs.At)
	} else {
		b.noteUnusualIDs(d)
	}
}

// noteAlike notes the first two of some names that differ only in form or, if they are longer than short, in letter
// case.
func (b *builder) noteAlike(what string, n, short int, name func(int) string) {
	seen := make(map[string]int, n)
	for i := range n {
		key := strings.ToLower(strings.TrimRight(usualForm(name(i)), "."))
		if other, taken := seen[key]; taken && (len(key) > short || !strings.EqualFold(name(other), name(i))) {
			b.notef(alikeNote, what, name(other), name(i))
			return
		}
		seen[key] = i
	}
}

const alikeNote = "the %s %+.60q and %+.60q look alike, and are kept apart"

// noteUnusualIDs is quick on a large graph, as it passes over letter case and plain identifiers.
func (b *builder) noteUnusualIDs(d *datasets.Dataset) {
	odd := map[string]string{}
	for node := range d.NumNodes() {
		if !mayBeUnusual(d.IDs.View(node)) {
			continue
		}
		id := d.IDs.At(node)
		usual := usualForm(id)
		if _, found := d.FindNode(usual); found && usual != id {
			odd[usual] = usual
		}
		if other, taken := odd[usual]; taken && other != id {
			b.notef(alikeNote, "identifiers", other, id)
			return
		}
		odd[usual] = id
	}
}

func mayBeUnusual(id []byte) bool {
	return utf8.RuneCount(id) < len(id) || len(id) > 2 && string(id[len(id)-2:]) == ".0"
}

var typewriter = strings.NewReplacer("’", "'", "–", "-")

// usualForm undoes what keyboards, word processors and columns of floats do to a name.
func usualForm(name string) string {
	return strings.TrimSuffix(typewriter.Replace(norm.NFKC.String(name)), ".0")
}
