package model

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
)

// rewritten is the stored model with each entry passed through change, and then whatever more adds.
func rewritten(t *testing.T, change func(name string, content []byte) []byte, more func(*zip.Writer)) string {
	in, err := zip.OpenReader("testdata/format1.zip")
	testkit.Must(t, err)
	defer in.Close()
	var buffer bytes.Buffer
	out := zip.NewWriter(&buffer)
	for _, entry := range in.File {
		reader, err := entry.Open()
		testkit.Must(t, err)
		content, err := io.ReadAll(reader)
		testkit.Must(t, err)
		content = change(entry.Name, content)
		if content != nil {
			writer, err := out.Create(entry.Name)
			testkit.Must(t, err)
			_, err = writer.Write(content)
			testkit.Must(t, err)
		}
	}
	if more != nil {
		more(out)
	}
	testkit.Must(t, out.Close())
	file := filepath.Join(t.TempDir(), "model.zip")
	testkit.Must(t, os.WriteFile(file, buffer.Bytes(), 0o666))
	return file
}

func TestBadArchivesAreRefusedWithTheirCause(t *testing.T) {
	same := func(_ string, content []byte) []byte { return content }
	inManifest := func(from, to string) func(string, []byte) []byte {
		return func(name string, content []byte) []byte {
			if name != manifestEntry {
				return content
			}
			return bytes.Replace(content, []byte(from), []byte(to), 1)
		}
	}
	inFiles := func(change func([]byte) []byte) func(string, []byte) []byte {
		return func(name string, content []byte) []byte {
			if name == manifestEntry {
				return content
			}
			return change(content)
		}
	}
	for _, c := range []struct {
		want   string
		change func(string, []byte) []byte
		more   func(*zip.Writer)
	}{
		{"", same, nil},
		{"does not have its checksum", inFiles(func(content []byte) []byte { return append(content, 0) }), nil},
		{"it lacks", inFiles(func([]byte) []byte { return nil }), nil},
		{"upgrade linklab", inManifest(`"format": 1`, `"format": 2`), nil},
		{"would land outside", inManifest(`"0/head.npy"`, `"../head.npy"`), nil},
		{"describes no model", inManifest(`"data": "0"`, `"data": "../0"`), nil},
		{"its task or its relations", inManifest(`"task": "classify"`, `"task": "zz"`), nil},
		{"its task or its relations", inManifest(`"links"`, `"zz"`), nil},
		{"do not fit each other", inManifest(`"quantiles": [`, `"quantiles": [0,`), nil},
		{"add --trust", inManifest(`"plugin": "paths"`, `"command": ["true"], "plugin": "paths"`), nil},
		{"would land outside", same, func(w *zip.Writer) { _, _ = w.Create("../escaped") }},
		{"unpacks to more than", same, func(w *zip.Writer) {
			_, _ = w.CreateRaw(&zip.FileHeader{Name: "files/large", Method: zip.Deflate, UncompressedSize64: 1 << 40})
		}},
	} {
		file, dir := rewritten(t, c.change, c.more), t.TempDir()
		_, err := Open(file, &Runtime{TempDir: func() (string, error) { return os.MkdirTemp(dir, "") }}, false)
		if c.want == "" && err != nil || c.want != "" && (!problem.Is(err) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if beside, _ := os.ReadDir(dir); len(beside) > 1 {
			t.Errorf("%q: %v lie beside the model's folder", c.want, beside)
		}
	}
}

func TestTheManifestOfFormat1IsWrittenAsItWasRead(t *testing.T) {
	a, err := openArchive("testdata/format1.zip", 0)
	testkit.Must(t, err)
	defer a.Close()
	want, err := fs.ReadFile(a, manifestEntry)
	testkit.Must(t, err)
	got, err := json.MarshalIndent(a.manifest, "", " ")
	if err != nil || string(got)+"\n" != string(want) {
		t.Errorf("wrote\n%s\nwant\n%s%v", got, want, err)
	}
	moments := &[2]Moments{{1, 2}, {3, 4}} // only a model for denoise has them
	got, err = json.Marshal(convert.To[*[2]savedMoments](moments))
	if err != nil || string(got) != `[{"mean":1,"variance":2},{"mean":3,"variance":4}]` {
		t.Errorf("wrote %s: %v", got, err)
	}
}
