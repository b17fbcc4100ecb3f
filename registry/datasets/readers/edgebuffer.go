package readers

import (
	"cmp"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

const (
	// partSize is the number of edges in a part. Parts spare a growing list its copies.
	partSize = 1 << 15
	// runSize is the number of edges whose nodes are numbered at once, while the next rows are read.
	runSize = partSize / 4
)

// edgeBuffer gathers edges as they are read, with nodes and relations numbered as they first came.
type edgeBuffer struct {
	nodes *nodeSet
	parts []edgeList
	size  int
	// waiting holds the last edges, and spare is the run before them, whose nodes may be being numbered.
	waiting, spare run
	// Documents wait too. Until they are numbered, a row has its document's position among those that wait.
	documents        *intern.Table
	waitingDocuments []string
}

// run is some edges of one file and one part whose nodes have no numbers yet.
type run struct {
	// ends has the head and the tail of each.
	ends  []string
	lines []int
}

// await gives the number that the next row has for its document until the run ends.
func (p *edgeBuffer) await(document string) int32 {
	p.waitingDocuments = append(p.waitingDocuments, document)
	return int32(len(p.waitingDocuments) - 1)
}

func (p *edgeBuffer) add(file *formats.File, e *formats.Edge, relation int32, r row) error {
	if p.size%partSize == 0 {
		p.parts = append(p.parts, edgeList{Triples: sdk.Triples{
			Head: make([]int32, 0, partSize), Relation: make([]int32, 0, partSize), Tail: make([]int32, 0, partSize),
		}})
	}
	part := &p.parts[len(p.parts)-1]
	if r != marked(0) || part.any() { // plain triples skip the call
		part.extend(len(part.Relation), r)
	}
	part.Relation = append(part.Relation, relation)
	p.waiting.ends = append(p.waiting.ends, e.Head.ID, e.Tail.ID)
	p.waiting.lines = append(p.waiting.lines, e.Line)
	p.size++
	if p.size%runSize == 0 {
		return p.endRun(file)
	}
	return nil
}

// flush numbers the nodes and documents that are left at the end of a file.
func (p *edgeBuffer) flush(file *formats.File) error { return cmp.Or(p.endRun(file), p.nodes.wait()) }

// endRun numbers the waiting documents, and starts to number the waiting nodes.
func (p *edgeBuffer) endRun(file *formats.File) error {
	if err := p.nodes.wait(); err != nil || len(p.waiting.lines) == 0 {
		return err
	}
	if p.size > maxRows {
		return file.Problem(p.waiting.lines[0], "has more rows than the limit of %d", maxRows)
	}
	ended, part := p.waiting, &p.parts[len(p.parts)-1]
	p.waiting, p.spare = run{p.spare.ends[:0], p.spare.lines[:0]}, ended
	from, to := len(part.Head), len(part.Relation)
	part.Head, part.Tail = part.Head[:to], part.Tail[:to]
	heads, tails := part.Head[from:], part.Tail[from:]
	p.nodes.start(func() error { return ended.number(p.nodes, file, heads, tails) })
	if len(p.waitingDocuments) > 0 {
		numbers := make([]int32, len(p.waitingDocuments))
		p.documents.AddAll(p.waitingDocuments, numbers)
		renumberDocuments(part.documents[from:], numbers)
		p.waitingDocuments = p.waitingDocuments[:0]
	}
	return nil
}

func (r run) number(nodes *nodeSet, file *formats.File, heads, tails []int32) error {
	var numbers [2 * runSize]int32
	known := nodes.ids.Len()
	nodes.ids.AddAll(r.ends, numbers[:])
	for i := range r.lines {
		heads[i], tails[i] = numbers[2*i], numbers[2*i+1]
	}
	for i, id := range r.ends {
		if int(numbers[i]) != known {
			continue
		}
		known++
		if err := nodes.checkNew(id); err != nil {
			return file.Problem(r.lines[i/2], "%v", err)
		}
	}
	return nil
}
