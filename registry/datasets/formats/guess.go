package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// guessEdgeColumns finds the columns that neither the spec nor the header has named.
func (f *File) guessEdgeColumns(c *columns) error {
	if !c.headed() {
		return f.guessByPosition(c)
	}
	f.followEnds(c)
	f.checkLabelColumn(c)
	if err := f.checkSource(c); err != nil {
		return err
	}
	if !c.has(head) || !c.has(tail) {
		if err := f.guessEnds(c); err != nil {
			return err
		}
	}
	c.guessNames()
	if !f.EarlierRules {
		f.preferRelationNames(c)
		f.guessOutcome(c)
	}
	return f.guessLabelColumn(c)
}

// followEnds takes the columns that are called as the ends of the edges are, in whichever order.
func (f *File) followEnds(c *columns) {
	if f.Like == nil || f.Like.columns == nil || !f.Like.columns.headed() || c.has(head) || c.has(tail) {
		return
	}
	like, free := f.Like.columns, c.free()
	find := func(r role) int {
		return slices.IndexFunc(free, func(i int) bool { return c.name(i) == like.name(like.of[r]) })
	}
	if h, t := find(head), find(tail); h >= 0 && t >= 0 && h != t {
		c.set(head, free[h])
		c.set(tail, free[t])
		c.guessRelationBetween()
	}
}

// guessNames takes "drug name" for the names of the nodes in "drug id".
func (c *columns) guessNames() {
	for _, roles := range [][2]role{{head, headName}, {tail, tailName}} {
		stem, isID := strings.CutSuffix(c.name(c.of[roles[0]]), "id")
		for _, i := range c.free() {
			if isID && !c.settled[roles[1]] && (c.name(i) == stem+"name" || c.name(i) == stem+"symbol") {
				c.set(roles[1], i)
			}
		}
	}
}

// preferRelationNames takes the names of the relations where a table has them beside their numbers.
func (f *File) preferRelationNames(c *columns) {
	if f.states(relation) || !c.rows.column(c.of[relation]).all(isInteger) {
		return
	}
	stem := strings.TrimSuffix(c.name(c.of[relation]), "id")
	for _, column := range c.free() {
		name, names := c.name(column), c.rows.column(column)
		if (name == stem+"name" || name == stem+"label") && len(names) == len(c.rows) {
			c.set(relation, column)
			return
		}
	}
}

// checkSource doubts a column "source" that looks like the provenance of rows such as drug, target, source.
func (f *File) checkSource(c *columns) error {
	if f.states(head) || c.name(c.of[head]) != "source" {
		return nil
	}
	entities := c.entities()
	if len(entities) == 0 {
		return nil
	}
	if !c.has(tail) && len(entities) > 1 {
		c.of[head], c.settled[head] = absent, false
	} else if c.has(tail) &&
		(entities[0] < c.of[head] || c.rows.column(c.of[head]).distinct() < c.rows.column(entities[0]).distinct()) {
		return c.Ask(c.header.Line, "the head could be \"source\" or "+c.title(entities[0]),
			advice.If("the source only says where a row is from").Set("columns.head", entities[0]+1),
			advice.If("the source is the head").Set("columns.head", c.of[head]+1))
	}
	return nil
}

// entities lists the free columns that are called after a kind of node: the identifiers, if there are two or more.
func (c *columns) entities() []int {
	var all, identifiers []int
	for _, i := range c.free() {
		if match := entityColumn.FindStringSubmatch(c.name(i)); match != nil {
			all = append(all, i)
			if match[2]+match[3] != "" {
				identifiers = append(identifiers, i)
			}
		}
	}
	if len(identifiers) > 1 {
		return identifiers
	}
	return all
}

// guessEnds finds the ends in a header such as drug, action, gene.
func (f *File) guessEnds(c *columns) error {
	missing := slices.DeleteFunc([]role{head, tail}, c.has)
	ends := c.entities()
	if len(ends) != len(missing) {
		ends = slices.DeleteFunc(c.free(), func(i int) bool { return isIndexName(c.name(i)) })
	}
	if len(ends) == 3 {
		ends = c.withoutDocument(ends)
	}
	if len(ends) == 3 && len(missing) == 2 && !c.settled[relation] {
		return f.guessTriple(c, ends)
	}
	if len(ends) != len(missing) {
		ends = c.withoutDescriptions(c.entities())
	}
	if len(ends) != len(missing) && len(missing) == 2 {
		ends = c.twins()
	}
	if len(ends) != len(missing) {
		return c.Ask(c.header.Line, fmt.Sprintf("cannot tell which column is the %s, of %.300q",
			missing[0], c.header.Cells[:min(len(c.header.Cells), 30)]), namingEnds(), namingTriple())
	}
	for i, r := range missing {
		c.set(r, ends[i])
	}
	c.guessedEnds = true
	c.guessRelationBetween()
	return nil
}

