package nodetables

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// maxIDs is the most identifiers in a file.
const maxIDs = 200_000_000

// unmapped starts an identifier for which `map` has no target, so that it is no node.
const unmapped = "\x00"

// matcher finds the nodes of a file's identifiers.
type matcher struct {
	f *file
	// translate is nil unless there is a `map` or a `prefix`.
	translate func(id string) ([]string, error)
	// ids starts with the graph's nodes, so an identifier whose number is past them is none.
	ids   *intern.Table
	nodes int32
	// numbers and lines have an entry for each identifier that was added. Numbers lags until flush.
	numbers, lines []int32
	// pending holds the texts that await their numbers, and ends where each ends.
	pending []byte
	ends    []int
}

func (f *file) newMatcher(ctx context.Context, schema *graph.Schema) (m *matcher, err error) {
	m = &matcher{f: f, ids: intern.New(), nodes: int32(schema.IDs.Len())}
	for node := range schema.IDs.Len() {
		m.pending = append(m.pending, schema.IDs.View(node)...)
		m.await()
	}
	m.flush()
	m.numbers = m.numbers[:0]
	m.translate, err = f.IDTranslation(ctx)
	return m, err
}

// add takes the file's next identifier.
func (m *matcher) add(id string, line int) error {
	if len(m.lines) == maxIDs {
		return m.f.Problem(line, "has more identifiers than the limit of %d", maxIDs)
	}
	if m.translate != nil {
		targets, err := m.translate(id)
		switch {
		case err != nil:
			return err
		case len(targets) > 1:
			return m.f.Problem(line, "`map` gives %.60q several targets, and a row is about one node; keep one of them", id)
		case len(targets) == 1:
			id = targets[0]
		default:
			id = unmapped + id
		}
	}
	m.lines, m.pending = append(m.lines, int32(line)), append(m.pending, id...)
	m.await()
	return nil
}

// await ends a pending text. Texts get their numbers in batches, which is several times faster.
func (m *matcher) await() {
	m.ends = append(m.ends, len(m.pending))
	if len(m.ends) == intern.Batch {
		m.flush()
	}
}

func (m *matcher) flush() {
	var texts [intern.Batch]string
	var numbers [intern.Batch]int32
	all, start := string(m.pending), 0
	for i, end := range m.ends {
		texts[i], start = all[start:end], end
	}
	m.ids.AddAll(texts[:len(m.ends)], numbers[:])
	m.numbers = append(m.numbers, numbers[:len(m.ends)]...)
	m.pending, m.ends = m.pending[:0], m.ends[:0]
}

func (m *matcher) isNode(number int32) bool { return number < m.nodes }

func (m *matcher) text(number int32) string { return strings.TrimPrefix(m.ids.Text(number), unmapped) }

// unknownIDs lists the identifiers that are no node, but could be.
func (m *matcher) unknownIDs() (ids []string) {
	m.flush()
	for number := m.nodes; int(number) < m.ids.Len(); number++ {
		if id := m.ids.Text(number); !strings.HasPrefix(id, unmapped) {
			ids = append(ids, id)
		}
	}
	return ids
}

// checkDistinct refuses an identifier that was added twice.
func (m *matcher) checkDistinct() error {
	m.flush()
	lineOf := make([]int32, m.ids.Len())
	for i, number := range m.numbers {
		if earlier := lineOf[number]; earlier != 0 {
			return matrix.Repeated(m.f.File.File, m.text(number), int(m.lines[i]), int(earlier))
		}
		lineOf[number] = max(1, m.lines[i])
	}
	return nil
}

// match gives the nodes that the file has, in ascending order, and each identifier's place among them, or -1.
// It counts those that are no node.
func (m *matcher) match() (nodes, places []int32, err error) {
	m.flush()
	if !slices.ContainsFunc(m.numbers, m.isNode) && !m.matchSide() {
		return nil, nil, m.noMatch()
	}
	has := make([]bool, m.ids.Len())
	for _, number := range m.numbers {
		has[number] = true
	}
	placeOf := slices.Repeat([]int32{-1}, len(has))
	for number, is := range has {
		if is && m.isNode(int32(number)) {
			placeOf[number], nodes = int32(len(nodes)), append(nodes, int32(number))
		} else if is {
			m.f.unmatched++
		}
	}
	places = make([]int32, len(m.numbers))
	for i, number := range m.numbers {
		places[i] = placeOf[number]
	}
	if first := slices.Index(places, -1); first >= 0 {
		note := fmt.Sprintf("identifiers such as %.60q that match no node, and are left out: %d",
			m.text(m.numbers[first]), m.f.unmatched)
		if !m.f.input.AddNodes {
			note = m.f.Advise(note, advice.If("links are to be predicted for them").Set("add_nodes", true))
		}
		m.f.notef(int(m.lines[first]), "%s", note)
	}
	return nodes, places, nil
}

// matchSide takes identifiers that number one side of a matrix of edges for its nodes, such as row0, row1 and so on,
// if they are exactly those of one side.
func (m *matcher) matchSide() bool {
	unknownIDs := m.unknownIDs()
	if len(unknownIDs) == 0 || !matrix.AreWhole(unknownIDs) {
		return false
	}
	slices.Sort(unknownIDs)
	var fitting []string
	for _, side := range []string{formats.RowPrefix, formats.ColumnPrefix} {
		var numbers []string
		for node := range m.nodes {
			if number, found := strings.CutPrefix(m.ids.Text(node), side); found {
				numbers = append(numbers, number)
			}
		}
		slices.Sort(numbers)
		if slices.Equal(numbers, unknownIDs) {
			fitting = append(fitting, side)
		}
	}
	if len(fitting) != 1 {
		return false
	}
	for i, number := range m.numbers {
		m.numbers[i] = m.ids.Add(fitting[0] + m.ids.Text(number))
	}
	m.f.notef(0, "its numbered rows are taken for the %ss of the matrix of edges, which are as many", fitting[0])
	return true
}

// noMatch explains why no identifier is a node.
func (m *matcher) noMatch() error {
	if len(m.numbers) == 0 {
		return m.f.Problem(0, "has no rows")
	}
	id := m.text(m.numbers[0])
	var answers []advice.Answer
	for node := int32(0); node < m.nodes && len(answers) < 2; node++ {
		prefix, found := strings.CutSuffix(m.ids.Text(node), id)
		if found && prefix != "" && strings.TrimRight(prefix, "0123456789") == prefix {
			answers = append(answers,
				advice.If("its identifiers lack the start of the nodes' own").Set("prefix.id", prefix+m.f.input.Prefix.ID))
		}
	}
	answers = append(answers,
		advice.If("another column has the nodes' identifiers").Set("columns.id", advice.Open("COLUMN")),
		advice.If("a file lists the nodes of its rows").Set("ids", advice.Open("FILE")))
	message := fmt.Sprintf("its identifiers, such as %.60q, match no node of the graph, such as %.60q", id, m.ids.Text(0))
	return m.f.Ask(int(m.lines[0]), message, answers...)
}

// checkHeader refuses a header that starts with a node, as it may be that node's row.
func (m *matcher) checkHeader(source *matrix.Matrix) error {
	corner := source.Corner()
	if corner == "" || m.f.input.Header != nil {
		return nil
	}
	for node := range m.nodes {
		if m.ids.Text(node) == corner {
			return source.AskHeader(source.Header.Line, fmt.Sprintf("looks like a header, but %.60q is a node", corner))
		}
	}
	return nil
}
