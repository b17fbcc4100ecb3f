package spec

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/registry/plugins"
)

// This file has the steps `run` and `scores`, which adapters serve as plugins.

const (
	runKey    = "run"
	scoresKey = "scores"
)

// bareBraces takes an item such as {out}, which is a map to YAML, for the text that it looks like.
func bareBraces(words *node) *node {
	for i, item := range words.items {
		if item.kind == mapping && len(item.keys) == 1 && item.get(item.keys[0]) == nil {
			words = words.withItem(i, newText(item.place, "{"+item.keys[0]+"}"))
		}
	}
	return words
}

// adapterOf gives the first word of the command of a `run` step.
func adapterOf(step *node) string {
	if step.textOf("reads") == "vectors" {
		return plugins.RunForVectors
	}
	return plugins.RunForScores
}

// checkRun holds the placeholders of a step's command against its other keys.
func (l *loader) checkRun(step *node, command plugins.Command, role string) {
	run := step.get(runKey)
	if run == nil {
		if reads := step.get("reads"); reads != nil {
			l.add(reads.problem(role+".reads", "says what the program of `run` writes; add that, or remove this key"))
		}
		return
	}
	names := plugins.Placeholders(command.Program())
	if !slices.Contains(names, plugins.OutPlaceholder) {
		l.add(run.problem(role+".run", "needs {out} among its arguments, as the file that the program is to write"))
	}
	if slices.Contains(names, plugins.PairsPlaceholder) && command.Adapter() == plugins.RunForVectors {
		l.add(run.problem(role+".run", "a program that writes vectors is asked about no pairs; remove {pairs}"))
	}
	for _, name := range command.ParamNames() {
		if step.get("params").get(name) == nil {
			l.add(run.problem(role+".run", "{%s} is none of {edges}, {pairs}, {out} and {seed}, nor a key of `params`; "+
				"give it a value there, or write {{%[1]s}} to pass the braces on", name))
		}
	}
}

// scoreFileParams are those of a `scores` step. The plan fills in the repeat, and the checksum.
type scoreFileParams struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256,omitempty"`
}

// findScoreFiles gives a `scores` step all files that its path can stand for.
func (l *loader) findScoreFiles(step *Step, path *node, role string) {
	for _, name := range plugins.Placeholders([]string{path.text}) {
		if name != "repeat" && name != DatasetKey {
			l.add(path.problem(role+".scores", "only {repeat} and {dataset} are filled in, and not {%s}", name))
		}
	}
	step.Params = mustMarshal(scoreFileParams{File: path.text})
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
	pattern := plugins.Fill(literal(paths.ExpandHome(path.text)), func(string) string { return "*" })
	found, _ := filepath.Glob(paths.Anchor(literal(step.Plugin.Command.Dir), pattern)) // it has been escaped
	for _, file := range found {
		if l.checksums[file] == "" {
			l.checksums[file], _ = plugins.HashFile(file) // one that cannot be read counts as missing
		}
		if l.checksums[file] != "" {
			step.Files = append(step.Files, plugins.ParamFile{Path: file, SHA256: l.checksums[file]})
		}
	}
}

// ReadsScoreFiles reports whether the step is `scores`.
func (s Step) ReadsScoreFiles() bool { return s.Plugin.Command.Adapter() == plugins.ScoreFiles }

// ReadsScoreFiles reports whether some scores of the study were made outside linklab.
func (s Study) ReadsScoreFiles() bool {
	return slices.ContainsFunc(s.Candidates, func(c Candidate) bool {
		return slices.ContainsFunc(c.Extractors, Step.ReadsScoreFiles)
	})
}

// InRepeat is a `scores` step with only the file of one repeat of a study. Any other step stays as it is.
func (s Step) InRepeat(study Study, repeat int) Step {
	if !s.ReadsScoreFiles() {
		return s
	}
	var params scoreFileParams
	_ = json.Unmarshal(s.Params, &params) // findScoreFiles wrote it
	label, _ := study.Condition[DatasetKey].(string)
	values := map[string]string{"repeat": strconv.Itoa(repeat), DatasetKey: cmp.Or(label, DatasetKey)}
	params.File = plugins.Fill(params.File, func(name string) string { return values[name] })
	params.File = paths.Anchor(s.Plugin.Command.Dir, params.File)
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(f plugins.ParamFile) bool { return f.Path != params.File })
	if len(s.Files) > 0 {
		params.SHA256 = s.Files[0].SHA256
	}
	s.Params = mustMarshal(params)
	return s
}

// checkScoreFiles refuses what a file cannot follow: it has the held-out pairs' scores on one graph.
func (l *loader) checkScoreFiles(n, setting *node, step *Step) {
	switch {
	case !step.ReadsScoreFiles():
	case setting.get(plugins.Learner) != nil:
		l.add(n.problem(plugins.Extractor,
			"a file of scores has none for a learner's training rows; remove the learner, or wrap the program with `run`"))
	case setting.get("hide") != nil:
		l.add(n.problem(plugins.Extractor, "`hide` cannot change what a file of scores was made from; remove it"))
	case step.CrossFit > 0:
		l.add(n.problem(plugins.Extractor, "`cross_fit` cannot change what a file of scores was made from; remove it"))
	}
}
