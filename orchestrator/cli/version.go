package cli

import (
	"fmt"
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

func (c *console) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  linklab version --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			v := versionInfo{
				Build: plugins.BuildID(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
				RecordFormat: record.Format, Version: version(),
			}
			return c.print(v, line(fmt.Sprintf("linklab %s (%s, %s)", v.Version, v.Go, v.Platform)))
		},
	}
}

type versionInfo struct {
	Build        string `json:"build"`
	Go           string `json:"go"`
	Platform     string `json:"platform"`
	RecordFormat int    `json:"record_format"`
	Version      string `json:"version"`
}
