package protocol

// chooseRows takes out of the graph the training positives that `disjoint` makes rows, as far as cover allows.
func (m *maker) chooseRows() {
	rows, all := &m.train, m.train.positives
	want := m.config.examplesOf(len(all))
	if m.cold != nil {
		m.cold = m.cold.clone()
		rows.positives, rows.levels = m.cold.fill(rowLevel, want), [2]level{rowLevel, rowLevel}
		m.graph.remove(rows.positives...)
		return
	}
	rows.cover = m.graph.coverIf(m.config.Split.Cover && m.config.Unlabelled != NoEdges)
	rows.positives = m.stratified(all, m.stream("rows")).deal(want, m.graph.remover(rows.cover))
	rows.share *= float64(len(rows.positives)) / float64(len(all))
}

func (m *maker) separateRows() error {
	all := len(m.train.positives)
	want := m.config.examplesOf(all)
	if want > all {
		return atKey("examples", "%d examples are more than the %d training positives: lower the count, or give a share", want, all)
	}
	m.chooseRows()
	switch found := len(m.train.positives); {
	case found == 0 && m.train.cover != nil:
		return atKey("split.cover", "no training positive can leave the graph to be a row, as each is some node's last edge: set split.cover: false")
	case found < want && m.train.cover != nil:
		m.notef("split.cover lets only %d of %d training positives leave the graph to be rows", found, want)
	}
	return nil
}
