package readers

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// Source is a spec's `dataset`. In JSON it is a map, or one text: a catalogue name or a file of edges.
type Source struct {
	Name string `json:"name,omitempty" jsonschema_description:"A dataset of the catalogue (see 'linklab data list'). The other keys adjust it."`

	Edges Inputs `json:"edges,omitzero" jsonschema_description:"The graph, to be split by the protocol: a file, or a list of files and names of the catalogue."`
	Train Inputs `json:"train,omitzero" jsonschema_description:"The training edges of a given split."`
	Valid Inputs `json:"valid,omitzero" jsonschema_description:"The validation edges of a given split."`
	Test  Inputs `json:"test,omitzero" jsonschema_description:"The test edges of a given split."`

	Inference Inputs `json:"inference,omitzero" jsonschema_description:"With given splits: the graph on which the test is scored. Its nodes may all be new."`

	TrainNegatives Inputs `json:"train_negatives,omitzero" jsonschema_description:"False pairs for training."`
	ValidNegatives Inputs `json:"valid_negatives,omitzero" jsonschema_description:"False pairs for validation."`
	TestNegatives  Inputs `json:"test_negatives,omitzero" jsonschema_description:"False pairs for the test."`

	Nodes        Inputs            `json:"nodes,omitzero" jsonschema_description:"A table of id, name and types, or MRSTY.RRF. Without it, types come from the edges."`
	Labels       Inputs            `json:"labels,omitzero" jsonschema_description:"Curated examples (head, [relation,] tail, label), or MRREL.RRF, in place of the graph's own edges."`
	External     map[string]Inputs `json:"external,omitempty" jsonschema_description:"Pairs from other sources, by name, on which the trained models are scored."`
	AllowedTypes Inputs            `json:"allowed_types,omitzero" jsonschema_description:"The type pairs that each relation may join, for negatives: SRSTR, or a table of type, relation, type."`

	Attributes   map[string]TableInputs `json:"attributes,omitempty" jsonschema_description:"What is known of nodes, by name: a table with a column of identifiers, word2vec text, or a .npy array with ids."`
	Similarities map[string]TableInputs `json:"similarities,omitempty" jsonschema_description:"How alike nodes are, by name: a square matrix, or rows of id, id and value."`

	formats.Layout

	Symmetric Symmetry          `json:"symmetric,omitzero" jsonschema_description:"The relations that have no direction, or true for all. false keeps a plain edge list directed."`
	Inverse   map[string]string `json:"inverse,omitempty" jsonschema_description:"Pairs of relations that state one fact in opposite directions."`

	Identifiers string `json:"identifiers,omitempty" jsonschema:"enum=shared,enum=per-type,enum=per-source" jsonschema_description:"Whether one identifier is one node, or each type or source has its own."`

	RelationNames datasets.Titles `json:"relation_names,omitempty" jsonschema_description:"What to call relations whose identifiers are codes, as in {CtD: treats}."`

	Relations     []string `json:"relations,omitempty" jsonschema_description:"Keep only these relations."`
	DropRelations []string `json:"drop_relations,omitempty" jsonschema_description:"Leave these relations out."`
	NodeTypes     []string `json:"node_types,omitempty" jsonschema_description:"Keep only nodes that have one of these types."`
	DropNodeTypes []string `json:"drop_node_types,omitempty" jsonschema_description:"Leave out nodes that have one of these types."`
	MinWeight     float64  `json:"min_weight,omitempty" jsonschema:"minimum=0" jsonschema_description:"Leave out lighter edges. For SemMedDB and PubTator the weight is the number of mentions."`
	DropGeneric   bool     `json:"drop_generic,omitempty" jsonschema_description:"SemMedDB: leave out predications about a generic concept (novelty 0)."`

	SplitFiles SplitFiles `json:"split_files,omitzero" jsonschema:"-"`

	// EarlierRules reopens the data of a run whose summary has no Rules: it asks nothing, and gives that run's graph.
	EarlierRules bool `json:"earlier_rules,omitempty" jsonschema:"-"`
}

// Input is a file and how to read it.
type Input = formats.Input

// Inputs are the files under one key.
type Inputs = formats.Inputs

// filesAt are files that need no settings.
func filesAt(paths ...string) (inputs Inputs) {
	for _, path := range paths {
		inputs = append(inputs, Input{File: path})
	}
	return inputs
}

