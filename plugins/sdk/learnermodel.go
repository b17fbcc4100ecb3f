package sdk

import (
	"fmt"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// learnerModel is what the SDK keeps of a learner's Fit, beside a directory for each of its models.
type learnerModel struct {
	grouping
	Blocks []blockShape `json:"blocks"`

	training []trainingColumns // for each block
	parts    map[int]*part
}

// blockShape is what must stay the same of a block from Fit on. A sparse block has no fixed width.
type blockShape struct {
	Extractor int  `json:"extractor"`
	Sparse    bool `json:"sparse"`
	Width     int  `json:"width"`
}

// part is one of a learner's models.
type part struct {
	model   *Model
	columns []columnSet
}

func shapeOf(b Block) blockShape {
	if b.Sparse != nil {
		return blockShape{Extractor: b.Extractor, Sparse: true}
	}
	return blockShape{Extractor: b.Extractor, Width: b.Width()}
}

func (s blockShape) String() string {
	if s.Sparse {
		return "sparse"
	}
	return fmt.Sprintf("dense with %d columns", s.Width)
}

func keptName(model, block int) string { return fmt.Sprintf("%d.%d.kept", model, block) }

func writeLearnerModel(d *npy.Dir, g grouping, sources []*source) *learnerModel {
	m := &learnerModel{grouping: g}
	for i, s := range sources {
		m.Blocks = append(m.Blocks, shapeOf(s.Block))
		m.training = append(m.training, trainingColumns{names: s.Columns})
		npy.ShareStrings(d, strconv.Itoa(i)+".columns", s.Columns)
	}
	d.WriteJSON("learner", m)
	return m
}

func readLearnerModel(open *openModel) (*learnerModel, error) {
	return Once(&open.Memo, func() (*learnerModel, error) {
		m := &learnerModel{parts: map[int]*part{}}
		open.ReadJSON("learner", m)
		for i := range m.Blocks {
			names := npy.ReadStrings(open.Dir, strconv.Itoa(i)+".columns")
			m.training = append(m.training, trainingColumns{names: names})
		}
		return m, open.Err()
	})
}

func (m *learnerModel) part(open *openModel, model int) (*part, error) {
	if m.parts[model] == nil {
		p := &part{
			model: &Model{Dir: open.dirs.at(open.File(strconv.Itoa(model)))}, columns: make([]columnSet, len(m.Blocks)),
		}
		for i, shape := range m.Blocks {
			if shape.Sparse {
				p.columns[i] = columnsAt(npy.Read[int32](open.Dir, keptName(model, i)), m.training[i].names)
			}
		}
		m.parts[model] = p
	}
	return m.parts[model], open.Err()
}

// match checks that sources are blocks like those of the training rows, and finds their columns.
func (m *learnerModel) match(sources []*source) error {
	if len(sources) != len(m.Blocks) {
		return fmt.Errorf("the extractors gave %d blocks for the training rows and %d for these: "+
			"they must always give the same", len(m.Blocks), len(sources))
	}
	for i, s := range sources {
		if shape := shapeOf(s.Block); shape != m.Blocks[i] {
			return fmt.Errorf("block %d was %v for the training rows and is %v for these: "+
				"its extractor must always give the same", i, m.Blocks[i], shape)
		}
		if s.Sparse != nil {
			s.located = m.training[i].locate(s.Columns)
		}
	}
	return nil
}

// noRows are the training blocks without their rows.
func (m *learnerModel) noRows() []*source {
	sources := make([]*source, len(m.Blocks))
	for i, shape := range m.Blocks {
		b := Block{Extractor: shape.Extractor, Columns: m.training[i].names}
		if shape.Sparse {
			b.Sparse = &CSR{Cols: b.Columns.Len(), Start: []int64{0}}
		} else {
			b.Dense = &Matrix{Cols: shape.Width}
		}
		sources[i] = &source{Block: b}
	}
	return sources
}
