package export

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
)

// Folder is where an export goes. Each file passes Guard, and is written aside until [Folder.Finish].
type Folder struct {
	Dir string
	// Guard refuses a path that must not be written to.
	Guard func(path string) error
	// Notef tells the user what is going on.
	Notef func(format string, args ...any)

	aside string
	names []string
	// dropAside is set with aside.
	dropAside func()
}

// Finish puts the files in place and lists them. After a failure it drops them all, and gives that failure.
func (f *Folder) Finish(failure error) (files []string, err error) {
	if f.aside != "" {
		defer f.dropAside()
	}
	defer interrupt.Hold()()
	if failure != nil {
		return nil, failure
	}
	for _, name := range f.names {
		path := filepath.Join(f.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.Rename(filepath.Join(f.aside, name), path); err != nil {
			return nil, err
		}
		files = append(files, path)
	}
	return files, nil
}

func (f *Folder) noteLeftovers(repeats int) {
	if _, err := os.Stat(filepath.Join(f.Dir, strconv.Itoa(repeats))); err == nil {
		f.Notef("the folders of %s from %d on are left from an earlier export, and are no part of this one",
			f.Dir, repeats)
	}
}

// path is where a file of a repeat's folder is to be written.
func (f *Folder) path(repeat int, name string) (string, error) {
	return f.reserve(filepath.Join(strconv.Itoa(repeat), name))
}

// reserve gives the path at which a file of the folder is to be written.
func (f *Folder) reserve(name string) (string, error) {
	if err := f.Guard(filepath.Join(f.Dir, name)); err != nil {
		return "", err
	}
	if f.aside == "" {
		f.aside = filepath.Join(f.Dir, ".partial-"+rand.Text())
		f.dropAside = interrupt.Defer(func() { _ = os.RemoveAll(f.aside) })
	}
	if !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
	path := filepath.Join(f.aside, name)
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

// writeRows writes a TSV file for people, so that no spreadsheet takes a name for a formula.
// Its first row is the header.
func (f *Folder) writeRows(name string, rows [][]string) error {
	path, err := f.reserve(name)
	if err != nil {
		return err
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Cell(cell)
		}
	}
	table, err := record.NewTable(path, rows[0]...)
	if err != nil {
		return err
	}
	for _, row := range rows[1:] {
		table.Row(row...)
	}
	return table.Close()
}

// table writes a TSV file whose first columns are a triple.
func (f *Folder) table(repeat int, name string, columns []string, fill func(*record.Table) error) error {
	path, err := f.path(repeat, name)
	if err != nil {
		return err
	}
	table, err := record.NewTable(path, append([]string{"head", "relation", "tail"}, columns...)...)
	if err != nil {
		return err
	}
	return errors.Join(fill(table), table.Close())
}
