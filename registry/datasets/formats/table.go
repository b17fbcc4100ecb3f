package formats

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// layout is the file's own settings, with the dataset's where these apply to it.
func (f *File) layout() Layout {
	own, shared := f.Settings.Layout, f.Shared
	if own.LabelValues.isZero() {
		own.LabelValues = shared.LabelValues
	}
	if own.Missing == nil {
		own.Missing = shared.Missing
	}
	own.Dates = cmp.Or(own.Dates, shared.Dates)
	own = f.withSharedRows(own)
	if f.Purpose == Graph || f.Purpose == Split {
		own.Format, own.Sheet = cmp.Or(own.Format, shared.Format), cmp.Or(own.Sheet, shared.Sheet)
		own.Skip, own.ListSeparator = cmp.Or(own.Skip, shared.Skip), cmp.Or(own.ListSeparator, shared.ListSeparator)
		if own.FurtherHeads == nil && own.FurtherTails == nil {
			own.FurtherHeads, own.FurtherTails = shared.FurtherHeads, shared.FurtherTails
		}
		own.MatrixLayout = own.over(shared.MatrixLayout)
		own.Delimiter, own.Header = cmp.Or(own.Delimiter, shared.Delimiter), cmp.Or(own.Header, shared.Header)
	}
	return own
}

// openColumns opens the file as a table and finds the columns of some roles.
func (f *File) openColumns(ctx context.Context, roles []role, guess func(*columns) error) (*columns, error) {
	t, err := f.openTable(ctx)
	if err == nil {
		err = f.noticeMatrix(ctx, t)
	}
	if err != nil {
		return nil, err
	}
	stated := f.layout().Header
	if f.Format == "pykeen" || f.Format == "drkg" {
		stated = cmp.Or(stated, new(false))
	}
	if f.isHeadedAnyway(t.Sample[0]) {
		stated = cmp.Or(stated, new(true))
	}
	named := f.statedNames(roles)
	if err := f.dropTop(t, named != nil); err != nil {
		return nil, err
	}
	s := findHeader(t, stated, roles, named)
	if stated == nil && s.header.Line == 0 && namesEntities(t.Caption) && f.Purpose <= Examples && !f.EarlierRules {
		s.header = t.Caption
	}
	if stated == nil && s.header.Line == 0 && s.startsMarked() && !f.EarlierRules {
		s = findHeader(t, new(true), roles, named)
	}
	isRow := advice.If("that line is a row").Set("header", false)
	if len(s.rows) == 0 {
		return nil, f.Ask(s.header.Line, "has a header and no rows", isRow)
	}
	if stated == nil && s.doubtful {
		f.advisef(isRow, "line %d is taken for a header", s.header.Line)
	}
	if missing := f.layout().Missing; len(missing) > 0 {
		s.rows = slices.Clone(s.rows)
		for i, row := range s.rows {
			s.rows[i] = missing.blank(row)
		}
	}
	c, err := f.statedColumns(s, roles)
	if err != nil {
		return nil, err
	}
	err = guess(c)
	if err != nil && stated == nil && !c.headed() && c.startsUnlike() {
		return nil, f.Ask(c.rows[0].Line, "this line looks unlike the rows below it", namesThem(), isPlainRow())
	}
	return c, err
}

func (f *File) openTable(ctx context.Context) (*table.Table, error) {
	layout := f.layout()
	switch f.Format {
	case "parquet":
		return table.Parquet(ctx, f.File)
	case "xlsx":
		return table.Workbook(ctx, f.File, layout.Sheet, f.Role)
	case "tsv", "pykeen", "drkg":
		layout.Delimiter = cmp.Or(layout.Delimiter, "tab")
	}
	return table.Text(ctx, f.File, table.Dialect{Delimiter: table.Delimiters[layout.Delimiter]})
}

