package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Limits on a sweep, over all methods.
const (
	maxStudies  = 10_000
	maxSettings = 100_000
)

const defaultSeed = 1

// studies expands the methods' sweeps, and adds the baseline.
func (l *loader) studies(methods []*method) []Study {
	conditions, candidates := make([][]factor, len(methods)), make([][]factor, len(methods))
	var studyCount, settingCount float64
	for i, m := range methods {
		conditions[i], candidates[i] = l.divide(m)
		studyCount += product(conditions[i]).Size()
		settingCount += product(conditions[i]).Size() * product(candidates[i]).Size()
		if studyCount > maxStudies || settingCount > maxSettings {
			at := cmp.Or(m.written.get("sweep"), m.setting.get("sweep"), m.written)
			l.add(at.problem("sweep",
				"makes %.6g settings in %.6g results; the limits are %d and %d. "+
					"Shorten its lists, or draw from them with `random`",
				settingCount, studyCount, maxSettings, maxStudies))
			return nil
		}
	}
	var studies []Study
	taken := map[string]*method{}
	for i, m := range methods {
		for point := range combinations(conditions[i]) {
			study := l.study(m, point, candidates[i])
			id := study.Method + "\x00" + string(mustMarshal(study.Condition))
			if other := taken[id]; other != nil && other != m && study.Method != "" {
				l.add(m.written.problem("methods",
					"two methods are called %q (the other %s); give one a `name`",
					study.Method, other.written.seenFrom(m.written.place)))
			}
			taken[id] = m
			studies = append(studies, study)
			l.checkBaselineName(m, study)
		}
	}
	l.checkSearches(methods)
	if len(l.found) > 0 || l.failure != nil {
		return nil
	}
	addSelected(studies)
	return append(studies, l.baselines(studies, methods[0].written.place)...)
}

// divide tells the axes that are reported apart from those that are chosen on validation data.
func (l *loader) divide(m *method) (conditions, candidates []factor) {
	var apart, chosen []*axis
	for _, a := range m.axes {
		switch {
		case a.strategy == search.TPE:
		case a.isProtocol() || !m.selects():
			apart = append(apart, a)
		case !a.idle:
			chosen = append(chosen, a)
		}
	}
	l.checkBesideSearch(m, chosen)
	seed := m.setting.intOf("seed", defaultSeed)
	return l.factors(apart, seed), l.factors(chosen, seed)
}

func (l *loader) study(m *method, point []assignment, candidates []factor) Study {
	setting, condition := l.apply(m.setting, point)
	study := Study{Condition: condition, Protocol: l.protocol(setting)}
	study.Dataset = l.dataset(setting).ForRelations(study.Protocol.Relations).
		ForSplit(study.Protocol.Split.TestNodes, study.Protocol.Split.Groups, study.Protocol.Relations)
	l.part(setting, "seed")
	study.Seed = setting.intOf("seed", defaultSeed)
	study.Select = l.metric(m, study.Protocol)
	if study.Search, study.Candidates = l.search(m, setting, study.Protocol.Task); study.Search != nil {
		m.searches = true
	} else {
		for point := range combinations(candidates) {
			candidate, _ := l.candidateAt(m, setting, point, study.Protocol.Task)
			study.Candidates = append(study.Candidates, candidate)
		}
		study.Ranges = l.ranges(m)
	}
	study.Hide = textsOf(setting.get("hide"))
	study.Method = cmp.Or(m.name, nameWithout(defaultName(study.Candidates), study.Hide))
	return study
}

// candidateAt makes a point's assignments, and gives the candidate with its setting.
func (l *loader) candidateAt(m *method, setting *node, point []assignment, task protocol.Task) (Candidate, *node) {
	setting, params := l.apply(setting, point)
	candidate := l.candidate(m, setting, task)
	candidate.Params, candidate.origin = params, origin{m, setting, task}
	candidate.Blending = l.blending(m, setting, candidate, task)
	return candidate, setting
}

// part checks one key of a setting, which an axis may have changed. It is nil without a usable value.
func (l *loader) part(setting *node, key string) any {
	n := setting.get(key)
	if !n.sound() {
		return nil
	}
	if value := l.check(n, grammar().Properties[key], key, "key"); !n.faulty {
		return value
	}
	return nil
}

// decodePart decodes one key of a setting over its defaults, and has the result check itself.
func (l *loader) decodePart(setting *node, key string, into interface{ Validate() error }) {
	value := l.part(setting, key)
	if value == nil {
		return
	}
	if err := json.Unmarshal(mustMarshal(value), into); err != nil && len(l.found) == 0 {
		l.add(setting.get(key).problem(key, "a value is out of range: %v", err))
	}
	// A value that was left out for its own mistake would be missed here.
	for _, err := range unjoin(into.Validate()) {
		p, ok := errors.AsType[*problem.Problem](err)
		if !ok || !setting.closest(strings.Split(p.Key, ".")).holdsFault() {
			l.add(locate(err, "", func(path []string) place { return setting.closest(path).place }))
		}
	}
}

func (l *loader) dataset(setting *node) readers.Source {
	if setting.get("dataset") == nil && setting.get("datasets") == nil {
		l.add(place{file: setting.file}.problem("",
			"the spec has no `dataset`; give it a file of edges or a name from `linklab data list`"))
	}
	var source readers.Source
	l.decodePart(setting, "dataset", &source)
	source, err := source.Anchor(l.dir).WithStdin()
	if err != nil {
		l.add(setting.get("dataset").problem("dataset", "%v", err))
	}
	return source
}

func (l *loader) protocol(setting *node) protocol.Config {
	config := protocol.Default()
	l.decodePart(setting, "protocol", &config)
	config.Split = config.Split.MapPaths(func(path string) string { return paths.Anchor(l.dir, path) })
	return config
}
