package spec

import (
	"maps"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/registry/plugins"
)

// Resources are what a step asks for. A zero leaves the choice to linklab.
type Resources struct {
	GPUs, CPUs int
	// Memory is in bytes.
	Memory int64
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// envOf lists a step's variables as NAME=value, with each value as it was typed.
func envOf(step *node) (env []string) {
	if given := step.get("env"); given.is(mapping) {
		for _, name := range slices.Sorted(maps.Keys(given.fields)) {
			if value := given.get(name); !value.isNull() && variableName.MatchString(name) {
				env = append(env, name+"="+value.text)
			}
		}
	}
	return env
}

// readResources gives a step its `resources`, and checks these and its `env`.
func (l *loader) readResources(n *node, role string, step *Step) {
	resources, env := n.get("resources"), n.get("env")
	step.Resources = Resources{GPUs: int(resources.intOf("gpus", 0)), CPUs: int(resources.intOf("cpus", 0))}
	if size := resources.textOf("memory"); size != "" {
		// The units are binary, as in Slurm. The schema has checked the form.
		bytes, _ := humanize.ParseBytes(unitEnd.ReplaceAllString(size, "${1}iB"))
		step.Resources.Memory = int64(bytes)
	}
	builtin := step.Plugin.Command.IsBuiltin()
	if builtin && step.Resources.GPUs > 0 {
		l.add(resources.get("gpus").problem(role+".resources.gpus", "%s is built in, and uses no GPU", step.Plugin.Name))
	}
	if !env.is(mapping) {
		return
	}
	for _, name := range env.keys {
		switch value, key := env.get(name), role+".env."+name; {
		case builtin:
			l.add(value.problem(key, "%s is built in, and reads no variable", step.Plugin.Name))
		case !variableName.MatchString(name):
			l.add(value.problem(key, "a variable's name is letters, digits and _, and begins with no digit"))
		case !value.isNull() && secret.MatchString(name+"="+value.text):
			l.add(value.problem(key, "looks like a secret, and `env` is written to run records, saved models and MLflow; "+
				"set it in linklab's own environment, which plugins inherit"))
		case name == plugins.DevicesVariable && step.Resources.GPUs > 0:
			l.add(value.problem(key, "`resources.gpus` sets it for each call; to choose among the GPUs, set it for linklab"))
		}
	}
}

var unitEnd = regexp.MustCompile(`([KMGT])B?$`)

// secret matches NAME=value by the usual names of credentials, and by an address with a password.
var secret = regexp.MustCompile(
	`(?i)^(\w*_)?(TOKEN|SECRET|(API|ACCESS|SECRET|PRIVATE)_?KEY|\w*PASSW(OR)?D)=.|://[^/@\s]*:[^/@\s]+@`)
