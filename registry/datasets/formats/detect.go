package formats

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// The roles of companions.
const (
	nodesCompanion       = "nodes"
	entitiesCompanion    = "entities"
	relationsCompanion   = "relations"
	definitionsCompanion = "definitions"
)

// archive is the format of a tar or zip file until Enter has looked inside.
const archive = "archive"

// reader reads one format.
type reader struct {
	names []string
	// fits tells the format by a text file's first lines, of which there is at least one.
	fits func(ctx context.Context, f *File, lines []string) bool
	// accompany finds the files that belong with this one.
	accompany func(f *File)
	edges     func(context.Context, *File, func(*Edge) error) error
	nodes     func(context.Context, *File, func(Node) error) error
}

func readers() []reader {
	return []reader{
		{names: []string{"npz"}, edges: readSparse, nodes: readSparseNodes},
		{names: []string{"matrix", "npy"}, edges: readMatrix},
		{names: []string{"pubtator"}, fits: isPubTator, edges: readPubTator},
		{names: []string{"pubtator-relations"}, fits: isPubTatorRelations, edges: readPubTatorRelations},
		{names: []string{"gaf"}, fits: isGAF, edges: readGAF},
		{names: []string{"ctd"}, fits: isCTD, edges: readCTD},
		{names: []string{"sif"}, fits: isSIF, edges: readSIF, nodes: readSIFNodes},
		{names: []string{"ntriples"}, fits: isNTriples, edges: readNTriples, nodes: readNTriplesNames},
		{names: []string{"semmeddb"}, fits: isSemMedDB, edges: readSemMedDB},
		{names: []string{"mrrel"}, fits: isMRREL, edges: readMRREL},
		{names: []string{"mrsty"}, fits: isMRSTY, nodes: readMRSTY},
		{names: []string{"srstr"}, fits: isSRSTR, accompany: accompanySRSTR, edges: readSRSTR},
		{names: []string{"openke"}, fits: isOpenKE, accompany: accompanyOpenKE, edges: readOpenKE},
		{names: []string{"kgx"}, fits: isKGX, accompany: accompanyKGX, edges: readTable, nodes: readNodeTable},
		{
			names: strings.Fields("table tsv csv jsonl edgelist pykeen hetionet drkg primekg parquet xlsx"),
			edges: readTableOrMatrix, nodes: readNodeTable,
		},
	}
}

func (f *File) reader() (reader, error) {
	var known []string
	for _, r := range readers() {
		known = append(known, r.names...)
		if slices.Contains(r.names, f.Format) {
			return r, nil
		}
	}
	return reader{}, f.Problem(0, "%s", problem.Unknown("format", f.Format, known))
}

// Detect settles the file's format and finds its companions, from its first bytes. An archive also needs Enter.
func (f *File) Detect(ctx context.Context) error {
	f.Encoding, f.Lenient = f.layout().Encoding, f.EarlierRules
	if err := f.checkTranslations(); err != nil {
		return err
	}
	f.accompanyMatrix()
	start, err := f.Start(512)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(start, []byte("%%MatrixMarket")) && f.layout().Skip == 0 {
		return f.askMatrixMarket(ctx)
	}
	f.Format, err = f.binaryFormat(start)
	if err != nil || f.Format == archive {
		return err
	}
	f.Format = cmp.Or(f.Format, f.layout().Format)
	if f.layout().MatrixLayout != (MatrixLayout{}) {
		f.Format = cmp.Or(f.Format, "matrix")
	}
	if f.Format == "" {
		f.Format, err = f.textFormat(ctx)
		if err != nil {
			return err
		}
	}
	r, err := f.reader()
	if r.accompany != nil {
		r.accompany(f)
	}
	return err
}

