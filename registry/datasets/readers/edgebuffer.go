package readers

import (
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

// partSize is the number of edges in a part. Parts spare a growing list its copies.
const partSize = 1 << 15

// edgeBuffer gathers edges as they are read, with nodes and relations numbered as they first came.
type edgeBuffer struct {
	nodes *nodeSet
	parts []edgeList
	size  int
	// waiting holds the heads and tails of the last edges, which are numbered a batch at a time.
	waiting []string
	lines   []int
	// Documents wait likewise. Until they are numbered, a row has its document's position among those that wait.
	documents        *intern.Table
	waitingDocuments []string
}

// await gives the number that the next row has for its document until the next flush.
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
	p.waiting = append(p.waiting, e.Head.ID, e.Tail.ID)
	p.lines = append(p.lines, e.Line)
	p.size++
	if p.size%(intern.Batch/2) == 0 {
		return p.flush(file)
	}
	return nil
}

// flush numbers the waiting nodes and documents, which are of one file and one part.
func (p *edgeBuffer) flush(file *formats.File) error {
	if len(p.waiting) == 0 {
		return nil
	}
	var numbers [intern.Batch]int32
	known := p.nodes.ids.Len()
	p.nodes.ids.AddAll(p.waiting, numbers[:])
	part := &p.parts[len(p.parts)-1]
	for i := range p.lines {
		part.Head = append(part.Head, numbers[2*i])
		part.Tail = append(part.Tail, numbers[2*i+1])
	}
	for i, id := range p.waiting {
		if int(numbers[i]) >= known {
			if err := p.nodes.checkNew(id); err != nil {
				return file.Problem(p.lines[i/2], "%v", err)
			}
		}
	}
	if p.size > maxRows {
		return file.Problem(p.lines[0], "has more rows than the limit of %d", maxRows)
	}
	if len(p.waitingDocuments) > 0 {
		p.documents.AddAll(p.waitingDocuments, numbers[:])
		renumberDocuments(part.documents[part.Len()-len(p.lines):], numbers[:])
	}
	p.waiting, p.lines, p.waitingDocuments = p.waiting[:0], p.lines[:0], p.waitingDocuments[:0]
	return nil
}
