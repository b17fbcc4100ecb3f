package formats

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// A column of labels that is missed makes every false pair a true one.

var (
	// denial matches the values that say that a row does not hold.
	denial = regexp.MustCompile(`(?i)^(not|no|not[ _|-].*|no[ _-]?(known|reported)?[ _-]?` + linking +
		`|(non|un)[ _-]?` + linking + `|neg|negative|negated|false|inactive|absent|failed|refuted|rejected|decoy)$`)
	// undecided matches the values that neither affirm nor deny.
	undecided = regexp.MustCompile(`(?i)^(ambiguous|unknown|uncertain|unclear|inconclusive|unspecified|undetermined|` +
		`disputed|not[ _-](determined|provided|specified|available|applicable|given|stated|recorded|known))$`)
	// setback matches the values that deny a row, unless they are about one of its nodes.
	setback = regexp.MustCompile(`(?i)^(terminated|withdrawn|suspended|retracted|obsolete|deprecated)$`)
	// The plain names of columns of true and false whose true denies, that give a verdict, and that only describe.
	negatingName = regexp.MustCompile(`^(is)?(not|neg|negated|negation|negative|false|decoy|refuted)$`)
	verdictName  = regexp.MustCompile(`^(is|has)?(y|true|truth|gold|positive|correct|valid|outcome|active|activity|` +
		`exists|linked|link|edge|interacts?|interaction|associated|association|binds?|binder|.*label)$`)
	describingName = regexp.MustCompile(`direct|stimulat|inhibit|acting|^(num|nof)|(id|index|count)$|` +
		`^(is)?(sign|curated|reviewed|manual|novel|novelty|` +
		`unbiased|symmetric|selfloop|inferred|canonical|primary|train|test|fold|split)$`)
)

const linking = `(associat|interact|bind|link|relat|effect|activ|edge|evidence|support).*`

// mayDeny lists the columns that would be labels if their values were verdicts.
func (f *File) mayDeny(c *columns) []int {
	ownedByLabels := f.OptionalLabel && f.Purpose <= Split && f.Shared.Columns.Label != (Column{})
	if c.has(label) || f.states(label) || ownedByLabels || f.Purpose > Examples {
		return nil
	}
	list := slices.DeleteFunc(c.free(), func(i int) bool {
		return c.headed() && isIndexName(c.name(i)) || f.filtersBy(c, i)
	})
	if c.has(negated) && !c.has(relation) {
		list = append(list, c.of[negated])
	}
	if !f.states(relation) && slices.Contains([]string{"interaction", "edge", "pred"}, c.name(c.of[relation])) {
		list = append(list, c.of[relation])
	}
	if c.headed() && !f.states(weight) && c.rows.column(c.of[weight]).all(isBoolean) {
		list = append(list, c.of[weight])
	}
	return list
}

// AskDenials doubts a column that could tell true rows from false ones, and that was not read as labels.
func (f *File) AskDenials(GraphStats) error {
	if f.survey == nil {
		return nil
	}
	c := f.columns
	var flags, ofNodes []int
	for _, t := range f.survey.tallies {
		filled := slices.DeleteFunc(slices.Clone(t.values), isNoValue)
		name := c.name(t.column)
		describes := describingName.MatchString(name) && !verdictName.MatchString(name)
		switch {
		case t.onlyDenials:
			if len(t.values) > 0 {
				return f.askToLeaveOut(t)
			}
		case t.many:
		case !filled.all(isBoolean):
			switch {
			case t.column == c.of[relation] || describes || !slices.ContainsFunc(filled, mayBeDenial):
			case slices.ContainsFunc(filled, isDenial) || !c.describesNodes(t.column):
				return f.askLabels(t.column, t.labelValues(mayBeDenial))
			default:
				ofNodes = append(ofNodes, t.column)
			}
		case negatingName.MatchString(name):
			if slices.ContainsFunc(filled, isTrue) {
				return f.askLabels(t.column, t.labelValues(isTrue))
			}
		case !slices.ContainsFunc(filled, isFalse) || describes:
		case t.column == c.of[relation] || t.column == c.of[weight] || verdictName.MatchString(name):
			return f.askLabels(t.column, LabelValues{})
		case slices.Contains(synonyms[weight], name):
		case slices.ContainsFunc(filled, isTrue) || !c.has(relation) && !c.has(weight):
			flags = append(flags, t.column)
		}
	}
	return f.askFlags(flags, ofNodes)
}

