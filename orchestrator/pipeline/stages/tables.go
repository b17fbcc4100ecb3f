package stages

import (
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/spec"
)

// tableDir holds a table's arrays, apart from the summary, whose checksums change with the order of the file's lines.
const tableDir = "table"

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
