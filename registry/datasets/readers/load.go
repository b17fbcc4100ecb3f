// Package readers turns what a spec calls `dataset` into a graph: the catalogue, the files and the one builder
// that they all feed.
package readers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Options say how to work, and have no part in the result.
type Options struct {
	// Threads is the number of cores to use; 0 is all.
	Threads int
	// Notef, unless it is nil, hears of downloads.
	Notef func(format string, args ...any)
}

func (o Options) threads() int { return cmp.Or(max(o.Threads, 0), runtime.GOMAXPROCS(0)) }

func (o Options) notef(format string, args ...any) {
	if o.Notef != nil {
		o.Notef(format, args...)
	}
}

// Load reads a dataset, and downloads it first if need be.
func Load(ctx context.Context, s Source, options Options) (*datasets.Dataset, error) {
	p, err := s.prepare(ctx, options)
	if err != nil {
		return nil, err
	}
	stored := p.stored()
	if err := p.enter(ctx); err != nil {
		return nil, err
	}
	files := filesOf(stored)
	b := newBuilder(p, options.threads())
	if err := b.read(ctx); err != nil {
		return nil, err
	}
	// Building mostly keeps one core busy, so the checksums are taken beside it.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return takeChecksums(ctx, files, stored) })
	var d *datasets.Dataset
	group.Go(func() (err error) {
		d, err = b.build(ctx)
		for _, e := range p.entries {
			if err == nil && e.complete != nil {
				err = e.complete(ctx, d)
			}
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d.Summary.Name, d.Summary.Files = s.Title(), files
	if !s.EarlierRules {
		d.Summary.Rules = rulesVersion
	}
	for _, in := range p.inputs {
		d.Summary.Layouts = append(d.Summary.Layouts, in.title(len(p.with(in.Role)) > 1)+": "+in.Description)
	}
	return d, nil
}

// Title is the dataset's name in the catalogue, or else those of its sources, or that of its file of training edges.
func (s Source) Title() string {
	switch {
	case s.Name != "":
		return s.Name
	case len(s.Edges) == 0 && len(s.Train) > 0:
		return withFolder(s.Train[0].File)
	}
	var names []string
	for _, in := range s.expanded().Edges {
		names = append(names, cmp.Or(in.Name, filepath.Base(in.File)))
	}
	const most = 4
	if names = slices.Compact(names); len(names) > most {
		names = append(names[:most-1], fmt.Sprint(len(names)-most+1, " more"))
	}
	return strings.Join(names, " + ")
}

// Files lists all files that the dataset is read from, in the order of Summary.Files, without checksums.
func (s Source) Files() []datasets.File {
	p := s.lay()
	for _, in := range p.inputs {
		_ = in.Detect(context.Background()) // a file that cannot be read has no companions
	}
	return filesOf(p.stored())
}

// storedFile is a file on disk and what it is read for.
type storedFile struct {
	table.File
	role string
}

func (p *plan) stored() (files []storedFile) {
	add := func(role string, file table.File) {
		if !slices.ContainsFunc(files, func(f storedFile) bool { return f.Path == file.Path }) {
			files = append(files, storedFile{file, role})
		}
	}
	for _, in := range p.inputs {
		files = append(files, storedFile{in.File.File, in.Role})
		in.EachMapping(func(role, path string) {
			files = append(files, storedFile{table.File{Path: path}, in.Role + ".map." + role})
		})
		for _, role := range slices.Sorted(maps.Keys(in.Companions)) {
			add(in.Role+"."+role, in.Companions[role])
		}
	}
	for _, t := range p.ownTables() {
		files = append(files, t.stored()...)
	}
	for _, e := range p.entries {
		for _, name := range e.alsoReads {
			add(filepath.Base(name), table.File{Path: locate(name)})
		}
	}
	return append(files, p.SplitFiles.stored()...)
}

func filesOf(stored []storedFile) (files []datasets.File) {
	for _, file := range stored {
		files = append(files, datasets.File{Role: file.role, Path: file.Path})
	}
	return files
}

// takeChecksums fills in those of some files, which are in the order of stored.
func takeChecksums(ctx context.Context, files []datasets.File, stored []storedFile) (err error) {
	for i := 0; i < len(files) && err == nil; i++ {
		files[i].SHA256, err = checksum(ctx, stored[i].File)
	}
	return err
}

func checksum(ctx context.Context, file table.File) (string, error) {
	raw, err := file.Raw()
	if err != nil {
		return "", err
	}
	defer raw.Close()
	sum := sha256.New()
	err = feed(ctx, sum, raw)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func feed(ctx context.Context, sum hash.Hash, content io.Reader) error {
	buffer := make([]byte, 128<<10)
	for ctx.Err() == nil {
		if n, err := io.CopyBuffer(sum, io.LimitReader(content, 16<<20), buffer); n == 0 || err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Identify hashes all that a dataset depends on: its settings and the content of its files, but not
// their paths. It downloads them if need be.
func Identify(ctx context.Context, s Source, options Options) (key string, err error) {
	p, err := s.prepare(ctx, options)
	if err != nil {
		return "", err
	}
	sum, stored := sha256.New(), p.stored()
	if err := json.NewEncoder(sum).Encode(p.mapPaths(positionIn(stored))); err != nil {
		return "", err
	}
	for _, in := range p.inputs {
		fmt.Fprintln(sum, in.Format) // a file's name can have a part in it
	}
	for _, file := range stored {
		prints, err := fingerprints(ctx, file.File, options.threads())
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%q %x\n", file.role, prints)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// positionIn stands in for a path in a key, so that the key says which setting has which file.
func positionIn(files []storedFile) func(path string) string {
	return func(path string) string {
		return fmt.Sprint(slices.IndexFunc(files, func(f storedFile) bool { return f.Path == path }))
	}
}

// fingerprints hashes the stretches of a file side by side, as fast as memory is read.
func fingerprints(ctx context.Context, file table.File, threads int) ([]xxh3.Uint128, error) {
	const stretch = 16 << 20
	raw, err := file.Raw()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	prints := make([]xxh3.Uint128, raw.Size()/stretch+1)
	errs := make([]error, len(prints))
	bulk.InParallel(threads, len(prints), func(sum *xxh3.Hasher, i int) {
		sum.Reset()
		errs[i] = feed(ctx, sum, io.NewSectionReader(raw, int64(i)*stretch, stretch))
		prints[i] = sum.Sum128()
	})
	return prints, cmp.Or(errs...)
}