// Symmetry is a list of relations, or true or false for all of them.
type Symmetry struct {
	All       *bool
	Relations []string
}

// The roles of a dataset's files. An external set's role is roleExternal and its name.
const (
	roleEdges          = "edges"
	roleTrain          = "train"
	roleValid          = "valid"
	roleTest           = "test"
	roleInference      = "inference"
	roleTrainNegatives = "train_negatives"
	roleValidNegatives = "valid_negatives"
	roleTestNegatives  = "test_negatives"
	roleNodes          = "nodes"
	roleLabels         = "labels"
	roleAllowedTypes   = "allowed_types"
	roleExternal       = "external."
	// roleFalseExternal and a name is the role of that set's file of negatives.
	roleFalseExternal = "negatives of external."
)

// edgeRoles are those whose files hold edges.
var edgeRoles = []string{roleEdges, roleTrain, roleValid, roleTest, roleInference}

// graphRoles are those whose edges are learned from.
var graphRoles = []string{roleEdges, roleTrain, roleInference}

// slot is the place of a role's files in a source.
type slot struct {
	role   string
	inputs *Inputs
}

func (s *Source) slots() []slot {
	return []slot{
		{roleEdges, &s.Edges}, {roleTrain, &s.Train}, {roleValid, &s.Valid}, {roleTest, &s.Test},
		{roleInference, &s.Inference},
		{roleTrainNegatives, &s.TrainNegatives}, {roleValidNegatives, &s.ValidNegatives},
		{roleTestNegatives, &s.TestNegatives},
		{roleNodes, &s.Nodes}, {roleLabels, &s.Labels}, {roleAllowedTypes, &s.AllowedTypes},
	}
}

// mapLists gives a copy of s in which change has replaced the files of each role, in a fixed order.
func (s Source) mapLists(change func(role string, list Inputs) Inputs) Source {
	for _, slot := range s.slots() {
		*slot.inputs = change(slot.role, slices.Clone(*slot.inputs))
	}
	s.External = maps.Clone(s.External)
	for _, name := range slices.Sorted(maps.Keys(s.External)) {
		s.External[name] = change(roleExternal+name, slices.Clone(s.External[name]))
	}
	return s
}

// mapInputs gives a copy of s in which change has replaced each file that s names, in a fixed order.
func (s Source) mapInputs(change func(role string, in Input) Input) Source {
	return s.mapLists(func(role string, list Inputs) Inputs {
		for i, in := range list {
			list[i] = change(role, in)
		}
		return list
	})
}

// Anchor makes the paths that are relative to dir or to ~ absolute. Under `edges`, a name of the catalogue stays,
// unless dir has a file of that name.
func (s Source) Anchor(dir string) Source {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	s = s.mapOtherPaths(func(path string) string { return anchor(dir, path) })
	return s.mapInputs(func(role string, in Input) Input {
		name := in.File
		in = in.MapPaths(func(path string) string { return anchor(dir, path) })
		if role != roleEdges || findEntry(name) == nil {
			return in
		}
		if info, err := os.Stat(in.File); err != nil || info.IsDir() {
			in.File = name
		}
		return in
	})
}

func anchor(dir, path string) string {
	if path == stdinPath {
		return path
	}
	return paths.Anchor(dir, path)
}

func (s Source) mapPaths(change func(string) string) Source {
	s.SplitFiles = s.SplitFiles.mapPaths(change)
	s = s.mapOtherPaths(change)
	return s.mapInputs(func(_ string, in Input) Input { return in.MapPaths(change) })
}

// RelativeTo undoes Anchor: it writes absolute paths as seen from the absolute dir, if they share a folder below the
// root.
func (s Source) RelativeTo(dir string) Source {
	return s.mapPaths(func(path string) string {
		if relative, err := filepath.Rel(dir, path); err == nil && !strings.HasSuffix(relative, path) {
			return filepath.ToSlash(relative)
		}
		return path
	})
}

// ForRelations gives the labels and external pairs that name no relation the protocol's, if it has just one.
func (s Source) ForRelations(targets []string) Source {
	return s.mapInputs(func(role string, in Input) Input {
		if len(targets) == 1 && purposeOf(role) == formats.Examples && in.Relation == "" {
			in.Relation = targets[0]
		}
		return in
	})
}