// withoutDescriptions leaves out the columns such as "Drug" that stand beside a "Drug ID".
func (c *columns) withoutDescriptions(list []int) []int {
	return slices.DeleteFunc(list, func(i int) bool { return slices.Contains(c.plainNames, c.name(i)+"id") })
}

// twins gives the columns whose names differ just in a final 1 and 2: those of identifiers, if some are called so,
// or else those that hold no measurements.
func (c *columns) twins() []int {
	var identifiers, others []int
	for _, first := range c.free() {
		stem, isFirst := strings.CutSuffix(c.name(first), "1")
		second := slices.Index(c.plainNames, stem+"2")
		switch {
		case !isFirst || stem == "" || !slices.Contains(c.free(), second):
		case endsInID.MatchString(strings.TrimRight(c.header.Cell(first), "1 _.")):
			identifiers = append(identifiers, first, second)
		case !c.rows.column(first).mostly(isNumber):
			others = append(others, first, second)
		}
	}
	if identifiers != nil {
		return identifiers
	}
	return others
}

// guessRelationBetween takes the one column that is left for the relation, if it stands between the ends.
func (c *columns) guessRelationBetween() {
	between := (c.of[head] + c.of[tail]) / 2
	values := c.rows.column(between)
	if !c.settled[relation] && slices.Equal(c.free(), []int{between}) && !values.mostly(hasDigit) &&
		!entityColumn.MatchString(c.name(between)) {
		c.set(relation, between)
	}
}

// guessByPosition reads a table without a header as head, [relation,] tail and a weight, a label or a time.
func (f *File) guessByPosition(c *columns) error {
	if c.has(head) && c.has(tail) {
		if free := c.free(); len(free) == 1 && !c.settled[relation] && 2*free[0] == c.of[head]+c.of[tail] {
			c.set(relation, free[0])
		}
		return nil
	}
	if like := f.Like; f.Purpose == Split && like != nil && like.columns != nil && like.columns.width == c.width {
		for r, column := range like.columns.of {
			if !c.settled[r] && role(r) <= tail {
				c.set(role(r), column)
			}
		}
		return f.guessExtra(c)
	}
	free := c.free()
	if len(free) > 3 && len(c.rows) > 1 && c.rows.column(free[0]).countsRows() && !c.rows.column(free[2]).all(isNumber) &&
		!c.rows.column(free[3]).mostly(isNumber) {
		free = free[1:]
	}
	missing := slices.DeleteFunc([]role{head, tail}, c.has)
	switch {
	case len(free) < len(missing):
		return c.askDelimiter(c.rows[0].Line, "has too few columns: an edge needs a head and a tail")
	case len(free) > 4:
		return c.Ask(c.rows[0].Line, fmt.Sprintf("has %d columns and no header that names them; this row is %.40q",
			len(free), c.rows[0].Cells[:min(len(c.rows[0].Cells), 30)]), namingEnds(), namingTriple())
	case len(missing) == 2 && len(free) > 2 && !c.settled[relation]:
		return f.guessTriple(c, free)
	}
	for i, r := range missing {
		c.set(r, free[i])
	}
	return f.guessExtra(c)
}

// guessTriple tells head, relation, tail from head, tail and a value.
func (f *File) guessTriple(c *columns, free []int) error {
	first, second, third := c.rows.column(free[0]), c.rows.column(free[1]), c.rows.column(free[2])
	const enough = 20
	isPair, doubt := false, ""
	switch {
	case f.Format == "pykeen" || f.Format == "drkg" || len(third) == 0:
	case f.Format == "edgelist" || len(third) < len(second) && third.mostly(isNumber):
		isPair = true
	case len(free) == 3 && f.Purpose != Graph && third.mostly(f.layout().LabelValues.knows) && !third.meets(first):
		isPair = true
	case third.all(func(value string) bool { return value == "{}" }): // NetworkX's edges without attributes
		isPair = true
	case third.all(func(value string) bool { return value[0] == '{' }):
		return c.Problem(c.rows[0].Line,
			"has NetworkX's attributes, which are not read; save it with write_weighted_edgelist, or with data=False")
	case len(free) == 3 && third.all(isBoolean) && !third.all(isNumber) && second.distinct() > third.distinct() &&
		!third.meets(first):
		isPair = true
	case len(free) == 3 && third.mostly(isDate):
		isPair = true
	case len(free) == 3 && third.mostly(isNumber):
		isPair, doubt = weighsPair(first, second, third)
	case len(free) == 4 && second.all(isNumber) && third.all(isNumber):
		doubt = "its four columns hold numbers, which could be a triple or a pair with two values"
	case 3*third.distinct() <= second.distinct() && 4*second.distinct() > len(second),
		second.meets(first) && !third.meets(first) && !repeatsMost(second, first, third):
		doubt = "its third column looks more like a relation than its second"
	case len(first) >= enough && first.countsRows(),
		len(free) == 4 && first.all(isInteger) && first.distinct() == len(first) && third.distinct() <= second.distinct():
		doubt = "its first column may only number the rows"
	}
	if doubt != "" {
		return f.askTriple(c, free, doubt)
	}
	c.set(head, free[0])
	if isPair {
		c.set(tail, free[1])
	} else {
		c.set(relation, free[1])
		c.set(tail, free[2])
	}
	return f.guessExtra(c)
}

