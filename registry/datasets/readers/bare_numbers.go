package readers

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/numbering"
)

// numberedRelation has the rows of a relation whose ends are bare numbers: nodes of which no file says more.
type numberedRelation struct {
	numbering.Pairs
	name string
	// file is the first with such a row, and rows counts all of the relation's.
	file *input
	rows int
}

func (r *numberedRelation) hasNumbersAt(end int) bool { return 2*r.Ends[end].Rows > r.rows }
func (r *numberedRelation) joinsNumbers() bool        { return 2*r.Rows > r.rows }

// bareNumbers are the rows that have bare numbers, by relation.
type bareNumbers struct {
	*draft
	files []*input
	// numberOf gives each node its number, or -1.
	numberOf  []int64
	relations []*numberedRelation
	// mixed has the files with several relations.
	mixed map[*input]bool
	// limit is the largest number whose rows are counted.
	limit int64
}

// findMergedNumberings doubts the bare numbers that several columns share, unless the rows show one numbering.
func (d *draft) findMergedNumberings() error {
	b := bareNumbers{draft: d, files: slices.DeleteFunc(d.with(edgeRoles...), func(in *input) bool {
		return !d.asksAbout(in) || !in.MayMergeNumbers()
	})}
	if len(b.files) > 0 && b.findNumbers() && b.findLimit() {
		b.count()
		b.doubtEnds()
		b.doubtRelations()
	}
	return nil
}

// findNumbers reports whether there are any. Nodes are in the order of their names, so numbers stand together.
func (b *bareNumbers) findNumbers() bool {
	idOf := func(node int) string { return b.nodes.ids.Text(b.order[node]) }
	first := sort.Search(len(b.order), func(node int) bool { return idOf(node) >= "0" })
	for node := first; node < len(b.order) && idOf(node)[0] <= '9'; node++ {
		number, err := strconv.ParseInt(idOf(node), 10, 64)
		if err != nil || b.nodes.isDescribed(b.order[node]) {
			continue
		}
		if b.numberOf == nil {
			b.numberOf = slices.Repeat([]int64{-1}, len(b.order))
		}
		b.numberOf[node] = number
	}
	return b.numberOf != nil
}

func (b *bareNumbers) eachRow(visit func(in *input, head, relation, tail int32)) {
	for _, in := range b.files {
		for _, rows := range b.rowsOf(in) {
			for i, relation := range rows.Relation {
				visit(in, rows.Head[i], relation, rows.Tail[i])
			}
		}
	}
}

// findLimit reports whether any number stands in two columns. The lowest of these are evidence enough.
func (b *bareNumbers) findLimit() bool {
	const enough, unseen, several = 1 << 12, 0, -1
	columnOf := make([]int32, len(b.order))
	var shared []int64
	b.eachRow(func(_ *input, head, relation, tail int32) {
		for end, node := range [...]int32{head, tail} {
			switch column := 1 + 2*relation + int32(end); columnOf[node] {
			case column, several:
			case unseen:
				columnOf[node] = column
			default:
				columnOf[node] = several
				if number := b.numberOf[node]; number >= 0 {
					shared = append(shared, number)
				}
			}
		}
	})
	b.limit = math.MaxInt64
	if len(shared) > enough {
		slices.Sort(shared)
		b.limit = shared[enough]
	}
	return shared != nil
}

func (b *bareNumbers) count() {
	all := make([]numberedRelation, len(b.names))
	b.mixed = map[*input]bool{}
	var file *input
	var first int32
	b.eachRow(func(in *input, head, relation, tail int32) {
		if in != file {
			file, first = in, relation
		}
		if first >= 0 && relation != first {
			b.mixed[in], first = true, -1
		}
		r := &all[relation]
		if r.file == nil {
			r.name, r.file = b.names[relation], in
			b.relations = append(b.relations, r)
		}
		r.rows++
		r.Add(b.numberOf[head], b.numberOf[tail], b.limit)
	})
	slices.SortFunc(b.relations, func(x, y *numberedRelation) int {
		return cmp.Or(y.rows-x.rows, cmp.Compare(x.name, y.name))
	})
}

func (b *bareNumbers) columnOf(r *numberedRelation, end int) formats.NumberedEnd {
	column := formats.NumberedEnd{File: r.file.File, End: end, Mixed: b.mixed[r.file]}
	if len(b.relations) > 1 {
		column.Relation = r.name
	}
	return column
}

// doubtEnds sets each relation's heads against its tails. A relation that shows nothing is taken to go by the
// numbering that the others show, unless each of its ends counts up by itself.
func (b *bareNumbers) doubtEnds() {
	const fewestRows = 30
	var open []*numberedRelation
	shown := false
	for _, r := range b.relations {
		switch {
		case !r.joinsNumbers() || len(r.Ends[0].Shared(&r.Ends[1])) == 0:
		case b.columnOf(r, 0).IsSameKind(b.columnOf(r, 1)) || r.ShowOne():
			shown = true
		default:
			open = append(open, r)
		}
	}
	if open != nil && !shown && len(b.relations) > 1 {
		var all numbering.Pairs
		b.eachRow(func(_ *input, head, _, tail int32) { all.Add(b.numberOf[head], b.numberOf[tail], b.limit) })
		shown = all.ShowOne()
	}
	for _, r := range open {
		heads, tails := &r.Ends[0], &r.Ends[1]
		if !shown || r.rows >= fewestRows && heads.CountsUp() && tails.CountsUp() {
			r.file.doubtNumber(b.columnOf(r, 1).AskBare(heads.Shared(tails)[0], b.columnOf(r, 0)))
		}
	}
}

// numberedSide is the heads or the tails of a relation.
type numberedSide struct {
	*numbering.Column
	formats.NumberedEnd
	of *numberedRelation
}

// doubtRelations sets the ends of each relation against those of the larger ones.
func (b *bareNumbers) doubtRelations() {
	const mostCompared = 32
	var larger []numberedSide
	for _, r := range b.relations {
		var own []numberedSide
		for end := range r.Ends {
			if r.hasNumbersAt(end) {
				own = append(own, numberedSide{&r.Ends[end], b.columnOf(r, end), r})
			}
		}
		for _, end := range own {
			r.file.doubtNumber(end.askAbout(larger))
		}
		if len(larger) < mostCompared {
			larger = append(larger, own...)
		}
	}
}

// askAbout is nil if the end matches one of the others, or shares no number with them.
func (e numberedSide) askAbout(others []numberedSide) (question error) {
	// The relations of one file that join numbers have shown their numbering together.
	isSettled := func(other numberedSide) bool {
		return e.of.file == other.of.file && e.of.joinsNumbers() && other.of.joinsNumbers()
	}
	if slices.ContainsFunc(others, isSettled) {
		return nil
	}
	for _, other := range others {
		shared := e.Shared(other.Column)
		if len(shared) == 0 {
			continue
		}
		if e.File != other.File && e.IsSameKind(other.NumberedEnd) || e.Matches(other.Column) {
			return nil
		}
		question = cmp.Or(question, e.AskBare(shared[0], other.NumberedEnd))
	}
	return question
}
