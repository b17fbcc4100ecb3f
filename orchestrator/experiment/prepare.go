package experiment

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/plan"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Experiment is a spec with its data read and its stages laid out.
type Experiment struct {
	*Lab
	Spec  *spec.Spec
	Data  []*Data
	Cells []*plan.Cell
	// Past is the run that was reopened, or nil.
	Past *Past
	// digested has the digests of the test rows of fold stages.
	digested sync.Map
}

// Prepare reads the spec's data and lays out its stages.
func (l *Lab) Prepare(ctx context.Context, s *spec.Spec) (*Experiment, error) {
	e := &Experiment{Lab: l, Spec: s}
	loaded := map[string]*Data{}
	var mistakes distinctErrors
	for _, cell := range s.Cells {
		source, err := json.Marshal(cell.Dataset)
		if err != nil {
			return nil, err
		}
		data := loaded[string(source)]
		if data == nil {
			if data, err = l.Load(ctx, cell.Dataset); err != nil {
				return nil, s.Locate(err)
			}
			loaded[string(source)], e.Data = data, append(e.Data, data)
		}
		cell.Protocol, err = cell.Protocol.Resolve(data.Dataset)
		mistakes.add(err)
		e.Cells = append(e.Cells, &plan.Cell{Cell: cell, Data: data.Stage})
	}
	if len(mistakes) > 0 {
		return nil, s.Locate(errors.Join(mistakes...))
	}
	l.Plan.Fill(e.Cells)
	return e, nil
}

func (e *Experiment) dataIndex(cell *plan.Cell) int {
	return slices.IndexFunc(e.Data, func(d *Data) bool { return d.Stage == cell.Data })
}

// DataOf is a cell's dataset.
func (e *Experiment) DataOf(cell *plan.Cell) *Data { return e.Data[e.dataIndex(cell)] }

// distinctErrors collects errors, each message once.
type distinctErrors []error

func (d *distinctErrors) add(err error) {
	const most = 20
	if err != nil && len(*d) < most && !slices.ContainsFunc(*d, func(other error) bool { return other.Error() == err.Error() }) {
		*d = append(*d, err)
	}
}
