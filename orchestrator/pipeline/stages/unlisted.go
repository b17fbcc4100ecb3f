package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// unlistedSuffix names the folder of the validation or test negatives that are too many to be rows.
const unlistedSuffix = "-unlisted"

const (
	unitFile = "unit"
	// tilePairs is how many unlisted negatives are scored at once.
	tilePairs = 1 << 16
)

func (j *job) writeUnlisted(dir string, pairs protocol.PairSet, unit protocol.Unit) {
	if pairs != nil {
		out := j.out(dir + unlistedSuffix)
		pairs.Write(out)
		out.WriteJSON(unitFile, unit)
	}
}

// withUnlisted scores the negatives that go with some rows, if there are any, and adds their bins. The intervals of
// a single split take a second pass.
func (j *job) withUnlisted(
	ctx context.Context, m *model.Model, dir string, rows metrics.Scored, d metrics.Decision, oneSplit bool,
) (metrics.Scored, error) {
	if j.Inputs[dir+unlistedSuffix] == "" {
		return rows, nil
	}
	dataset, err := j.dataset()
	if err != nil {
		return rows, err
	}
	in := j.in(dir + unlistedSuffix)
	pairs, tally := protocol.ReadPairSet(in), metrics.NewTally(dataset.Graph, rows, d)
	if err := j.scoreTiles(ctx, m, pairs, tally.Add); err != nil {
		return rows, err
	}
	rows.Unlisted = tally.Bins()
	if !oneSplit {
		return rows, nil
	}
	var unit protocol.Unit
	in.ReadJSON(unitFile, &unit)
	summer := tally.Summer(rows, unit)
	err = j.scoreTiles(ctx, m, pairs, summer.Add)
	rows.Sums = summer.Sums()
	return rows, err
}

// scoreTiles asks for lists, as for the rows, and not for grids: other rounding would break ties between the two.
func (j *job) scoreTiles(
	ctx context.Context, m *model.Model, pairs protocol.PairSet, reduce func(graph.Triples, []float32),
) error {
	if err := j.dirs.err(); err != nil {
		return err
	}
	m.Report = j.logsOnly
	buffer, done, total := make([]float32, tilePairs), 0, pairs.Len()
	for tile := range pairs.Tiles(tilePairs) {
		scores := buffer[:tile.Len()]
		if err := m.Score(ctx, graph.Pairs{List: tile}, scores); err != nil {
			return err
		}
		reduce(tile, scores)
		done += tile.Len()
		j.Report.Progress(done, total)
	}
	return nil
}
