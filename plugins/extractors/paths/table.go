package paths

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// tabulate counts the paths of the given columns.
func (c *counter) tabulate(ctx context.Context, q *sdk.Query, jobs []job, wanted *columns) (*sdk.CSR, error) {
	table := &sdk.CSR{Cols: wanted.width, Start: make([]int64, q.Pairs.Len()+1)}
	writers, err := run(ctx, c, q, jobs, func(b *budget) *rowWriter {
		return &rowWriter{columns: wanted, value: c.Value, whole: !c.weighted(), lengths: table.Start[1:], budget: b}
	})
	if err != nil {
		return nil, err
	}
	for row := range table.Rows() {
		table.Start[row+1] += table.Start[row]
	}
	size := table.Start[table.Rows()]
	table.Index, table.Value = make([]int32, size), make([]float32, size)
	return table, parallel.For(ctx, q.Threads, len(writers), func(_, i int) {
		for _, rows := range writers[i].done {
			rows.copyInto(table)
		}
	})
}

// A nonzero is a value with its target while a job runs, and with its column afterwards.
type nonzero struct {
	index int32
	value float32
}

// rowWriter is the sink that turns a job's counts, which come column by column, into rows.
type rowWriter struct {
	*columns
	value   string
	whole   bool    // the counts are whole numbers
	lengths []int64 // of all rows; shared by all workers
	budget  *budget
	done    []jobRows

	nonzeros []nonzero
	runs     []columnRun
	next     []int
}

// columnRun is where the nonzeros of one column lie.
type columnRun struct {
	column   int32
	from, to int
}

// jobRows are the rows of a job's targets, one after another.
type jobRows struct {
	job      *job
	nonzeros []nonzero
}

func (w *rowWriter) add(p pattern, pathCounts []pathCount) {
	column, ok := w.columnOf[p]
	if !ok {
		return
	}
	from := len(w.nonzeros)
	w.nonzeros = resize(w.nonzeros, from+len(pathCounts))
	setValues(w.nonzeros[from:], pathCounts, w.value, w.whole)
	w.runs = append(w.runs, columnRun{column, from, len(w.nonzeros)})
}

func setValues(nonzeros []nonzero, pathCounts []pathCount, kind string, whole bool) {
	isLog, isBinary := kind == logCount, kind == binary
	for i, t := range pathCounts {
		value := float32(t.amount)
		switch {
		case isLog && whole && t.amount < float64(len(smallLogs)):
			value = smallLogs[int(t.amount)]
		case isLog:
			value = float32(math.Log1p(t.amount))
		case isBinary:
			value = 1
		}
		nonzeros[i] = nonzero{t.target, value}
	}
}

// smallLogs holds log(1 + n).
var smallLogs = func() []float32 {
	logs := make([]float32, 1024)
	for n := range logs {
		logs[n] = float32(math.Log1p(float64(n)))
	}
	return logs
}()

// finish sorts the nonzeros by target and column.
func (w *rowWriter) finish(j *job) {
	if len(w.nonzeros) == 0 {
		return
	}
	next := resize(w.next, len(j.targets))
	clear(next)
	for _, c := range w.nonzeros {
		next[c.index]++
	}
	total := 0
	for target, length := range next {
		if length > 0 {
			w.lengths[j.row(int32(target))] = int64(length)
		}
		next[target] = total
		total = total + length
	}
	slices.SortFunc(w.runs, func(a, b columnRun) int { return cmp.Compare(a.column, b.column) })
	sorted := make([]nonzero, total)
	for _, run := range w.runs {
		for _, c := range w.nonzeros[run.from:run.to] {
			sorted[next[c.index]] = nonzero{run.column, c.value}
			next[c.index]++
		}
	}
	w.done = append(w.done, jobRows{j, sorted})
	w.nonzeros, w.runs, w.next = w.nonzeros[:0], w.runs[:0], next
	const bytesPerValue = 16 // once with its job, and once in the table
	w.budget.spend(total * bytesPerValue)
}

func (r jobRows) copyInto(table *sdk.CSR) {
	nonzeros := r.nonzeros
	for target := range int32(len(r.job.targets)) {
		if !r.job.covers(target) {
			continue
		}
		columns, values := table.Row(r.job.row(target))
		for k, c := range nonzeros[:len(columns)] {
			columns[k], values[k] = c.index, c.value
		}
		nonzeros = nonzeros[len(columns):]
	}
}
