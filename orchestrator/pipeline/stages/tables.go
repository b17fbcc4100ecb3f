package stages

import (
	"context"
	"runtime/debug"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// tableDir holds a table's arrays, apart from the summary, whose checksums change with the order of the file's lines.
const tableDir = "table"

// largeTable is the number of values from which a table is worth a collection of the garbage.
const largeTable = 10_000_000

type tableArgs struct {
	Source  readers.TableSource
	Content string
}

func (a tableArgs) cacheIdentity() any { return a.Content }

// Table reads attributes or similarities, whose files and settings hash to content, for the nodes of a dataset.
func Table(dataset *runner.Stage, source readers.TableSource, content string) *runner.Stage {
	source.Neighbors = 0
	s := newStage(KindTable, source.Name, tableArgs{source, content}, inputs{"schema": dataset.Part("schema")})
	s.OnDriver, s.Parallel = true, true
	return s
}

func (j *job) readTable(ctx context.Context, args tableArgs) error {
	schema := graph.ReadSchema(j.in("schema"))
	if err := j.dirs.err(); err != nil {
		return err
	}
	options := readers.Options{Threads: j.Threads, Notef: j.Report.Logf}
	table, summary, err := readers.LoadTable(ctx, args.Source, schema, options)
	if err != nil {
		return err
	}
	table.Write(j.out(tableDir))
	j.out("").WriteJSON("summary", summary)
	if summary.Rows*summary.Columns > largeTable {
		debug.FreeOSMemory() // before the file that was written is read again
	}
	return nil
}

// ReadTable gives the folder of the arrays that a table stage wrote, and its summary.
func ReadTable(entry *cache.Entry) (dir string, summary datasets.TableSummary, err error) {
	err = entry.ReadJSON("summary.json", &summary)
	return entry.Path(tableDir), summary, err
}

// Tables are the stages that read a dataset's attributes and similarities, by the tables' names.
type Tables map[string]*runner.Stage

// ReadBy keeps the tables that a step reads.
func (ts Tables) ReadBy(step spec.Step) Tables {
	if !step.Plugin.Uses.Tables {
		return nil
	}
	named, onlyThese := step.Plugin.NamedTables(step.Params)
	if !onlyThese {
		return ts
	}
	read := Tables{}
	for _, name := range named {
		read[name.Table] = ts[name.Table]
	}
	return read
}

func (ts Tables) inputs() inputs {
	in := inputs{}
	for name, stage := range ts {
		in[name] = stage.Part(tableDir)
	}
	return in
}
