package formats

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// sparse is a sparse matrix as scipy saves it.
type sparse struct {
	rows, columns int
	entries       []sparseEntry
}

type sparseEntry struct {
	row, column int32
	value       float64
}

// readSparse reads an adjacency matrix, whose nodes are called by their index.
func readSparse(ctx context.Context, f *File, visit func(*Edge) error) error {
	m, err := f.sparse()
	if err != nil {
		return err
	}
	f.Description = fmt.Sprintf("a sparse matrix of %d by %d", m.rows, m.columns)
	e := newEdge()
	for i := 0; i < len(m.entries) && ctx.Err() == nil; {
		// In scipy, entries at one place add up.
		at, value := m.entries[i], 0.0
		for ; i < len(m.entries) && m.entries[i].row == at.row && m.entries[i].column == at.column; i++ {
			value += m.entries[i].value
		}
		if !(value >= 0 && value <= math.MaxFloat32) {
			return f.Problem(0, "the weight %v in row %d, column %d is not a finite number of 0 or more; correct it",
				value, at.row, at.column)
		}
		if value > 0 {
			e.Head, e.Tail, e.Weight = m.node(RowPrefix, int(at.row)), m.node(ColumnPrefix, int(at.column)), float32(value)
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// node tells the rows from the columns if the matrix is not square.
func (m *sparse) node(side string, index int) Node {
	if m.rows == m.columns {
		return Node{ID: strconv.Itoa(index), Types: "Node"}
	}
	return Node{ID: side + strconv.Itoa(index), Types: side}
}

func readSparseNodes(_ context.Context, f *File, visit func(Node) error) error {
	m, err := f.sparse()
	for i := 0; err == nil && i < m.rows; i++ {
		err = visit(m.node(RowPrefix, i))
	}
	for i := 0; err == nil && i < m.columns && m.rows != m.columns; i++ {
		err = visit(m.node(ColumnPrefix, i))
	}
	return err
}

// arrays reads the members of an .npz file, and keeps its first error.
type arrays struct {
	file   table.File
	names  []string
	prefix string
	err    error
}

func (a *arrays) has(name string) bool { return slices.Contains(a.names, a.prefix+name+".npy") }

func (a *arrays) raw(name string) (header npy.Header, body []byte) {
	if a.err == nil && !a.has(name) {
		a.err = fmt.Errorf("it has no array %q, only %.200s", a.prefix+name, strings.Join(a.names, ", "))
	}
	if a.err == nil {
		member := table.File{Path: a.file.Path, Data: a.file.Data, Member: a.prefix + name + ".npy"}
		a.err = member.Read(func(content io.Reader) error {
			all, err := io.ReadAll(content)
			if err == nil {
				header, body, err = npy.ParseHeader(all)
			}
			return err
		})
	}
	return header, body
}

func (a *arrays) numbers(name string) (values []float64) {
	header, body := a.raw(name)
	if a.err == nil {
		values, a.err = matrix.Decode(header.Type, body)
		if a.err == nil && len(values) != header.Count() {
			a.err = fmt.Errorf("its array %q is cut short", name)
		}
	}
	return values
}

func (f *File) sparse() (*sparse, error) {
	names, err := f.Members()
	if err != nil {
		return nil, err
	}
	a := &arrays{file: f.File, names: names}
	if a.has("arr_0") {
		if header, _ := a.raw("arr_0"); header.Type == "|O" {
			return nil, f.Problem(0,
				"holds a Python pickle, which can run code and is not read; save the matrix with scipy.sparse.save_npz")
		}
	}
	for _, prefix := range []string{"adj_", "adj_matrix."} {
		if slices.Contains(names, prefix+"indptr.npy") {
			a.prefix = prefix
		}
	}
	m, err := a.sparse()
	if err != nil {
		return nil, f.Problem(0, "is not a sparse matrix as scipy.sparse.save_npz writes it: %v", err)
	}
	return m, nil
}

func (a *arrays) sparse() (*sparse, error) {
	format := "csr"
	if a.has("format") {
		_, text := a.raw("format")
		format = string(bytes.ReplaceAll(text, []byte{0}, nil))
	}
	shape, values := a.numbers("shape"), a.numbers("data")
	var rows, columns []float64
	switch format {
	case "csr":
		rows, columns = expandOffsets(a.numbers("indptr"), len(values)), a.numbers("indices")
	case "csc":
		columns, rows = expandOffsets(a.numbers("indptr"), len(values)), a.numbers("indices")
	case "coo":
		rows, columns = a.numbers("row"), a.numbers("col")
	default:
		return nil, fmt.Errorf("its format is %.10q, not csr, csc or coo", format)
	}
	if a.err != nil {
		return nil, a.err
	}
	if len(shape) != 2 || len(rows) != len(values) || len(columns) != len(values) {
		return nil, errors.New("its arrays do not fit each other")
	}
	if most := min(1e6+100*float64(len(values)), math.MaxInt32); !(shape[0] <= most && shape[1] <= most) {
		return nil, errors.New("it has over a million nodes, and over 100 for each entry, which is the limit")
	}
	m := &sparse{rows: int(shape[0]), columns: int(shape[1]), entries: make([]sparseEntry, len(values))}
	for i, value := range values {
		if !(rows[i] >= 0 && rows[i] < shape[0] && columns[i] >= 0 && columns[i] < shape[1]) {
			return nil, errors.New("an entry lies outside its shape")
		}
		m.entries[i] = sparseEntry{int32(rows[i]), int32(columns[i]), value}
	}
	slices.SortFunc(m.entries, func(a, b sparseEntry) int {
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.column, b.column), cmp.Compare(a.value, b.value))
	})
	return m, nil
}

// expandOffsets gives each of n entries the run that it is in, or is nil if the offsets are invalid.
func expandOffsets(offsets []float64, n int) []float64 {
	if len(offsets) == 0 || offsets[0] != 0 || offsets[len(offsets)-1] != float64(n) || !slices.IsSorted(offsets) {
		return nil
	}
	runs := make([]float64, 0, n)
	for run, end := range offsets[1:] {
		for len(runs) < int(end) {
			runs = append(runs, float64(run))
		}
	}
	return runs
}
