package readers

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

// SplitFiles are the files that a protocol's split names. They are read with the dataset, whose nodes they are about,
// and so are a part of its identity and of its summary.
type SplitFiles struct {
	TestNodes string `json:"test_nodes,omitempty"`
	Groups    string `json:"groups,omitempty"`
	// Targets, unless empty, are the relations to predict. Of several nodes with one name, that which fits one is meant.
	Targets []string `json:"targets,omitempty"`
}

// ForSplit adds the files of a split, whose paths are absolute or empty.
func (s Source) ForSplit(testNodes, groups string, targets []string) Source {
	if testNodes != "" || groups != "" {
		s.SplitFiles = SplitFiles{testNodes, groups, targets}
	}
	return s
}

func (f SplitFiles) mapPaths(change func(string) string) SplitFiles {
	for _, path := range []*string{&f.TestNodes, &f.Groups} {
		if *path != "" {
			*path = change(*path)
		}
	}
	return f
}

func (f SplitFiles) stored() []storedFile {
	files := []storedFile{
		{table.File{Path: f.TestNodes}, "split.test_nodes"}, {table.File{Path: f.Groups}, "split.groups"},
	}
	return slices.DeleteFunc(files, func(file storedFile) bool { return file.Path == "" })
}

// fitsTarget makes a test of whether a node can be an end of a target.
func (f SplitFiles) fitsTarget(d *datasets.Dataset) func(node int32) bool {
	fits := make([]bool, d.NumNodes())
	for r := range int32(len(d.Relations)) {
		isThis := func(name string) bool {
			called, err := d.RelationCalled(name)
			return err == nil && called == r
		}
		if len(f.Targets) == 0 || slices.ContainsFunc(f.Targets, isThis) {
			heads, tails := d.Sides(r)
			for _, node := range slices.Concat(heads, tails) {
				fits[node] = true
			}
		}
	}
	return func(node int32) bool { return fits[node] }
}

func (b *builder) readTestNodes(ctx context.Context, d *datasets.Dataset) error {
	path := b.SplitFiles.TestNodes
	if path == "" {
		return nil
	}
	entries, err := ReadNodeList(ctx, d, path, b.SplitFiles.fitsTarget(d))
	if err != nil {
		return err
	}
	if err := b.checkEntries(&table.File{Path: path}, entries); err != nil {
		return err
	}
	for _, entry := range entries {
		d.TestNodes = append(d.TestNodes, entry.Nodes...)
	}
	slices.Sort(d.TestNodes)
	d.TestNodes = slices.Compact(d.TestNodes)
	return nil
}

// checkEntries refuses a name that several nodes have, and counts those that none has: a list from an ontology
// usually has more than the graph.
func (b *builder) checkEntries(file *table.File, entries []ListEntry) error {
	var unknown []ListEntry
	for _, entry := range entries {
		switch len(entry.Nodes) {
		case 0:
			unknown = append(unknown, entry)
		case 1:
		default:
			return file.Problem(entry.Line, "%s", entry.Fault())
		}
	}
	if len(unknown) > 0 {
		b.notef("%s: %d of its %d rows name no node and are left out, such as %.60q on line %d",
			filepath.Base(file.Path), len(unknown), len(entries), unknown[0].Text, unknown[0].Line)
	}
	return nil
}

// member is a row of a file of groups.
type member struct {
	ListEntry
	group string
}

func (b *builder) readGroups(ctx context.Context, d *datasets.Dataset) error {
	if b.SplitFiles.Groups == "" {
		return nil
	}
	file := &formats.File{File: table.File{Path: b.SplitFiles.Groups}, Role: "list", Purpose: formats.Examples}
	members, err := readMembers(ctx, d, file, b.SplitFiles.fitsTarget(d))
	if err != nil {
		return err
	}
	var entries []ListEntry
	groups := map[string][]int32{}
	for _, m := range members {
		entries = append(entries, m.ListEntry)
		if name := groupKey(m.group); name != "" {
			groups[name] = append(groups[name], m.Nodes...)
		}
	}
	if err := b.checkEntries(&file.File, entries); err != nil {
		return err
	}
	var merged int
	d.Groups, merged = mergeGroups(d.NumNodes(), slices.Collect(maps.Values(groups)))
	b.noteCount(merged, "%s: groups that are merged with another, as they share a node", filepath.Base(file.Path))
	return nil
}

