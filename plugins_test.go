package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/builtin"
)

// shell runs lines as a user would type them, with linklab on PATH.
type shell struct {
	*testing.T
	dir string
	env []string
	// installs says that it has a folder of its own to install into.
	installs bool
}

func newShell(t *testing.T) *shell {
	env := append(os.Environ(), "LINKLAB_WORKSPACE="+t.TempDir(), "MLFLOW_TRACKING_URI=", "PYTHONPATH=")
	return &shell{T: t, dir: t.TempDir(), env: env}
}

// withPython makes python3 the interpreter that a variable names.
func (s *shell) withPython(variable string) *shell {
	python := os.Getenv(variable)
	if python == "" {
		s.Skip(variable + " is not set")
	}
	s.env = append(s.env, "PYTHON="+python)
	bin := s.TempDir()
	s.run(`printf '#!/bin/sh\nexec "$PYTHON" "$@"\n' >"$1/python3"; chmod +x "$1/python3"`, bin)
	s.env = append(s.env, "PATH="+bin+":"+os.Getenv("PATH"))
	return s
}

func (s *shell) inExample(name string) *shell {
	repo, _ := os.Getwd()
	s.dir = filepath.Join(repo, "examples", name)
	s.env = append(s.env, "PYTHONPATH="+filepath.Join(repo, "plugins", "python"))
	return s
}

func (s *shell) run(script string, args ...string) {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "sh", append([]string{"-exc", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v\n%s", err, output)
	}
}

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: file=(\\S+))?\n(.*?)^```$")

// follow runs a page's sh blocks, and writes the blocks that name a file. It leaves out the lines that would install
// into the user's own folders.
func (s *shell) follow(page string) {
	s.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		s.Fatal(err)
	}
	var script strings.Builder
	for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
		if language, file, body := block[1], block[2], block[3]; file != "" {
			script.WriteString("cat >" + file + " <<'END'\n" + body + "END\n")
		} else if language == "sh" && s.installs {
			script.WriteString(body)
		} else if language == "sh" {
			script.WriteString(regexp.MustCompile(`(?m)^(python3 -m pip|go) install.*$`).ReplaceAllString(body, ""))
		}
	}
	if !strings.Contains(script.String(), "linklab run") {
		s.Fatalf("%s runs no spec", page)
	}
	s.run(script.String())
}

func TestEachBuiltinConforms(t *testing.T) {
	t.Parallel()
	quick := map[string]string{"netgan": `{"iterations": 100, "every": 50, "batch": 32}`}
	for _, p := range builtin.All {
		t.Run(p.Name, func(t *testing.T) {
			newShell(t).run(`linklab plugin check "$1" --params "$2"`, p.Name, cmp.Or(quick[p.Name], "{}"))
		})
	}
}

func TestNewPluginsWorkAsWritten(t *testing.T) {
	t.Parallel()
	for _, variant := range []string{"go extractor", "go learner", "python extractor", "python learner"} {
		t.Run(variant, func(t *testing.T) {
			s := newShell(t)
			if strings.HasPrefix(variant, "python") {
				s.withPython("LINKLAB_PYTHON")
			}
			s.run(`linklab plugin new mine --lang "$1" --kind "$2"`, strings.Fields(variant)...)
			s.dir = filepath.Join(s.dir, "mine")
			s.follow(filepath.Join(s.dir, "README.md"))
		})
	}
}

func TestGoTutorial(t *testing.T) {
	t.Parallel()
	newShell(t).follow("docs/plugins-go.md")
}

func TestPythonTutorial(t *testing.T) {
	t.Parallel()
	newShell(t).withPython("LINKLAB_PYTHON").follow("docs/plugins-python.md")
}

func TestGoExample(t *testing.T) {
	t.Parallel()
	newShell(t).inExample("go-extractor").run("linklab plugin check go run . \n linklab run spec.yaml")
}

func TestPythonExample(t *testing.T) {
	t.Parallel()
	newShell(t).withPython("LINKLAB_PYTHON").inExample("python-extractor").run("linklab plugin check plugin.py \n " +
		"linklab run spec.yaml")
}

func TestTrainingLoopExample(t *testing.T) {
	t.Parallel()
	newShell(t).withPython("LINKLAB_PYTHON").inExample("training-loop").run(`
		linklab plugin check plugin.py
		linklab run spec.yaml --json | grep -q '"translation.valid_auroc"'`)
}

func TestPyGExample(t *testing.T) {
	t.Parallel()
	s := newShell(t).withPython("LINKLAB_TORCH_PYTHON").inExample("pyg")
	s.run(`linklab plugin check plugin.py --params '{"steps": 60}'`)
	if os.Getenv("LINKLAB_DATA") == "" {
		t.Skip("LINKLAB_DATA is not set")
	}
	s.run("linklab run spec.yaml")
}

func TestPublishedPluginsAreFoundByName(t *testing.T) {
	t.Parallel()
	s, target := newShell(t).withPython("LINKLAB_PYTHON"), t.TempDir()
	sdk, _ := filepath.Abs("plugins/python")
	s.installs = true
	// pip reads PIP_NO_BUILD_ISOLATION the wrong way round.
	s.env = append(s.env, "PIP_TARGET="+target, "PIP_NO_DEPS=1", "PIP_NO_BUILD_ISOLATION=0", "GOBIN="+target+"/bin",
		"PYTHONPATH="+target+":"+sdk, "LINKLAB_PLUGINS="+target+"/bin")
	s.follow("docs/publishing.md")
}

func TestPyKEENExample(t *testing.T) {
	t.Parallel()
	newShell(t).withPython("LINKLAB_TORCH_PYTHON").inExample("pykeen").run(`
		linklab plugin check plugin.py --params '{"epochs": 10, "inverse": true}'
		linklab run spec.yaml`)
}
