package formats

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// checkOnes refuses the first value that belies what a column of ones was taken for.
func (c *columns) checkOnes(e *Edge) error {
	if c.has(weight) && isFalse(e.Cell(c.of[weight])) || e.Class == Unknown && isNumber(e.Cell(c.of[label])) {
		return c.askLabelsOrWeights(e.Line, max(c.of[weight], c.of[label]))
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
	use := "is not used"
	if !c.settled[relation] {
		c.set(relation, column)
		use = "is taken for the relation"
	}
	f.advisef(listingLabels(advice.If("it has verdicts")), "the column %s %s", c.title(column), use)
}

// guessOutcome takes a column "Y" of true and false for the labels, as the Therapeutics Data Commons call them.
func (f *File) guessOutcome(c *columns) {
	for _, column := range c.free() {
		values := c.rows.column(column)
		if c.name(column) == "y" && !c.settled[label] && !f.OptionalLabel && values.all(isBoolean) && values.distinct() > 1 {
			c.set(label, column)
		}
	}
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
		return c.Ask(c.header.Line, "labels could be in "+c.titles(candidates),
			advice.If("one of them holds the labels").Set("columns.label", advice.Open("COLUMN")), allTrue())
	default:
		c.set(label, candidates[0])
		f.notef("the column %s is taken for the labels", c.title(candidates[0]))
	}
	return nil
}