// groupKey makes one group of "Autoimmune" and "autoimmune". A name with a digit stays as it is, since letter case
// tells the scaffolds c1ccccc1 and C1CCCCC1 apart.
func groupKey(name string) string {
	if strings.ContainsAny(name, "0123456789") {
		return name
	}
	return string(looseForm(nil, []byte(name)))
}

// readMembers reads a table of two columns, in either order. A group may be called as a node is, so the nodes are in
// the column that names the most different ones.
func readMembers(
	ctx context.Context, d *datasets.Dataset, file *formats.File, fits func(node int32) bool,
) ([]member, error) {
	readings, err := file.ListReadings(ctx)
	if err != nil {
		return nil, err
	}
	var best listColumn
	var rows []table.Row
	var all []listColumn
	most := 0
	for _, reading := range readings {
		columns := listColumns(d, reading, fits)
		for _, column := range columns {
			if named := distinctNodes(column); len(columns) > 1 && named > most {
				best, rows, all, most = column, reading, columns, named
			}
		}
	}
	const layout = "write a node and its group on each line, with a tab or a comma between them"
	if best.found == 0 {
		return nil, file.Problem(0, "has no column of nodes beside one of groups; %s, as in \"%.60s,first\"",
			layout, d.IDs.At(exampleNode(d, fits)))
	}
	entries := best.body(d, fits)
	rows = rows[len(rows)-len(entries):]
	others := groupColumns(rows, all, best)
	if len(others) != 1 {
		return nil, file.Problem(0, "has %d columns beside its nodes, and one is needed for the groups; %s",
			len(others), layout)
	}
	members := make([]member, len(rows))
	for i, row := range rows {
		members[i] = member{entries[i], row.Cell(others[0])}
	}
	return members, nil
}

func distinctNodes(column listColumn) int {
	named := map[int32]bool{}
	for _, entry := range column.entries {
		if entry.Nodes != nil {
			named[entry.Nodes[0]] = true
		}
	}
	return len(named)
}

// groupColumns lists the columns that have a value in some row, and that do not name the nodes again.
func groupColumns(rows []table.Row, all []listColumn, nodes listColumn) (columns []int) {
	for i, column := range all {
		same := 0
		for row, entry := range column.entries {
			if entry.Nodes != nil && slices.Equal(entry.Nodes, nodes.entries[row].Nodes) {
				same++
			}
		}
		repeats := same > 0 && same == column.found && 2*same > nodes.found
		if !repeats && slices.ContainsFunc(rows, func(row table.Row) bool { return row.Cell(i) != "" }) {
			columns = append(columns, i)
		}
	}
	return columns
}

// mergeGroups gives each node the lowest node of its group. Groups that share a node are one; merged counts how many
// fewer that leaves.
func mergeGroups(nodes int, groups [][]int32) (lowest []int32, merged int) {
	lowest = make([]int32, nodes)
	for node := range lowest {
		lowest[node] = int32(node)
	}
	find := func(node int32) int32 {
		for lowest[node] != node {
			lowest[node] = lowest[lowest[node]]
			node = lowest[node]
		}
		return node
	}
	groups = slices.DeleteFunc(groups, func(group []int32) bool { return len(group) == 0 })
	for _, group := range groups {
		for _, node := range group {
			a, b := find(node), find(group[0])
			lowest[max(a, b)] = min(a, b)
		}
	}
	for node := range lowest {
		lowest[node] = find(int32(node))
	}
	left := map[int32]bool{}
	for _, group := range groups {
		left[lowest[group[0]]] = true
	}
	return lowest, len(groups) - len(left)
}
