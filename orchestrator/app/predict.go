package app

import (
	"context"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// PredictRequest asks for links, for chains of them, or for a cleaned graph.
type PredictRequest struct {
	Query Query
	// Known keeps the links that the dataset has.
	Known bool
	// MinVotes is the least share of the members that call a pair a link.
	MinVotes, MinProbability float64
	// Pairs is a file of the pairs to score, and Against one of links that may confirm the new ones.
	Pairs, Against string
	// Per is the end, if any, for each of whose nodes the best links are listed.
	Per string
	// RankBy is ByProbability or ByLift.
	RankBy string
	// Evidence is the number of paths to give for each link, and Through names relations of which they must take one.
	Evidence int
	Through  []string
	// Path, such as R1/^R2, asks for chains. Closing is the relation from a chain's first node to its last.
	Path, Closing string
	// Beam is how many next nodes each node of a chain is followed to. It is at least 1.
	Beam int
	// Keep is the share of a cleaned graph's edges that stay, or their number if above 1.
	Keep float64
	// Assemble samples a fresh graph in place of cleaning one.
	Assemble bool
	// Given names the options that the user set, as their flags do. One that would be ignored is refused.
	// Without "top", a result that has a natural size is not cut.
	Given []string
}

// What links can be ranked by.
const (
	ByProbability = "probability"
	ByLift        = "lift"
)

const mostEvidence = 100

func (r PredictRequest) gave(option string) bool { return slices.Contains(r.Given, option) }

func (r PredictRequest) check() error {
	shares := map[string]float64{"--min-votes": r.MinVotes, "--min-probability": r.MinProbability}
	for name, share := range shares {
		if !(share >= 0 && share <= 1) {
			return problem.New("%s is from 0 to 1, such as 0.9, not %v", name, share)
		}
	}
	switch {
	case !slices.Contains([]predict.End{"", predict.Head, predict.Tail}, predict.End(r.Per)):
		return problem.New("--per is head or tail, not %q", r.Per)
	case !slices.Contains([]string{"", ByProbability, ByLift}, r.RankBy):
		return problem.New("--rank-by is probability or lift, not %q", r.RankBy)
	case r.Evidence < 0 || r.Evidence > mostEvidence:
		return problem.New("--evidence is a number of paths, up to %d, not %d", mostEvidence, r.Evidence)
	case r.Through != nil && r.Evidence == 0:
		return problem.New("--through picks among the paths of --evidence; add --evidence 3")
	}
	if r.gave("keep") && r.gave("top") {
		return problem.New("--keep and --top both say how many edges stay; give one")
	}
	if r.Beam < 1 {
		return problem.New("--beam is at least 1, not %d", r.Beam)
	}
	if r.gave("keep") && !(r.Keep > 0) {
		return problem.New("--keep is a share such as 0.8 or a number of edges, not %v", r.Keep)
	}
	return nil
}

// PredictResult has one of its two fields.
type PredictResult struct {
	Ranking  *Ranking
	Cleaning *Cleaning
}

// predictKind is a kind of prediction, with the options that it heeds.
type predictKind struct {
	name    string
	options []string
	answer  func(*query, context.Context, PredictRequest) (PredictResult, error)
}

var (
	listOptions = []string{
		"relation", "top", "known", "min-votes", "min-probability", "against", "per", "rank-by", "evidence", "through",
	}
	nodeOptions  = []string{"head", "heads", "tail", "tails"}
	chainOptions = []string{"path", "closing", "beam"}
	// predictOptions has the options that some kind does not heed.
	predictOptions = slices.Concat(
		nodeOptions, listOptions, []string{"pairs"}, chainOptions, []string{"keep", "assemble", "ratio"})
)

func (r PredictRequest) kind(task protocol.Task) predictKind {
	with := func(options []string, more ...string) []string { return slices.Concat(options, more) }
	switch {
	case r.Path != "":
		return predictKind{
			"--path", with(chainOptions, "head", "heads", "top", "against", "ratio"), (*query).predictChains,
		}
	case r.Pairs != "":
		return predictKind{"--pairs", with(listOptions, "pairs", "ratio"), (*query).predictLinks}
	case task == protocol.Denoise && !r.Query.namesNodes():
		return predictKind{"a cleaned graph", []string{"keep", "top", "assemble"}, (*query).cleanGraph}
	}
	return predictKind{"a list of links", slices.Concat(listOptions, with(nodeOptions, "ratio")), (*query).predictLinks}
}

// Predict answers with the final model of a spec or of a run, or with a saved model.
func (a *App) Predict(ctx context.Context, request PredictRequest) (result PredictResult, err error) {
	if err := request.check(); err != nil {
		return result, err
	}
	inputs := []string{request.Pairs, request.Against, request.Query.HeadList, request.Query.TailList}
	err = a.withQuery(ctx, request.Query, inputs, func(q *query) (err error) {
		kind := request.kind(q.domain.Protocol.Task)
		for _, option := range predictOptions {
			if request.gave(option) && !slices.Contains(kind.options, option) {
				return problem.New("--%s does not apply to %s", option, kind.name)
			}
		}
		result, err = kind.answer(q, ctx, request)
		return err
	})
	return result, err
}

func needProbabilities(p *predict.Predictor, what string) error {
	if p.Calibrated() {
		return nil
	}
	return problem.New("%s needs probabilities, and %s has no validation rows to be calibrated on; "+
		"raise protocol.split.valid", what, p.Name)
}
