package host

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// BuiltinArgument is the first argument with which this binary serves the built-in plugins or, with the words of
// its command, an adapter.
const BuiltinArgument = "__plugin"

// repeatable is a plugin's environment unless the user's says otherwise. Numeric libraries would
// take all cores in each process, and round differently for each number of them.
var repeatable = []string{
	"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "VECLIB_MAXIMUM_THREADS=1",
	"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1",
}

// environment is that of a command's process. Of two entries with one name, the later counts.
func environment(cmd *exec.Cmd, command plugins.Command, devices []string) []string {
	debugging := "PYTHONBREAKPOINT=0" // nobody could answer it
	if command.Foreground {
		debugging = wire.ForegroundVariable + "=1"
	}
	all := slices.Concat(repeatable, []string{debugging}, withoutCredentials(cmd.Environ()), command.Env)
	if command.GPUs > 0 {
		all = append(all, plugins.DevicesVariable+"="+strings.Join(devices, ","))
	}
	return all
}

func executable(command plugins.Command) (*exec.Cmd, error) {
	if !command.IsBuiltin() && command.Adapter() == "" {
		cmd := exec.Command(command.Args[0], command.Args[1:]...)
		cmd.Dir = command.Dir
		return cmd, nil
	}
	self, err := os.Executable()
	cmd := exec.Command(self, append([]string{BuiltinArgument}, command.Args...)...)
	cmd.Path, cmd.Dir = plugins.RunningBinary(), command.Dir
	return cmd, err
}

// withoutCredentials drops whatever leads to the tracking server; its address may hold a password too.
func withoutCredentials(environment []string) []string {
	return slices.DeleteFunc(environment, func(entry string) bool {
		return strings.HasPrefix(entry, "MLFLOW_") || strings.HasPrefix(entry, "DATABRICKS_") ||
			strings.HasPrefix(entry, wire.LifelineVariable+"=")
	})
}