// repeatsMost reports whether the middle column has far fewer values than both its neighbours, as relations do.
func repeatsMost(middle, left, right values) bool {
	const enough = 20
	return len(middle) >= enough && 3*middle.distinct() <= min(left.distinct(), right.distinct())
}

// isArticleNumber reports whether a value looks more like a PMID than like a count.
func isArticleNumber(value string) bool { return isInteger(value) && len(value) >= len("100000") }

// askTriple offers the readings of three or four columns that their values allow.
func (f *File) askTriple(c *columns, free []int, doubt string) error {
	reading := func(answer advice.Answer, roles map[role]int) advice.Answer {
		trial := *c
		for r, column := range roles {
			trial.set(r, column)
		}
		_ = f.guessExtra(&trial) // a column that stays in doubt brings its own question
		if _, stated := roles[weight]; !stated && trial.rows.column(trial.of[weight]).mostly(isArticleNumber) {
			trial.set(weight, absent)
		}
		for r := head; r <= label; r++ {
			if trial.has(r) && !c.has(r) {
				answer = answer.Set("columns."+r.String(), trial.of[r]+1)
			}
		}
		return answer
	}
	answers := []advice.Answer{
		reading(advice.If("they are head, relation and tail"), map[role]int{head: free[0], relation: free[1], tail: free[2]}),
		reading(advice.If("they are head, tail and relation"), map[role]int{head: free[0], tail: free[1], relation: free[2]}),
	}
	if c.rows.column(free[2]).mostly(isNumber) {
		answers = append(answers,
			reading(advice.If("they are head, tail and weight"), map[role]int{head: free[0], tail: free[1], weight: free[2]}))
	}
	if c.rows.column(free[2]).all(isBoolean) {
		answers = append(answers,
			reading(advice.If("they are head, tail and label"), map[role]int{head: free[0], tail: free[1], label: free[2]}))
	}
	if c.rows.column(free[0]).all(isInteger) {
		rest := map[role]int{head: free[1], tail: free[2]}
		if len(free) == 4 && !c.rows.column(free[3]).mostly(isNumber) {
			rest = map[role]int{head: free[1], relation: free[2], tail: free[3]}
		}
		answers = append(answers, reading(advice.If("the first only numbers the rows"), rest))
	}
	return c.Ask(c.Sample[0].Line, doubt+"; say which is which with `columns`", answers...)
}

// weighsPair decides whether a third column of numbers holds weights or tails.
func weighsPair(first, second, third values) (isPair bool, doubt string) {
	const enough = 20
	few := len(second) >= enough && 4*second.distinct() <= min(first.distinct(), third.distinct())
	switch {
	case third.count(isNumber) > third.count(isInteger):
		return true, ""
	case second.all(isNumber) && few:
		return false, "its three columns of whole numbers could be a triple or a pair with a weight"
	case second.all(isNumber) || second.meets(first):
		return true, ""
	case third.meets(first) || few || second.distinct() < third.distinct() && !second.mostly(hasDigit):
		return false, ""
	case second.distinct() >= third.distinct() && second.mostly(hasDigit) || second.distinct() >= enough:
		return true, ""
	}
	return false, "its third column holds whole numbers, which could be tails or weights"
}

// guessExtra gives a role to the one column that follows the ends.
func (f *File) guessExtra(c *columns) error {
	free := slices.DeleteFunc(c.free(), func(i int) bool { return i < max(c.of[head], c.of[tail]) })
	if len(free) != 1 {
		return nil
	}
	values, labels, r := c.rows.column(free[0]), f.layout().LabelValues, weight
	switch {
	case f.Purpose == Graph && labels.isZero() && values.all(isInteger) && values.all(isBoolean) &&
		values.distinct() > 1 && !c.settled[weight]:
		return c.askLabelsOrWeights(c.Sample[0].Line, free[0])
	case f.Purpose == Graph && labels.isZero() && values.all(isNumber):
	case f.Purpose == Split && labels.isZero() && values.all(isNumber) && !values.all(isBoolean):
	case values.mostly(labels.knows) || f.Purpose == Examples && !labels.isZero():
		r = label
	case values.mostly(isDate):
		r = when
	case !values.mostly(isNumber):
		return nil
	}
	if !c.settled[r] {
		c.set(r, free[0])
		c.onlyOnes = f.Purpose <= Split && values.all(func(value string) bool { return value == "1" })
	}
	return nil
}
