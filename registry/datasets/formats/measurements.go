package formats

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
)

// A table of measurements also lists the pairs that were found not to be linked.

// manyValues is more values than grades have.
const manyValues = 20

var (
	// affinityName matches the plain names of what assays measure.
	affinityName = regexp.MustCompile(`^(p|log|neglog)?(kd|ki|ka)(value)?([npuµμm]?m)?$|[iea]c50|gi50|pchembl|kiba|` +
		`affinity|potency|docking|^(bio)?activity|^(standard|act)value$`)
	// bookkeepingName matches those of numbers that measure no pair.
	bookkeepingName = regexp.MustCompile(`(id|ids|index|idx|count|year|date|time|version|number|length)$|` +
		`^(num|nof|tax|fold|split)`)
)

// grid has the distinct heads and tails of a table, as long as it could list most pairs of them.
type grid [2]map[string]bool

func (g *grid) add(e *Edge) {
	const mostPairs = 100_000_000
	for end, id := range [...]string{e.Head.ID, e.Tail.ID} {
		if !g[end][id] {
			g[end][strings.Clone(id)] = true
		}
	}
	if len(g[0])*len(g[1]) > mostPairs {
		*g = grid{}
	}
}

// listsMostPairs reports whether a table has a row for nearly half of its pairs, as a triangle of a matrix has.
func (s *survey) listsMostPairs() bool {
	const fewest = 4
	heads, tails := len(s.grid[0]), len(s.grid[1])
	return min(heads, tails) >= fewest && 5*s.count >= 2*heads*tails
}

// measurement is a column whose numbers differ from pair to pair.
type measurement struct {
	column      int
	least, most float64
	distinct    int
	fractions   bool
	// oftenZero says that a tenth of the values are 0, as where the cells of a matrix are listed.
	oftenZero bool
}

// isScale reports whether the values are neither grades, nor counts, which are whole, nor shares, which are at most 1.
func (m measurement) isScale() bool { return m.distinct >= manyValues && m.fractions && m.most > 1 }

// findMeasurements lists such columns, unless the spec says which rows are true.
func (f *File) findMeasurements(c *columns) (found []measurement) {
	if f.Purpose > Split || c.has(label) || f.states(label) {
		return nil
	}
	candidates := c.free()
	if c.has(weight) {
		candidates = slices.Insert(candidates, 0, c.of[weight])
	}
	for _, column := range candidates {
		m, isMeasurement := c.measure(column)
		if !isMeasurement {
			continue
		}
		if f.filtersBy(c, column) {
			return nil
		}
		found = append(found, m)
	}
	return found
}

func (c *columns) measure(column int) (m measurement, isMeasurement bool) {
	cells := slices.DeleteFunc(c.rows.column(column), isNoValue)
	var numbers []float64
	zeros := 0
	for _, cell := range cells {
		cell = strings.TrimLeft(cell, "<=>~≤≥ ")
		if number, err := decimal.Parse(cell); err == nil {
			numbers = append(numbers, number)
			m.fractions = m.fractions || number != math.Trunc(number)
			if number == 0 {
				zeros++
			}
		}
	}
	if 2*len(numbers) <= len(cells) || cells.all(isBoolean) {
		return m, false
	}
	m.column, m.least, m.most, m.distinct = column, slices.Min(numbers), slices.Max(numbers), cells.distinct()
	name := c.name(column)
	m.oftenZero = zeros > 1 && 10*zeros >= len(numbers)
	if affinityName.MatchString(name) || column == c.of[weight] && m.oftenZero {
		return m, true
	}
	isBookkeeping := bookkeepingName.MatchString(name) || c.mayNameDocuments(column) || cells.countsRows()
	return m, m.distinct > 1 && !isBookkeeping && !c.describesNodes(column)
}

// whyMeasured gives the evidence that a column's weakest rows are no links, if there is some.
func (f *File) whyMeasured(m measurement) string {
	s := f.survey
	name, isWeight := s.name(m.column), m.column == s.of[weight]
	switch {
	case affinityName.MatchString(name):
		return "is called after an affinity"
	case m.distinct >= manyValues && s.listsMostPairs():
		return "has a value for most pairs of its nodes"
	case isWeight && f.states(weight), !isWeight && s.has(weight):
	case isWeight && m.oftenZero:
		return "is often 0"
	case !s.headed():
		if isWeight && m.isScale() && !s.rows.column(s.of[head]).meets(s.rows.column(s.of[tail])) {
			return "holds neither counts nor shares, between two kinds of node"
		}
	case isWeight:
		if (name == "score" || !slices.Contains(synonyms[weight], name)) && s.mayListAssays() {
			return "may be the result of an assay"
		}
	case m.fractions, len(s.free()) == 1 && s.mayListAssays():
		return "holds a number for each pair"
	}
	return ""
}

// mayListAssays reports whether the ends could be compounds and their targets.
func (c *columns) mayListAssays() bool {
	a, b := kindOf(c.kind(head)), kindOf(c.kind(tail))
	return !c.callsEndsByRole() && (min(a, b) < 0 || min(a, b) == drugs && max(a, b) == genes)
}

// AskThreshold doubts a matrix or a table of measurements, such as affinities, whose weakest would be edges too.
func (f *File) AskThreshold() error {
	if _, stated := f.layout().Where["weight"]; !stated && f.measured != nil && f.Purpose == Graph {
		message := fmt.Sprintf("seems to hold measurements, and all but 0, from %.7g to %.7g, would be true edges",
			f.measured.least, f.measured.most)
		return f.Ask(0, message, highValues("weight"), lowValues("weight").Set("columns.weight", noColumn),
			advice.If("every value is a link").Set("where.weight.min", 0))
	}
	if f.survey == nil {
		return nil
	}
	for _, m := range f.survey.measurements {
		if cause := f.whyMeasured(m); cause != "" {
			return f.askMeasurement(m, cause)
		}
	}
	return nil
}

func (f *File) askMeasurement(m measurement, cause string) error {
	c, key := f.columns, fmt.Sprint(m.column+1)
	high, low := highValues(key), lowValues(key)
	if m.column == c.of[weight] {
		low = low.Set("columns.weight", noColumn)
	}
	answers := []advice.Answer{high, low, allTrue()}
	if f.Settings.Where == nil && (f.Purpose == Split || f.layout().Where != nil) {
		answers[0], answers[1] = high.ForDataset(), low.ForDataset()
	}
	return f.Ask(c.header.Line, fmt.Sprintf("all rows would be true edges, but %s %s, with values such as %g and %g",
		c.title(m.column), cause, m.least, m.most), answers...)
}

func highValues(column string) advice.Answer {
	return advice.If("only high values are links, as for pKd").Set("where."+column+".min", advice.Open("NUMBER"))
}

func lowValues(column string) advice.Answer {
	return advice.If("only low values are links, as for Kd").Set("where."+column+".max", advice.Open("NUMBER"))
}
