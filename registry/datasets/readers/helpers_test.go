package readers

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// files are contents by name.
type files map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sourceIn writes some files to a new folder, and reads a spec's dataset about them.
func sourceIn(t testing.TB, dataset string, contents files) Source {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return parseSource(t, dataset).Anchor(dir)
}

func parseSource(t testing.TB, dataset string) (s Source) {
	t.Helper()
	var keys any
	if err := yaml.Unmarshal([]byte(dataset), &keys); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(must(json.Marshal(keys)), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func load(t testing.TB, dataset string, contents files) *datasets.Dataset {
	t.Helper()
	d, err := Load(t.Context(), sourceIn(t, dataset, contents), Options{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// refused checks that loading ends in a problem whose message has some parts.
func refused(t *testing.T, dataset string, contents files, parts ...string) {
	t.Helper()
	d, err := Load(t.Context(), sourceIn(t, dataset, contents), Options{})
	if err == nil {
		t.Fatalf("read as: %s", edgesOf(d))
	}
	for _, part := range parts {
		if !problem.Is(err) || !strings.Contains(err.Error(), part) {
			t.Errorf("%q is no problem that says %q", err, part)
		}
	}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// spelled writes triples as "a -r-> b", or "a -r- b" if r is symmetric, with what suffix adds to each.
func spelled(d *datasets.Dataset, list sdk.Triples, suffix func(i int) string) string {
	var all []string
	for i := range list.Len() {
		t := list.At(i)
		arrow := map[bool]string{true: "-", false: "->"}[d.Relations[t.Relation].Symmetric]
		all = append(all, fmt.Sprintf("%s -%s%s %s%s",
			d.IDs.At(int(t.Head)), d.Relations[t.Relation].Name, arrow, d.IDs.At(int(t.Tail)), suffix(i)))
	}
	return strings.Join(all, "; ")
}

// edgesOf adds =weight, @time and /splits where the dataset has them.
func edgesOf(d *datasets.Dataset) string {
	return spelled(d, d.Edges, func(i int) string {
		return attribute("=", d.Weights, i) + attribute("@", d.Times, i) + attribute("/", d.Splits, i)
	})
}

func attribute[T any](sign string, values []T, i int) string {
	if values == nil {
		return ""
	}
	return sign + fmt.Sprint(values[i])
}

func examplesIn(d *datasets.Dataset, examples sdk.Examples) string {
	return spelled(d, examples.Triples, func(i int) string { return attribute(":", examples.Labels, i) })
}

// nodesOf writes nodes as "id(name):type+type".
func nodesOf(d *datasets.Dataset) string {
	var all []string
	for node := range d.NumNodes() {
		var types []string
		for _, t := range d.TypesOf(int32(node)) {
			types = append(types, d.Types[t])
		}
		all = append(all, fmt.Sprintf("%s(%s):%s", d.IDs.At(node), d.Names.At(node), strings.Join(types, "+")))
	}
	return strings.Join(all, " ")
}

func expectNote(t *testing.T, d *datasets.Dataset, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(d.Summary.Notes, "\n"), part) {
		t.Errorf("no note says %q: %q", part, d.Summary.Notes)
	}
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(content)))
	must(0, w.Close())
	return packed.String()
}

func zipped(members files) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(must(w.Create(name)).Write([]byte(members[name])))
	}
	must(0, w.Close())
	return packed.String()
}

func tarred(members files) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(0, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o644}))
		must(w.Write([]byte(members[name])))
	}
	must(0, w.Close())
	return packed.String()
}
