package readers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

// The marks of labels.
const (
	markedTrue uint8 = 1 << iota
	markedFalse
)

var splitOf = map[string]datasets.Split{
	roleTrain: datasets.Train, roleValid: datasets.Valid, roleTest: datasets.Test, roleTrainNegatives: datasets.Train,
	roleValidNegatives: datasets.Valid, roleTestNegatives: datasets.Test, roleInference: datasets.Inference,
}

// builder makes one graph of all that the readers hand it.
type builder struct {
	*plan
	threads int
	notes   []string

	nodes                    *nodeSet
	relations                *intern.Table
	edges, negatives, labels edgeBuffer
	unlinked                 unlinked
	// seen has every relation of the edges, and whether the spec keeps it.
	seen map[string]bool
	// undirected has the relations that their format defines as symmetric.
	undirected map[string]bool
	counted    bool
	// externalPairs has what each file of an external set gave, before the known pairs were left out.
	externalPairs map[*input]sdk.Examples
	origins       []*origin
	// withDates and withNumbers are files whose times are of that kind.
	withDates, withNumbers *input
	// statements counts the true rows of the files of edges.
	statements int
	// guessedDocuments has the titles of columns that may name documents. statedDocuments says that some file does.
	guessedDocuments string
	statedDocuments  bool
}

func newBuilder(p *plan, threads int) *builder {
	nodes := newNodeSet()
	return &builder{
		plan: p, threads: threads, nodes: nodes, relations: intern.New(),
		edges: edgeBuffer{nodes: nodes, documents: intern.New()}, negatives: edgeBuffer{nodes: nodes},
		labels: edgeBuffer{nodes: nodes},
		seen:   map[string]bool{}, undirected: map[string]bool{}, externalPairs: map[*input]sdk.Examples{},
	}
}

