package cli

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/plugins"
)

// release is set by the linker in a release's build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  linklab version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			facts := map[string]any{
				"version": version(), "build": plugins.BuildID(), "go": runtime.Version(), "platform": platform, "record_format": record.Format,
			}
			return a.print(facts, func(w io.Writer) error {
				_, err := fmt.Fprintf(w, "linklab %s (%s, %s)\n", version(), runtime.Version(), platform)
				return err
			})
		},
	}
}
