package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// Workbook opens a sheet of an .xlsx file: the one named, or else the one called usual, or else the
// only one that holds a table. Cells are read as they are stored, not as they are shown, so a date is a number.
func Workbook(ctx context.Context, file File, named, usual string) (*Table, error) {
	raw, err := file.Raw()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	var sheet string
	var rows []Row
	err = guarded(func() error {
		limit := raw.MaxUnpacked()
		book, err := excelize.OpenReader(raw, excelize.Options{
			RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit,
		})
		if err != nil {
			return err
		}
		defer book.Close()
		sheet, err = chooseSheet(ctx, file, book, named, usual)
		if err == nil {
			rows, err = readSheet(ctx, file, book, sheet, excelize.TotalRows)
		}
		return err
	})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), file.Damaged(err))
	}
	pad(rows[:min(len(rows), sampleRows)])
	t := &Table{File: file, Kind: "the sheet " + strconv.Quote(sheet), Padded: true}
	t.rows = func(ctx context.Context, visit func(Row) error) (err error) {
		for i := 0; i < len(rows) && err == nil; i++ {
			err = visit(rows[i])
		}
		return cmp.Or(err, ctx.Err())
	}
	return t.sampled(ctx)
}

// pad gives rows the same number of cells, as a text file would.
func pad(rows []Row) {
	cells := 0
	for _, row := range rows {
		cells = max(cells, len(row.Cells))
	}
	for i, row := range rows {
		rows[i].Cells = append(row.Cells, make([]string, cells-len(row.Cells))...)
	}
}

func chooseSheet(ctx context.Context, file File, book *excelize.File, named, usual string) (string, error) {
	sheets := book.GetSheetList()
	isWanted := func(sheet string) bool { return strings.EqualFold(sheet, cmp.Or(named, usual)) }
	if i := slices.IndexFunc(sheets, isWanted); i >= 0 {
		return sheets[i], nil
	}
	if named != "" {
		return "", file.Problem(0, "%s", problem.Unknown("sheet", named, sheets))
	}
	var tables []string
	for _, sheet := range sheets {
		const enough = 50
		rows, err := readSheet(ctx, file, book, sheet, enough)
		if err != nil {
			return "", err
		}
		if len(sheets) == 1 || slices.ContainsFunc(rows, func(row Row) bool { return row.Filled() > 1 }) {
			tables = append(tables, sheet)
		}
	}
	if len(tables) != 1 {
		message := fmt.Sprintf("has %d sheets that hold a table; name one of %q with `sheet`", len(tables), sheets)
		return "", file.Ask(0, message, advice.If("one of the sheets is meant").Set("sheet", advice.Open("NAME")))
	}
	return tables[0], nil
}

// readSheet reads up to so many rows that have a value.
func readSheet(ctx context.Context, file File, book *excelize.File, sheet string, most int) (rows []Row, err error) {
	const mostCells = 50_000_000
	source, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	for line, size := 1, 0; len(rows) < most && line <= excelize.TotalRows && ctx.Err() == nil && source.Next(); line++ {
		cells, err := source.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		size += len(cells)
		if size > mostCells {
			return nil, file.Problem(line, "has more cells than the limit of %d; save the sheet as text", mostCells)
		}
		for i, cell := range cells {
			cells[i] = strings.Trim(cell, " ")
		}
		if row := (Row{line, cells}); row.Width() > 0 {
			rows = append(rows, row)
		}
	}
	return rows, cmp.Or(ctx.Err(), source.Error())
}
