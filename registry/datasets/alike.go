package datasets

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// noteLookAlikes points out names that may be one name typed in two ways. They stay apart, as typed.
func (b *builder) noteLookAlikes(d *Dataset) {
	relations := map[string]string{}
	for _, relation := range d.Relations {
		key := strings.ToLower(strings.TrimRight(usualForm(relation.Name), "."))
		// Short names, such as Hetionet's, differ by letter case on purpose.
		if other, taken := relations[key]; taken && len(key) > len("CtD") {
			b.notef("the relations %+q and %+q look alike, and are kept apart", other, relation.Name)
			break
		}
		relations[key] = relation.Name
	}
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
			b.notef("identifiers such as %+.60q and %+.60q look alike, and are kept apart", other, id)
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
