package stages

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// mostAsked bounds the pairs that go through a text file.
const mostAsked = 10_000_000

const askedInput = "asked"

type askedArgs struct {
	Protocol protocol.Config
	Request  protocol.Request
	// Foreign says that the scores will be made outside linklab.
	Foreign bool
}

// Asked lists all pairs that a method is asked about in a repeat, so that neither their order nor their presence
// shows a label. Where candidates are ranked, that takes all pairs of the targets: a held-out link would lie where the
// candidates of its two queries cross.
func Asked(dataset *runner.Stage, config protocol.Config, seed int64, repeat int, foreign bool) *runner.Stage {
	in := datasetInputs(dataset)
	in["external"] = dataset.Part("external")
	request := protocol.Request{Seed: seed, Repeat: repeat, MatchValid: config.Task != protocol.Rank}
	return newStage(KindAsked, "", askedArgs{config.ForFold(), request, foreign}, in)
}

func (j *job) listAsked(_ context.Context, args askedArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	fold, err := protocol.Make(dataset, args.Protocol, args.Request)
	if err != nil {
		return err
	}
	asked, err := askedOf(dataset, fold, args, mostAsked)
	asked.Write(j.out(""))
	return err
}

func askedOf(d *datasets.Dataset, fold *protocol.Fold, args askedArgs, most int) (adapter.Asked, error) {
	config := args.Protocol
	asked := adapter.Asked{Ranked: config.Task == protocol.Rank}
	positives := graph.Union(fold.Valid.Positives(), fold.Test.Positives())
	rows := positives
	if asked.Ranked {
		asked.Needed = queriesOf(d.Schema, config, positives, fold.Turned)
	} else {
		rows = graph.Union(fold.Valid.Triples, fold.Test.Triples, fold.Matched, fold.ValidMatched)
	}
	for _, set := range d.External {
		external, _, err := externalRows(d, config, set)
		if err != nil {
			return asked, err
		}
		rows = graph.Union(rows, external.Triples)
	}
	if !asked.Ranked && len(config.Metrics) == 0 && config.Imbalance.Test != protocol.AllPairs {
		asked.Pairs = graph.Union(rows, protocol.Decoys(d, config, fold, args.Request))
		return asked, nil
	}
	if args.Foreign && (asked.Ranked || len(config.Metrics) > 0) &&
		answersAny(d.Schema, fold.Edits.Added, queriesOf(d.Schema, config, positives, fold.Turned)) {
		// A list with all edges would be the same in each repeat, and a file of another would pass.
		return asked, problem.New("score files cannot serve a ranking under protocol.noise: false edges are candidates " +
			"and true ones are not, so the list would tell them apart; wrap the program with `run`")
	}
	g := fold.Edits.Apply(d.Graph)
	grids, count := allCandidates(d.Schema, config, positives)
	switch {
	case count > most && !args.Foreign:
		return adapter.Asked{}, nil // the program is run for each call
	case count > most && asked.Ranked:
		asked.Queries, asked.Pairs = true, asked.Needed
		asked.Linked = positives.Filter(func(i int) bool { return g.Edges.Contains(positives.At(i)) })
		return asked, nil
	case count > most:
		return asked, fmt.Errorf("protocol.metrics or `imbalance: all` asks about %s pairs, and a file of scores may "+
			"have %s; use the task rank, for which the best few of each query will do",
			humanize.Comma(int64(count)), humanize.Comma(int64(most)))
	}
	list := rows.Unpack()
	for _, grid := range grids {
		pairs := graph.Pairs{Grid: grid}
		for i := range pairs.Len() {
			// No metric counts an edge. Without them the list is this fold's own, and another's file is found out.
			if t := d.Canonical(pairs.At(i)); !args.Foreign || !g.Edges.Contains(t) {
				list = append(list, t)
			}
		}
	}
	asked.Pairs, asked.Whole = graph.SortedSet(list), true
	return asked, nil
}

// queriesOf lists, sorted, the queries that seek the ends of some positives.
func queriesOf(schema *graph.Schema, config protocol.Config, positives, turned graph.Triples) graph.Triples {
	var queries []graph.Triple
	seeks := seeker(config, turned)
	for i := range positives.Len() {
		t := schema.Oriented(positives.At(i))
		if seeks == nil || seeks(t, true) {
			queries = append(queries, graph.Triple{Head: adapter.Open, Relation: t.Relation, Tail: t.Tail})
		}
		if seeks == nil || seeks(t, false) {
			queries = append(queries, graph.Triple{Head: t.Head, Relation: t.Relation, Tail: adapter.Open})
		}
	}
	return graph.SortedSet(queries)
}

// answersAny reports whether one of some edges is a candidate of one of the sorted queries.
func answersAny(schema *graph.Schema, edges, queries graph.Triples) bool {
	answers := func(head, relation, tail int32) bool {
		return queries.Contains(graph.Triple{Head: head, Relation: relation, Tail: adapter.Open}) ||
			queries.Contains(graph.Triple{Head: adapter.Open, Relation: relation, Tail: tail})
	}
	return slices.ContainsFunc(edges.Unpack(), func(t graph.Triple) bool {
		return answers(t.Head, t.Relation, t.Tail) ||
			schema.Relations[t.Relation].Symmetric && answers(t.Tail, t.Relation, t.Head)
	})
}

// allCandidates gives the candidates of every query that the targets could have, and counts them. A positive's end
// whose type does not fit is ranked all the same.
func allCandidates(
	schema *graph.Schema, config protocol.Config, positives graph.Triples,
) (all []*graph.Grid, count int) {
	for _, relation := range config.Targets(schema) {
		fitting, nodes := schema.Fitting(relation), make([]int32, schema.NumNodes())
		if !typedCandidates(config) {
			for node := range nodes {
				nodes[node] = int32(node)
			}
			all = append(all, &graph.Grid{Relation: relation, Anchors: nodes, Candidates: nodes})
			continue
		}
		all = append(all, fitting.Grids()...)
		own := positives.Slice(positives.Span(relation))
		for side, ends := range [][]int32{own.Head, own.Tail} {
			strays := slices.DeleteFunc(slices.Clone(ends), func(node int32) bool { return fitting.HasEnd(node, side == 1) })
			all = append(all, ranking.Grids(schema, relation, strays, side == 1, true)...)
		}
	}
	for _, grid := range all {
		count += graph.Pairs{Grid: grid}.Len()
	}
	return all, count
}