// eachRow visits the rows below the header, once it has seen that they have the required cells.
func (f *File) eachRow(ctx context.Context, c *columns, required []role, visit func(table.Row) error) error {
	required = slices.DeleteFunc(required, func(r role) bool { return !c.has(r) })
	width, first := len(c.names()), required[0]
	missing, incomplete := f.layout().Missing, 0
	filter, err := c.rowFilter(f)
	if err != nil {
		return err
	}
	err = c.Rows(ctx, func(row table.Row) error {
		if row.Line < c.rows[0].Line {
			return nil
		}
		if len(row.Cells) > width && row.Width() > width {
			return c.askDelimiter(row.Line, fmt.Sprintf(
				"has %d columns where the table has %d; put a value that holds the delimiter in quotes", row.Width(), width))
		}
		if !filter.keeps(row) {
			return nil
		}
		if len(missing) > 0 {
			row = missing.blank(row)
		}
		for _, r := range required {
			switch {
			case row.Cell(c.of[r]) != "":
			case missing == nil || len(row.Cells) <= c.of[r]:
				return f.lacks(c, row, r)
			case r == relation, r == head && c.further[0] != nil, r == tail && c.further[1] != nil:
			default:
				incomplete++
				return nil
			}
		}
		if row.Cells[c.of[first]] == c.header.Cell(c.of[first]) && slices.Equal(row.Cells, c.header.Cells) {
			return nil // files that were joined repeat their header
		}
		return visit(row)
	})
	if err != nil {
		return err
	}
	f.noteCount(incomplete, "rows left out because a node is missing")
	f.noteCount(c.Comments, "comment lines skipped among the rows")
	err = filter.finish()
	f.Filtered += incomplete
	return err
}

func (f *File) lacks(c *columns, row table.Row, r role) error {
	var answers []advice.Answer
	if row.Line == c.rows[0].Line && !c.headed() {
		answers = append(answers, skipping(row.Line))
	}
	message := fmt.Sprintf("too few columns: the row has %d, and the %s is column %d; complete or delete it",
		len(row.Cells), r, c.of[r]+1)
	if len(row.Cells) > c.of[r] {
		message = fmt.Sprintf("the %s (%s) is empty; complete or delete the row", r, c.title(c.of[r]))
		answers = append(answers, f.forAllSplits(advice.If("an empty cell means no value").Set("missing", []string{""})))
	}
	if answers == nil {
		return f.Problem(row.Line, "%s", message)
	}
	return f.Ask(row.Line, message, answers...)
}

// hetionetSymmetric are Hetionet's relations within one type, all but Gr>G. Its files list each edge once.
var hetionetSymmetric = []string{"CrC", "DrD", "GcG", "GiG"}

// readTable reads edges from any table. PyKEEN's, Hetionet's, DRKG's, PrimeKG's and KGX's files are tables.
func readTable(ctx context.Context, f *File, visit func(*Edge) error) error {
	c, err := f.openColumns(ctx, edgeRoles, f.guessEdgeColumns)
	if err != nil {
		return err
	}
	f.guessDocuments(c)
	c.findEndSources()
	f.findSeveral(c)
	f.columns, f.Description, f.Header = c, c.describe(), c.names()
	f.GuessedDocuments = c.titles(c.guessedDocuments)
	if companion, found := f.Companions[nodesCompanion]; found {
		f.Description += "; nodes from " + filepath.Base(companion.Name())
	}
	if f.Format == "hetionet" || c.name(c.of[relation]) == "metaedge" {
		f.Symmetric = hetionetSymmetric
	}
	if c.name(c.of[relation]) == "type" {
		f.Symmetric = []string{"Undirected", "undirected"} // Gephi's column
	}
	mayHaveIt := func(column int) bool { return !c.headed() || !isIndexName(c.name(column)) }
	if !c.settled[relation] && f.Settings.Relation == "" && f.Purpose <= Split &&
		slices.ContainsFunc(c.free(), mayHaveIt) {
		f.advisef(advice.If("an unused column has it").Set("columns.relation", advice.Open("COLUMN")),
			"no column was taken for the relation")
	}
	f.survey = f.newSurvey(c)
	visit = f.eachPair(c, f.eachQualified(visit))
	e, readExtras, unweighted, weightless := newEdge(), f.extrasReader(c), 0, 0
	defer func() {
		f.noteCount(unweighted, "rows without a weight, which have the weight 1")
		f.noteCount(weightless, "rows of weight 0, which are edges too unless `min_weight` is set")
	}()
	return f.eachRow(ctx, c, []role{head, relation, tail}, func(row table.Row) error {
		e.Row = row
		e.Head.ID = row.Cells[c.of[head]]
		e.Relation = row.Cell(c.of[relation])
		e.Tail.ID = row.Cells[c.of[tail]]
		if readExtras != nil {
			if err := readExtras(e); err != nil {
				return err
			}
			if c.has(weight) && isNoValue(row.Cell(c.of[weight])) {
				unweighted++
			} else if e.Weight == 0 && e.Class == True {
				weightless++
			}
		}
		f.survey.observe(e)
		return visit(e)
	})
}

