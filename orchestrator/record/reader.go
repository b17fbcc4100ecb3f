package record

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Reader reads the stored rows of the repeats of one result. It numbers nodes as they come, alike
// in all that it reads, and relations as the repeats' decisions do.
type Reader struct {
	record           *Record
	nodes, relations numbering
}

// NewReader starts a numbering of nodes.
func (r *Record) NewReader() *Reader {
	return &Reader{record: r, nodes: numbering{}, relations: numbering{}}
}

func (r *Reader) triple(cells []string) graph.Triple {
	return graph.Triple{Head: r.nodes.of(cells[0]), Relation: r.relations.of(cells[1]), Tail: r.nodes.of(cells[2])}
}

// beside is the path of a file in the folder of a repeat's scores.
func (r *Record) beside(repeat Repeat, name string) string {
	return filepath.Join(filepath.Dir(r.path(repeat.Scores)), name)
}

// ScoresText is one of the TSV files in the folder of a repeat's scores.
func (r *Record) ScoresText(repeat Repeat, name string) ([]byte, error) {
	text, err := os.ReadFile(r.beside(repeat, name))
	if err != nil {
		return nil, damaged(r.beside(repeat, name), 0, err)
	}
	return text, nil
}

// Scores reads a repeat's test rows.
func (r *Reader) Scores(repeat Repeat) (metrics.Scored, error) {
	path := r.record.path(repeat.Scores)
	test, err := r.scored(path)
	audit := repeat.Audit
	if want := audit.Test.Positives + audit.Test.Negatives - audit.Unlisted; err == nil && test.Len() != want {
		err = damaged(path, 0, fmt.Errorf("%d rows in place of %d", test.Len(), want))
	}
	if err == nil && audit.Unlisted > 0 {
		err = r.unlisted(repeat, &test)
	}
	return test, err
}

// Matched reads a repeat's matched negatives and unmatched positives.
func (r *Reader) Matched(repeat Repeat) (metrics.Matched, error) {
	scored, err := r.scored(r.record.beside(repeat, MatchedFile))
	matched := metrics.Matched{Scored: scored}
	if err != nil || repeat.Audit.Unmatched == 0 {
		return matched, err
	}
	err = readTable(r.record.beside(repeat, UnmatchedFile), triplesHeader, func(cells []string) error {
		matched.Unmatched.Append(r.triple(cells))
		return nil
	})
	return matched, err
}

func (r *Reader) scored(path string) (metrics.Scored, error) {
	var s metrics.Scored
	err := readTable(filepath.Join(filepath.Dir(path), relationsFile), relationsHeader, func(cells []string) error {
		r.relations.of(cells[0])
		return nil
	})
	if err != nil {
		return s, err
	}
	err = readTable(path, scoresHeader, func(cells []string) error {
		label, labelErr := strconv.ParseUint(cells[3], 10, 1)
		score, scoreErr := parseNumber(cells[4], 32)
		s.Append(r.triple(cells))
		s.Labels = append(s.Labels, uint8(label))
		s.Scores = append(s.Scores, float32(score))
		return errors.Join(labelErr, scoreErr)
	})
	return s, err
}

// Ranks reads a repeat's ranks.
func (r *Reader) Ranks(repeat Repeat) (metrics.Ranked, error) {
	path := r.record.path(repeat.Scores)
	ranked, err := r.ranks(path, ranksHeader)
	if want := repeat.Audit.Test.Positives; err == nil && ranked.Len() != want {
		err = damaged(path, 0, fmt.Errorf("%d triples in place of %d", ranked.Len(), want))
	}
	return ranked, err
}

func (r *Reader) ranks(path string, header []string) (metrics.Ranked, error) {
	var ranked metrics.Ranked
	err := readTable(path, header, func(cells []string) error {
		triple, last := r.triple(cells), ranked.Len()-1
		// The row of a triple's tail follows that of its head.
		if last < 0 || ranked.At(last) != triple || cells[3] == metrics.Head || !math.IsNaN(ranked.TailRanks[last]) {
			ranked.Append(triple)
			ranked.HeadRanks = append(ranked.HeadRanks, math.NaN())
			ranked.TailRanks = append(ranked.TailRanks, math.NaN())
			for side := range ranked.Standings {
				ranked.Standings[side] = append(ranked.Standings[side], metrics.Standing{})
			}
			last++
		}
		rank, rankErr := parseNumber(cells[4], 64)
		standing, standingErr := parseStanding(cells[len(ranksHeader):])
		if cells[3] == metrics.Head {
			ranked.HeadRanks[last], ranked.Standings[0][last] = rank, standing
		} else {
			ranked.TailRanks[last], ranked.Standings[1][last] = rank, standing
		}
		return errors.Join(rankErr, standingErr)
	})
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
		n[strings.Clone(name)] = number // a cell would keep its whole line in memory
	}
	return number
}
