// Package numbering tells whether columns of bare numbers go by one numbering of nodes. Each test looks for something
// that two numberings, as of drugs and of genes, would hardly have by chance.
package numbering

import (
	"maps"
	"math"
	"slices"
)

const (
	// unlikely is the negative logarithm of a chance of 1 in 1,000.
	unlikely = 6.9
	// reach is how far from the diagonal pairs are counted to tell how many loops chance would give.
	reach = 4
)

// Column has the numbers at one end of some rows.
type Column struct {
	Rows        int
	least, most int64
	// degrees counts the rows of the numbers up to a limit, which bounds the work on a large graph.
	degrees map[int64]int32
	sorted  []int64
}

// Add notes a number, and counts its rows if it is within the limit.
func (c *Column) Add(number, limit int64) {
	if c.Rows == 0 {
		c.least, c.most, c.degrees = number, number, map[int64]int32{}
	}
	c.Rows++
	c.least, c.most = min(c.least, number), max(c.most, number)
	if number <= limit {
		c.degrees[number]++
	}
}

// numbers lists those that were counted. None may be added after that.
func (c *Column) numbers() []int64 {
	if c.sorted == nil {
		c.sorted = slices.Sorted(maps.Keys(c.degrees))
	}
	return c.sorted
}

// Shared lists, in ascending order, the counted numbers that two columns have.
func (c *Column) Shared(other *Column) []int64 {
	return slices.DeleteFunc(slices.Clone(c.numbers()), func(number int64) bool { return other.degrees[number] == 0 })
}

// CountsUp reports whether the column has at least half of the numbers from 0 on, as a numbering of its own has.
func (c *Column) CountsUp() bool {
	numbers := c.numbers()
	return len(numbers) > 0 && 2*int64(len(numbers)) >= numbers[len(numbers)-1]
}

func (c *Column) hasGaps() bool {
	numbers := c.numbers()
	return len(numbers) == 0 || numbers[len(numbers)-1]-numbers[0] >= int64(len(numbers))
}

// Matches reports whether two columns of different relations show one numbering.
func (c *Column) Matches(other *Column) bool {
	const fewest, shortestRange = 10, 20
	// A handful of numbers can show no more than that all of them are the other's.
	isWithin := len(c.degrees) < fewest && len(c.Shared(other)) == len(c.degrees) && !c.CountsUp()
	return isWithin || c.most-c.least >= shortestRange && c.hasRangeOf(other) || c.follows(other)
}

// hasRangeOf reports whether two columns begin and end alike, as far as the gaps between their numbers tell, and
// share a good part of these.
func (c *Column) hasRangeOf(other *Column) bool {
	const gaps = 5
	if 3*len(c.Shared(other)) < min(len(c.degrees), len(other.degrees)) {
		return false
	}
	span := max(c.most, other.most) - min(c.least, other.least)
	slack := float64(max(1, span/100, gaps*min(max(c.gap(), other.gap()), span/(10*gaps))))
	return math.Abs(float64(c.least-other.least)) <= slack && math.Abs(float64(c.most-other.most)) <= slack
}

// gap is the mean step from one counted number to the next.
func (c *Column) gap() int64 {
	numbers := c.numbers()
	if len(numbers) < 2 {
		return 1
	}
	return (numbers[len(numbers)-1] - numbers[0]) / int64(len(numbers)-1)
}

// follows reports whether what one column has of a number tells what the other has of it.
func (c *Column) follows(other *Column) bool {
	return c.sharesBeyondChance(other) || other.sharesBeyondChance(c) || c.degreesCorrelate(other)
}

