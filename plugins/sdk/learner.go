package sdk

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/internal/index"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// chunkValues is how many values of factored rows are built for one call of a learner's Score.
const chunkValues = 1 << 20

// labelled are examples whose features are yet to be cut.
type labelled struct {
	Examples
	sources []*source
}

func (j *job) labelled(rows *wire.Rows) (l labelled, err error) {
	l.Examples = j.examples(rows)
	l.sources, err = j.sources(rows, l.Len())
	return l, err
}

func (l labelled) cut(rows []int32, columns []columnSet, factored bool) Examples {
	return Examples{
		Triples: Pairs{List: l.Triples}.Pick(rows).List, Labels: index.Pick(l.Labels, rows),
		Features: newView(l.sources, columns, factored).features(rows),
	}
}

func (j *job) fitLearner(request *wire.FitRequest) error {
	train, err := j.labelled(request.Train)
	if err != nil {
		return err
	}
	groups, trainRows, err := group(train.Examples)
	if err != nil {
		return err
	}
	m := writeLearnerModel(j.output, groups, train.sources)
	var valid labelled
	if j.plugin.Uses.Valid && request.Valid.GetPairs() != "" {
		valid, err = j.labelled(request.Valid)
		if err != nil {
			return err
		}
		if err := m.match(valid.sources); err != nil {
			return err
		}
	}
	return j.withCheckpoints(request.Checkpoints, groups.Models, func(checkpoints *checkpointFiles) error {
		for model, validRows := range groups.split(Pairs{List: valid.Triples}) {
			columns := j.chooseColumns(model, train.sources, trainRows[model])
			fit := &LearnerFit{
				Call: j.Call, Train: train.cut(trainRows[model], columns, j.plugin.Factored), Seed: j.seed(request),
				Checkpoints: checkpoints.of(model),
			}
			// Rows of one class cannot tell a better model from a worse one.
			if smallerClass(valid.Labels, validRows) > 0 {
				fit.Valid = valid.cut(validRows, columns, j.plugin.Factored)
			}
			fit.Model = &Model{Dir: npy.Create(j.output.File(strconv.Itoa(model)))}
			fit.Report = j.Report.part(model, groups.Models)
			err := checkpoints.once(fit.Model.Path, func() error {
				return cmp.Or(j.ctx.Err(), j.params.(Learner).Fit(j.ctx, fit), fit.Model.Close())
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (j *job) chooseColumns(model int, sources []*source, rows []int32) []columnSet {
	columns := make([]columnSet, len(sources))
	for i, s := range sources {
		if s.Sparse != nil {
			columns[i] = supported(s.Block, s.blockRows(rows))
			npy.Write(j.output, keptName(model, i), columns[i].kept)
		}
	}
	return columns
}

// learnerCall is a query of a fitted learner, before it is divided among the models.
type learnerCall struct {
	*job
	*learnerModel
	files   *openModel
	pairs   Pairs
	sources []*source
}

func (j *job) learnerCall(request *wire.Query) (c *learnerCall, err error) {
	c = &learnerCall{job: j, files: j.open.modelOf(request), pairs: j.pairs(request.Rows)}
	c.learnerModel, err = readLearnerModel(c.files)
	if err != nil {
		return nil, err
	}
	if c.pairs.Len() == 0 {
		c.sources = c.noRows()
		return c, j.inputs.err()
	}
	c.sources, err = j.sources(request.Rows, c.pairs.Len())
	if err != nil {
		return nil, err
	}
	return c, c.match(c.sources)
}

// selectModel makes later queries ask one of the models.
func (c *learnerCall) selectModel(model int) (view, error) {
	p, err := c.part(c.files, model)
	if err != nil {
		return view{}, err
	}
	c.Model = p.model
	return newView(c.sources, p.columns, c.plugin.Factored), nil
}

func (c *learnerCall) query(v view, rows []int32) *LearnerQuery {
	return &LearnerQuery{Call: c.Call, Pairs: c.pairs.Pick(rows), Features: v.features(rows)}
}

func (j *job) scoreLearner(request *wire.Query) error {
	c, err := j.learnerCall(request)
	if err != nil {
		return err
	}
	scores := make([]float32, c.pairs.Len())
	for model, rows := range c.split(c.pairs) {
		if len(rows) == 0 {
			continue
		}
		if err := c.score(model, rows, scores); err != nil {
			return err
		}
	}
	WriteScores(j.output, scores)
	return nil
}

func (c *learnerCall) score(model int, rows []int32, scores []float32) error {
	v, err := c.selectModel(model)
	if err != nil {
		return err
	}
	size := len(rows)
	if width := v.builtWidth(); width > 0 {
		size = max(chunkValues/width, 1)
	}
	for chunk := range slices.Chunk(rows, size) {
		got, err := c.params.(Learner).Score(c.ctx, c.query(v, chunk))
		if err := cmp.Or(err, c.ctx.Err()); err != nil {
			return err
		}
		if len(got) != len(chunk) {
			return fmt.Errorf("it gave %d scores for %d rows", len(got), len(chunk))
		}
		for i, row := range chunk {
			scores[row] = got[i]
		}
	}
	return nil
}

func (j *job) weigh(request *wire.Query) error {
	weigher, err := ability[Weigher](j, "Weigh")
	if err != nil {
		return err
	}
	c, err := j.learnerCall(request)
	if err != nil {
		return err
	}
	relation, rows := request.Relation, upTo(min(c.pairs.Len(), 1))
	if len(rows) > 0 {
		relation = c.pairs.At(0).Relation
	}
	v, err := c.selectModel(c.modelOf(relation))
	if err != nil {
		return err
	}
	query := c.query(v, rows)
	weights, err := weigher.Weigh(j.ctx, query)
	if err != nil {
		return err
	}
	if len(weights.Columns) != query.Features.Width() {
		return fmt.Errorf("it gave %d weights for %d columns", len(weights.Columns), query.Features.Width())
	}
	WriteExplanation(j.output, weights.named(query.Features))
	return nil
}

// named lists the columns that have a weight, or a value in the features' one row.
func (w Weights) named(features Features) Explanation {
	values := make([]float32, features.Width())
	if features.Rows() > 0 {
		features.Row(0, values)
	}
	e := Explanation{Bias: w.Bias, Linear: w.Linear}
	at := 0
	for _, b := range features {
		for column := range b.Width() {
			if w.Columns[at] != 0 || values[at] != 0 {
				e.Weights = append(e.Weights, ColumnWeight{
					Extractor: b.Extractor, Column: b.ColumnName(column), Weight: w.Columns[at],
					Value: float64(values[at]),
				})
			}
			at++
		}
	}
	return e
}
