package paths

// tapeRoom bounds the tallies that a worker keeps, so that small calls need not walk twice.
const tapeRoom = 1 << 20

// tape is a recording of what a sink was given.
type tape struct {
	patterns []pattern
	ends     []int32 // of each pattern's tallies
	tallies  []tally
}

func (t *tape) record(p pattern, tallies []tally) {
	t.tallies = append(t.tallies, tallies...)
	t.patterns, t.ends = append(t.patterns, p), append(t.ends, int32(len(t.tallies)))
}

func (t *tape) play(out sink) {
	var from int32
	for i, to := range t.ends {
		out.add(t.patterns[i], t.tallies[from:to])
		from = to
	}
}
