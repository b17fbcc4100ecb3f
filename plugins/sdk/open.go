package sdk

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// A process keeps so many models and tables open between calls.
const (
	keptModels = 4
	keptTables = 16
)

// dirs are directories that are closed together.
type dirs []*npy.Dir

func (ds *dirs) at(path string) *npy.Dir {
	d := npy.Borrow(path)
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

// openFiles keeps the latest graph, tables and models mapped, and so their memos, from one call to the next.
type openFiles struct {
	graph     *Graph
	graphID   [2]npy.Identity
	graphDirs dirs
	revisions graph.Revisions
	tables    map[tableKey]*Table
	tableDirs dirs
	models    []*openModel // the latest last
}

type openModel struct {
	Model
	key  modelKey
	dirs dirs // its own, and those inside it
	// ofGraph says that its memo may point into the files of the graph and the tables.
	ofGraph bool
}

type modelKey struct {
	dir                    npy.Identity
	plugin, params, tables string
}

func (o *openFiles) graphAt(paths *wire.Graph) (*Graph, error) {
	id := [2]npy.Identity{npy.Identify(paths.GetSchema()), npy.Identify(paths.GetEdges())}
	if o.graph == nil || id != o.graphID {
		o.closeGraph()
		o.graph = ReadGraph(ReadSchema(o.graphDirs.at(paths.GetSchema())), o.graphDirs.at(paths.GetEdges()))
		o.graphID = id
		o.revisions.Attach(o.graph)
	}
	return o.graph, o.graphDirs.err()
}

type tableKey struct {
	dir  npy.Identity
	name string
}

func (o *openFiles) tablesAt(paths []*wire.Table) (Tables, error) {
	if len(o.tables) > max(keptTables, len(paths)) {
		o.closeTables()
	}
	if o.tables == nil {
		o.tables = map[tableKey]*Table{}
	}
	var tables Tables
	for _, path := range paths {
		key := tableKey{npy.Identify(path.Dir), path.Name}
		if o.tables[key] == nil {
			o.tables[key] = graph.ReadTable(path.Name, o.tableDirs.at(path.Dir))
		}
		tables = append(tables, o.tables[key])
	}
	return tables, o.tableDirs.err()
}

func (o *openFiles) closeTables() {
	o.closeModels(func(m *openModel) bool { return m.ofGraph })
	_ = o.tableDirs.close()
	o.tables, o.tableDirs = nil, nil
}

func (o *openFiles) modelOf(query *wire.Query) *openModel {
	key := modelKey{dir: npy.Identify(query.Model), plugin: query.Call.Plugin, params: query.Call.Params}
	for _, table := range query.Tables {
		key.tables += table.Dir + "\x00"
	}
	m := &openModel{key: key, ofGraph: query.Graph != nil}
	if at := slices.IndexFunc(o.models, func(m *openModel) bool { return m.key == key }); at >= 0 {
		m = o.models[at]
		o.models = slices.Delete(o.models, at, at+1)
	} else {
		m.Dir = m.dirs.at(query.Model)
	}
	o.models = append(o.models, m)
	if len(o.models) > keptModels {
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

// closeDropped lets go of the models that the cache has dropped, whose mapped files would still fill the disk.
func (o *openFiles) closeDropped() {
	o.closeModels(func(m *openModel) bool { return npy.Identify(m.Path) != m.key.dir })
}

func (o *openFiles) closeGraph() {
	o.closeModels(func(m *openModel) bool { return m.ofGraph })
	_ = o.graphDirs.close()
	o.graph, o.graphDirs = nil, nil
}

func (o *openFiles) close() {
	o.closeGraph()
	o.closeTables()
	o.closeModels(func(*openModel) bool { return true })
}
