package readers

import (
	"context"
	"os"
	"path"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/upstream"
)

// Fetch downloads those files of a dataset of the catalogue that are not on this machine.
func Fetch(ctx context.Context, name string, options Options) error {
	e := findEntry(name)
	if e == nil {
		return problem.New("%s", problem.Unknown("dataset", name, Names()))
	}
	downloader := upstream.Downloader{Mirror: os.Getenv("LINKLAB_MIRROR"), Notef: options.notef}
	missing := e.missing()
	for _, file := range missing {
		if _, own := ownRoot(path.Dir(file)); own {
			return problem.InFile(locate(file), 0,
				"is missing from this folder of LINKLAB_DATA; put it there, or remove the folder to have %s downloaded", name)
		}
		if cacheRoot() == "" {
			return problem.New("there is no cache folder to download %s to; set XDG_CACHE_HOME or HOME, "+
				"or put its files under LINKLAB_DATA", name)
		}
	}
	for _, file := range missing {
		if err := downloader.Make(ctx, file, locate(file)); err != nil {
			return err
		}
	}
	return nil
}
