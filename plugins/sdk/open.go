package sdk

import (
	"cmp"
	"os"
	"slices"
	"syscall"

	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// keptModels is how many models a process keeps open between calls.
const keptModels = 4

// dirs are directories that are closed together.
type dirs []*npy.Dir

func (ds *dirs) at(path string) *npy.Dir {
	d := npy.At(path)
	*ds = append(*ds, d)
	return d
}

func (ds dirs) err() (err error) {
	for _, d := range ds {
		err = cmp.Or(err, d.Err())
	}
	return err
}

func (ds dirs) close() (err error) {
	for _, d := range ds {
		err = cmp.Or(err, d.Close())
	}
	return err
}

// dirID tells a directory from a later one at the same path.
type dirID struct {
	path     string
	inode    uint64
	modified int64
}

func identify(path string) dirID {
	info, err := os.Stat(path)
	if err != nil {
		return dirID{path: path}
	}
	return dirID{path, info.Sys().(*syscall.Stat_t).Ino, info.ModTime().UnixNano()}
}

// openFiles keeps the latest graph and models mapped, and so their memos, from one call to the next.
type openFiles struct {
	graph     *Graph
	graphID   [2]dirID
	graphDirs dirs
	models    []*openModel // the latest last
}

type openModel struct {
	Model
	key  modelKey
	dirs dirs // its own, and those inside it
	// ofGraph says that its memo may point into the graph's files.
	ofGraph bool
}

type modelKey struct {
	dir            dirID
	plugin, params string
}

func (o *openFiles) graphAt(paths *wire.Graph) (*Graph, error) {
	if id := [2]dirID{identify(paths.GetSchema()), identify(paths.GetEdges())}; o.graph == nil || id != o.graphID {
		o.closeGraph()
		o.graph, o.graphID = ReadGraph(ReadSchema(o.graphDirs.at(id[0].path)), o.graphDirs.at(id[1].path)), id
	}
	return o.graph, o.graphDirs.err()
}

func (o *openFiles) modelOf(query *wire.Query) *openModel {
	key := modelKey{identify(query.Model), query.Call.Plugin, query.Call.Params}
	m := &openModel{key: key, ofGraph: query.Graph != nil}
	if at := slices.IndexFunc(o.models, func(m *openModel) bool { return m.key == key }); at >= 0 {
		m = o.models[at]
		o.models = slices.Delete(o.models, at, at+1)
	} else {
		m.Dir = m.dirs.at(query.Model)
	}
	if o.models = append(o.models, m); len(o.models) > keptModels {
		oldest := o.models[0]
		o.closeModels(func(m *openModel) bool { return m == oldest })
	}
	return m
}

func (o *openFiles) err() error {
	err := o.graphDirs.err()
	for _, m := range o.models {
		err = cmp.Or(err, m.dirs.err())
	}
	return err
}

func (o *openFiles) closeModels(unwanted func(*openModel) bool) {
	o.models = slices.DeleteFunc(o.models, func(m *openModel) bool {
		if !unwanted(m) {
			return false
		}
		_ = m.dirs.close()
		return true
	})
}

func (o *openFiles) closeGraph() {
	o.closeModels(func(m *openModel) bool { return m.ofGraph })
	_ = o.graphDirs.close()
	o.graph, o.graphDirs = nil, nil
}

func (o *openFiles) close() {
	o.closeGraph()
	o.closeModels(func(*openModel) bool { return true })
}
