package record

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/plugins/sdk"
)

// The files of one repeat's test rows.
const (
	ScoresFile  = "scores.tsv"
	MatchedFile = "matched.tsv"
	RanksFile   = "ranks.tsv"
	// relationsFile names the relations in the order of the numbers that a decision knows them by.
	relationsFile = "relations.tsv"
)

var (
	scoresHeader    = []string{"head", "relation", "tail", "label", "score"}
	ranksHeader     = []string{"head", "relation", "tail", "side", "rank"}
	relationsHeader = []string{"relation"}
)

// WriteScores stores a classification's test rows and its matched negatives in dir.
func WriteScores(dir string, schema *sdk.Schema, test, matched metrics.Scored) error {
	matched.Labels = make([]uint8, matched.Len())
	return errors.Join(
		writeScored(filepath.Join(dir, ScoresFile), schema, test),
		writeScored(filepath.Join(dir, MatchedFile), schema, matched),
		writeRelations(filepath.Join(dir, relationsFile), schema),
	)
}

func writeScored(path string, schema *sdk.Schema, s metrics.Scored) error {
	table, err := NewTable(path, scoresHeader...)
	if err != nil {
		return err
	}
	for i, score := range s.Scores {
		table.TripleRow(schema, s.At(i), strconv.Itoa(int(s.Labels[i])), strconv.FormatFloat(float64(score), 'g', -1, 32))
	}
	return table.Close()
}

func writeRelations(path string, schema *sdk.Schema) error {
	table, err := NewTable(path, relationsHeader...)
	if err != nil {
		return err
	}
	for _, relation := range schema.Relations {
		table.Row(relation.Name)
	}
	return table.Close()
}

// WriteRanks stores a ranking's test rows in dir.
func WriteRanks(dir string, schema *sdk.Schema, r metrics.Ranked) error {
	table, err := NewTable(filepath.Join(dir, RanksFile), ranksHeader...)
	if err != nil {
		return err
	}
	for i := range r.Len() {
		table.TripleRow(schema, r.At(i), metrics.Head, strconv.FormatFloat(r.HeadRanks[i], 'f', -1, 64))
		table.TripleRow(schema, r.At(i), metrics.Tail, strconv.FormatFloat(r.TailRanks[i], 'f', -1, 64))
	}
	return table.Close()
}

// TripleRow adds a row that starts with a triple in the dataset's own identifiers.
func (t *Table) TripleRow(schema *sdk.Schema, triple sdk.Triple, rest ...string) {
	cells := append(make([]string, 0, 8), schema.IDs.At(int(triple.Head)), schema.Relations[triple.Relation].Name, schema.IDs.At(int(triple.Tail)))
	t.Row(append(cells, rest...)...)
}

// ReadScores reads a repeat's test rows. Of each triple, only the relation is set.
func (r *Record) ReadScores(repeat Repeat) (metrics.Scored, error) {
	path := r.path(repeat.Scores)
	test, err := readScored(path)
	if want := repeat.Audit.Test; err == nil && test.Len() != want.Positives+want.Negatives {
		err = damaged(path, 0, fmt.Errorf("%d rows in place of %d", test.Len(), want.Positives+want.Negatives))
	}
	return test, err
}

// ReadMatched reads a repeat's matched negatives. Of each triple, only the relation is set.
func (r *Record) ReadMatched(repeat Repeat) (metrics.Scored, error) {
	return readScored(filepath.Join(filepath.Dir(r.path(repeat.Scores)), MatchedFile))
}

func readScored(path string) (metrics.Scored, error) {
	var s metrics.Scored
	relations := numbering{}
	err := readTable(filepath.Join(filepath.Dir(path), relationsFile), relationsHeader, func(cells []string) error {
		relations.of(cells[0])
		return nil
	})
	if err != nil {
		return s, err
	}
	err = readTable(path, scoresHeader, func(cells []string) error {
		label, labelErr := strconv.ParseUint(cells[3], 10, 1)
		score, scoreErr := parseNumber(cells[4], 32)
		s.Append(sdk.Triple{Relation: relations.of(cells[1])})
		s.Labels, s.Scores = append(s.Labels, uint8(label)), append(s.Scores, float32(score))
		return errors.Join(labelErr, scoreErr)
	})
	return s, err
}

// ReadRanks reads a repeat's ranks. Of each triple, only a number for the relation is set.
func (r *Record) ReadRanks(repeat Repeat) (metrics.Ranked, error) {
	var ranked metrics.Ranked
	path, relations := r.path(repeat.Scores), numbering{}
	err := readTable(path, ranksHeader, func(cells []string) error {
		rank, err := parseNumber(cells[4], 64)
		if cells[3] == metrics.Head {
			ranked.Append(sdk.Triple{Relation: relations.of(cells[1])})
			ranked.HeadRanks = append(ranked.HeadRanks, rank)
		} else {
			ranked.TailRanks = append(ranked.TailRanks, rank)
		}
		return err
	})
	if want := repeat.Audit.Test.Positives; err == nil && (ranked.Len() != want || len(ranked.TailRanks) != want) {
		err = damaged(path, 0, fmt.Errorf("%d rows in place of %d", ranked.Len()+len(ranked.TailRanks), 2*want))
	}
	return ranked, err
}

func parseNumber(cell string, bits int) (float64, error) {
	x, err := strconv.ParseFloat(cell, bits)
	if math.IsNaN(x) {
		return 0, errors.New("a value is not a number")
	}
	return x, err
}

// numbering numbers names as they come.
type numbering map[string]int32

func (n numbering) of(name string) int32 {
	number, ok := n[name]
	if !ok {
		number = int32(len(n))
		n[name] = number
	}
	return number
}
