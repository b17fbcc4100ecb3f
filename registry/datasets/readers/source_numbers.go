package readers

import (
	"cmp"
	"context"

	"github.com/linklab/linklab/registry/datasets/formats"
)

// findSharedNumbers looks for a number that two files have for two kinds of node, as drug 3 and disease 3 would be one.
func (d *draft) findSharedNumbers() error {
	var ends []formats.NumberedEnd
	// firstOf has for each node 1 + the first of the ends at which it stands.
	var firstOf []int32
	for _, in := range d.inputs {
		if in.rows == nil {
			continue
		}
		for _, end := range in.NumberedEnds() {
			if firstOf == nil {
				firstOf = make([]int32, len(d.order))
			}
			ends = append(ends, end)
			isOtherKind := make([]bool, len(ends))
			for i, other := range ends {
				isOtherKind[i] = other.File != in.File && end.IsOtherKind(other)
			}
			for _, rows := range in.rows {
				for _, node := range [2][]int32{rows.Head, rows.Tail}[end.End] {
					if first := firstOf[node] - 1; first < 0 {
						firstOf[node] = int32(len(ends))
					} else if isOtherKind[first] && in.sharedNumber == nil {
						in.doubtNumber(end.AskShared(d.nodes.ids.Text(d.order[node]), ends[first]))
					}
				}
			}
		}
	}
	return nil
}

// doubtNumber keeps the first question about a number, until its turn comes.
func (in *input) doubtNumber(question error) { in.sharedNumber = cmp.Or(in.sharedNumber, question) }

func (*inquiry) askSharedNumber(_ context.Context, in *input) error { return in.sharedNumber }
