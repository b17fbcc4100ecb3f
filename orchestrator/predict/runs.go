package predict

import (
	"container/heap"
	"fmt"
	"os"
	"unsafe"
)

const (
	rowBytes = int(unsafe.Sizeof(Prediction{}))
	// A run is written and read in blocks of rows. Many runs share their room, down to the least block.
	leastBlock, mostBlock = 64, 4096
)

// runs is a file of sorted runs of predictions. It has no name, so it goes when it is collected or the process ends.
type runs struct {
	file *os.File
	// bounds has the first row of each run, and then the number of all rows.
	bounds []int
}

func newRuns(dir string) (*runs, error) {
	const pattern = ".linklab-links-"
	file, err := os.CreateTemp(dir, pattern)
	if err != nil {
		file, err = os.CreateTemp("", pattern)
	}
	if err != nil {
		return nil, noRoom(err)
	}
	return &runs{file, []int{0}}, os.Remove(file.Name())
}

func noRoom(err error) error {
	return fmt.Errorf("the links that --memory has no room for go to a temporary file, at %d bytes each: %w; "+
		"make room there, raise --memory, lower --top, or give --min-probability", rowBytes, err)
}

// bytesOf is the memory of some rows. They hold no pointer, and only this process reads them back.
func bytesOf(rows []Prediction) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*rowBytes)
}

func (r *runs) rows() int { return r.bounds[len(r.bounds)-1] }

func (r *runs) add(sorted Predictions) error {
	block, end := make([]Prediction, 0, mostBlock), r.rows()
	flush := func() error {
		if _, err := r.file.Write(bytesOf(block)); err != nil {
			return noRoom(err)
		}
		block, end = block[:0], end+len(block)
		return nil
	}
	for f, err := range sorted {
		if err == nil && len(block) == mostBlock {
			err = flush()
		}
		if err != nil {
			return err
		}
		block = append(block, f)
	}
	err := flush()
	if end > r.rows() {
		r.bounds = append(r.bounds, end)
	}
	return err
}

// merge yields the rows of all runs, by the place of their list and then the best first. It holds about room rows.
func (r *runs) merge(placeOf func(Prediction) int32, room int) Predictions {
	return func(yield func(Prediction, error) bool) {
		var open cursors
		for i, end := range r.bounds[1:] {
			block := make([]Prediction, min(max(room/len(r.bounds), leastBlock), mostBlock))
			c := &cursor{block: block, next: r.bounds[i], end: end}
			if err := c.refill(r.file); err != nil {
				yield(Prediction{}, err)
				return
			}
			c.place = placeOf(c.rows[0])
			heap.Push(&open, c)
		}
		for len(open) > 0 && yield(open[0].rows[0], nil) {
			c := open[0]
			c.rows = c.rows[1:]
			if err := c.refill(r.file); err != nil {
				yield(Prediction{}, err)
				return
			}
			if len(c.rows) == 0 {
				heap.Pop(&open)
				continue
			}
			c.place = placeOf(c.rows[0])
			heap.Fix(&open, 0)
		}
	}
}

// cursor reads a run.
type cursor struct {
	// rows is what is left of block, and place is that of the first one's list.
	block, rows []Prediction
	place       int32
	// next and end bound the rows of the run that are not read yet.
	next, end int
}

func (c *cursor) refill(file *os.File) error {
	if len(c.rows) > 0 {
		return nil
	}
	c.rows = c.block[:min(len(c.block), c.end-c.next)]
	_, err := file.ReadAt(bytesOf(c.rows), int64(c.next)*int64(rowBytes))
	c.next += len(c.rows)
	return err
}

// cursors is a heap with the cursor of the next row on top.
type cursors []*cursor

func (h cursors) Len() int      { return len(h) }
func (h cursors) Swap(i, k int) { h[i], h[k] = h[k], h[i] }
func (h *cursors) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h cursors) Less(i, k int) bool {
	if h[i].place != h[k].place {
		return h[i].place < h[k].place
	}
	return betterFirst(h[i].rows[0], h[k].rows[0]) < 0
}

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
