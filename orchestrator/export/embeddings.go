package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func embeds(step spec.Step) bool { return step.Plugin.Has("embed") }

func (j *job) checkEmbedders() error {
	if !slices.ContainsFunc(j.study.Candidates[0].Extractors, embeds) {
		return problem.New("no extractor of the method %s has embeddings; `export features` gives what it does have",
			j.study.Method)
	}
	return nil
}

func (j *job) writeEmbeddings(ctx context.Context, member *experiment.Member) error {
	for i, extractor := range member.Method.Extractors {
		if !embeds(extractor.Step) {
			continue
		}
		err := member.Model.EachEmbedding(ctx, i, func(table block.Embedding) error {
			// Names come from the spec and from a plugin, and must not lead out of the folder.
			return j.writeTable(member.Repeat, url.PathEscape(extractor.Name+"."+table.Name), table)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeTable writes NAME.npy, its rows' identifiers in NAME.tsv, and both in word2vec's format in NAME.txt.
func (j *job) writeTable(repeat int, name string, table block.Embedding) error {
	schema := j.experiment.Subject(j.study).Schema
	id, rows := schema.IDs.At, schema.NumNodes()
	if table.OfRelations {
		id, rows = func(i int) string { return schema.Relations[i].Name }, len(schema.Relations)
	}
	if table.Vectors.Rows != rows {
		return fmt.Errorf("the table %s has %d rows where %d are due", name, table.Vectors.Rows, rows)
	}
	arrayPath, err1 := j.path(repeat, name+".npy")
	idsPath, err2 := j.path(repeat, name+".tsv")
	textPath, err3 := j.path(repeat, name+".txt")
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	ids, err := record.NewTable(idsPath, "id")
	if err != nil {
		return err
	}
	for i := range rows {
		ids.Row(id(i))
	}
	dir := npy.At(filepath.Dir(arrayPath))
	table.Vectors.Write(dir, name)
	writeText := func(w io.Writer) error { return writeWord2Vec(w, table.Vectors, word2VecKeys(id, rows)) }
	return errors.Join(ids.Close(), dir.Close(), output.Write(textPath, writeText))
}

// word2VecKeys turns blanks in identifiers into underscores, as the format has no quoting. Where that gives another
// identifier's key, it adds ~2, ~3 and so on.
func word2VecKeys(id func(int) string, rows int) []string {
	unblank := func(r rune) rune {
		if unicode.IsSpace(r) {
			return '_'
		}
		return r
	}
	keys, taken := make([]string, rows), make(map[string]bool, rows)
	for i := range keys {
		keys[i] = id(i)
		taken[keys[i]] = true
	}
	for i, own := range keys {
		if !strings.ContainsFunc(own, unicode.IsSpace) {
			continue
		}
		plain := strings.Map(unblank, own)
		keys[i] = plain
		for n := 2; taken[keys[i]]; n++ {
			keys[i] = fmt.Sprint(plain, "~", n)
		}
		taken[keys[i]] = true
	}
	return keys
}

func writeWord2Vec(w io.Writer, vectors block.Matrix, keys []string) error {
	_, err := fmt.Fprintln(w, vectors.Rows, vectors.Cols)
	var line []byte
	for i := 0; i < vectors.Rows && err == nil; i++ {
		line = append(line[:0], keys[i]...)
		for _, value := range vectors.Row(i) {
			line = strconv.AppendFloat(append(line, ' '), float64(value), 'g', -1, 32)
		}
		_, err = w.Write(append(line, '\n'))
	}
	return err
}
