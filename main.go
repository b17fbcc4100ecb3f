// Command linklab runs link-prediction experiments on knowledge graphs.
package main

import (
	"os"

	"github.com/linklab/linklab/orchestrator/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
