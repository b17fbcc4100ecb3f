package formats

import (
	"fmt"
	"slices"
	"strings"
)

// A column of labels that is missed makes every false pair a true one, so doubts here are errors.

func errLabelsOrWeights(column int) error {
	return fmt.Errorf("column %d could hold labels or weights; set `columns: {label: %[1]d}` or {weight: %[1]d}", column+1)
}

// checkOnes refuses the first value that belies what a column of ones was taken for.
func (c *columns) checkOnes(e *Edge) error {
	if c.has(weight) && e.Weight == 0 || c.has(label) && e.Class == Unknown && isNumber(e.Cell(c.of[label])) {
		return errLabelsOrWeights(max(c.of[weight], c.of[label]))
	}
	return nil
}

// checkLabelColumn sets aside a graph's column "label" that holds no verdicts. Graph databases call the relation so.
func (f *File) checkLabelColumn(c *columns) {
	isVerdict := func(value string) bool {
		return isBoolean(value) ||
			slices.Contains([]string{"pos", "positive", "neg", "negative", "y", "n"}, strings.ToLower(value))
	}
	column := c.of[label]
	if f.states(label) || !c.has(label) || f.Purpose != Graph ||
		!f.layout().LabelValues.isZero() || slices.ContainsFunc(c.rows.column(column), isVerdict) {
		return
	}
	c.set(label, absent)
	if len(c.rows.column(column)) == 0 {
		return
	}
	if c.settled[relation] {
		f.notef("the column %s is not used; if it tells true rows from false ones, set `label_values`", c.title(column))
		return
	}
	c.set(relation, column)
	f.notef("the column %s is taken for the relation; if it tells true rows from false ones, set `label_values`",
		c.title(column))
}

// guessLabelColumn looks for labels under another name, where there is cause to expect some.
func (f *File) guessLabelColumn(c *columns) error {
	labels := f.layout().LabelValues
	expected := f.Purpose == Examples && !f.LabelByNameOnly ||
		f.Purpose <= Split && !f.OptionalLabel && (f.Purpose == Split || !labels.isZero())
	if c.settled[label] || !expected {
		return nil
	}
	candidates := slices.DeleteFunc(c.free(), func(i int) bool {
		values := c.rows.column(i)
		return isIndexName(c.name(i)) || !values.mostly(labels.knows) && !slices.ContainsFunc(values, labels.lists)
	})
	switch {
	case len(candidates) == 0 && f.Purpose == Examples && len(c.free()) > 0:
		f.notef("no column was taken for labels, and these are not used: %s", c.titles(c.free()))
	case len(candidates) == 0:
	case len(candidates) > 1 || f.Purpose == Split && labels.isZero():
		return c.Problem(c.header.Line,
			"labels could be in %s; name their column with `columns: {label: …}`, or set it to none", c.titles(candidates))
	default:
		c.set(label, candidates[0])
		f.notef("the column %s is taken for the labels", c.title(candidates[0]))
	}
	return nil
}

// checkVerdicts doubts a column of a graph's file that holds nothing but true and false, and is not taken for labels.
// In a table of unweighted pairs that has one such column, it most likely says whether they are linked.
func (f *File) checkVerdicts(c *columns) error {
	isVerdicts := func(column int) bool {
		values := c.rows.column(column)
		mayDeny := !c.Whole || slices.ContainsFunc(values, func(value string) bool { return booleanClass(value) == False })
		return values.all(isBoolean) && mayDeny && !isIndexName(c.name(column))
	}
	if f.Purpose > Split || c.settled[label] || f.OptionalLabel {
		return nil
	}
	at := c.of[relation]
	if !f.states(relation) && slices.Contains([]string{"interaction", "edge", "pred"}, c.name(at)) &&
		isVerdicts(at) {
		return c.Problem(c.header.Line, "%s could hold labels or relations; set `columns: {label: %d}` or {relation: %[2]d}",
			c.title(at), at+1)
	}
	if at := c.of[weight]; !f.states(weight) && isVerdicts(at) && c.rows.column(at).meets(values{"0", "0.0"}) {
		return c.Problem(c.header.Line, "%v", errLabelsOrWeights(at))
	}
	found := slices.DeleteFunc(c.free(), func(i int) bool {
		return !isVerdicts(i) || slices.Contains(synonyms[weight], c.name(i))
	})
	switch {
	case len(found) == 1 && !c.has(relation) && !c.has(weight):
		return c.Problem(c.header.Line,
			"%s could tell true pairs from false ones; if so, set `columns: {label: %d}`, and else {label: none}",
			c.title(found[0]), found[0]+1)
	case len(found) > 0:
		f.notef("all rows are taken as true; if one of these tells true rows from false ones, name it with `columns: "+
			"{label: …}`: %s", c.titles(found))
	}
	return nil
}
