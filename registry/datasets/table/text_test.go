package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
)

// What encoding/csv writes must come back, also across the ends of chunks and batches.
func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, delimiter := range []byte(",\t;") {
		var written bytes.Buffer
		w := csv.NewWriter(&written)
		w.Comma, w.UseCRLF = rune(delimiter), delimiter == ';'
		var want, got [][]string
		for range 20_000 {
			row := make([]string, 4)
			for i := range row {
				row[i] = []string{"a", "NA", `5" x`, `"q"`, "a b", "é", "007", "1" + string(delimiter) + "2"}[random.IntN(8)]
			}
			if random.IntN(20) == 0 {
				row[3*random.IntN(2)] = "two\nlines"
			}
			want = append(want, row)
		}
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		table, err := Text(t.Context(), File{Data: written.Bytes()}, Dialect{})
		if err == nil {
			err = table.Rows(t.Context(), func(row Row) error {
				got = append(got, slices.Clone(row.Cells))
				return nil
			})
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("delimiter %q: %d rows of %d came back, or other ones (%v)", delimiter, len(got), len(want), err)
		}
	}
}

func TestAWideRowIsRefusedWhereverItStands(t *testing.T) {
	for _, cell := range []string{"a,", `"",`} {
		wide := strings.Repeat(cell, mostCells+100) + "z"
		if cells := (Dialect{Delimiter: ','}).Split(nil, wide); len(cells) != mostCells+1 {
			t.Errorf("a line of %s was cut into %d cells", cell, len(cells))
		}
		table, err := Text(t.Context(), File{Path: "g", Data: []byte(strings.Repeat("a,b\n", 1500) + wide)}, Dialect{})
		if err == nil {
			err = table.Rows(t.Context(), func(Row) error { return nil })
		}
		if err == nil || !strings.Contains(err.Error(), "g:1501: has more columns than the limit") {
			t.Errorf("a line of %s gave %v", cell, err)
		}
	}
}

func TestALineEndAcrossTwoChunksCountsOnce(t *testing.T) {
	last := 0
	err := File{
		Data: []byte(strings.Repeat("x", firstChunk-1) + "\r\nb\r\n"),
	}.Lines(t.Context(), func(number int, line string) error {
		if line == "b" {
			last = number
		}
		return nil
	})
	if err != nil || last != 2 {
		t.Errorf("the second line is number %d (%v)", last, err)
	}
}

func TestUnpackingStopsAtTheLimit(t *testing.T) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(make([]byte, 1<<20))
	_ = w.Close()
	err := File{Data: bytes.Repeat(member.Bytes(), 1000)}.Read(func(content io.Reader) error {
		_, err := io.Copy(io.Discard, content)
		return err
	})
	if !problem.Is(err) || !strings.Contains(err.Error(), "unpacks to over") {
		t.Errorf("got %v", err)
	}
}

// Whatever a cell holds, it comes back once it is quoted; and any line can be split.
func FuzzSplit(f *testing.F) {
	f.Add(`a,"b""c" , "d\",e`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, delimiter := range Delimiters {
			quoted := `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			if got := (Dialect{delimiter, Doubled}).Split(nil, quoted+string(delimiter)+quoted); !slices.Equal(got,
				[]string{text, text}) {
				t.Errorf("%q came back as %q", text, got)
			}
			for _, quoting := range []Quoting{Doubled, Backslashed, Unquoted} {
				if cells := (Dialect{delimiter, quoting}).Split(nil, text); len(cells) == 0 || len(cells) > len(text)+1 {
					t.Errorf("%q has %d cells", text, len(cells))
				}
			}
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	const line = "Compound::DB00563\tCtD\tDisease::DOID:7148"
	dialect, cells := Dialect{Delimiter: '\t'}, make([]string, 0, 3)
	testkit.Measure(b, "splitAny", func() { dialect.splitAny(cells, line, mostCells) })
	testkit.Measure(b, "split", func() { dialect.split(cells, line) })
}
