package record

import (
	"errors"
	"math"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The files of one repeat's test rows.
const (
	ScoresFile    = "scores.tsv"
	MatchedFile   = "matched.tsv"
	UnmatchedFile = "unmatched.tsv"
	RanksFile     = "ranks.tsv"
	// relationsFile names the relations in the order of the numbers that a decision knows them by.
	relationsFile = "relations.tsv"
)

var (
	triplesHeader   = []string{"head", "relation", "tail"}
	scoresHeader    = []string{"head", "relation", "tail", "label", "score"}
	ranksHeader     = []string{"head", "relation", "tail", "side", "rank"}
	relationsHeader = []string{"relation"}
)

// ExportedFiles names the files of a repeat that `export scores` gives. The first lists the test rows.
func ExportedFiles(config protocol.Config, audit protocol.Audit) []string {
	files := []string{ScoresFile}
	if metrics.TaskOf(config.Task).Ranks {
		files[0] = RanksFile
	}
	if audit.Unlisted > 0 {
		files = append(files, UnlistedFile)
	}
	if len(config.Metrics) > 0 {
		files = append(files, AnswersFile, QueriesFile)
	}
	return files
}

// WriteScores stores a classification's test rows, its matched negatives and its unmatched positives in dir.
func WriteScores(dir string, schema *graph.Schema, test metrics.Scored, matched metrics.Matched) error {
	matched.Labels = make([]uint8, matched.Len())
	return errors.Join(
		writeScored(filepath.Join(dir, ScoresFile), schema, test),
		writeUnlisted(dir, schema, test),
		writeScored(filepath.Join(dir, MatchedFile), schema, matched.Scored),
		writeTriples(filepath.Join(dir, UnmatchedFile), schema, matched.Unmatched),
		writeRelations(filepath.Join(dir, relationsFile), schema),
	)
}

func writeScored(path string, schema *graph.Schema, s metrics.Scored) error {
	table, err := NewTable(path, scoresHeader...)
	if err != nil {
		return err
	}
	for i, score := range s.Scores {
		table.TripleRow(schema, s.At(i), strconv.Itoa(int(s.Labels[i])), formatScore(score))
	}
	return table.Close()
}

func formatScore(score float32) string { return strconv.FormatFloat(float64(score), 'g', -1, 32) }

func writeTriples(path string, schema *graph.Schema, triples graph.Triples) error {
	table, err := NewTable(path, triplesHeader...)
	if err != nil {
		return err
	}
	for i := range triples.Len() {
		table.TripleRow(schema, triples.At(i))
	}
	return table.Close()
}

func writeRelations(path string, schema *graph.Schema) error {
	table, err := NewTable(path, relationsHeader...)
	if err != nil {
		return err
	}
	for _, relation := range schema.Relations {
		table.Row(relation.Name)
	}
	return table.Close()
}

// WriteRanks stores a ranking's test rows in dir: one row for each end that was sought.
func WriteRanks(dir string, schema *graph.Schema, r metrics.Ranked) error {
	return writeRanks(filepath.Join(dir, RanksFile), ranksHeader, schema, r)
}

// writeRanks adds the standings if the header has columns for them.
func writeRanks(path string, header []string, schema *graph.Schema, r metrics.Ranked) error {
	table, err := NewTable(path, header...)
	if err != nil {
		return err
	}
	add := func(i int, side string, rank float64, standings []metrics.Standing) {
		if math.IsNaN(rank) {
			return
		}
		cells := []string{side, strconv.FormatFloat(rank, 'f', -1, 64)}
		if len(header) > len(ranksHeader) {
			s := standings[i]
			cells = append(cells, strconv.Itoa(int(s.Tied)), strconv.Itoa(int(s.Others)), strconv.Itoa(int(s.Query)))
		}
		table.TripleRow(schema, r.At(i), cells...)
	}
	for i := range r.Len() {
		add(i, metrics.Head, r.HeadRanks[i], r.Standings[0])
		add(i, metrics.Tail, r.TailRanks[i], r.Standings[1])
	}
	return table.Close()
}

// TripleRow adds a row that starts with a triple in the dataset's own identifiers.
func (t *Table) TripleRow(schema *graph.Schema, triple graph.Triple, rest ...string) {
	cells := append(make([]string, 0, 8), schema.IDs.At(int(triple.Head)), schema.Relations[triple.Relation].Name,
		schema.IDs.At(int(triple.Tail)))
	t.Row(append(cells, rest...)...)
}
