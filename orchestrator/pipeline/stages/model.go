package stages

import (
	"cmp"
	"strings"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// paths are the folders of a stage's inputs, by their names.
type paths map[string]string

// Model readies a method, given the paths of its [Method.Inputs].
func (w *Worker) Model(m Method, inputs map[string]string, threads int) (*model.Model, error) {
	runtime := &model.Runtime{Caller: w.Caller, TempDir: w.Cache.TempDir, Threads: threads}
	ready, err := paths(inputs).model(m.recipe(), runtime)
	for _, e := range m.Extractors {
		ready.Names = append(ready.Names, e.Name)
	}
	return ready, err
}

func (j *job) runtime() *model.Runtime {
	return &model.Runtime{
		Caller: j.worker.Caller, TempDir: j.worker.Cache.TempDir, Threads: j.Threads, Memory: j.Budget,
		Report: j.Report,
	}
}

// model readies the method whose inputs stand under a prefix. A blend that cannot be read fails the job.
func (j *job) model(r recipe, prefix string) *model.Model {
	m, err := paths(j.Inputs).under(prefix).model(r, j.runtime())
	j.failure = cmp.Or(j.failure, err)
	return m
}

func (p paths) model(r recipe, runtime *model.Runtime) (*model.Model, error) {
	m := &model.Model{Method: r.Method, Runtime: runtime, First: p.under(firstPrefix).fits(0), Blend: r.Blend}
	for _, own := range p.ofParts() {
		part := model.Part{Learner: own[learnerInput]}
		for i := range r.Extractors {
			part.Extractors = append(part.Extractors, model.Extractor{Fits: own.fits(i), Columns: own[columnsInput(i)]})
		}
		m.Parts = append(m.Parts, part)
	}
	if p[blendInput] == "" {
		return m, nil
	}
	d := npy.At(p[blendInput])
	d.ReadJSON(blendInput, &m.Blend)
	return m, d.Close()
}

// under gives the paths that [nest] put under a prefix.
func (p paths) under(prefix string) paths {
	inner := paths{}
	for name, path := range p {
		if name, found := strings.CutPrefix(name, prefix); found {
			inner[name] = path
		}
	}
	return inner
}

// ofParts gives the paths of each learner of an average.
func (p paths) ofParts() []paths {
	all := []paths{p}
	for i := 0; p[otherPrefix(i)+learnerInput] != ""; i++ {
		all = append(all, p.under(otherPrefix(i)))
	}
	return all
}

func (p paths) fits(extractor int) (fits []model.Fit) {
	for share := 0; p[graphInput(extractor, share)] != ""; share++ {
		fits = append(fits, model.Fit{
			Graph: p[graphInput(extractor, share)], Model: p[modelInput(extractor, share)],
			Tables: p.under(tablesPrefix(extractor)),
		})
	}
	return fits
}

// extracted names some rows with the features that the extract stages made of them, for each learner of an average.
func (p paths) extracted(name string, extractors int) (all []*wire.Rows) {
	for _, own := range p.ofParts() {
		rows := &wire.Rows{Pairs: p[name]}
		for i := range extractors {
			blocks := &wire.Blocks{Dir: own[blocksInput(i, name)]}
			if pool := own[blocksInput(i, poolDir)]; pool != "" {
				blocks = &wire.Blocks{Dir: pool, Rows: own[name+indexSuffix]}
			}
			rows.Blocks = append(rows.Blocks, blocks)
		}
		all = append(all, rows)
	}
	return all
}
