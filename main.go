// Command linklab runs link-prediction experiments on knowledge graphs.
package main

import (
	"os"

	"github.com/linklab/linklab/orchestrator/cli"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/builtin"
	"github.com/linklab/linklab/plugins/sdk"
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == host.BuiltinArgument {
		sdk.Serve(builtin.All...)
	}
	os.Exit(cli.Main(os.Args[1:]))
}
