package record

import (
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets"
)

// groupsFile has each node of `split.groups` that is not the first of its group, with that first one.
const groupsFile = "groups.tsv"

var groupsHeader = []string{"node", "group"}

// WriteGroups stores a dataset's groups in the folder of a repeat's scores.
func WriteGroups(dir string, d *datasets.Dataset) error {
	table, err := NewTable(filepath.Join(dir, groupsFile), groupsHeader...)
	if err != nil {
		return err
	}
	for node, first := range d.Groups {
		if int32(node) != first {
			table.Row(d.IDs.At(node), d.IDs.At(int(first)))
		}
	}
	return table.Close()
}

// Groups gives nodes the one that stands for their group.
func (r *Reader) Groups(repeat Repeat) (map[int32]int32, error) {
	groupOf := map[int32]int32{}
	err := readTable(r.record.beside(repeat, groupsFile), groupsHeader, func(cells []string) error {
		groupOf[r.nodes.of(cells[0])] = r.nodes.of(cells[1])
		return nil
	})
	return groupOf, err
}
