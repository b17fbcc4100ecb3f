package nodetables

import (
	"context"
	"regexp"
	"slices"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// attributeSource is a file of attributes whose identifiers and columns are known.
type attributeSource struct {
	columns []*column
	// fill writes each row that has a place into the table, and counts the missing values.
	fill func(ctx context.Context, places []int32, values block.Matrix) (missing int, err error)
}

// attributes are those of one file.
type attributes struct {
	nodes   []int32
	columns []*column
	values  block.Matrix
	missing int
}

func readAttributes(ctx context.Context, files []*file, schema *graph.Schema) (_ *graph.Table, missing int, err error) {
	parts := make([]attributes, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		parts[i], err = files[i].readAttributes(ctx, schema)
	}
	whole := parts[0]
	if len(parts) > 1 && err == nil {
		whole, err = joinAttributes(files, parts, schema)
	}
	t := &graph.Table{Nodes: whole.nodes, Attributes: &graph.Attributes{Matrix: whole.values}}
	for _, c := range whole.columns {
		for _, name := range c.names {
			t.Attributes.Columns.Append(name)
		}
	}
	return t, whole.missing, err
}

func (f *file) readAttributes(ctx context.Context, schema *graph.Schema) (a attributes, err error) {
	ids, err := f.newMatcher(ctx, schema)
	if err != nil {
		return a, err
	}
	source, err := f.attributeIDs(ctx, ids)
	if err != nil {
		return a, err
	}
	nodes, places, err := ids.match()
	if err != nil {
		return a, err
	}
	if err := ids.checkDistinct(); err != nil {
		return a, err
	}
	width, err := f.settleColumns(source.columns)
	if err != nil {
		return a, err
	}
	if err := f.checkSize(len(nodes), width); err != nil {
		return a, err
	}
	f.Description += "; " + describeColumns(source.columns)
	f.noteLinks(ids, source.columns)
	a = attributes{nodes: nodes, columns: source.columns, values: newMatrix(len(nodes), width)}
	a.missing, err = source.fill(ctx, places, a.values)
	return a, err
}

func newMatrix(rows, columns int) block.Matrix {
	return block.Matrix{Rows: rows, Cols: columns, Data: huge.Make[float32](rows*columns, rows*columns)}
}

// earlierIndex matches what pandas calls the index of a file that it read as a column and saved again. As an attribute,
// it would tell methods the order of the rows, which often follows the links.
var earlierIndex = regexp.MustCompile(`^Unnamed: 0(\.\d+)*$`)

// newColumns applies `categories` and `drop_columns`. The other columns are to be surveyed.
func (f *file) newColumns(titles []string) ([]*column, error) {
	for _, title := range slices.Concat(f.input.Categories, f.input.DropColumns) {
		if !slices.Contains(titles, string(title)) {
			return nil, f.Problem(0, "%s", problem.Unknown("column", string(title), titles))
		}
	}
	columns := make([]*column, len(titles))
	for i, title := range titles {
		columns[i] = &column{
			title: title, surveyed: true, stated: slices.Contains(f.input.Categories, formats.Label(title)),
			placeOf: map[string]int{},
		}
		dropped := slices.Contains(f.input.DropColumns, formats.Label(title))
		if !dropped && !columns[i].stated && earlierIndex.MatchString(title) {
			dropped = true
			f.notef(0, "the column %q is left out, as pandas numbered the rows with it", title)
		}
		if dropped {
			columns[i].surveyed, columns[i].content = false, unused
		}
	}
	return columns, nil
}

// settleColumns ends the survey, and gives the table's width.
func (f *file) settleColumns(columns []*column) (width int, err error) {
	for _, c := range columns {
		if c.surveyed && err == nil {
			err = c.settle(f)
		}
		if c.isList() && c.first.size > matrix.MaxColumns {
			return 0, f.Problem(c.first.line, "the column %.60q has more values than the limit of %d",
				c.title, matrix.MaxColumns)
		}
	}
	width = layOut(columns)
	for _, c := range columns {
		f.noteSpellings(c)
	}
	if width == 0 && err == nil {
		err = f.Problem(0, "has no column of numbers, bits or categories; names and free text are no attributes")
	}
	return width, err
}

// layOut gives the columns their places in the table, and gives its width.
func layOut(columns []*column) (width int) {
	for _, c := range columns {
		c.name()
		c.start = width
		width += len(c.names)
	}
	return width
}

// noteLinks warns of a table whose columns are called after nodes. Nothing is held out of a table.
func (f *file) noteLinks(ids *matcher, columns []*column) {
	nodes := 0
	for _, c := range columns {
		if !matrix.AreWhole([]string{c.title}) && ids.isNode(ids.ids.Add(c.title)) {
			nodes++
		}
	}
	if 2*nodes > len(columns) {
		f.notef(0, "its columns are called after nodes; if it was made from the links to predict, it gives the test away")
	}
}

// attributeIDs hands a file's identifiers to the matcher, and surveys its columns.
func (f *file) attributeIDs(ctx context.Context, ids *matcher) (*attributeSource, error) {
	if f.Format == "parquet" && !f.input.Transpose && f.input.Where == nil {
		return f.surveyParquet(ctx, ids)
	}
	m, err := f.OpenValues(ctx)
	if err != nil {
		return nil, err
	}
	f.Description = m.Description()
	if err := m.CheckColumns(); err != nil {
		return nil, err
	}
	if f.input.Transpose {
		return f.surveyTransposed(ctx, m, ids)
	}
	return f.surveyRows(ctx, m, ids)
}