// askFlags doubts some columns of true and false. One alone is doubted even if it follows an end, as decoys do.
func (f *File) askFlags(flags, ofNodes []int) error {
	c := f.columns
	var ofRows []int
	for _, column := range flags {
		if len(flags) > 1 && c.describesNodes(column) {
			ofNodes = append(ofNodes, column)
		} else {
			ofRows = append(ofRows, column)
		}
	}
	oneOfThem := advice.If("one of them tells true rows from false ones").Set("columns.label", advice.Open("COLUMN"))
	switch {
	case len(ofRows) == 1:
		return f.askLabels(ofRows[0], LabelValues{})
	case len(ofRows) > 1:
		message := fmt.Sprintf("all rows would be taken as true, but %s hold true and false", c.titles(ofRows))
		return f.Ask(c.header.Line, message, oneOfThem, allTrue())
	case len(ofNodes) > 0:
		f.notef("all rows are taken as true, as these columns only describe a node: %s", c.titles(ofNodes))
	}
	return nil
}

// describesNodes reports whether a column has one value for each head or for each tail, as a drug's approval has.
func (c *columns) describesNodes(column int) bool {
	const fewestRepeats = 10
	usual := c.rows.column(column).commonest()
	unusual := slices.DeleteFunc(slices.Clone(c.rows), func(row table.Row) bool { return row.Cell(column) == usual })
	// Only the nodes with a rarer value could have shown a second one.
	return slices.ContainsFunc(bothEnds[:], func(end role) bool {
		repeats := len(unusual) - unusual.column(c.of[end]).distinct()
		return repeats >= fewestRepeats && c.rows.determines(c.of[end], column)
	})
}

func isTrue(value string) bool   { return booleanClass(value) == True }
func isFalse(value string) bool  { return booleanClass(value) == False }
func isDenial(value string) bool { return denial.MatchString(value) && !undecided.MatchString(value) }

func mayBeDenial(value string) bool { return isDenial(value) || setback.MatchString(value) }

// labelValues sorts a column's values into the two classes, and leaves out those that are undecided.
func (t *tally) labelValues(denies func(string) bool) (v LabelValues) {
	for _, value := range t.values.sorted() {
		if denies(value) {
			v.Negative = append(v.Negative, Label(value))
		} else if !undecided.MatchString(value) {
			v.Positive = append(v.Positive, Label(value))
		}
	}
	return v
}

// askLabels asks whether a column holds labels, which are the usual ones unless some are listed.
func (f *File) askLabels(column int, listed LabelValues) error {
	c := f.columns
	holds := advice.If("it tells true rows from false ones").Set("columns.label", column+1)
	message := fmt.Sprintf("all rows would be taken as true, but %s holds true and false", c.title(column))
	if !listed.isZero() {
		holds = holds.Set("label_values.positive", listed.Positive).Set("label_values.negative", listed.Negative)
		message = fmt.Sprintf("all rows would be taken as true, but %s says %.40q of some",
			c.title(column), listed.Negative[0])
	}
	switch column {
	case c.of[weight]:
		return c.askLabelsOrWeights(c.header.Line, column)
	case c.of[relation]:
		return f.Ask(c.header.Line, c.title(column)+" could hold labels or relations", holds,
			advice.If("they are two relations").Set("columns.relation", column+1))
	}
	return f.Ask(c.header.Line, message, holds, allTrue())
}

// askToLeaveOut asks about denials in a column of remarks, whose other values are too many to list as labels.
func (f *File) askToLeaveOut(t *tally) error {
	c := f.columns
	answer := advice.If("those rows do not hold").Set(fmt.Sprint("where.", t.column+1, ".not"), t.values.sorted())
	if f.Settings.Where == nil && f.layout().Where != nil {
		answer = answer.ForDataset()
	}
	return f.Ask(c.header.Line, fmt.Sprintf("all rows would be taken as true, but %s says %.40q of some",
		c.title(t.column), t.values[0]), answer, allTrue())
}

// isDenyingRemark is isDenial among free texts, where NO may be a name, and a sentence may start with "Not".
func isDenyingRemark(value string) bool {
	const shortest, longest = 5, 24
	return len(value) >= shortest && len(value) <= longest && isDenial(value)
}

func allTrue() advice.Answer { return advice.If("all rows are true").Set("columns.label", noColumn) }

// listingLabels adds the lists of labels, which only the user knows, to an answer.
func listingLabels(a advice.Answer) advice.Answer {
	return a.Set("label_values.positive", []string{"TRUE_WORD"}).Set("label_values.negative", []string{"FALSE_WORD"})
}

func (c *columns) askLabelsOrWeights(line, column int) error {
	return c.Ask(line, fmt.Sprintf("%s could hold labels or weights", c.title(column)),
		advice.If("0 means that the pair is not linked").Set("columns.label", column+1),
		advice.If("every row is an edge of that weight").Set("columns.weight", column+1))
}

// AskLabelValues is the error of a file none of whose labels is known.
func (f *File) AskLabelValues(line int) error {
	return f.Ask(line, "no label means true or false",
		listingLabels(advice.If("the labels have other words")), allTrue())
}
