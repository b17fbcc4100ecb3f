package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// EvidenceQuery asks an extractor what lies behind a pair's features.
type EvidenceQuery struct {
	Extractor int
	Pair      sdk.Triple
	// Limit is the most paths to list for a column.
	Limit int
	// Columns, unless nil, are the only ones whose evidence is needed.
	Columns []string
}

// Evidence joins the evidence of some members. Those that share their fits are asked once.
func Evidence(ctx context.Context, members []*Model, q EvidenceQuery) ([]sdk.Evidence, error) {
	var columns []string
	byColumn := map[string][]sdk.Evidence{}
	for i, m := range members {
		if slices.ContainsFunc(members[:i], m.sameExtractors) {
			continue
		}
		own, err := m.evidence(ctx, q)
		if err != nil {
			return nil, err
		}
		for _, e := range own {
			if byColumn[e.Column] == nil {
				columns = append(columns, e.Column)
			}
			byColumn[e.Column] = append(byColumn[e.Column], e)
		}
	}
	joined := make([]sdk.Evidence, len(columns))
	for i, column := range columns {
		joined[i] = joinEvidence(byColumn[column], q.Limit)
	}
	return joined, nil
}

// joinEvidence orders the paths of one column by their mean weight. A fit that does not list a path counts with the
// least weight that it does list.
func joinEvidence(all []sdk.Evidence, limit int) sdk.Evidence {
	if len(all) == 1 {
		return all[0]
	}
	joined, places := sdk.Evidence{Column: all[0].Column}, map[string]int{}
	n, floor := float64(len(all)), 0.0
	for _, e := range all {
		joined.Count = max(joined.Count, e.Count)
		joined.Confidence += e.Confidence / n
		if len(e.Paths) == 0 {
			continue
		}
		least := e.Paths[len(e.Paths)-1].Weight
		floor += least / n
		for _, path := range e.Paths {
			key := fmt.Sprint(path.Edges)
			if _, found := places[key]; !found {
				places[key] = len(joined.Paths)
				joined.Paths = append(joined.Paths, sdk.Path{Edges: path.Edges})
			}
			joined.Paths[places[key]].Weight += (path.Weight - least) / n
		}
	}
	for i := range joined.Paths {
		joined.Paths[i].Weight += floor
	}
	slices.SortStableFunc(joined.Paths, func(a, b sdk.Path) int { return cmp.Compare(b.Weight, a.Weight) })
	joined.Paths = joined.Paths[:min(len(joined.Paths), limit)]
	return joined
}

func (m *Model) evidence(ctx context.Context, q EvidenceQuery) ([]sdk.Evidence, error) {
	var e sdk.Explanation
	s, fits := m.Extractors[q.Extractor], m.Parts[0].Extractors[q.Extractor].Fits
	err := m.WithPairs(sdk.Pairs{List: sdk.TriplesOf(q.Pair)}, func(dir string) (err error) {
		query := m.query(s, fits[ShareOf(q.Pair, len(fits))], dir, "")
		query.Limit = int32(min(q.Limit, math.MaxInt32))
		if q.Columns != nil {
			query.Columns = filepath.Join(dir, "columns")
			if err := writeColumns(query.Columns, q.Columns); err != nil {
				return err
			}
		}
		e, err = m.explain(ctx, s, query)
		return err
	})
	return e.Evidence, err
}

// writeColumns writes a block that has names and no rows.
func writeColumns(dir string, names []string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	d := npy.At(dir)
	sdk.WriteBlocks(d, []sdk.Block{{Sparse: &sdk.CSR{Cols: len(names)}, Columns: npy.StringsOf(names...)}})
	return d.Close()
}
