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

func (t *trial) acceptsParams() error {
	g := t.problem.graph
	size := &wire.Size{Nodes: int64(g.NumNodes()), Relations: int64(len(g.Relations)), Edges: int64(g.Edges.Len()), Rows: int64(t.problem.train.Len())}
	reply, err := t.processes.Check(t.ctx, t.plugin.Command, &wire.CheckRequest{Plugin: t.plugin.Name, Params: t.params, Size: size})
	if reply.GetRefusal() != "" {
		return errors.New(reply.Refusal)
	}
	return err
}

func (t *trial) runs() (err error) {
	if t.model, err = t.fit(t.fitRequest()); err == nil {
		t.first, err = t.ask(t.model, t.testPairs())
	}
	return err
}

func (t *trial) isRepeatable() error {
	if err := t.agrees(t.model, "asked again"); err != nil {
		return err
	}
	return t.refitAgrees(t.fitRequest(), "fitted again with the same seed")
}

func (t *trial) ignoresThreads() error {
	threaded := *t
	threaded.threads = 3
	return threaded.refitAgrees(threaded.fitRequest(), "with 3 threads")
}

func (t *trial) worksInFreshProcess() error {
	fresh := *t
	fresh.processes = host.NewProcesses()
	defer fresh.processes.Close()
	return fresh.agrees(t.model, "in a process that did not fit the model")
}

// agreesOn compares the answers for some of the test pairs, asked on their own, with the first.
func (t *trial) agreesOn(rows []int, how string) error {
	var pairs sdk.Pairs
	for _, row := range rows {
		pairs.List.Append(t.problem.test.At(row))
	}
	answer, err := t.ask(t.model, pairs)
	if err != nil {
		return err
	}
	merged := slices.Clone(t.first)
	for i, row := range rows {
		merged[row] = answer[i]
	}
	return t.first.compare(merged, rounding, how)
}

func (t *trial) shuffledRows() []int { return rand.New(rand.NewPCG(1, 0)).Perm(len(t.first)) }

func (t *trial) ignoresRowOrder() error {
	return t.agreesOn(t.shuffledRows(), "with the pairs shuffled")
}

func (t *trial) ignoresBatch() error {
	rows := t.shuffledRows()
	if err := t.agreesOn(rows[:1], "asked alone"); err != nil {
		return err
	}
	return t.agreesOn(slices.Sorted(slices.Values(rows[:len(rows)/3])), "among a third of the pairs")
}

func (t *trial) equalsOnGrids() error {
	anchors, candidates := []int32{1, 30, 100}, []int32{}
	for node := int32(0); int(node) < t.problem.graph.NumNodes(); node += 2 {
		candidates = append(candidates, node)
	}
	for _, grid := range []sdk.Grid{{Relation: target}, {Relation: other}, {Relation: other, AnchorsAreTails: true}} {
		grid.Anchors, grid.Candidates = anchors, candidates
		pairs := sdk.Pairs{Grid: &grid}
		listed, err := t.ask(t.model, pairs.AsList())
		if err != nil {
			return err
		}
		answer, err := t.ask(t.model, pairs)
		if err == nil {
			err = listed.compare(answer, rounding, "in a grid")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) takesNoRows() error {
	_, err := t.ask(t.model, sdk.Pairs{})
	return err
}

func (t *trial) usesOnlyWhatItDeclares() error {
	request, different, uses := t.fitRequest(), planted(easySize, 2), t.plugin.Uses
	var undeclared []string
	if !uses.Seed {
		request.Seed, undeclared = 2, append(undeclared, "seed")
	}
	if !uses.Train && !t.isLearner() {
		request.Train, undeclared = t.labelled(different.train), append(undeclared, "training rows")
	}
	if !uses.Valid {
		request.Valid, undeclared = t.labelled(different.valid), append(undeclared, "validation rows")
	}
	if len(undeclared) == 0 {
		return nil
	}
	return t.refitAgrees(request, "with a change of "+strings.Join(undeclared, " and "))
}

func (t *trial) answersOptionalCalls() error {
	var explained, embedded error
	if t.plugin.Has(wire.Explain) {
		explained = t.explains()
	}
	if t.plugin.Has(wire.Embed) {
		embedded = t.embeds()
	}
	return errors.Join(explained, embedded)
}

func (t *trial) explains() error {
	query := t.query(t.model, t.rows(sdk.Pairs{List: t.problem.test.Slice(0, 1)}))
	query.Limit = 3
	if err := t.processes.Explain(t.ctx, t.plugin.Command, query, nil); err != nil || !t.isLearner() {
		return err
	}
	return t.processes.Explain(t.ctx, t.plugin.Command, t.query(t.model, nil), nil)
}

func (t *trial) embeds() error {
	query := t.query(t.model, nil)
	var misfit error
	err := read(query, t.processes.Embed(t.ctx, t.plugin.Command, query, nil), func(d *npy.Dir) {
		for _, e := range sdk.ReadEmbeddings(d) {
			want := t.problem.graph.NumNodes()
			if e.OfRelations {
				want = len(t.problem.graph.Relations)
			}
			if e.Vectors.Rows != want {
				misfit = fmt.Errorf("the table %q has %d rows, where %d are due", e.Name, e.Vectors.Rows, want)
			}
		}
	})
	return errors.Join(err, misfit)
}

func (t *trial) learns() error {
	var scores, features error
	if t.hasScore() {
		scores = t.separates("its scores", t.first.column(scoreColumn))
	}
	if !t.isLearner() {
		features = t.separates("nearest neighbours by its features", t.first.voteOfNeighbors(t.problem.test.Labels))
	}
	return errors.Join(scores, features)
}

func (t *trial) separates(what string, scores []float64) error {
	scored := metrics.Scored{Examples: t.problem.test}
	for _, score := range scores {
		scored.Scores = append(scored.Scores, float32(score))
	}
	auroc := metrics.Overall(scored, metrics.Decide("f1", 0, scored, false))["auroc"]
	if auroc >= leastAUROC {
		return nil
	}
	return fmt.Errorf("on a graph of plain communities %s have AUROC %.2f, where %v is due", what, float64(auroc), leastAUROC)
}

func (t *trial) leavesInputs() error {
	if what, changed := t.disk.changed(); changed {
		return fmt.Errorf("it changed the files of %s", what)
	}
	return nil
}

// stopsWhenCancelled cancels a large Fit. One that is over by then, or refused, passes.
func (t *trial) stopsWhenCancelled() error {
	const largeSize, patience = 500, 200 * time.Millisecond
	large := *t
	large.problem, large.graph = planted(largeSize, 1), nil
	request := large.fitRequest()
	if err := t.acceptsParams(); err != nil { // leaves a process ready
		return err
	}
	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	defer time.AfterFunc(patience, cancel).Stop()
	if errors.Is(t.processes.Fit(ctx, t.plugin.Command, request, nil), host.ErrIgnoredCancel) {
		return errors.New("a cancelled Fit went on for more than a second")
	}
	return nil
}
