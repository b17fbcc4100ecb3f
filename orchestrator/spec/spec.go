// Package spec reads an experiment's YAML file, checks it against the schemas of its plugins, and
// expands its methods and sweeps into studies.
package spec

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/knadh/koanf/v2"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/registry/plugins"
)

// Spec is a checked experiment.
//
// Its plugins have been found, its params fit their schemas and have their defaults, and its sweeps are expanded. No
// data has been read, so what depends on the data is still to be checked. [Spec.Resolved] loads as the same studies.
type Spec struct {
	Name string `koanf:"name"`
	// File is the path as the user gave it.
	File string `koanf:"-"`
	// Dir is the absolute folder that the spec's paths and commands are relative to.
	Dir      string   `koanf:"base_dir"`
	Tracking Tracking `koanf:"tracking"`
	Slurm    Slurm    `koanf:"slurm"`
	// Studies come in the order of the methods, the baseline last.
	Studies []Study `koanf:"-"`
	Ablate  Ablate  `koanf:"-"`

	written, resolved *node
}

// Tracking says where in MLflow a run is logged.
type Tracking struct {
	URI        string `koanf:"uri"`
	Experiment string `koanf:"experiment"`
}

// Slurm is what each job on a cluster asks for. A zero value leaves the choice to the cluster.
type Slurm struct {
	Partition string `koanf:"partition"`
	// GPUPartition is that of the jobs that ask for GPUs.
	GPUPartition string `koanf:"gpu_partition"`
	Account      string `koanf:"account"`
	Time         string `koanf:"time"`
	Memory       string `koanf:"memory"`
	CPUs         int    `koanf:"cpus"`
	MaxJobs      int    `koanf:"max_jobs"`
}

// Registry finds the plugins that a spec names.
type Registry interface {
	Names(ctx context.Context, kind string) ([]string, error)
	Find(ctx context.Context, name string, command plugins.Command) (*plugins.Plugin, error)
	FromCommand(ctx context.Context, command plugins.Command) (*plugins.Plugin, error)
	Builtins(ctx context.Context) ([]*plugins.Plugin, error)
}

// loader holds what one call of Load has found so far.
type loader struct {
	// mu is held by afterLoad.
	mu sync.Mutex
	mistakes
	ctx      context.Context
	registry Registry
	dir      string
	plugins  map[string]*pluginInfo
	steps    map[stepKey]*Step
	// checksums are those of the files that params name, by path.
	checksums map[string]string
	// blends says that some method takes the key `blend`.
	blends bool
	// includedDirs has the folder in which the paths of each included file start, by its name.
	includedDirs map[string]string
}

func newLoader(ctx context.Context, registry Registry) *loader {
	return &loader{
		ctx: ctx, registry: registry, plugins: map[string]*pluginInfo{}, steps: map[stepKey]*Step{},
		checksums: map[string]string{},
	}
}

// afterLoad lends the loader to some work once Load has returned, and gives the mistakes of that work alone.
func (l *loader) afterLoad(work func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mistakes = mistakes{}
	work()
	return l.err()
}

// Load reads a spec, with each of sets (key=value) applied. Its error joins all the mistakes that
// show without the data, each with its file and line.
func Load(ctx context.Context, file string, sets []string, registry Registry) (*Spec, error) {
	l := newLoader(ctx, registry)
	root, err := l.read(file)
	if err != nil {
		return nil, err
	}
	overrides := l.parseOverrides(sets)
	l.dir, err = baseDir(file, root, overrides)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(overrides, func(a assignment) bool { return a.key == "include" }); at >= 0 {
		root = root.with("include", overrides[at].node)
		overrides = slices.Delete(overrides, at, at+1)
	}
	if root, err = l.include(file, root); err != nil {
		return nil, err
	}
	root = l.override(root, overrides)
	s := &Spec{File: file, written: root}
	if err := s.decode(l.check(root, grammar(), "", "key").(object), l.dir); err != nil {
		return nil, err
	}
	l.checkDatasets(root)
	methods := l.methods(root)
	l.blends = slices.ContainsFunc(methods, func(m *method) bool { return m.has("rerank") || joinsScores(m.setting) })
	running := l.running(methods)
	s.Studies = l.studies(running)
	if err := l.err(); err != nil {
		return nil, err
	}
	s.Ablate = l.ablate(root.get("ablate"), s.Studies, len(running) == len(methods))
	if err := l.err(); err != nil {
		return nil, err
	}
	s.resolved = l.resolve(s, methods)
	return s, nil
}

// baseDir comes before the other overrides, since those may have to start a plugin in it.
func baseDir(file string, root *node, overrides []assignment) (string, error) {
	dir := root.textOf("base_dir")
	for _, o := range overrides {
		if o.key == "base_dir" {
			dir = o.node.text
		}
	}
	dir = paths.ExpandHome(dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(file), dir)
	}
	return filepath.Abs(dir)
}

// layer is checked data as a source for koanf.
type layer object

func (l layer) Read() (map[string]any, error) { return l, nil }
func (l layer) ReadBytes() ([]byte, error)    { return nil, nil }

// decode fills the settings that hold for the whole run: what the spec says, over the defaults.
func (s *Spec) decode(values object, dir string) error {
	own := layer{"base_dir": dir}
	for _, key := range []string{"name", "tracking", "slurm"} {
		if value, ok := values[key]; ok {
			own[key] = value
		}
	}
	defaults := layer{"name": strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File))}
	settings := koanf.New("::")
	for _, source := range []layer{defaults, own} {
		if err := settings.Load(source, nil); err != nil {
			return err
		}
	}
	return settings.Unmarshal("", s)
}

// Locate gives each problem in err that names a key the file and line of that key, or of the axis
// that sweeps it.
func (s *Spec) Locate(err error) error { return s.locateIn(s.written, "", err) }

// LocateFor is [Spec.Locate] for the problems of one study. Under `datasets` they get its label too.
func (s *Spec) LocateFor(study Study, err error) error {
	label, _ := study.Condition[DatasetKey].(string)
	if !slices.Contains(s.Labels(), label) {
		return s.Locate(err)
	}
	return s.locateIn(new(loader).onDataset(s.written, label), label, err)
}

func (s *Spec) locateIn(setting *node, label string, err error) error {
	return locate(err, label, func(path []string) place {
		for _, holder := range holdersOf(setting) {
			for _, axis := range axisNodes(holder.get("sweep")) {
				if within(path, axis.path) {
					return axis.place
				}
			}
		}
		if found := setting.closest(path); found != setting {
			return found.place
		}
		if entry := s.written.get("datasets").get(label); entry != nil {
			return entry.place
		}
		return place{file: s.File}
	})
}
