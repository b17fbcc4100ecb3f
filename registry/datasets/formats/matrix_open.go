package formats

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// MatrixLayout has the keys of a matrix.
type MatrixLayout struct {
	RowIDs     string `json:"row_ids,omitempty" jsonschema_description:"Matrix: a file with the identifier of each row, one a line."`
	ColumnIDs  string `json:"column_ids,omitempty" jsonschema_description:"Matrix: a file with the identifier of each column, one a line."`
	RowType    string `json:"row_type,omitempty" jsonschema_description:"Matrix of edges: the type of the rows' nodes."`
	ColumnType string `json:"column_type,omitempty" jsonschema_description:"Matrix of edges: the type of the columns' nodes."`
	Transpose  bool   `json:"transpose,omitempty" jsonschema_description:"Matrix: the columns are the heads, or the nodes that have the attributes."`
	TopK       int    `json:"top_k,omitempty" jsonschema:"minimum=1" jsonschema_description:"Matrix of edges: keep only so many of each head's largest cells."`
}

func (l MatrixLayout) over(shared MatrixLayout) MatrixLayout {
	return MatrixLayout{
		cmp.Or(l.RowIDs, shared.RowIDs), cmp.Or(l.ColumnIDs, shared.ColumnIDs), cmp.Or(l.RowType, shared.RowType),
		cmp.Or(l.ColumnType, shared.ColumnType), l.Transpose || shared.Transpose, cmp.Or(l.TopK, shared.TopK),
	}
}

// MapPaths gives a copy of the layout in which change has replaced each path.
func (l Layout) MapPaths(change func(string) string) Layout {
	l.Map = l.Map.MapPaths(change)
	for _, path := range []*string{&l.RowIDs, &l.ColumnIDs} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return l
}

// idFiles are those that name the rows and the columns, by their keys. Either may lack a path.
func (f *File) idFiles() (rows, columns table.File) {
	l := f.layout()
	return table.File{Path: l.RowIDs, Key: f.Key, Encoding: f.Encoding},
		table.File{Path: l.ColumnIDs, Key: f.Key, Encoding: f.Encoding}
}

// accompanyMatrix makes companions of the files of identifiers.
func (f *File) accompanyMatrix() {
	rows, columns := f.idFiles()
	for role, file := range map[string]table.File{"row_ids": rows, "column_ids": columns} {
		if file.Path != "" {
			f.accompanyBy(role, file)
		}
	}
}

var (
	endsInID = regexp.MustCompile(`[ _.](id|Id|ID|ids|IDs)$|[a-z]I[Dd]$`)
	// oneOfMany matches identifiers such as drug1 and geneB, which could be the names of columns too.
	oneOfMany = regexp.MustCompile(`(?i)\d|(drug|gene|node|protein|disease|compound|target|item|user)[ _]?[ab]$`)
)

// namesIDs reports whether a cell is a usual name for a column of identifiers, and unlike an identifier.
func namesIDs(cell string) bool {
	return (NamesNodeColumn(cell) || endsInID.MatchString(cell)) && !oneOfMany.MatchString(cell)
}

func (f *File) matrixSettings() matrix.Settings {
	l := f.layout()
	s := matrix.Settings{
		Delimiter: table.Delimiters[l.Delimiter], Header: l.Header, Skip: l.Skip, NamesIDs: namesIDs, IDColumn: f.idColumn,
	}
	s.RowIDs, s.ColumnIDs = f.idFiles()
	for _, mark := range l.Missing {
		s.Missing = append(s.Missing, string(mark))
	}
	return s
}

// idColumn is the column that the spec names for the rows' identifiers, or in a table of nodes one that is called id.
func (f *File) idColumn(header table.Row, width int) (int, error) {
	stated := f.Settings.Columns.ID
	at := stated.Number - 1
	switch {
	case stated == Column{} && f.Purpose == NodeList:
		if first := header.Cell(0); namesIDs(first) && !slices.Contains(synonyms[nodeName], plain(first)) {
			return 0, nil
		}
		return slices.IndexFunc(header.Cells, func(cell string) bool { return plain(cell) == "id" }), nil
	case stated.Name != "":
		if at = findColumn(header.Cells, stated.Name); at < 0 {
			return 0, f.Problem(header.Line, "columns.id: %s", problem.Unknown("column", stated.Name, header.Cells))
		}
	case at >= width:
		return 0, f.Problem(0, "columns.id is %d, but the file has %d columns, which count from 1", stated.Number, width)
	}
	return at, nil
}

func (f *File) openMatrix(ctx context.Context) (*matrix.Matrix, error) {
	switch f.Format {
	case "npy":
		return matrix.OfArray(ctx, f.File, f.matrixSettings())
	case "parquet", "xlsx", "jsonl":
		t, err := f.openTable(ctx)
		if err != nil {
			return nil, err
		}
		return matrix.OfTable(ctx, t, f.matrixSettings())
	case "npz":
		return nil, f.Problem(0, "is an archive of arrays, which is read only as edges; save one array with numpy.save")
	}
	return matrix.OfText(ctx, f.File, f.matrixSettings())
}

// OpenValues opens a matrix of attributes or of similarities.
func (f *File) OpenValues(ctx context.Context) (*matrix.Matrix, error) {
	if f.Settings.Where != nil {
		return nil, f.Problem(0, "has a row for each node, and `where` is for rows of id, id and value; delete the key")
	}
	return f.openMatrix(ctx)
}

// Cells reads the file's values.
func (f *File) Cells() matrix.Cells { return matrix.NewCells(f.matrixSettings().Missing) }

// ListedRowIDs reads the file that names so many rows. It gives nil if the spec has none.
func (f *File) ListedRowIDs(ctx context.Context, rows int) ([]string, error) {
	settings := f.matrixSettings()
	if settings.RowIDs.Path == "" {
		return nil, nil
	}
	return settings.ReadIDs(ctx, settings.RowIDs, f.File, rows, "rows")
}

// ParquetIDColumn finds the column of a Parquet file that names its rows, or gives -1.
func (f *File) ParquetIDColumn(p *table.ParquetColumns) (int, error) {
	header := table.Row{Line: 1}
	for _, c := range p.Columns {
		header.Cells = append(header.Cells, c.Name)
	}
	if f.Settings.Columns.ID != (Column{}) {
		return f.idColumn(header, len(p.Columns))
	}
	listed := f.Settings.RowIDs != ""
	for _, fits := range []func(table.ParquetColumn) bool{
		func(c table.ParquetColumn) bool { return plain(c.Name) == "id" || c.Name == "" && !c.Numeric },
		func(c table.ParquetColumn) bool {
			return namesIDs(c.Name) && plain(c.Name) != "name" && (c.Whole || !c.Numeric)
		},
		func(c table.ParquetColumn) bool { return !listed && !c.Numeric && !c.List },
		func(c table.ParquetColumn) bool { return c.Name == "" },
	} {
		if at := slices.IndexFunc(p.Columns, fits); at >= 0 {
			return at, nil
		}
	}
	return -1, nil
}

// MissingAnswer offers to take a cell for "no value".
func (f *File) MissingAnswer(cell string) advice.Answer {
	return matrix.MissingAnswer(f.matrixSettings().Missing, cell)
}

// IDTranslation gives what `map` and `prefix` make of an identifier in a table of nodes, until its next call. It is nil
// if the file has neither key.
func (f *File) IDTranslation(ctx context.Context) (func(id string) ([]string, error), error) {
	if !f.translates() {
		return nil, nil
	}
	return f.translations()[0].of, f.readMappings(ctx)
}
