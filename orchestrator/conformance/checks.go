package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

const (
	// rounding is how far float32 sums may differ when another batch takes another path through the code.
	rounding = 1e-4
	// leastAUROC is far above chance on the test rows, and far below what the problem allows.
	leastAUROC = 0.7
)

func (h *harness) acceptsParams() error { return h.accepts(h.params) }

func (h *harness) accepts(params string) error {
	g := h.problem.graph
	size := &wire.Size{
		Nodes: int64(g.NumNodes()), Relations: int64(len(g.Relations)), Edges: int64(g.Edges.Len()),
		Rows: int64(h.problem.train.Len()),
	}
	reply, err := h.processes.Check(h.ctx, h.plugin.Command,
		&wire.CheckRequest{Plugin: h.plugin.Name, Params: params, Size: size})
	if reply.GetRefusal() != "" {
		return errors.New(reply.Refusal)
	}
	return err
}

func (h *harness) runs() (err error) {
	h.model, err = h.fit(h.fitRequest())
	if err == nil {
		h.first, err = h.ask(h.model, h.testPairs())
	}
	return err
}

func (h *harness) isRepeatable() error {
	if err := h.agrees(h.model, "asked again"); err != nil {
		return err
	}
	return h.refitAgrees(h.fitRequest(), "fitted again with the same seed")
}

func (h *harness) ignoresThreads() error {
	threaded := *h
	threaded.threads = 3
	err := threaded.refitAgrees(threaded.fitRequest(), "with 3 threads")
	h.threadsAgree = err == nil
	return err
}

func (h *harness) worksInFreshProcess() error {
	return h.inFreshProcess(func(fresh *harness) error {
		return fresh.agrees(h.model, "in a process that did not fit the model")
	})
}

// agreesOn compares the answers for some of the test pairs, asked on their own, with the first.
func (h *harness) agreesOn(rows []int, how string) error {
	var pairs sdk.Pairs
	for _, row := range rows {
		pairs.List.Append(h.problem.test.At(row))
	}
	answer, err := h.ask(h.model, pairs)
	if err != nil {
		return err
	}
	merged := slices.Clone(h.first)
	for i, row := range rows {
		merged[row] = answer[i]
	}
	return h.first.compare(merged, rounding, how)
}

func (h *harness) shuffledRows() []int { return rand.New(rand.NewPCG(1, 0)).Perm(len(h.first)) }

func (h *harness) ignoresRowOrder() error {
	return h.agreesOn(h.shuffledRows(), "with the pairs shuffled")
}

func (h *harness) ignoresBatch() error {
	rows := h.shuffledRows()
	if err := h.agreesOn(rows[:1], "asked alone"); err != nil {
		return err
	}
	return h.agreesOn(slices.Sorted(slices.Values(rows[:len(rows)/3])), "among a third of the pairs")
}

