package stages

import (
	"fmt"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// callVersion stands for linklab's own part in a fit or an extraction: what it asks of the plugin, and how it joins
// and cuts the blocks. Raise it when the same inputs can give another output, or should now be refused.
// TestOutsidePluginsKeepTheirCache compares such outputs with those that this version gave.
const callVersion = 1

// pluginWork is the arguments of a stage whose output is that of one plugin.
type pluginWork interface{ plugin() model.Step }

func (a fitArgs) plugin() model.Step     { return a.Step }
func (a extractArgs) plugin() model.Step { return a.Recipe.Extractors[0] }
func (a learnArgs) plugin() model.Step   { return a.Learner }

// codeVersion identifies linklab's code in a stage's key. An outside plugin's work, which can take days, outlasts
// a new build. The plugin's own code is in the arguments, as its checksum.
func codeVersion(args any) string {
	if work, ok := args.(pluginWork); ok && !work.plugin().Command.IsBuiltin() {
		return fmt.Sprintf("protocol %d, calls %d", wire.Version, callVersion)
	}
	return plugins.BuildID()
}
