package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The files of the test negatives that are too many to list.
const (
	UnlistedFile  = "unlisted.tsv"
	influenceFile = "influence.tsv"
)

var (
	unlistedHeader  = []string{"relation", "score", "count"}
	influenceHeader = []string{"metric", "node", "influence"}
)

func writeUnlisted(dir string, schema *graph.Schema, s metrics.Scored) error {
	if len(s.Unlisted) == 0 {
		return nil
	}
	table, err := NewTable(filepath.Join(dir, UnlistedFile), unlistedHeader...)
	if err != nil {
		return err
	}
	for _, bin := range s.Unlisted {
		table.Row(schema.Relations[bin.Relation].Name, formatScore(bin.Score), strconv.FormatUint(uint64(bin.Count), 10))
	}
	return errors.Join(table.Close(), writeSums(dir, schema, s.Sums))
}

func writeSums(dir string, schema *graph.Schema, sums metrics.NodeSums) error {
	if len(sums.Nodes) == 0 {
		return nil
	}
	table, err := NewTable(filepath.Join(dir, influenceFile), influenceHeader...)
	if err != nil {
		return err
	}
	for _, metric := range metrics.All() {
		for i, sum := range sums.Influence[metric.Name] {
			table.Row(metric.Name, schema.IDs.At(int(sums.Nodes[i])), formatScore(sum))
		}
	}
	return table.Close()
}

// unlisted adds to a repeat's test rows the negatives that were only counted.
func (r *Reader) unlisted(repeat Repeat, test *metrics.Scored) error {
	path, total := r.record.beside(repeat, UnlistedFile), 0
	err := readTable(path, unlistedHeader, func(cells []string) error {
		score, scoreErr := parseNumber(cells[1], 32)
		count, countErr := strconv.ParseUint(cells[2], 10, 32)
		test.Unlisted = append(test.Unlisted, metrics.Bin{
			Triple: graph.Triple{Relation: r.relations.of(cells[0])}, Score: float32(score), Count: uint32(count),
		})
		total += int(count)
		return errors.Join(scoreErr, countErr)
	})
	if err != nil {
		return err
	}
	if total != repeat.Audit.Unlisted {
		return damaged(path, 0, fmt.Errorf("%d negatives in place of %d", total, repeat.Audit.Unlisted))
	}
	test.Sums, err = r.sums(r.record.beside(repeat, influenceFile))
	return err
}

// sums reads a file that only a single split has. Each metric lists the same nodes.
func (r *Reader) sums(path string) (metrics.NodeSums, error) {
	sums := metrics.NodeSums{Influence: map[string][]float32{}}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return sums, nil
	}
	err := readTable(path, influenceHeader, func(cells []string) error {
		sum, err := parseNumber(cells[2], 32)
		sums.Influence[cells[0]] = append(sums.Influence[cells[0]], float32(sum))
		if len(sums.Influence[cells[0]]) > len(sums.Nodes) {
			sums.Nodes = append(sums.Nodes, r.nodes.of(cells[1]))
		}
		return err
	})
	return sums, err
}
