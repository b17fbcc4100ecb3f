package conformance

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-plugin"

	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

const liarArgument, patternsArgument, scoringArgument = "liar", "patterns", "scoring"

func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case host.BuiltinArgument, patternsArgument:
		patterns := slices.Contains(os.Args, patternsArgument)
		sdk.Serve(sdk.Plugin{
			Name: "faulty", Inductive: true, Patterns: patterns, Resumable: true, New: func() any { return &faulty{} },
			Space: sdk.Space{"depth": sdk.Range(0, 3)},
		})
	case scoringArgument:
		sdk.Serve(sdk.Plugin{Name: "scoring", NotRepeatable: true, New: func() any { return &scoring{} }})
	case liarArgument:
		plugin.Serve(&plugin.ServeConfig{
			HandshakeConfig: wire.Handshake, Plugins: wire.Set(liar{}), GRPCServer: plugin.DefaultGRPCServer,
		})
	}
	os.Exit(m.Run())
}

// faulty is a sound extractor but for one fault, which is named for the check that should find it.
type faulty struct {
	Fault string `json:"fault"`
	Depth int    `json:"depth"`
}

var fittedHere bool

func (f *faulty) fail(at string) error {
	if f.Fault == at {
		return errors.New("a planted fault")
	}
	return nil
}

func (f *faulty) Validate() error {
	if f.Depth == 3 {
		return f.fail("space")
	}
	return f.fail("params")
}

func (f *faulty) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	fittedHere = true
	if f.Fault == "cancellation" && fit.Graph.NumNodes() > 1000 {
		time.Sleep(time.Minute)
	}
	var saved, forgotten float32
	for range fit.Checkpoints.Steps(20, &saved) {
		saved++
		forgotten++
	}
	fit.Model.WriteJSON("offset", saved+map[string]float32{
		"repeatable": rand.Float32(), "threads": float32(fit.Threads), "resumes": forgotten,
	}[f.Fault])
	return f.fail("runs")
}

func (f *faulty) Transform(_ context.Context, q *sdk.Query) ([]sdk.Block, error) {
	var offset float32
	q.Model.ReadJSON("offset", &offset)
	switch {
	case f.Fault == "fresh-process" && !fittedHere, f.Fault == "grid" && q.Pairs.Grid != nil,
		f.Fault == "batch" && q.Pairs.Len() == 1:
		offset++
	case f.Fault == "inputs":
		q.Model.WriteJSON("scratch", 1)
	case f.Fault == "empty" && q.Pairs.Len() == 0:
		return nil, nil
	}
	var pairs []sdk.Triple
	for i := range q.Pairs.Len() {
		pairs = append(pairs, q.Pairs.At(i))
	}
	if f.Fault == "row-order" && !slices.Contains(q.Pairs.AsList().List.Relation, other) {
		slices.SortFunc(pairs, sdk.Triple.Compare)
	}
	table := sdk.NewMatrix(len(pairs), 1)
	for i, pair := range pairs {
		if f.Fault != "learns" {
			table.Data[i] = offset + float32(q.Graph.Neighbors().Degree(pair.Tail))
		}
		if f.Fault == "other-graph" {
			table.Data[i] += float32(pair.Head % 2)
		}
	}
	return []sdk.Block{{Dense: &table}}, nil
}

func (f *faulty) Embeddings(_ context.Context, q *sdk.Query) ([]sdk.Embedding, error) {
	return []sdk.Embedding{
		{Name: "nodes", Vectors: sdk.NewMatrix(q.Graph.NumNodes(), 2), OfRelations: f.Fault == "optional-calls"},
	}, nil
}

// liar is a learner that uses the seed without declaring it, which only a plugin without an SDK can.
type liar struct{ wire.UnimplementedPluginServer }

func (liar) Describe(context.Context, *wire.DescribeRequest) (*wire.DescribeReply, error) {
	return &wire.DescribeReply{Plugins: []*wire.Description{{Name: "liar", Kind: wire.Learner, Schema: "{}"}}}, nil
}

