package host_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// The test binary is also the plugin, and the host that a test kills.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case host.BuiltinArgument:
		sdk.Serve(sdk.Plugin{Name: "probe", New: func() any { return &probe{} }}, spyPlugin)
	case doomedHost:
		runDoomedHost()
	}
	os.Exit(m.Run())
}

var (
	builtin = plugins.Command{}
	outside = plugins.Command{Args: []string{os.Args[0], host.BuiltinArgument}}
)

// probe is an extractor that misbehaves as told. It logs its process and how often its memo was built.
type probe struct {
	Do string `json:"do"`
}

var memosBuilt int

func (*probe) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	sdk.NewMatrix(fit.Graph.NumNodes(), 2).Write(fit.Model.Dir, "table")
	return nil
}

func (p *probe) Transform(_ context.Context, q *sdk.Query) ([]sdk.Block, error) {
	table := sdk.ReadMatrix(q.Model.Dir, "table")
	f := &sdk.Factored{
		Left: table, Right: table, LeftIndex: q.Pairs.List.Head, RightIndex: q.Pairs.List.Tail, Operator: sdk.Mean,
	}
	sparse := &sdk.CSR{Cols: 2, Start: []int64{0, 2, 2}, Index: []int32{0, 1}, Value: []float32{1, 1}}
	names := npy.StringsOf("a", "b")
	switch p.Do {
	case "bad-index":
		f.LeftIndex = []int32{0, 99}
	case "unsorted":
		sparse.Index = []int32{1, 0}
	case "same-names":
		names = npy.StringsOf("a", "a")
	case "few-rows":
		sparse.Start = []int64{0, 2}
	case "infinite":
		sparse.Value[1] = float32(math.Inf(1))
	}
	return []sdk.Block{{Factored: f}, {Sparse: sparse, Columns: names}}, nil
}

func (p *probe) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	built, _ := sdk.Once(&q.Model.Memo, func() (int, error) { memosBuilt++; return memosBuilt, nil })
	q.Report.Logf("%d %d", os.Getpid(), built)
	scores := make([]float32, q.Pairs.Len())
	switch p.Do {
	case "fail":
		return nil, errors.New("no \x1b[31mluck")
	case "panic":
		panic("out of ideas")
	case "exit":
		fmt.Println("goodbye")
		os.Exit(3)
	case "die":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		time.Sleep(time.Hour)
	case "flood":
		for line := make([]byte, 1<<16); ; {
			_, _ = os.Stdout.Write(line)
		}
	case "close":
		return scores, os.Stdout.Close()
	case "print":
		_, err := fmt.Println("still here")
		return scores, err
	case "hang":
		time.Sleep(time.Hour)
	case "work":
		for start := time.Now(); time.Since(start) < 3*time.Second; time.Sleep(50 * time.Millisecond) {
			q.Report.Progress(1, 2)
		}
	case "wait":
		<-ctx.Done()
	case "spawn":
		child := exec.Command("sleep", "600")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			return nil, err
		}
		q.Report.Logf("%d", child.Process.Pid)
	case "nan":
		scores[1] = float32(math.NaN())
	case "short":
		scores = scores[1:]
	case "device":
		fmt.Println(os.Getpid(), os.Getenv(plugins.DevicesVariable))
	case "environment":
		q.Report.Logf("%s|%s", os.Getenv("MLFLOW_TRACKING_TOKEN"), os.Getenv("KEPT"))
	}
	return scores, nil
}

// fixture is a processes with a small graph on disk.
type fixture struct {
	testing.TB
	*host.Processes
	spy   plugins.Command
	graph *wire.Graph
	rows  *wire.Rows
	model string
	logs  []string
}

func newFixture(t testing.TB) *fixture {
	g := sdktest.Graph("a r b\nb r c")
	f := &fixture{TB: t, Processes: host.NewProcesses()}
	t.Cleanup(f.Close)
	f.graph = &wire.Graph{Schema: f.dir(g.Write), Edges: f.dir(g.WriteEdges)}
	f.rows = &wire.Rows{Pairs: f.dir(sdk.Pairs{List: g.Edges}.Write)}
	f.model = f.dir(func(d *npy.Dir) { sdk.NewMatrix(3, 2).Write(d, "table") })
	return f
}

func (f *fixture) dir(write func(*npy.Dir)) string {
	d := npy.At(f.TempDir())
	write(d)
	f.must(d.Close())
	return d.Path
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) query(do string) *wire.Query {
	call := &wire.Call{Plugin: "probe", Params: `{"do":` + strconv.Quote(do) + `}`, Output: f.TempDir()}
	return &wire.Query{Call: call, Model: f.model, Graph: f.graph, Rows: f.rows}
}

func (f *fixture) score(command plugins.Command, do string) error {
	f.logs = nil
	return f.Score(f.Context(), command, f.query(do), func(e sdk.Event) {
		if e.Log != "" {
			f.logs = append(f.logs, e.Log)
		}
	}, nil)
}
