package datasets

import (
	"math/bits"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/radix"
)

// Profile is what a user should know of a dataset before trusting a result on it.
type Profile struct {
	Summary
	Weighted  bool `json:"weighted"`
	Timed     bool `json:"timed"`
	SelfLoops int  `json:"self_loops"`
	// Isolated counts the nodes without an edge to another.
	Isolated   int               `json:"isolated"`
	Degrees    Degrees           `json:"degrees"`
	ByType     []TypeProfile     `json:"by_type"`
	ByRelation []RelationProfile `json:"by_relation"`
	Splits     []SplitProfile    `json:"splits,omitempty"`
	Examples   []ExampleProfile  `json:"examples,omitempty"`
	Tables     []TableSummary    `json:"tables,omitempty"`
}

// Degrees describe how many edges some nodes have, self-loops aside.
type Degrees struct {
	Min    int     `json:"min"`
	Median int     `json:"median"`
	Mean   float64 `json:"mean"`
	Max    int     `json:"max"`
}

// TypeProfile describes the nodes of a type.
type TypeProfile struct {
	Name     string  `json:"name"`
	Nodes    int     `json:"nodes"`
	Isolated int     `json:"isolated"`
	Degrees  Degrees `json:"degrees"`
}

// RelationProfile describes the edges of a relation.
type RelationProfile struct {
	Name      string      `json:"name"`
	Edges     int         `json:"edges"`
	Joins     [][2]string `json:"joins"`
	Symmetric bool        `json:"symmetric"`
	Inverse   string      `json:"inverse,omitempty"`
	// Category is 1-1, 1-N, N-1 or N-N, as the metrics define them. [Dataset.Profile] leaves it empty.
	Category string `json:"category"`
}

// SplitProfile describes a given split, and what it shares with the splits before it.
type SplitProfile struct {
	Name      string `json:"name"`
	Edges     int    `json:"edges"`
	Negatives int    `json:"negatives"`
	// Repeated counts the edges that an earlier split has too, and Mirrored those whose mirror or twin it has.
	Repeated int `json:"repeated"`
	Mirrored int `json:"mirrored"`
	// Unseen counts the edges with a node that has no training edge.
	Unseen int `json:"unseen"`
}

// ExampleProfile counts the labels, an external set, or the false pairs among the edges.
type ExampleProfile struct {
	Name      string `json:"name"`
	Positives int    `json:"positives"`
	Negatives int    `json:"negatives"`
}

// Profile counts what the dataset holds.
func (d *Dataset) Profile() Profile {
	p := Profile{
		Summary: d.Summary, Tables: d.Tables, Weighted: d.Weights != nil, Timed: d.Times != nil, Splits: d.splitProfiles(),
		Examples: d.exampleProfiles(),
	}
	degrees := make([]int32, d.NumNodes())
	for i, head := range d.Edges.Head {
		if tail := d.Edges.Tail[i]; head == tail {
			p.SelfLoops++
		} else {
			degrees[head]++
			degrees[tail]++
		}
	}
	byType := make([][]int32, len(d.Types))
	for node, degree := range degrees {
		for _, t := range d.TypesOf(int32(node)) {
			byType[t] = append(byType[t], degree)
		}
	}
	for t, name := range d.Types {
		p.ByType = append(p.ByType, TypeProfile{name, len(byType[t]), bulk.Count(byType[t], 0), degreesOf(byType[t])})
	}
	p.Isolated, p.Degrees = bulk.Count(degrees, 0), degreesOf(degrees)
	for r := range d.Relations {
		p.ByRelation = append(p.ByRelation, d.relationProfile(int32(r)))
	}
	return p
}

func degreesOf(degrees []int32) Degrees {
	keys, sum := make([]uint64, len(degrees)), 0
	for i, degree := range degrees {
		keys[i], sum = uint64(degree), sum+int(degree)
	}
	new(radix.Sorter).Sort(keys, nil)
	n := len(keys)
	return Degrees{int(keys[0]), int(keys[n/2]), float64(sum) / float64(n), int(keys[n-1])}
}

func (d *Dataset) relationProfile(r int32) RelationProfile {
	relation := d.Relations[r]
	from, to := d.Edges.Span(r)
	p := RelationProfile{Name: relation.Name, Edges: to - from, Symmetric: relation.Symmetric || d.Mirrored[r]}
	if d.Inverse[r] >= 0 {
		p.Inverse = d.Relations[d.Inverse[r]].Name
	}
	for _, join := range relation.Joins {
		if !relation.Symmetric || join[0] <= join[1] {
			p.Joins = append(p.Joins, [2]string{d.Types[join[0]], d.Types[join[1]]})
		}
	}
	return p
}

func (d *Dataset) splitProfiles() []SplitProfile {
	if d.Splits == nil {
		return nil
	}
	profiles := []SplitProfile{{Name: "train"}, {Name: "valid"}, {Name: "test"}, {Name: "inference"}}
	// scoredOn is the graph of each split, and earlier the splits from which it can leak.
	scoredOn, earlier := [...]Split{Train, Train, Train, Inference}, [...]Split{0, Train, Train | Valid, 0}
	splitsOf := make([]Split, d.NumNodes())
	for i, splits := range d.Splits {
		splitsOf[d.Edges.Head[i]] |= splits
		splitsOf[d.Edges.Tail[i]] |= splits
	}
	if d.HasInference() {
		scoredOn[2], earlier[2] = Inference, Train|Valid|Inference
	} else {
		profiles = profiles[:3]
	}
	for i, splits := range d.Splits {
		t := d.Edges.At(i)
		for left := splits; left != 0; left &= left - 1 {
			number := bits.TrailingZeros8(left)
			p, earlier := &profiles[number], earlier[number]
			p.Edges++
			if splits&earlier != 0 {
				p.Repeated++
			} else if earlier != 0 && d.twinSplits(t)&earlier != 0 {
				p.Mirrored++
			}
			if splitsOf[t.Head]&splitsOf[t.Tail]&scoredOn[number] == 0 {
				p.Unseen++
			}
		}
	}
	for _, splits := range d.NegativeSplits {
		for ; splits != 0; splits &= splits - 1 {
			profiles[bits.TrailingZeros8(splits)].Negatives++
		}
	}
	return profiles
}

// twinSplits gives the splits that restate an edge.
func (d *Dataset) twinSplits(t graph.Triple) (splits Split) {
	for _, twin := range d.twins(t) {
		if i, found := d.Edges.Search(twin); found {
			splits |= d.Splits[i]
		}
	}
	return splits
}

func (d *Dataset) exampleProfiles() (profiles []ExampleProfile) {
	if d.Negatives.Len() > 0 && d.NegativeSplits == nil {
		profiles = append(profiles, ExampleProfile{"edges", d.Edges.Len(), d.Negatives.Len()})
	}
	if d.Labels.Len() > 0 {
		profiles = append(profiles, ExampleProfile{"labels", bulk.Count(d.Labels.Labels, 1), bulk.Count(d.Labels.Labels, 0)})
	}
	for _, set := range d.External {
		profiles = append(profiles, ExampleProfile{
			"external." + set.Name, bulk.Count(set.Labels, 1), bulk.Count(set.Labels, 0) + set.Candidates.Len(),
		})
	}
	return profiles
}
