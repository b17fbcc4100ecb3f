package readers

import (
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
)

// listsRelation reports whether a list of the spec has a relation, by its name or by its title.
func (s *Source) listsRelation(list []string, name string) bool {
	title := s.RelationNames[name]
	return slices.ContainsFunc(list, func(text string) bool {
		return text == name || title != "" && strings.EqualFold(text, title)
	})
}

// settleRelation turns a file's `relation` from a title into the name of the one of some relations that has it.
func (in *input) settleRelation(titles datasets.Titles, names []string) error {
	isKnown := func(name string) bool { return slices.Contains(names, name) }
	if !slices.ContainsFunc(titles.Bearers(in.Settings.Relation), isKnown) || in.Settings.Relation == "" {
		return nil
	}
	name, err := titles.Resolve(in.Settings.Relation, names)
	if err != nil {
		return in.Problem(0, "relation: %v", err)
	}
	in.Settings.Relation = name
	return nil
}

// settleRelations settles the `relation` of the files of edges, before the graph's relations are known.
func (p *plan) settleRelations() error {
	for _, in := range p.with(edgeRoles...) {
		if err := in.settleRelation(p.RelationNames, slices.Collect(maps.Keys(p.RelationNames))); err != nil {
			return err
		}
	}
	return nil
}

// checkTitles refuses a title for a relation that no file has, unless the catalogue gives it.
func (b *builder) checkTitles(known []string) error {
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(b.RelationNames)), func(name string) bool {
		return slices.ContainsFunc(b.entries, func(e *entry) bool { return e.source.RelationNames[name] != "" })
	})
	for _, name := range known {
		if bearers := b.RelationNames.Bearers(name); len(bearers) > 0 && !slices.Contains(bearers, name) {
			b.notef("the relation %q stays apart from %s, which is called so too; a file's `rename` makes them one",
				name, listed(bearers))
		}
	}
	return checkNames("relation_names", "relation", own, known)
}
