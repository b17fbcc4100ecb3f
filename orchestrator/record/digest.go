package record

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Digests tell whether two repeats were measured on the same pairs. They are of identifiers, so
// the rest of the dataset does not enter them.
type Digests struct {
	// Rows is a digest of the test rows and their labels. Only results that share it are paired.
	Rows string `json:"rows"`
	// MatchedRows is that of the matched negatives, which only matched_auroc needs to share.
	MatchedRows string `json:"matched_rows,omitempty"`
}

// DigestFold gives the digests of a fold's test rows.
func DigestFold(schema *graph.Schema, fold *protocol.Fold) Digests {
	digest := func(triples graph.Triples, isPositive func(row int) bool) string {
		var d digester
		for i := range triples.Len() {
			t := triples.At(i)
			head, tail := schema.IDs.At(int(t.Head)), schema.IDs.At(int(t.Tail))
			d.add(head, schema.Relations[t.Relation].Name, tail, isPositive(i))
		}
		return d.sum()
	}
	return Digests{
		Rows:        digest(fold.Test.Triples, func(row int) bool { return fold.Test.Labels[row] == 1 }),
		MatchedRows: digest(fold.Matched, func(int) bool { return false }),
	}
}

// DigestsOf gives the digests of each repeat of a result. Format 1 stored digests of the nodes'
// numbers, so its rows are read again.
func (r *Record) DigestsOf(result *Result) ([]Digests, error) {
	all := make([]Digests, len(result.Repeats))
	for i, repeat := range result.Repeats {
		var rowsErr, matchedErr error
		switch {
		case r.Format > 1:
			all[i] = repeat.Digests
		case result.IsRanking():
			all[i].Rows, rowsErr = digestRanks(r.path(repeat.Scores))
		default:
			all[i].Rows, rowsErr = digestScores(r.path(repeat.Scores))
			all[i].MatchedRows, matchedErr = digestScores(r.beside(repeat, MatchedFile))
		}
		if err := errors.Join(rowsErr, matchedErr); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func digestScores(path string) (string, error) {
	var d digester
	err := readTable(path, scoresHeader, func(cells []string) error {
		d.add(cells[0], cells[1], cells[2], cells[3] == "1")
		return nil
	})
	return d.sum(), err
}

// digestRanks takes one row of the two that format 1 has for each triple.
func digestRanks(path string) (string, error) {
	var d digester
	var last []string
	err := readTable(path, ranksHeader, func(cells []string) error {
		if !slices.Equal(cells[:3], last) {
			d.add(cells[0], cells[1], cells[2], true)
			last = slices.Clone(cells[:3])
		}
		return nil
	})
	return d.sum(), err
}

// digester hashes rows in their order, by which two results' rows are paired.
type digester struct {
	hash hash.Hash
	row  []byte
}

func (d *digester) add(head, relation, tail string, positive bool) {
	if d.hash == nil {
		d.hash = sha256.New()
	}
	d.row = append(d.row[:0], 0)
	if positive {
		d.row[0] = 1
	}
	for _, id := range [...]string{head, relation, tail} {
		d.row = append(binary.AppendUvarint(d.row, uint64(len(id))), id...)
	}
	d.hash.Write(d.row)
}

// sum is empty if there was no row.
func (d *digester) sum() string {
	if d.hash == nil {
		return ""
	}
	return hex.EncodeToString(d.hash.Sum(nil)[:16])
}
