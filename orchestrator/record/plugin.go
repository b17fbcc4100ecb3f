package record

import "encoding/json"

// Plugin is what the registry knew of a plugin when the run began.
type Plugin struct {
	Name           string            `json:"name"`
	Kind           string            `json:"kind"`
	Summary        string            `json:"summary"`
	Version        string            `json:"version"`
	Origin         string            `json:"origin"`
	Checksum       string            `json:"checksum"`
	Libraries      map[string]string `json:"libraries,omitempty"`
	Command        Command           `json:"command"`
	Schema         json.RawMessage   `json:"schema,omitempty"`
	Calls          []string          `json:"calls"`
	Uses           Uses              `json:"uses"`
	Logits         bool              `json:"logits"`
	NeedsTables    bool              `json:"needs_tables,omitempty"`
	Inductive      bool              `json:"inductive,omitempty"`
	SharedFeatures bool              `json:"shared_features,omitempty"`
	Patterns       bool              `json:"patterns,omitempty"`
	Resumable      bool              `json:"resumable,omitempty"`
	NotRepeatable  bool              `json:"not_repeatable,omitempty"`
	Fault          string            `json:"fault,omitempty"`
}

// Command starts a plugin. That of a built-in one has no Args.
type Command struct {
	Args         []string `json:"args,omitempty"`
	Dir          string   `json:"dir,omitempty"`
	Dependencies string   `json:"dependencies,omitempty"`
	Env          []string `json:"env,omitempty"`
	GPUs         int      `json:"gpus,omitempty"`
	Foreground   bool     `json:"foreground,omitempty"`
}

// Uses says what a plugin is given beside the graph.
type Uses struct {
	Train  bool `json:"train"`
	Valid  bool `json:"valid"`
	Seed   bool `json:"seed"`
	Tables bool `json:"tables,omitempty"`
	Pilot  bool `json:"pilot,omitempty"`
}

// ParamFile is a file or folder that a plugin's params name.
type ParamFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}