// extrasReader fills in what a row has beside its triple. It is nil if there is nothing.
func (f *File) extrasReader(c *columns) func(*Edge) error {
	if !slices.ContainsFunc(edgeRoles[tail+1:], c.has) && !c.has(headSource) && !c.has(tailSource) &&
		len(c.guessedDocuments) == 0 {
		return nil
	}
	layout := f.layout()
	times := newTimeParser(c.rows.column(c.of[when]), layout.Dates)
	return func(e *Edge) (err error) {
		e.Head.Name, e.Head.Types = e.Cell(c.of[headName]), typeList(e.Cell(c.of[headType]))
		e.Tail.Name, e.Tail.Types = e.Cell(c.of[tailName]), typeList(e.Cell(c.of[tailType]))
		e.Head.Source, e.Tail.Source = e.Cell(c.of[headSource]), e.Cell(c.of[tailSource])
		if c.has(label) {
			e.Class = layout.LabelValues.class(e.Cell(c.of[label]))
		}
		if c.has(negated) && c.has(relation) && booleanClass(e.Cell(c.of[negated])) == True {
			e.Relation = negation + e.Relation
		}
		if f.Purpose == Examples {
			return nil
		}
		e.Documents = c.appendDocuments(e.Documents[:0], e.Row)
		if c.onlyOnes && (!f.EarlierRules || !c.has(when)) {
			if err := c.checkOnes(e); err != nil {
				return err
			}
		}
		e.Weight, err = parseWeight(e.Cell(c.of[weight]))
		if err != nil {
			return f.Ask(e.Line, err.Error(), advice.If("the edges need no weights").Set("columns.weight", noColumn))
		}
		e.Time, err = times.read(e.Cell(c.of[when]))
		e.Dated = times.dated
		if err != nil {
			return f.askTime(e.Line, err)
		}
		return nil
	}
}

// negation starts the name of a relation that denies another, as in SemMedDB.
const negation = "NEG_"

// typeList takes types that are separated by "|" or ";". A comma may be part of a type's name.
func typeList(cell string) string { return strings.ReplaceAll(cell, ";", "|") }

// readNodeTable reads a table of nodes, or the one that accompanies a file of edges.
func readNodeTable(ctx context.Context, f *File, visit func(Node) error) error {
	if companion, found := f.Companions[nodesCompanion]; found {
		return readNodeTable(ctx, &File{File: companion, Purpose: NodeList, Identifiers: f.Identifiers}, visit)
	}
	c, err := f.openColumns(ctx, nodeRoles, func(c *columns) error { return f.findNodeColumns(ctx, c) })
	if err != nil {
		return err
	}
	if !f.EarlierRules {
		c.guessTypesUnderLabel()
	}
	if err := f.followEdges(ctx, c); err != nil {
		return err
	}
	c.findSources(nodeSource)
	f.findSeveral(c)
	f.columns, f.Description = c, c.describe()
	return f.eachRow(ctx, c, []role{nodeID}, func(row table.Row) error {
		return visit(f.qualified(Node{
			ID: row.Cell(c.of[nodeID]), Name: row.Cell(c.of[nodeName]), Types: typeList(row.Cell(c.of[nodeTypes])),
			Source: row.Cell(c.of[nodeSource]), Line: row.Line,
		}))
	})
}
