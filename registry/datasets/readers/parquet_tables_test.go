package readers

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func parquetWith[Row any](rows []Row, options ...parquet.WriterOption) string {
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows, options...))
	return file.String()
}

func TestParquetHoldsAttributesOfAllKinds(t *testing.T) {
	type mixed struct {
		Mass  *float64  `parquet:"mw"`
		Rings uint32    `parquet:"rings,dict"`
		Oral  bool      `parquet:"oral"`
		Class []string  `parquet:"class,list"`
		Bits  string    `parquet:"fp"`
		List  []float32 `parquet:"v,list"`
		Index string    `parquet:"__index_level_0__"`
	}
	type listed struct {
		ID   string    `parquet:"id"`
		List []float64 `parquet:"v,list"`
	}
	type square struct {
		D2    float64 `parquet:"d2"`
		D1    float64 `parquet:"d1"`
		Index string  `parquet:"__index_level_0__"`
	}
	good := parquetWith([]listed{{"d1", []float64{1, 2}}, {"d2", []float64{3, 4}}})
	checkTables(t, "attributes", []tableCase{
		{
			name: "mixed",
			content: parquetWith([]mixed{
				{nil, 1 << 31, false, nil, "10", nil, "d2"}, {new(1.5), 2, true, []string{"b", "a"}, "01", []float32{7, 8}, "d1"},
			}),
			want: "mw,rings,oral,class=a,class=b,fp[0],fp[1],v[0],v[1] " +
				"d1[1.5 2 1 1 1 0 1 7 8] d2[NaN 2.1474836e+09 0 NaN NaN 1 0 NaN NaN]",
		},
		{name: "a mark", keys: "missing: 3", content: good, want: "v[0],v[1] d1[1 2] d2[NaN 4]"},
		{name: "ids", keys: "ids: i", content: good, others: files{"i": "d3\nd1"}, want: "v[0],v[1] d1[3 4] d3[1 2]"},
		{
			name: "a long last list", content: parquetWith([]listed{{"d1", []float64{1, 2}}, {"d2", []float64{3, 4, 5}}}),
			says: []string{"x:3", "ragged", "3 values"},
		},
		{
			name: "a short list", content: parquetWith([]listed{{"d1", []float64{1, 2}}, {"d2", []float64{3}}, {"d3", nil}}),
			says: []string{"x:3", "ragged"},
		},
		{name: "too large", content: parquetWith([]listed{{"d1", []float64{1e99}}}), says: []string{"x:2", "too large"}},
		{name: "cut short", content: good[:len(good)/2], says: []string{"damaged"}},
	})
	checkTables(t, "similarities", []tableCase{
		{name: "square", content: parquetWith([]square{{0.5, 1, "d1"}, {1, 0.25, "d2"}}), want: "d1[1 0.5] d2[0.25 1]"},
	})
}

// The files span many pages, groups of rows and blocks of lines, and have their rows in no order.
func TestLargeTablesAreReadValueForValue(t *testing.T) {
	const nodes, width = 1500, 40
	random := rand.New(rand.NewPCG(3, 4))
	valueOf := func(node, column int) float32 {
		if (node+column)%97 == 0 || node%50 == 0 {
			return float32(math.NaN())
		}
		return float32(node*width+column) / 7
	}
	type listed struct {
		ID   string     `parquet:"id"`
		List []*float32 `parquet:"v,list"`
	}
	var edges, text strings.Builder
	var lists []listed
	var wide []any
	group := parquet.Group{"id": parquet.String()}
	for _, node := range random.Perm(nodes) {
		id := fmt.Sprintf("n%04d", node)
		fmt.Fprintf(&edges, "%s\tr\tn0000\n", id)
		list, cells := listed{ID: id}, map[string]any{"id": id}
		text.WriteString(id)
		for column := range width {
			value, name := new(valueOf(node, column)), fmt.Sprintf("c%02d", column)
			fmt.Fprintf(&text, ",%.12f", *value)
			group[name] = parquet.Optional(parquet.Leaf(parquet.FloatType))
			if math.IsNaN(float64(*value)) {
				value = nil
			} else {
				cells[name] = *value
			}
			if node%50 != 0 {
				list.List = append(list.List, value)
			}
		}
		text.WriteString("\r\n")
		lists, wide = append(lists, list), append(wide, cells)
	}
	small := []parquet.WriterOption{parquet.PageBufferSize(1000), parquet.MaxRowsPerRowGroup(700)}
	for name, content := range map[string]string{
		"text": text.String(), "lists": parquetWith(lists, small...),
		"columns": parquetWith(wide, slices.Concat(small, []parquet.WriterOption{parquet.NewSchema("", group)})...),
	} {
		source := sourceIn(t, "{edges: g, attributes: {a: x}}", files{"g": edges.String(), "x": content})
		d := must(Load(t.Context(), source, Options{}))
		read, summary, err := LoadTable(t.Context(), source.Tables()[0], d.Schema, Options{Threads: 3})
		if err != nil || len(read.Attributes.Data) != nodes*width {
			t.Fatalf("%s: %v, %+v", name, err, summary)
		}
		missing := 0
		for i, got := range read.Attributes.Data {
			want := valueOf(i/width, i%width)
			if math.Float32bits(got) != math.Float32bits(want) {
				t.Fatalf("%s: row %d, column %d is %v, not %v", name, i/width, i%width, got, want)
			}
			if math.IsNaN(float64(want)) {
				missing++
			}
		}
		expect(t, name+": missing values", summary.Missing, missing)
	}
}
