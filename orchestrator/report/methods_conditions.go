package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/orchestrator/compare"
)

// qualified gives each section's own sentences a paragraph that opens with the conditions under which they hold.
// Each dataset has its own, and other sentences with the same conditions share one.
func qualified(sections []*compare.Section, own []prose) (paragraphs []string) {
	holders := map[string][]int{}
	for i := range sections {
		for _, sentence := range own[i] {
			holders[sentence] = append(holders[sentence], i)
		}
	}
	views, qualifiers := viewsOf(sections), map[string]string{}
	for sentence, holding := range holders {
		qualifiers[sentence] = qualify(views, holding)
	}
	var datasets, conditions []string
	byOpening := map[string][]string{}
	for i, s := range sections {
		for _, sentence := range own[i] {
			opening, openings := qualifiers[sentence], &conditions
			if opening == "" {
				opening, openings = "On "+compare.Value(s.Condition[compare.ByDataset]), &datasets
			}
			if byOpening[opening] == nil {
				*openings = append(*openings, opening)
			}
			byOpening[opening] = appendNew(byOpening[opening], sentence)
		}
	}
	reach := func(opening string) int { return len(holders[byOpening[opening][0]]) }
	slices.SortStableFunc(conditions, func(a, b string) int { return cmp.Compare(reach(b), reach(a)) })
	for _, opening := range slices.Concat(datasets, first(conditions, mostQualified)) {
		paragraphs = append(paragraphs, opening+": "+strings.Join(byOpening[opening], " "))
	}
	if len(conditions) > mostQualified {
		paragraphs = append(paragraphs, "What holds only under further conditions is left out. The run record has it.")
	}
	return paragraphs
}

// view names each section by the values of some axes.
type view struct {
	axes  []string
	names []string
	// sizes counts the sections of each name.
	sizes map[string]int
}

// viewsOf has a view for each axis, the datasets first, then for each pair of axes, and last one of whole titles.
func viewsOf(sections []*compare.Section) (views []view) {
	add := func(name func(*compare.Section) string, axes ...string) {
		v := view{axes: axes, sizes: map[string]int{}}
		for i, s := range sections {
			v.names = append(v.names, name(s))
			v.sizes[v.names[i]]++
		}
		views = append(views, v)
	}
	valueOf := func(s *compare.Section, axis string) string { return compare.Value(s.Condition[axis]) }
	axes := first(appendNew([]string{compare.ByDataset}, compare.Axes(sections)...), mostNamed)
	for _, axis := range axes {
		add(func(s *compare.Section) string { return valueOf(s, axis) }, axis)
	}
	for i, a := range axes {
		for _, b := range axes[i+1:] {
			add(func(s *compare.Section) string {
				return a + " = " + valueOf(s, a) + " and " + b + " = " + valueOf(s, b)
			}, a, b)
		}
	}
	add((*compare.Section).Title)
	return views
}

// qualify names some sections by the fewest axes that tell them from all others. It is empty if their datasets do.
func qualify(views []view, sections []int) string {
	var v view
	var names []string
	for _, v = range views {
		named, seen := 0, map[string]bool{}
		names = nil
		for _, i := range sections {
			if name := v.names[i]; !seen[name] {
				seen[name] = true
				names = append(names, name)
				named += v.sizes[name]
			}
		}
		if named == len(sections) {
			break
		}
	}
	switch {
	case len(v.axes) != 1:
		return "Where " + strings.Join(abridged(names), ", or ")
	case v.axes[0] == compare.ByDataset:
		return ""
	}
	return "Where " + v.axes[0] + " = " + english.WordSeries(abridged(names), "or")
}
