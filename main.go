// Command linklab runs link-prediction experiments on knowledge graphs.
package main

import (
	"embed"
	"os"
	"runtime"

	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/cli"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/builtin"
	"github.com/linklab/linklab/plugins/sdk"
)

// sdkSources let `plugin new` write a plugin that builds without this repository.
//
//go:embed LICENSE go.mod go.sum plugins/sdk plugins/internal/kernel plugins/internal/parallel
//go:embed internal/huge internal/number
//go:embed plugins/python/pyproject.toml plugins/python/linklab/*.py plugins/python/linklab/py.typed
//go:embed plugins/python/linklab/client/*.py
var sdkSources embed.FS

// heapFloor is never touched, so it takes no memory. It keeps the collector from running after every
// few megabytes while the heap is small. Without it, `linklab run` of 30 settings of paths+logistic on the demo
// graph, with 10 repeats and an empty cache, takes 3.7 s of CPU in place of 3.1 s.
var heapFloor = make([]byte, 12<<20)

func main() {
	defer runtime.KeepAlive(heapFloor)
	if len(os.Args) > 1 && os.Args[1] == host.BuiltinArgument {
		adapter.Serve(os.Args[2:])
		sdk.Serve(builtin.All...)
	}
	os.Exit(cli.Main(os.Args[1:], sdkSources))
}
