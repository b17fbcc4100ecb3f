package compare

import (
	"fmt"
	"strings"

	"github.com/linklab/linklab/internal/text"
)

// edgeNotes say which params of a search's winners lie at an end of their range.
func (e *Entry) edgeNotes() (notes []string) {
	if e.Search == nil || len(e.Search.Edges) == 0 {
		return nil
	}
	var ends []string
	for _, edge := range e.Search.Edges {
		end := fmt.Sprintf("%s at its %s of %s", edge.Key, edge.End, Value(edge.Bound))
		if len(edge.Repeats) < len(e.Repeats) {
			end += fmt.Sprintf(" (%d of %s)", len(edge.Repeats), text.Count(len(e.Repeats), "repeat"))
		}
		ends = append(ends, end)
	}
	return []string{"The search's winner lies at the edge of its range, so a wider one may do better: " +
		strings.Join(ends, "; ") + "."}
}
