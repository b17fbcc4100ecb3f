package adapter

import (
	"context"
	"errors"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/table"
	"github.com/linklab/linklab/registry/plugins"
)

// scorer is a program that trains and scores in one go. Fit runs it on all that it will be asked. Pairs that nobody
// could foresee, such as those of `predict`, take a run of their own with the same graph and seed.
type scorer struct{ program }

func (s *scorer) Fit(ctx context.Context, fit *sdk.ExtractorFit) (err error) {
	fit.Model.WriteJSON("seed", fit.Seed)
	scores := &sheet{}
	if dir := s.param(askedParam); dir != "" {
		list := npy.At(dir)
		defer func() { err = errors.Join(err, list.Close()) }()
		if asked := ReadAsked(list); asked.Pairs.Len() > 0 {
			scores, err = s.ask(ctx, request{Call: fit.Call, graph: fit.Graph, seed: fit.Seed, asked: asked})
		}
	}
	if err == nil {
		scores.write(fit.Model.Dir)
	}
	return err
}

func (s *scorer) ask(ctx context.Context, r request) (scores *sheet, err error) {
	const leastBytes, bytesPerPair = 1 << 30, 1 << 10
	r.mostBytes = max(leastBytes, bytesPerPair*int64(r.asked.Pairs.Len()))
	err = s.run(ctx, r, func(file table.File) error {
		scores, err = readScores(ctx, file, r.graph, r.asked, false)
		return err
	})
	return scores, err
}

func (s *scorer) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	if scores, err := sheetOf(q.Model).lookUp(q.Graph.Schema, q.Pairs); err == nil {
		return scores, nil
	}
	r := request{Call: q.Call, graph: q.Graph}
	q.Model.ReadJSON("seed", &r.seed)
	list := make([]graph.Triple, q.Pairs.Len())
	for i := range list {
		list[i] = q.Graph.Canonical(q.Pairs.At(i))
	}
	r.asked.Pairs = graph.SortedSet(list)
	if grid := q.Pairs.Grid; grid != nil && grid.Ranked {
		r.asked.Ranked = true
		for _, anchor := range grid.Anchors {
			r.asked.Needed.Append(grid.Triple(anchor, Open))
		}
	}
	fresh, err := s.ask(ctx, r)
	if err != nil {
		return nil, err
	}
	return fresh.lookUp(q.Graph.Schema, q.Pairs)
}

// scoreFile is the file of one repeat.
type scoreFile struct {
	File string `json:"file"`
	// SHA256 is the checksum in the cache key, or empty if there was no such file.
	SHA256 string `json:"sha256"`
	Asked  string `json:"linklab:asked"`
}

// Estimate refuses a file that is not there, before anything is trained.
func (f *scoreFile) Estimate(sdk.Size) (int64, error) {
	if f.SHA256 == "" {
		return 0, fmt.Errorf("there is no file %s; `linklab export SPEC pairs --out DIR` writes the pairs to score", f.File)
	}
	return 0, nil
}

func (f *scoreFile) Fit(ctx context.Context, fit *sdk.ExtractorFit) (err error) {
	list := npy.At(f.Asked)
	defer func() { err = errors.Join(err, list.Close()) }()
	scores, err := readScores(ctx, table.File{Path: f.File}, fit.Graph, ReadAsked(list), true)
	if err != nil {
		return err
	}
	if sum, _ := plugins.HashFile(f.File); sum != f.SHA256 {
		return fmt.Errorf("%s changed during the run; run again", f.File)
	}
	scores.write(fit.Model.Dir)
	return nil
}

func (f *scoreFile) Score(_ context.Context, q *sdk.Query) ([]float32, error) {
	return sheetOf(q.Model).lookUp(q.Graph.Schema, q.Pairs)
}
