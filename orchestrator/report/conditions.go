package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/compare"
)

// conditions draws the headline metrics along each axis, with the other axes held fixed.
func (b *builder) conditions() chapter {
	c := chapter{
		ID: "conditions", Title: "Conditions",
		Lead: "Test metrics with 95% intervals, as one setting varies and the others stay.",
	}
	// Datasets have no order, and may differ in their metrics.
	axes := slices.DeleteFunc(compare.Axes(b.sections), func(axis string) bool { return axis == compare.ByDataset })
	for _, axis := range first(axes, mostConditions) {
		part, sweeps := block{Title: axis}, along(b.sections, axis)
		drawn := first(sweeps, max(1, mostConditions/len(axes)))
		for _, sections := range drawn {
			names := sections[0].Tested()
			if len(sweeps) > 1 {
				names = first(names, 3)
			}
			for _, metric := range names {
				part.Figures = append(part.Figures, b.conditionChart(sections, axis, metric).figures()...)
			}
		}
		if len(drawn) < len(sweeps) {
			part.Notes = []string{
				fmt.Sprintf("The first %d of %d settings of the other axes are drawn.", len(drawn), len(sweeps)),
			}
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

// along groups the sections that differ in one axis alone. Those of different runs may differ in more.
func along(sections []*compare.Section, axis string) [][]*compare.Section {
	var groups [][]*compare.Section
	position := map[string]int{}
	for _, s := range sections {
		if _, ok := s.Condition[axis]; !ok {
			continue
		}
		rest := s.Origin.Run + " " + others(s, axis)
		if _, ok := position[rest]; !ok {
			position[rest] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[rest]] = append(groups[position[rest]], s)
	}
	return slices.DeleteFunc(groups, func(group []*compare.Section) bool { return len(group) < 2 })
}

func others(s *compare.Section, axis string) string {
	rest := maps.Clone(s.Condition)
	delete(rest, axis)
	return compare.ShortSetting(rest)
}

func (b *builder) conditionChart(sections []*compare.Section, axis, metric string) chart {
	const mostMarked = 30
	c := chart{title: nameOf(metric), x: axis, y: nameOf(metric), marked: len(sections) <= mostMarked}
	if rest := others(sections[0], axis); rest != "" {
		c.title += " at " + rest
	}
	sections = slices.Clone(sections)
	slices.SortStableFunc(sections, func(a, b *compare.Section) int {
		return byNumber(a.Condition[axis], b.Condition[axis])
	})
	for _, s := range sections {
		c.categories = append(c.categories, compare.Value(s.Condition[axis]))
	}
	for _, method := range methodsOf(sections) {
		line := b.seriesOf(method)
		for x, s := range sections {
			if i := slices.IndexFunc(s.Entries, func(e *compare.Entry) bool { return e.Label == method.Label }); i >= 0 {
				line.addEstimate(float64(x), s.Entries[i].Metrics.Get(metric))
			}
		}
		if !c.marked {
			line.whiskers = nil
		}
		c.series = append(c.series, line)
	}
	level := chance
	for x, s := range sections {
		level.add(float64(x), float64(chanceOf(s, metric)))
	}
	c.series = append(c.series, level)
	return c
}

// methodsOf has one entry for each method that a chart over some sections has room for.
func methodsOf(sections []*compare.Section) []*compare.Entry {
	var methods []*compare.Entry
	for _, s := range sections {
		for _, e := range shown(s) {
			listed := slices.ContainsFunc(methods, func(m *compare.Entry) bool { return m.Label == e.Label })
			if len(methods) < mostSeries && !listed {
				methods = append(methods, e)
			}
		}
	}
	return methods
}
