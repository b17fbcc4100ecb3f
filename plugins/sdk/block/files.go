package block

import (
	"fmt"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The kinds of block in blocks.json.
const (
	denseKind    = "dense"
	sparseKind   = "sparse"
	factoredKind = "factored"
)

// blockEntry is what blocks.json says of a block, whose arrays' names start with its position.
type blockEntry struct {
	Kind       string   `json:"kind"`
	Named      bool     `json:"named,omitempty"`
	MinSupport int      `json:"min_support,omitempty"`
	Operator   Operator `json:"operator,omitempty"`
	Grid       bool     `json:"grid,omitempty"`
}

// WriteBlocks stores blocks in d. A table or a list of names that is a whole mapped file is linked, not copied.
func WriteBlocks(d *npy.Dir, blocks []Block) {
	entries := make([]blockEntry, len(blocks))
	for i, b := range blocks {
		entries[i] = writeBlock(d, strconv.Itoa(i)+".", b)
	}
	d.WriteJSON("blocks", entries)
}

func writeBlock(d *npy.Dir, prefix string, b Block) blockEntry {
	entry := blockEntry{Named: b.Columns.Len() > 0, MinSupport: b.MinSupport}
	if entry.Named {
		npy.ShareStrings(d, prefix+"columns", b.Columns)
	}
	switch {
	case b.Dense != nil:
		entry.Kind = denseKind
		b.Dense.share(d, prefix+"dense")
	case b.Sparse != nil:
		entry.Kind = sparseKind
		if b.Sparse.Cols != b.Columns.Len() {
			d.Fail(fmt.Errorf("a sparse block has %d columns and %d names: name each column",
				b.Sparse.Cols, b.Columns.Len()))
		}
		start := b.Sparse.Start
		if len(start) == 0 {
			start = []int64{0}
		}
		npy.Write(d, prefix+"start", start)
		npy.Write(d, prefix+"index", b.Sparse.Index)
		npy.Write(d, prefix+"value", b.Sparse.Value)
	case b.Factored != nil:
		entry.Kind, entry.Operator, entry.Grid = factoredKind, b.Factored.Operator, b.Factored.Grid
		b.Factored.Left.share(d, prefix+"left")
		b.Factored.Right.share(d, prefix+"right")
		npy.Write(d, prefix+"left_index", b.Factored.LeftIndex)
		npy.Write(d, prefix+"right_index", b.Factored.RightIndex)
	default:
		d.Fail(fmt.Errorf("a block has no table: set one of Dense, Sparse and Factored"))
	}
	return entry
}

func (m Matrix) share(d *npy.Dir, name string) { npy.Share(d, name, m.Data, m.Rows, m.Cols) }

// ReadBlocks maps what [WriteBlocks] stored.
func ReadBlocks(d *npy.Dir) []Block {
	var entries []blockEntry
	d.ReadJSON("blocks", &entries)
	blocks := make([]Block, len(entries))
	for i, entry := range entries {
		blocks[i] = readBlock(d, strconv.Itoa(i)+".", entry)
	}
	if d.Err() != nil {
		return nil
	}
	return blocks
}

func readBlock(d *npy.Dir, prefix string, entry blockEntry) Block {
	b := Block{MinSupport: entry.MinSupport}
	if entry.Named {
		b.Columns = npy.ReadStrings(d, prefix+"columns")
	}
	switch entry.Kind {
	case denseKind:
		b.Dense = new(ReadMatrix(d, prefix+"dense"))
	case sparseKind:
		b.Sparse = &CSR{
			Cols:  b.Columns.Len(),
			Start: npy.Read[int64](d, prefix+"start"),
			Index: npy.Read[int32](d, prefix+"index"),
			Value: npy.Read[float32](d, prefix+"value"),
		}
	case factoredKind:
		b.Factored = &Factored{
			Left:       ReadMatrix(d, prefix+"left"),
			Right:      ReadMatrix(d, prefix+"right"),
			LeftIndex:  npy.Read[int32](d, prefix+"left_index"),
			RightIndex: npy.Read[int32](d, prefix+"right_index"),
			Operator:   entry.Operator,
			Grid:       entry.Grid,
		}
	default:
		d.Fail(fmt.Errorf("%s: unknown kind of block %q", d.File("blocks.json"), entry.Kind))
	}
	return b
}

// WriteScores stores scores in d.
func WriteScores(d *npy.Dir, scores []float32) { npy.Write(d, "scores", scores) }

// ReadScores maps what [WriteScores] stored.
func ReadScores(d *npy.Dir) []float32 { return npy.Read[float32](d, "scores") }

// WriteRowIndex stores in d the ascending positions of some rows in a larger pool.
func WriteRowIndex(d *npy.Dir, rows []int32) { npy.Write(d, "rows", rows) }

// ReadRowIndex maps what [WriteRowIndex] stored.
func ReadRowIndex(d *npy.Dir) []int32 { return npy.Read[int32](d, "rows") }

// Embedding is a table with one row for each node, or for each relation.
type Embedding struct {
	Name        string
	OfRelations bool
	Vectors     Matrix
}

// embeddingEntry is what embeddings.json says of a table, whose file is named by its position.
type embeddingEntry struct {
	Name        string `json:"name"`
	OfRelations bool   `json:"of_relations"`
}

// WriteEmbeddings stores tables of vectors in d.
func WriteEmbeddings(d *npy.Dir, embeddings []Embedding) {
	entries := make([]embeddingEntry, len(embeddings))
	for i, e := range embeddings {
		entries[i] = embeddingEntry{e.Name, e.OfRelations}
		e.Vectors.share(d, strconv.Itoa(i)+".vectors")
	}
	d.WriteJSON("embeddings", entries)
}

// ReadEmbeddings maps what [WriteEmbeddings] stored.
func ReadEmbeddings(d *npy.Dir) []Embedding {
	var entries []embeddingEntry
	d.ReadJSON("embeddings", &entries)
	embeddings := make([]Embedding, len(entries))
	for i, entry := range entries {
		embeddings[i] = Embedding{entry.Name, entry.OfRelations, ReadMatrix(d, strconv.Itoa(i)+".vectors")}
	}
	return embeddings
}
