package protocol

// chooseRows takes out of the graph the training positives that `disjoint` makes rows, as far as cover allows.
func (b *foldBuilder) chooseRows() {
	rows, all := &b.train, b.train.positives
	want := b.config.examplesOf(len(all))
	if b.cold != nil {
		b.cold = b.cold.clone()
		b.holdOutColdRows(b.cold.fill(rowLevel, want))
		return
	}
	rows.cover = b.graph.coverIf(b.config.Split.Cover && b.config.Unlabelled != NoEdges)
	rows.positives = b.stratified(all, b.stream("rows")).take(want, b.graph.remover(rows.cover))
	rows.share *= float64(len(rows.positives)) / float64(len(all))
}

func (b *foldBuilder) separateRows() error {
	all := len(b.train.positives)
	want := b.config.examplesOf(all)
	if want > all {
		return atKey("examples", "%d examples are more than the %d training positives: lower the count, or give a share",
			want, all)
	}
	b.chooseRows()
	switch found := len(b.train.positives); {
	case found == 0 && b.train.cover != nil:
		return atKey("split.cover", "no training positive can leave the graph to be a row, "+
			"as each is some node's last edge: set split.cover: false")
	case found < want && b.train.cover != nil:
		b.notef("split.cover lets only %d of %d training positives leave the graph to be rows", found, want)
	}
	return nil
}