// unreadable says what to do with a file that starts so.
var unreadable = [][2]string{
	{"\xd0\xcf\x11\xe0", "is an old or an encrypted Excel workbook; save it as .xlsx or .csv"},
	{"\xfd7zXZ", "is packed with xz; unpack it, or pack it with gzip"},
	{"\x28\xb5\x2f\xfd", "is packed with zstd; unpack it, or pack it with gzip"},
	{"\x80", "looks like a Python pickle, which can run code and is not read; save it as a table"},
	{"version https://git-lfs", "is a Git LFS pointer, not the data; fetch the file with `git lfs pull`"},
	{"<!DOCTYPE html", "is a web page, not the data; download the raw file"},
	{"<?xml", "is XML, which is not read; save it as a table or as N-Triples"},
	{"<graphml", "is GraphML, which is not read; save it as a table"},
	{"graph [", "is GML, which is not read; save it as a table"},
	{"*Vertices", "is a Pajek file, which is not read; save it as a table"},
	{"@prefix", "is Turtle, which is not read; save it as N-Triples"},
}

// binaryFormat is empty for text.
func (f *File) binaryFormat(start []byte) (string, error) {
	for _, kind := range unreadable {
		if bytes.HasPrefix(start, []byte(kind[0])) {
			return "", f.Problem(0, "%s", kind[1])
		}
	}
	switch {
	case matrix.IsArray(start):
		return "npy", nil
	case f.Member != "":
	case bytes.HasPrefix(start, []byte("PAR1\x15")):
		return "parquet", nil
	case table.IsTar(start):
		return archive, nil
	case table.IsZip(start):
		members, err := f.Members()
		if slices.ContainsFunc(members, func(name string) bool { return strings.HasPrefix(name, "xl/") }) {
			return "xlsx", nil
		}
		if len(members) > 0 && strings.HasSuffix(members[0], ".npy") {
			return "npz", nil
		}
		return archive, err
	}
	return "", nil
}

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*"[^"]*"\s*:|\[\s*("[^"]*"|\d+)\s*,)`)

func (f *File) textFormat(ctx context.Context) (string, error) {
	lines, err := f.FirstLines(ctx)
	if jsonStart.MatchString(strings.Join(lines[:min(len(lines), 3)], "")) && !table.AreJSONLines(lines) {
		return "", f.Problem(0, "is JSON, which is not read; save it as a table, or as JSON Lines with an edge on each")
	}
	for _, r := range readers() {
		if len(lines) > 0 && r.fits != nil && r.fits(ctx, f, lines) {
			return r.names[0], nil
		}
	}
	return "table", err
}

// Enter turns from an archive to the file in it that is meant: its only one, or that of the edges or the nodes.
func (f *File) Enter(ctx context.Context) (err error) {
	if f.Format != archive {
		return nil
	}
	f.members, err = f.Members()
	if err != nil {
		return err
	}
	f.members = slices.DeleteFunc(f.members, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") })
	meant := f.members
	if len(meant) > 1 {
		wanted := regexp.MustCompile(`(edges|^drkg|^kg)\.([ct]sv|jsonl)$`)
		if f.Purpose == NodeList {
			wanted = regexp.MustCompile(`nodes\.([ct]sv|jsonl)$`)
		}
		meant = slices.DeleteFunc(slices.Clone(meant), func(name string) bool { return !wanted.MatchString(path.Base(name)) })
	}
	if len(meant) != 1 {
		return f.Problem(0, "is an archive of %d files, and it is unclear which is meant; unpack it and name one",
			len(f.members))
	}
	f.Member = meant[0]
	return f.Detect(ctx)
}

// sibling finds a file, plain or gzipped, in the same folder or archive.
func (f *File) sibling(name string) (table.File, bool) {
	if f.Member != "" {
		member := strings.TrimSuffix(f.Member, path.Base(f.Member)) + name
		return table.File{Path: f.Path, Member: member}, slices.Contains(f.members, member)
	}
	for _, candidate := range []string{name, name + ".gz", strings.TrimSuffix(name, ".gz")} {
		beside := filepath.Join(filepath.Dir(f.Path), candidate)
		if info, err := os.Stat(beside); err == nil && info.Mode().IsRegular() {
			return table.File{Path: beside}, true
		}
	}
	return table.File{}, false
}

// adopt makes a sibling a companion, if there is one.
func (f *File) adopt(role, name string) {
	if file, found := f.sibling(name); found {
		f.accompanyBy(role, file)
	}
}

func (f *File) accompanyBy(role string, file table.File) {
	if f.Companions == nil {
		f.Companions = map[string]table.File{}
	}
	file.Encoding, file.Lenient = f.Encoding, f.Lenient
	f.Companions[role] = file
}