// sharesBeyondChance sets the shared numbers against the other column's density around each of this one's.
func (c *Column) sharesBeyondChance(other *Column) bool {
	others, shared, expected := other.numbers(), 0.0, 0.0
	for _, number := range c.numbers() {
		below, found := slices.BinarySearch(others, number)
		above := below
		if found {
			above++
			shared++
		}
		distance := 1.0
		switch hasBelow, hasAbove := below > 0, above < len(others); {
		case hasBelow && hasAbove:
			distance = float64(others[above] - others[below-1] - 1)
		case hasBelow:
			distance = float64(number - others[below-1])
		case hasAbove:
			distance = float64(others[above] - number)
		}
		expected += 1 / distance
	}
	if shared <= expected {
		return false
	}
	// Chernoff's bound on the binomial tail.
	all := float64(len(c.degrees))
	surprise := shared * math.Log(shared/expected)
	if shared < all {
		surprise += (all - shared) * math.Log((all-shared)/(all-expected))
	}
	return surprise >= unlikely
}

// degreesCorrelate reports whether the numbers that stand out from their two neighbours in one column also do in the
// other. Plain degrees would not do: numberings by frequency or by first appearance all give low numbers many rows.
func (c *Column) degreesCorrelate(other *Column) bool {
	sum, squares, last := 0.0, 0.0, int64(-1)
	for _, number := range c.numbers() {
		if middle := number - number%3 + 1; middle != last {
			product := c.excess(middle) * other.excess(middle)
			sum, squares, last = sum+product, squares+product*product, middle
		}
	}
	return sum*sum > 2*unlikely*squares
}

func (c *Column) excess(number int64) float64 {
	level := func(number int64) float64 { return math.Log1p(float64(c.degrees[number])) }
	return 2*level(number) - level(number-1) - level(number+1)
}

// Pairs has the rows of a relation.
type Pairs struct {
	// Ends are the heads and the tails. They also have the rows in which only one end is a number.
	Ends [2]Column
	// Rows counts those that have two numbers.
	Rows int
	// nearLoops counts the rows whose ends differ by no more than reach.
	loops, nearLoops int
	rising, falling  int
	// larger has the lowest few of the rows' larger ends.
	larger []int64
}

// fewestOrdered is how many rows it takes to show that the lower end always comes first, or last.
const fewestOrdered = 11

// Add notes a row. An end that is no number is negative.
func (p *Pairs) Add(head, tail, limit int64) {
	for end, number := range [...]int64{head, tail} {
		if number >= 0 {
			p.Ends[end].Add(number, limit)
		}
	}
	if head < 0 || tail < 0 {
		return
	}
	p.Rows++
	switch {
	case head == tail:
		p.loops++
		return
	case head < tail:
		p.rising++
	default:
		p.falling++
	}
	larger := max(head, tail)
	if larger-min(head, tail) <= reach {
		p.nearLoops++
	}
	if len(p.larger) < fewestOrdered || larger < p.larger[fewestOrdered-1] {
		at, _ := slices.BinarySearch(p.larger, larger)
		p.larger = slices.Insert(p.larger, at, larger)
		p.larger = p.larger[:min(len(p.larger), fewestOrdered)]
	}
}

// ShowOne reports whether the heads and the tails show one numbering.
func (p *Pairs) ShowOne() bool {
	heads, tails := &p.Ends[0], &p.Ends[1]
	// Two numberings have about as many rows on the diagonal as on each line beside it.
	chanceLoops := float64(p.nearLoops) / (2 * reach)
	if chanceLoops >= unlikely && 10*float64(p.loops) <= chanceLoops {
		return true
	}
	// In so sparse a graph, one numbering leaves gaps in each column. Two of the same size leave none.
	const sparse, fewestRows = 3, 20
	twoOfOneSize := chanceLoops < sparse && p.Rows >= fewestRows && !heads.hasGaps() && !tails.hasGaps()
	return p.loops == 0 && (p.areOrdered() || heads.hasRangeOf(tails) && !twoOfOneSize) || heads.follows(tails)
}

// areOrdered reports whether the lower end is always in the same column. Only a row whose ends could both stand in
// either column tells, unless all rows are too few for that.
func (p *Pairs) areOrdered() bool {
	if p.rising > 0 && p.falling > 0 {
		return false
	}
	return p.Rows <= fewestOrdered || p.larger[fewestOrdered-1] <= min(p.Ends[0].most, p.Ends[1].most)
}
