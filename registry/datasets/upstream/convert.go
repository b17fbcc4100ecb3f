package upstream

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

type converter = func(context.Context, []table.File) ([]byte, error)

// matrixEdges lists each edge of a symmetric matrix once.
func matrixEdges(counts bool) converter {
	return func(ctx context.Context, files []table.File) ([]byte, error) {
		out := []byte("source\ttarget\n")
		if counts {
			out = []byte("source\ttarget\tcount\n")
		}
		matrix := formats.File{File: files[0], Format: "npz"}
		err := matrix.Edges(ctx, func(e *formats.Edge) error {
			row, _ := strconv.Atoi(e.Head.ID)
			if column, _ := strconv.Atoi(e.Tail.ID); row > column {
				return nil
			}
			out = fmt.Append(out, e.Head.ID, "\t", e.Tail.ID)
			if counts {
				out = fmt.Appendf(out, "\t%.0f", e.Weight)
			}
			out = append(out, '\n')
			return nil
		})
		return out, err
	}
}

// coraPairs reads one of CELL's four arrays: true and false validation pairs, then true and false test
// pairs. Each has its pairs in both directions.
func coraPairs(array int) converter {
	return func(_ context.Context, files []table.File) ([]byte, error) {
		arrays, err := unpickle(files[0])
		if err != nil || len(arrays) <= array {
			return nil, cmp.Or(err, errPickle)
		}
		ends, err := arrayValues(arrays[array])
		out := []byte("source\ttarget\n")
		for i := 0; i+1 < len(ends); i += 2 {
			if ends[i] < ends[i+1] {
				out = fmt.Appendf(out, "%.0f\t%.0f\n", ends[i], ends[i+1])
			}
		}
		return out, err
	}
}

// covidKind is the type of a node, as the authors' list has the genes, the chemicals and then the diseases.
func covidKind(index int) string {
	const genes, chemicals = 6140, 4341
	switch {
	case index < genes:
		return "Gene"
	case index < genes+chemicals:
		return "Chemical"
	}
	return "Disease"
}

// covidNodes names each node of the first file after its first mention in the others, which are query results.
func covidNodes(ctx context.Context, files []table.File) ([]byte, error) {
	tidy := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, `"`, "")), " ") }
	names := map[string]string{}
	for _, file := range files[1:] {
		err := file.Lines(ctx, func(_ int, line string) error {
			cells := strings.Split(line, "\t") // id, text, id, text, count
			for i := 0; i+1 < len(cells); i += 2 {
				names[tidy(cells[i])] = cmp.Or(names[tidy(cells[i])], tidy(cells[i+1]))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	lists, err := unpickle(files[0])
	if err != nil {
		return nil, err
	}
	out := []byte("index\tid\tkind\tname\n")
	for index, item := range items(lists[0]) {
		id := tidy(fmt.Sprint(item))
		out = fmt.Appendf(out, "%d\t%s\t%s\t%s\n", index, id, covidKind(index), names[id])
	}
	return out, nil
}

// covidLabels joins the authors' test pairs, in the first file, with the verdicts in the others, which
// are in the same order. The authors left out the unknown gene-chemical pairs, and so published no index for them.
func covidLabels(ctx context.Context, files []table.File) ([]byte, error) {
	lists, err := unpickle(files[0])
	if err != nil {
		return nil, err
	}
	pairs := items(lists[0])
	out := []byte("source\ttarget\tpair_kind\tlabel\tauthors_test_label\n")
	for i, kind := range []string{"Gene-Chemical", "Gene-Disease", "Chemical-Disease"} {
		err := files[i+1].Lines(ctx, func(_ int, line string) error {
			verdict, _, _ := strings.Cut(line, "\t")
			if verdict == "" || verdict == "U" && i == 0 {
				return nil
			}
			if len(pairs) == 0 || len(items(pairs[0])) != 3 {
				return errPickle
			}
			pair := items(pairs[0])
			out = fmt.Appendf(out, "%v\t%v\t%s\t%s\t%v\n", pair[0], pair[1], kind, verdict, pair[2])
			pairs = pairs[1:]
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}
