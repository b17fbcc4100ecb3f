package formats

import (
	"cmp"
	"context"
)

// The roles of companions.
const nodesCompanion = "nodes"

// reader reads one format. A format may lack edges or nodes.
type reader struct {
	edges func(context.Context, *File, func(*Edge) error) error
	nodes func(context.Context, *File, func(Node) error) error
}

var readers = map[string]reader{"table": {readTable, readNodeTable}}

// Detect settles the file's format and finds its companions.
func (f *File) Detect(context.Context) error {
	f.Format = cmp.Or(f.Settings.Format, "table")
	return nil
}