func (h *harness) equalsOnGrids() error {
	anchors, candidates := []int32{1, 30, 100}, []int32{}
	for node := int32(0); int(node) < h.problem.graph.NumNodes(); node += 2 {
		candidates = append(candidates, node)
	}
	for _, grid := range []sdk.Grid{{Relation: target}, {Relation: other}, {Relation: other, AnchorsAreTails: true}} {
		grid.Anchors, grid.Candidates = anchors, candidates
		pairs := sdk.Pairs{Grid: &grid}
		listed, err := h.ask(h.model, pairs.AsList())
		if err != nil {
			return err
		}
		answer, err := h.ask(h.model, pairs)
		if err == nil {
			err = listed.compare(answer, rounding, "in a grid")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *harness) takesNoRows() error {
	_, err := h.ask(h.model, sdk.Pairs{})
	return err
}

func (h *harness) usesOnlyWhatItDeclares() error {
	request, different, uses := h.fitRequest(), planted(easySize, 2), h.plugin.Uses
	var undeclared []string
	if !uses.Seed {
		request.Seed = 2
		undeclared = append(undeclared, "seed")
	}
	if !uses.Train && !h.isLearner() {
		request.Train = h.labelled(different.train)
		undeclared = append(undeclared, "training rows")
	}
	if !uses.Valid {
		request.Valid = h.labelled(different.valid)
		undeclared = append(undeclared, "validation rows")
	}
	if len(undeclared) == 0 {
		return nil
	}
	return h.refitAgrees(request, "with a change of "+strings.Join(undeclared, " and "))
}

func (h *harness) answersOptionalCalls() error {
	var explained, embedded, listed, factored error
	if h.plugin.Has(wire.Explain) {
		explained = h.explains()
	}
	if h.plugin.Has(wire.Embed) {
		embedded = h.embeds()
	}
	if h.plugin.Has(wire.Rules) {
		listed = h.listsRules()
	}
	if h.plugin.Has(wire.Vectors) {
		factored = h.vectorsGiveScores()
	}
	return errors.Join(explained, embedded, listed, factored)
}

func (h *harness) listsRules() error {
	query := h.query(h.model, nil)
	query.Relation, query.Limit = target, 3
	return h.processes.Explain(h.ctx, h.plugin.Command, query, nil)
}

func (h *harness) explains() error {
	query := h.query(h.model, h.rows(sdk.Pairs{List: h.problem.test.Slice(0, 1)}))
	query.Limit = 3
	if err := h.processes.Explain(h.ctx, h.plugin.Command, query, nil); err != nil || !h.isLearner() {
		return err
	}
	return h.processes.Explain(h.ctx, h.plugin.Command, h.query(h.model, nil), nil)
}

func (h *harness) embeds() error {
	query := h.query(h.model, nil)
	var misfit error
	err := read(query, h.processes.Embed(h.ctx, h.plugin.Command, query, nil), func(d *npy.Dir) {
		for _, e := range sdk.ReadEmbeddings(d) {
			want := h.problem.graph.NumNodes()
			if e.OfRelations {
				want = len(h.problem.graph.Relations)
			}
			if e.Vectors.Rows != want {
				misfit = fmt.Errorf("the table %q has %d rows, where %d are due", e.Name, e.Vectors.Rows, want)
			}
		}
	})
	return errors.Join(err, misfit)
}

func (h *harness) learns() error {
	var scores, features error
	if h.hasScore() {
		scores = h.separates("its scores", h.first.column(scoreColumn))
	}
	if !h.isLearner() {
		features = h.separates("nearest neighbours by its features", h.first.voteOfNeighbors(h.problem.test.Labels))
	}
	return errors.Join(scores, features)
}

func (h *harness) separates(what string, scores []float64) error {
	scored := metrics.Scored{Examples: h.problem.test}
	for _, score := range scores {
		scored.Scores = append(scored.Scores, float32(score))
	}
	auroc := metrics.Overall(scored, metrics.Decide("f1", 0, scored, false))["auroc"]
	if auroc >= leastAUROC {
		return nil
	}
	return fmt.Errorf("on a graph of plain communities %s have AUROC %.2f, where %v is due",
		what, float64(auroc), leastAUROC)
}

func (h *harness) leavesInputs() error {
	if what, changed := h.disk.changed(); changed {
		return fmt.Errorf("it changed the files of %s", what)
	}
	return nil
}

// stopsWhenCancelled cancels a large Fit. One that is over by then, or refused, passes.
func (h *harness) stopsWhenCancelled() error {
	const largeSize, patience = 500, 200 * time.Millisecond
	large := *h
	large.problem, large.graph, large.tables = planted(largeSize, 1), nil, nil
	request := large.fitRequest()
	if err := h.acceptsParams(); err != nil { // leaves a process ready
		return err
	}
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	defer time.AfterFunc(patience, cancel).Stop()
	if errors.Is(h.processes.Fit(ctx, h.plugin.Command, request, nil), host.ErrIgnoredCancel) {
		return errors.New("a cancelled Fit went on for more than a second")
	}
	return nil
}