func (b *builder) notef(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

// noteCount notes how many times something happened, if it did.
func (b *builder) noteCount(count int, format string, args ...any) {
	if count > 0 {
		b.notef("%s: %d", fmt.Sprintf(format, args...), count)
	}
}

// read takes in all files that add nodes or edges.
func (b *builder) read(ctx context.Context) error {
	for _, in := range b.inputs {
		if in.Role == roleNodes || in.HasNodes() && (b.Nodes == nil || len(b.Edges) > 1) {
			if err := b.readNodes(ctx, in); err != nil {
				return err
			}
		}
	}
	for _, in := range b.with(edgeRoles...) {
		if err := b.countSource(in, func() error { return b.readEdges(ctx, in) }); err != nil {
			return err
		}
	}
	if err := b.checkRelations(); err != nil {
		return err
	}
	for _, in := range b.with(roleTrainNegatives, roleValidNegatives, roleTestNegatives, roleLabels) {
		if err := b.readExamples(ctx, in); err != nil {
			return err
		}
	}
	return b.readTableNodes(ctx)
}

func (b *builder) readNodes(ctx context.Context, in *input) error {
	stays := !in.OnlyAnnotates()
	err := in.Nodes(ctx, func(n formats.Node) error {
		facts, err := b.nodes.describe(n, statement{in: in, line: n.Line, listed: true})
		if err != nil {
			return in.Problem(n.Line, "%v", err)
		}
		facts.stays = facts.stays || stays
		return nil
	})
	if in.Role == roleNodes {
		b.notes = append(b.notes, in.Notes...)
	}
	return err
}

func (b *builder) readEdges(ctx context.Context, in *input) error {
	split, unnamed := splitOf[in.Role], cmp.Or(in.Settings.Relation, formats.Link)
	last := int32(-1)
	err := b.gather(ctx, in, unnamed, b.keeps, func(e *formats.Edge, relation int32) error {
		last = relation
		if e.Class == formats.False {
			return b.negatives.add(in.File, e, relation, marked(split))
		}
		return b.addMentions(in, e, relation, split)
	})
	b.guessedDocuments = cmp.Or(b.guessedDocuments, in.GuessedDocuments)
	b.counted = b.counted || in.Counted
	for _, name := range in.Symmetric {
		b.undirected[name] = true
	}
	if err != nil {
		return err
	}
	return b.readSides(in, last)
}

// addMentions adds a true statement, once for each of its documents if it has any.
func (b *builder) addMentions(in *input, e *formats.Edge, relation int32, split datasets.Split) error {
	b.statements++
	r := marked(split)
	r.weight = e.Weight
	in.weighted = in.weighted || e.Weight != 1
	if !math.IsNaN(e.Time) {
		r.time = e.Time
		if err := b.checkTimeKind(in, e); err != nil {
			return err
		}
	}
	if len(e.Documents) == 0 {
		return b.edges.add(in.File, e, relation, r)
	}
	b.statedDocuments = b.statedDocuments || in.GuessedDocuments == ""
	for _, name := range e.Documents {
		r.document = b.edges.await(name)
		if err := b.edges.add(in.File, e, relation, r); err != nil {
			return err
		}
	}
	return nil
}

// keeps reports whether the spec keeps a relation of the edges.
func (b *builder) keeps(name string) bool {
	kept := !b.listsRelation(b.DropRelations, name) && (b.Relations == nil || b.listsRelation(b.Relations, name))
	b.seen[name] = kept
	return kept
}

func (b *builder) readExamples(ctx context.Context, in *input) error {
	unnamed := in.Settings.Relation
	if unnamed == "" && b.relations.Len() == 1 {
		unnamed = b.relations.Text(0)
	}
	if in.Role != roleLabels {
		return b.gather(ctx, in, unnamed, b.keeps, func(e *formats.Edge, relation int32) error {
			return b.negatives.add(in.File, e, relation, marked(splitOf[in.Role]))
		})
	}
	return b.gather(ctx, in, unnamed, func(string) bool { return true }, func(e *formats.Edge, relation int32) error {
		return b.labels.add(in.File, e, relation, marked(classMark(e.Class)))
	})
}

func classMark(class formats.Class) uint8 {
	if class == formats.True {
		return markedTrue
	}
	return markedFalse
}

// gather hands add each statement of a file whose relation is kept and whose label is known.
func (b *builder) gather(
	ctx context.Context, in *input, unnamed string, keeps func(string) bool, add func(*formats.Edge, int32) error,
) error {
	// numbers gives each of the file's own relations its number, or -1 if it is left out.
	own, numbers := intern.New(), []int32(nil)
	err := in.statements(ctx, func(e *formats.Edge) error {
		at := own.Add(e.Relation)
		if int(at) == len(numbers) {
			number, err := b.admit(in, e, unnamed, keeps)
			numbers = append(numbers, number)
			if err != nil {
				return err
			}
		}
		if numbers[at] < 0 {
			return nil
		}
		if err := b.describeEnds(in, e); err != nil {
			return err
		}
		return add(e, numbers[at])
	})
	b.notes = append(b.notes, in.Notes...)
	return cmp.Or(err, b.edges.flush(in.File), b.negatives.flush(in.File), b.labels.flush(in.File))
}

// admit numbers a relation that a file has for the first time, or gives -1.
func (b *builder) admit(in *input, e *formats.Edge, unnamed string, keeps func(string) bool) (int32, error) {
	name, err := in.relationOf(e, unnamed)
	name = strings.Clone(name)
	if err != nil || !keeps(name) {
		return -1, err
	}
	if err := checkText("relation", name); err != nil {
		return -1, in.Problem(e.Line, "%v", err)
	}
	if max(len(b.seen), b.relations.Len()+1) > maxRelations {
		return -1, in.Problem(e.Line, "has more relations than the limit of %d; is their column the right one?",
			maxRelations)
	}
	if e.Relation == "" && in.Purpose <= formats.Split && in.Settings.Relation == "" {
		b.undirected[name], in.lacksRelation = true, true
	}
	return b.relations.Add(name), nil
}

func (b *builder) describeEnds(in *input, e *formats.Edge) error {
	for i, end := range [...]*formats.Node{&e.Head, &e.Tail} {
		if end.Name != "" || end.Types != "" || end.Source != "" {
			if err := b.nodes.wait(); err != nil {
				return err
			}
			if _, err := b.nodes.describe(*end, statement{in: in, line: e.Line, isTail: i == 1}); err != nil {
				return in.Problem(e.Line, "%v", err)
			}
		}
	}
	return nil
}

func (b *builder) checkRelations() error {
	known := slices.Sorted(maps.Keys(b.seen))
	titled := b.RelationNames.WithTitles(known)
	err := cmp.Or(checkNames("relations", "relation", b.Relations, titled),
		checkNames("drop_relations", "relation", b.DropRelations, titled), b.checkTitles(known))
	for _, in := range b.inputs {
		err = cmp.Or(err, in.settleRelation(b.RelationNames, known))
	}
	if err != nil {
		return err
	}
	if b.edges.size == 0 {
		return b.inputs[0].Problem(0,
			"no true edge is left to read; check the file, and the spec's `relations`, `drop_relations` and `label_values`")
	}
	return nil
}

// checkNames refuses the first name under a key of the dataset that is not known.
func checkNames(key, what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return problem.AtKey("dataset."+key, "%s", problem.Unknown(what, name, known))
		}
	}
	return nil
}
