// Package plugins finds the plugin that a name or a command in a spec stands for.
package plugins

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// The kinds of plugin.
const (
	Extractor = wire.Extractor
	Learner   = wire.Learner
)

// Plugin is a plugin as it described itself.
type Plugin struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Version string `json:"version"`
	// Origin is "built-in", or the file or command that serves it.
	Origin string `json:"origin"`
	// Checksum changes whenever its code does.
	Checksum string `json:"checksum"`
	// Libraries has the version of each that an outside plugin uses.
	Libraries map[string]string `json:"libraries,omitempty"`
	Command   Command           `json:"command"`
	Schema    json.RawMessage   `json:"schema,omitempty"`
	// Calls lists its optional calls: "score", "explain", "embed".
	Calls  []string `json:"calls"`
	Uses   sdk.Uses `json:"uses"`
	Logits bool     `json:"logits"`
	// NeedsTables, Inductive, SharedFeatures, Patterns, Resumable and NotRepeatable are as in [sdk.Plugin].
	NeedsTables    bool `json:"needs_tables,omitempty"`
	Inductive      bool `json:"inductive,omitempty"`
	SharedFeatures bool `json:"shared_features,omitempty"`
	Patterns       bool `json:"patterns,omitempty"`
	Resumable      bool `json:"resumable,omitempty"`
	NotRepeatable  bool `json:"not_repeatable,omitempty"`
	// Fault says why it could not be started. Nothing else is then known of it, and its trials fail.
	Fault string `json:"fault,omitempty"`

	// outputs are no part of a folder that a param names.
	outputs []string
}

// Faulty stands in for a plugin that could not be started, so that the other methods of a spec still run.
func Faulty(name string, command Command, cause error) *Plugin {
	return &Plugin{
		Name: name, Origin: command.String(), Command: command, Fault: cause.Error(),
		Schema: json.RawMessage(`{"type": "object"}`), Calls: []string{"score"},
	}
}

// Identity stands for the plugin in a cache key: its code, and the state of what it reads and starts.
func (p *Plugin) Identity() string {
	_, list := filepath.Split(p.Command.Dependencies)
	return p.Checksum + list
}

// ChangedSince reports whether the plugin's code, or a file that it depends on, is known to differ from a record of it.
func (p *Plugin) ChangedSince(then Plugin) bool {
	all, _ := readList(then.Command.Dependencies) // it is gone with the cache
	dir, states := p.Command.realDir(), map[string]string{}
	return p.Checksum != then.Checksum || !allHold(all, dir, states)
}

// Has reports whether the plugin has an optional call.
func (p *Plugin) Has(call string) bool { return slices.Contains(p.Calls, call) }

// Command starts a plugin process. The zero value starts this binary, which serves all built-ins.
type Command struct {
	Args []string `json:"args,omitempty"`
	Dir  string   `json:"dir,omitempty"`
	// Dependencies is the list to which calls add what the plugin reads and starts; empty if nothing is cached.
	Dependencies string `json:"dependencies,omitempty"`
	// Env has the variables of its step, each as NAME=value, in the order of their names.
	Env []string `json:"env,omitempty"`
	// GPUs is the number of devices that each of its calls has to itself.
	GPUs int `json:"gpus,omitempty"`
	// Foreground gives its process the terminal, and no time limit.
	Foreground bool `json:"foreground,omitempty"`
}

// DevicesVariable names the GPUs that a process may use.
const DevicesVariable = "CUDA_VISIBLE_DEVICES"

// IsBuiltin reports whether the command starts this binary.
func (c Command) IsBuiltin() bool { return len(c.Args) == 0 }

// Key is the same for commands that start the same process.
func (c Command) Key() string {
	key := c.Dir + "\x00" + strings.Join(c.Args, "\x00")
	if c.Env != nil || c.GPUs > 0 || c.Foreground {
		key += fmt.Sprintf("\x00%q %d %v", c.Env, c.GPUs, c.Foreground)
	}
	return key
}

// String is the command line, or "built-in".
func (c Command) String() string {
	if c.IsBuiltin() {
		return "built-in"
	}
	return strings.Join(c.Args, " ")
}

// shortName is the last of the command's words that could name a plugin, less folder and extension.
func (c Command) shortName() string {
	for _, word := range slices.Backward(c.Args) {
		if name := strings.TrimSuffix(filepath.Base(word), filepath.Ext(word)); VerifyName(name) == nil {
			return name
		}
	}
	return "command"
}
