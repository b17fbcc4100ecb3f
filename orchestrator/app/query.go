package app

import (
	"cmp"
	"context"
	"io"
	"math"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Query is what Predict and Explain share.
type Query struct {
	Target Target
	// Heads and Tails name entities, by identifier or by name, and HeadList and TailList files of more.
	// They and Relation may be empty.
	Heads, Tails       []string
	HeadList, TailList string
	Relation           string
	// Top is the number of items to list; 0 lists all.
	Top int
	// Ratio, such as 1:10, replaces the prior of the probabilities.
	Ratio string
	// Graph is a file that a saved model scores in place of its own graph.
	Graph string
	// Trust lets a saved model run its commands and load its pickles.
	Trust bool
	// Out, if set, is a .tsv, .csv or .graphml file that gets the result, or StandardOutput.
	Out string
}

func (r Query) limit() int { return cmp.Or(r.Top, math.MaxInt) }

// namesPair reports whether the query is about one head and one tail.
func (r Query) namesPair() bool {
	return len(r.Heads) == 1 && len(r.Tails) == 1 && r.HeadList == "" && r.TailList == ""
}

func (r Query) namesNodes() bool {
	return r.Heads != nil || r.Tails != nil || r.HeadList != "" || r.TailList != ""
}

func (r Query) check() error {
	switch saved := namesModel(r.Target.Name); {
	case r.Top < 0:
		return problem.New("--top is a number of rows, not %d", r.Top)
	case !saved && r.Graph != "":
		return problem.New("--graph is for a saved model; make one with `linklab export %s model --out model.zip`",
			r.Target.Name)
	case saved && r.Target.Method != "":
		return problem.New("a saved model has one method; remove --method")
	case saved && r.Graph == "" && r.Target.Options.Sets != nil:
		return problem.New("a saved model has no spec to change; --set says how to read --graph, " +
			"so give the edges too, even if only a table is new")
	case r.Ratio == "":
		return nil
	}
	if _, err := protocol.Ratio(r.Ratio).Odds(); err != nil {
		return problem.New("--ratio: %v", err)
	}
	return nil
}

// query is a Query whose names are resolved, which takes no model: so a mistyped name costs no training.
type query struct {
	app          *App
	request      Query
	domain       predict.Domain
	relations    []int32
	heads, tails predict.Candidates
	// predictor gives the model, and trains it if need be.
	predictor func(context.Context) (*predict.Predictor, error)
	// source is where the graph was read from, unless it came with a saved model.
	source *readers.Source
	// inputs lists the files that no output may replace.
	inputs []string
}

// withQuery resolves a request, and keeps its target open for the length of a call to answer.
// The request reads the files of inputs beside those of its target.
func (a *App) withQuery(ctx context.Context, request Query, inputs []string, answer func(*query) error) error {
	if err := request.check(); err != nil {
		return err
	}
	q := &query{app: a, request: request, inputs: inputs}
	opened := func() error {
		if err := q.resolve(ctx); err != nil {
			return err
		}
		return answer(q)
	}
	if namesModel(request.Target.Name) {
		return q.withSavedModel(ctx, opened)
	}
	s, err := a.open(request.Target.Options)
	if err != nil {
		return err
	}
	defer s.close()
	e, err := a.openTarget(ctx, s, request.Target.Name)
	if err != nil {
		return err
	}
	studies, err := e.Narrow(request.Target.Method)
	if err != nil {
		return err
	}
	q.domain = domainOf(e, studies[0])
	q.source = &studies[0].Dataset
	q.inputs = append(q.inputs, inputsOfExperiment(e)...)
	q.predictor = func(ctx context.Context) (*predict.Predictor, error) {
		p, _, err := finalModel(ctx, e, studies)
		if err == nil && e.Past != nil && finalNote(p) != "" {
			e.Notef("%s", finalNote(p))
		}
		return p, err
	}
	return opened()
}

func (q *query) resolve(ctx context.Context) (err error) {
	if q.request.Out != "" {
		if err := q.app.checkOut(q.request.Out, q.inputs); err != nil {
			return err
		}
		if err := checkListingName(q.request.Out); err != nil {
			return err
		}
	}
	q.relations = q.domain.Targets()
	if q.request.Relation != "" {
		relation, err := q.domain.Relation(q.request.Relation)
		if err != nil {
			return err
		}
		q.relations = []int32{relation}
	}
	q.heads, err = q.domain.ReadCandidates(ctx, q.request.Heads, q.request.HeadList, predict.Head, q.relations)
	if err != nil {
		return err
	}
	q.tails, err = q.domain.ReadCandidates(ctx, q.request.Tails, q.request.TailList, predict.Tail, q.relations)
	return err
}

// noteUnmatched tells of the first few names that cannot be scored.
func (q *query) noteUnmatched(unmatched []predict.Unmatched) {
	const mostNoted = 5
	for _, u := range unmatched[:min(len(unmatched), mostNoted)] {
		q.app.Notef("%v", u.Cause)
	}
	if more := len(unmatched) - mostNoted; more > 0 {
		q.app.Notef("and %s that cannot be scored", text.Count(more, "more name"))
	}
}

// ready gives the model, with its probabilities at the ratio that was asked for.
func (q *query) ready(ctx context.Context) (*predict.Predictor, error) {
	p, err := q.predictor(ctx)
	if err != nil || q.request.Ratio == "" {
		return p, err
	}
	odds, err := protocol.Ratio(q.request.Ratio).Odds()
	for _, relation := range p.Targets() {
		if p.Ratio(relation) == 0 {
			return nil, problem.New("--ratio needs probabilities, and %s has no rows to be calibrated on", p.Name)
		}
		p.SetRatio(relation, odds)
	}
	return p, err
}

// pair is the one triple that --head, --tail and --relation name.
func (q *query) pair() (graph.Triple, error) {
	head, tail := q.heads.Nodes[0], q.tails.Nodes[0]
	var fitting []graph.Triple
	var names []string
	for _, relation := range q.relations {
		one := []int32{relation}
		if len(q.relations) == 1 || (q.domain.Fits(head, one, false) && q.domain.Fits(tail, one, true)) {
			fitting = append(fitting, graph.Triple{Head: head, Relation: relation, Tail: tail})
			names = append(names, q.domain.Relations[relation].Name)
		}
	}
	if len(fitting) == 0 {
		head, tail := q.domain.Entity(head), q.domain.Entity(tail)
		return graph.Triple{}, problem.New("no target relation leads from the type %s (%s) to %s (%s); "+
			"swap --head and --tail, or name others", head.Type, head.Label(), tail.Type, tail.Label())
	}
	if len(fitting) > 1 {
		return graph.Triple{}, problem.New("%s could join the two; pick one with --relation: %s",
			text.Count(len(fitting), "relation"), strings.Join(names, ", "))
	}
	one := []int32{fitting[0].Relation}
	return fitting[0], cmp.Or(q.domain.CheckEnd(head, predict.Head, one), q.domain.CheckEnd(tail, predict.Tail, one))
}

// write writes a result to the request's Out, if there is one.
func (q *query) write(file listing) error {
	if q.request.Out == "" {
		return nil
	}
	return q.app.writeOut(q.request.Out, q.inputs, func(w io.Writer) error { return file.write(w, q.request.Out) })
}

// ModelSummary says which model answered, and at which class ratio its first relation's probabilities hold.
type ModelSummary struct {
	Method  string  `json:"method"`
	Members int     `json:"members"`
	Ratio   float64 `json:"ratio"`
	// ColdRatios has that ratio for each cold ensemble, by its kind of split.
	ColdRatios map[protocol.SplitKind]float64 `json:"cold_ratios,omitempty"`
	// Priors has that of each ensemble that answered, the main one first.
	Priors []Prior `json:"-"`
}

func (q *query) summary(p *predict.Predictor) ModelSummary {
	summary := ModelSummary{
		Method: p.Name, Members: len(p.Members), Ratio: p.Ratio(q.relations[0]),
		ColdRatios: map[protocol.SplitKind]float64{}, Priors: []Prior{q.prior(p.Ensemble, q.relations...)},
	}
	for _, cold := range p.Cold {
		summary.ColdRatios[cold.Kind] = cold.Ratio(q.relations[0])
	}
	return summary
}

// Prior is the range, over some relations, of the false pairs for each true one at which probabilities hold.
type Prior struct {
	// Least is 0 if a ratio is not known.
	Least, Most float64
	// Assumed says that the ratio rests on an assumption about the unknown links, and was not given.
	Assumed bool
	// Kind is that of a cold ensemble, or empty.
	Kind protocol.SplitKind
	// Estimated says that the number of links of its nodes was estimated.
	Estimated bool
}

func (q *query) prior(e *model.Ensemble, relations ...int32) Prior {
	prior := Prior{
		Least: math.Inf(1), Assumed: q.request.Ratio == "" && q.domain.Protocol.Task != protocol.Denoise,
		Kind: e.Kind, Estimated: e.Estimated,
	}
	for _, relation := range relations {
		prior.Least = min(prior.Least, e.Ratio(relation))
		prior.Most = max(prior.Most, e.Ratio(relation))
	}
	return prior
}
