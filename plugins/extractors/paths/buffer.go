package paths

// bufferedCounts bounds the counts that a worker keeps, so that small calls need not walk twice.
var bufferedCounts = 1 << 20

// countBuffer keeps the path counts of the pass that discovers the patterns, for the pass that fills the table.
type countBuffer struct {
	patterns   []pattern
	ends       []int32 // of each pattern's counts
	pathCounts []pathCount
}

func (t *countBuffer) record(p pattern, pathCounts []pathCount) {
	t.pathCounts = append(t.pathCounts, pathCounts...)
	t.patterns, t.ends = append(t.patterns, p), append(t.ends, int32(len(t.pathCounts)))
}

func (t *countBuffer) replay(out sink) {
	var from int32
	for i, to := range t.ends {
		out.add(t.patterns[i], t.pathCounts[from:to])
		from = to
	}
}
