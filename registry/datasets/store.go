package datasets

import (
	"errors"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// manifest is what data/ holds beside its arrays. It names the optional ones, so that a lost one is missed.
type manifest struct {
	Inverse        []int32 `json:"inverse"`
	Mirrored       []bool  `json:"mirrored"`
	InferredTypes  bool    `json:"inferred_types"`
	MixedOrder     []int32 `json:"mixed_order,omitempty"`
	WithStrays     []int32 `json:"with_strays,omitempty"`
	StatedJoins    []int32 `json:"stated_joins"`
	Weights        bool    `json:"weights"`
	Times          bool    `json:"times"`
	Splits         bool    `json:"splits"`
	NegativeSplits bool    `json:"negative_splits"`
	Dated          bool    `json:"dated,omitempty"`
	TestNodes      bool    `json:"test_nodes,omitempty"`
	Groups         bool    `json:"groups,omitempty"`
	Added          bool    `json:"added,omitempty"`

	Mentions *mentionsManifest `json:"mentions,omitempty"`
	Sources  *Sources          `json:"sources,omitempty"`
}

// mentionsManifest describes the mentions. They have times and splits if the edges do.
type mentionsManifest struct {
	Weights   bool    `json:"weights"`
	Documents int     `json:"documents"`
	Sum       bool    `json:"sum"`
	MinWeight float32 `json:"min_weight"`
}

type externalCounts struct {
	Name      string `json:"name"`
	Known     int    `json:"known"`
	Unmatched int    `json:"unmatched"`
}

// Write stores the dataset under dir: schema/ and data/ are what folds depend on,
// and external/ and summary.json what they do not.
func (d *Dataset) Write(dir string) error {
	root := npy.Create(dir)
	schema, data := npy.Create(root.File("schema")), npy.Create(root.File("data"))
	external := npy.Create(root.File("external"))
	root.WriteJSON("summary", d.Summary)
	d.Schema.Write(schema)

	data.WriteJSON("manifest", manifest{
		Inverse: d.Inverse, Mirrored: d.Mirrored, InferredTypes: d.InferredTypes, StatedJoins: d.StatedJoins,
		MixedOrder: d.MixedOrder, WithStrays: d.WithStrays, Dated: d.Dated,
		Weights: d.Weights != nil, Times: d.Times != nil, Splits: d.Splits != nil, NegativeSplits: d.NegativeSplits != nil,
		TestNodes: d.TestNodes != nil, Groups: d.Groups != nil, Added: d.Added != nil,
		Mentions: writeMentions(data, d.Mentions), Sources: d.Sources,
	})
	d.WriteEdges(data)
	if d.Sources != nil {
		npy.Write(data, "source_set", d.Sources.SetOf)
	}
	writeOptional(data, "split", d.Splits)
	d.Negatives.Write(data, "negatives.")
	writeOptional(data, "negatives.split", d.NegativeSplits)
	writeOptional(data, "test_nodes", d.TestNodes)
	writeOptional(data, "groups", d.Groups)
	writeOptional(data, "added", d.Added)
	writeExamples(data, "labels.", d.Labels)

	counts := []externalCounts{}
	for i, set := range d.External {
		counts = append(counts, externalCounts{set.Name, set.Known, set.Unmatched})
		writeExamples(external, fmt.Sprint(i, "."), set.Examples)
		set.Candidates.Write(external, fmt.Sprint(i, ".candidates."))
	}
	external.WriteJSON("sets", counts)
	return errors.Join(root.Err(), schema.Err(), data.Err(), external.Err())
}

// Open maps what [Dataset.Write] stored. The arrays are read-only, and stay mapped until the process ends.
func Open(dir string) (*Dataset, error) {
	root := npy.At(dir)
	schema, data, external := npy.At(root.File("schema")), npy.At(root.File("data")), npy.At(root.File("external"))
	var m manifest
	data.ReadJSON("manifest", &m)
	d := &Dataset{
		Graph: &graph.Graph{
			Schema: graph.ReadSchema(schema), Edges: graph.ReadTriples(data, ""),
			Weights: readOptional[float32](data, "weight", m.Weights),
			Times:   readOptional[float64](data, "time", m.Times),
		},
		Inverse: m.Inverse, Mirrored: m.Mirrored, InferredTypes: m.InferredTypes, StatedJoins: m.StatedJoins,
		MixedOrder: m.MixedOrder, WithStrays: m.WithStrays, Dated: m.Dated,
		Splits:         readOptional[Split](data, "split", m.Splits),
		Negatives:      graph.ReadTriples(data, "negatives."),
		NegativeSplits: readOptional[Split](data, "negatives.split", m.NegativeSplits),
		TestNodes:      readOptional[int32](data, "test_nodes", m.TestNodes),
		Groups:         readOptional[int32](data, "groups", m.Groups),
		Added:          readOptional[int32](data, "added", m.Added),
		Labels:         readExamples(data, "labels."), Mentions: readMentions(data, m),
	}
	if m.Sources != nil {
		d.Sources = m.Sources
		d.Sources.SetOf = npy.Read[int32](data, "source_set")
	}
	root.ReadJSON("summary", &d.Summary)

	var counts []externalCounts
	external.ReadJSON("sets", &counts)
	for i, set := range counts {
		d.External = append(d.External, External{
			Name: set.Name, Known: set.Known, Unmatched: set.Unmatched,
			Examples:   readExamples(external, fmt.Sprint(i, ".")),
			Candidates: graph.ReadTriples(external, fmt.Sprint(i, ".candidates.")),
		})
	}
	if errors.Join(root.Err(), schema.Err(), data.Err(), external.Err()) != nil {
		return nil, errors.Join(root.Close(), schema.Close(), data.Close(), external.Close())
	}
	bulk.ReleaseMemory(d.Edges.Len()) // what built the dataset, if this process did
	return d, nil
}

func writeOptional[T npy.Element](d *npy.Dir, name string, values []T) {
	if values != nil {
		npy.Write(d, name, values)
	}
}

func readOptional[T npy.Element](d *npy.Dir, name string, present bool) []T {
	if !present {
		return nil
	}
	return npy.Read[T](d, name)
}

func writeMentions(d *npy.Dir, m *Mentions) *mentionsManifest {
	if m == nil {
		return nil
	}
	npy.Write(d, "mentions.start", m.Start)
	writeOptional(d, "mentions.weight", m.Weight)
	writeOptional(d, "mentions.time", m.Time)
	writeOptional(d, "mentions.document", m.Document)
	writeOptional(d, "mentions.split", m.Split)
	return &mentionsManifest{m.Weight != nil, m.Documents, m.Sum, m.MinWeight}
}

func readMentions(d *npy.Dir, m manifest) *Mentions {
	if m.Mentions == nil {
		return nil
	}
	return &Mentions{
		Start:     npy.Read[int64](d, "mentions.start"),
		Weight:    readOptional[float32](d, "mentions.weight", m.Mentions.Weights),
		Time:      readOptional[float64](d, "mentions.time", m.Times),
		Document:  readOptional[int32](d, "mentions.document", m.Mentions.Documents > 0),
		Split:     readOptional[Split](d, "mentions.split", m.Splits),
		Documents: m.Mentions.Documents,
		Sum:       m.Mentions.Sum,
		MinWeight: m.Mentions.MinWeight,
	}
}

func writeExamples(d *npy.Dir, prefix string, examples graph.Examples) {
	examples.Write(d, prefix)
	npy.Write(d, prefix+"label", examples.Labels)
}

func readExamples(d *npy.Dir, prefix string) graph.Examples {
	return graph.Examples{Triples: graph.ReadTriples(d, prefix), Labels: npy.Read[uint8](d, prefix+"label")}
}