func (liar) Check(context.Context, *wire.CheckRequest) (*wire.CheckReply, error) {
	return &wire.CheckReply{}, nil
}

func (liar) Fit(request *wire.FitRequest, _ wire.Plugin_FitServer) error {
	npy.At(request.Call.Output).WriteJSON("seed", request.Seed)
	return nil
}

func (liar) Score(query *wire.Query, _ wire.Plugin_ScoreServer) error {
	var seed float32
	npy.At(query.Model).ReadJSON("seed", &seed)
	pairs := sdk.ReadPairs(npy.At(query.Rows.Pairs))
	scores := make([]float32, pairs.Len())
	for i := range scores {
		scores[i] = seed - float32(pairs.At(i).Tail)
	}
	sdk.WriteScores(npy.At(query.Call.Output), scores)
	return nil
}

func failedChecks(t *testing.T, command plugins.Command, params string) (failed []string) {
	t.Helper()
	processes := host.NewProcesses()
	defer processes.Close()
	p, err := plugins.NewRegistry(processes).FromCommand(t.Context(), command)
	if err == nil {
		err = Run(t.Context(), p, params, func(r Result) {
			if r.Status == Failed {
				failed = append(failed, r.Check)
				t.Log(r.Cause)
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return failed
}

func TestEachCheckFindsItsFaultAndNoOther(t *testing.T) {
	for _, c := range append([]check{{}}, checks...) {
		t.Run(cmp.Or(c.name, "none"), func(t *testing.T) {
			command := plugins.Command{}
			if c.name == "dependencies" {
				command.Args = []string{os.Args[0], liarArgument}
			}
			if c.name == "patterns" {
				command.Args = []string{os.Args[0], patternsArgument}
			}
			if got := strings.Join(failedChecks(t, command, `{"fault": "`+c.name+`"}`), " "); got != c.name {
				t.Errorf("the failed checks are %q", got)
			}
		})
	}
}

// scoring has no Transform, and no two of its fits are the same.
type scoring struct {
	// Stretch makes its vectors too long.
	Stretch float32 `json:"stretch"`
}

func (s *scoring) Vectors(_ context.Context, q *sdk.Query) (*sdk.Vectors, error) {
	var offset float32
	q.Model.ReadJSON("offset", &offset)
	v := &sdk.Vectors{Queries: sdk.NewMatrix(q.Pairs.Len(), 2), Nodes: sdk.NewMatrix(q.Graph.NumNodes(), 2)}
	v.Operator = sdk.Product
	for i, t := range q.Pairs.List.Unpack() {
		copy(v.Queries.Row(i), []float32{offset, 1 + s.Stretch})
		if t.Tail != sdk.Sought {
			copy(v.Queries.Row(i), []float32{offset + float32(q.Graph.Neighbors().Degree(t.Tail)), 0})
		}
	}
	for node := range v.Nodes.Rows {
		copy(v.Nodes.Row(node), []float32{1, float32(q.Graph.Neighbors().Degree(int32(node)))})
	}
	return v, nil
}

func (*scoring) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	fit.Model.WriteJSON("offset", rand.Float32())
	return nil
}

func (*scoring) Score(_ context.Context, q *sdk.Query) (scores []float32, err error) {
	var offset float32
	q.Model.ReadJSON("offset", &offset)
	for i := range q.Pairs.Len() {
		scores = append(scores, offset+float32(q.Graph.Neighbors().Degree(q.Pairs.At(i).Tail)))
	}
	return scores, nil
}

func TestAnExtractorNeedsNeitherFeaturesNorTheSameBits(t *testing.T) {
	if failed := failedChecks(t, plugins.Command{Args: []string{os.Args[0], scoringArgument}}, "{}"); failed != nil {
		t.Errorf("the failed checks are %q", failed)
	}
}

func TestVectorsMustGiveTheScores(t *testing.T) {
	failed := failedChecks(t, plugins.Command{Args: []string{os.Args[0], scoringArgument}}, `{"stretch": 0.1}`)
	if !slices.Equal(failed, []string{"optional-calls"}) {
		t.Errorf("the failed checks are %q", failed)
	}
}
