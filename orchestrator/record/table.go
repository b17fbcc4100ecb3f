package record

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"os"

	"github.com/linklab/linklab/internal/problem"
)

// Table writes a TSV file. Cells stay as they are; one with a tab, a line break or a quote is
// quoted as in CSV.
type Table struct {
	file   *os.File
	writer *csv.Writer
}

// NewTable creates the file at path and writes its header.
func NewTable(path string, header ...string) (*Table, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	t := &Table{file: file, writer: csv.NewWriter(bufio.NewWriterSize(file, 1<<16))}
	t.writer.Comma = '\t'
	t.Row(header...)
	return t, nil
}

// Row adds a row. [Table.Close] reports any error.
func (t *Table) Row(cells ...string) { _ = t.writer.Write(cells) }

// Close completes the file.
func (t *Table) Close() error {
	t.writer.Flush()
	return errors.Join(t.writer.Error(), t.file.Close())
}

// readTable calls visit for each row below the header.
func readTable(path string, header []string, visit func(cells []string) error) error {
	file, err := os.Open(path)
	if err != nil {
		return damaged(path, 0, err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	reader.FieldsPerRecord = len(header)
	reader.ReuseRecord = true
	if _, err := reader.Read(); err != nil {
		return damaged(path, 0, err)
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(path, 0, err)
		}
		if err := visit(cells); err != nil {
			line, _ := reader.FieldPos(0)
			return damaged(path, line, err)
		}
	}
}

func damaged(path string, line int, cause error) error {
	return problem.InFile(path, line, "the run record is damaged (%v); restore it from a copy, or run the spec again",
		cause)
}
