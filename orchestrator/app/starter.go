package app

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

//go:embed starter.yaml.tmpl
var starterTemplate string

// quickPositives is the most positives with which a first run stays short.
const quickPositives = 20_000

// starter is what `init` proposes for a dataset.
type starter struct {
	Name    string
	Profile datasets.Profile
	// Dataset is the spec's `dataset` in YAML, line by line.
	Dataset []string
	// Others are some relations that are not predicted.
	Others   []string
	Protocol protocol.Config
	// Sampled says that the graph is so large that only some of its edges become rows.
	Sampled bool
	// Tables names the attributes and the similarities. Kernels says that the graph suits the methods that hold a
	// likeness for each two nodes of a side.
	Tables  []string
	Kernels bool
	// Vectors says that some table has attributes, which trees use better than a linear learner does.
	Vectors bool
	// Obstacle says why no fold can be made, if that is so.
	Obstacle string
}

func newStarter(name string, source readers.Source, d *datasets.Dataset) *starter {
	s := &starter{Name: name, Profile: d.Profile(), Protocol: protocol.Default()}
	written, _ := yaml.Marshal(source.Keys()) // plain data
	s.Dataset = strings.Split(strings.TrimSpace(string(written)), "\n")
	if d.Splits == nil && d.Labels.Len() == 0 {
		positives := s.chooseTarget()
		s.Sampled = positives > quickPositives
		if s.Sampled {
			s.Protocol.Split.Test, s.Protocol.Split.Valid = quickPositives/5, quickPositives/10
			s.Protocol.Examples = quickPositives / 4
		}
	}
	for _, table := range d.Tables {
		s.Tables = append(s.Tables, table.Name)
		s.Vectors = s.Vectors || table.Kind == "attributes"
	}
	s.Kernels = s.Tables != nil && suitsKernels(d, s.Protocol.Targets(d.Schema))
	if err := s.tryFold(d); err != nil {
		// A graph as sparse as a tree cannot spare an edge unless some node loses its last.
		s.Protocol.Split.Cover = false
		if s.tryFold(d) != nil {
			s.Protocol.Split.Cover = true
			s.Obstacle = err.Error()
		}
	}
	return s
}

// chooseTarget picks the relation that users most likely want predicted, or leaves all in a small
// graph that has no such relation. It gives the number of positives.
func (s *starter) chooseTarget() int {
	const fewest, mostListed = 50, 12
	relations := slices.Clone(s.Profile.ByRelation)
	slices.SortStableFunc(relations, func(a, b datasets.RelationProfile) int { return cmp.Compare(b.Edges, a.Edges) })
	treats := regexp.MustCompile(`(?i)^CtD$|(^|[:/#]|^may_)(treats?|indication)(:|$)`)
	at := slices.IndexFunc(relations, func(r datasets.RelationProfile) bool {
		return r.Edges >= fewest && treats.MatchString(r.Name)
	})
	if len(relations) == 1 || at < 0 && s.Profile.Edges <= quickPositives {
		return s.Profile.Edges
	}
	target := relations[max(at, 0)]
	s.Protocol.Relations = []string{target.Name}
	for _, r := range relations[:min(len(relations), mostListed)] {
		if r.Name != target.Name {
			s.Others = append(s.Others, r.Name)
		}
	}
	return target.Edges
}

// suitsKernels reports whether the matrices of some relations are so small that a first run with them stays short.
func suitsKernels(d *datasets.Dataset, targets []int32) bool {
	const mostNodes = 5000
	nodes := 0
	for _, relation := range targets {
		heads, tails := d.Sides(relation)
		nodes += len(heads) + len(tails)
	}
	return nodes <= mostNodes
}

func (s *starter) tryFold(d *datasets.Dataset) error {
	config, err := s.Protocol.Resolve(d)
	if err == nil {
		_, err = protocol.Make(d, config, protocol.Request{Seed: 1, Learner: true})
	}
	return err
}

func (s *starter) render() (string, error) {
	t, err := template.New("").Funcs(template.FuncMap{
		"quote":   strconv.QuoteToGraphic, // Go's escapes are YAML's too
		"comment": text.Line,
		"join":    func(names []string) string { return strings.Join(names, ", ") },
		"count":   text.Count,
	}).Parse(starterTemplate)
	if err != nil {
		return "", err
	}
	var content strings.Builder
	err = t.Execute(&content, s)
	return content.String(), err
}
