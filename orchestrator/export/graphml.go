package export

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/record"
)

// Network is a graph for Cytoscape and other readers of GraphML. It adds the same edges each time that it is called,
// so they need not be held.
type Network func(add AddEdge) error

// AddEdge adds an edge with attributes, which are texts, booleans, integers or numbers, and its nodes.
type AddEdge func(link record.Link, attributes map[string]any)

type xmlKey struct {
	ID   string `xml:"id,attr"`
	For  string `xml:"for,attr"`
	Name string `xml:"attr.name,attr"`
	Type string `xml:"attr.type,attr"`
}

type xmlElement struct {
	ID     string    `xml:"id,attr,omitempty"`
	Source string    `xml:"source,attr,omitempty"`
	Target string    `xml:"target,attr,omitempty"`
	Data   []xmlData `xml:"data"`
}

type xmlData struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

// declarations are what GraphML has before the edges.
type declarations struct {
	nodes []record.Entity
	// ids numbers the nodes by their identifiers, as GraphML allows few characters in an id.
	ids map[string]string
	// types has the type of each attribute of edges.
	types map[string]string
}

func (d *declarations) add(link record.Link, attributes map[string]any) {
	for _, e := range []record.Entity{link.Head, link.Tail} {
		if d.ids[e.ID] == "" {
			d.ids[e.ID] = fmt.Sprint("n", len(d.nodes))
			d.nodes = append(d.nodes, e)
		}
	}
	for name, value := range withRelation(link, attributes) {
		switch value.(type) {
		case string:
			d.types[name] = "string"
		case bool:
			d.types[name] = "boolean"
		case int:
			d.types[name] = "int"
		default:
			d.types[name] = "double"
		}
	}
}

func withRelation(link record.Link, attributes map[string]any) map[string]any {
	attributes["interaction"], attributes["symmetric"] = link.Relation, link.Symmetric
	return attributes
}

// Write writes the network as GraphML.
func (n Network) Write(w io.Writer) error {
	d := declarations{ids: map[string]string{}, types: map[string]string{}}
	if err := n(d.add); err != nil {
		return err
	}
	_, err := io.WriteString(w, xml.Header)
	// The encoder flushes after each element, so it must not find the buffer of w.
	encoder := xml.NewEncoder(struct{ io.Writer }{w})
	encoder.Indent("", " ")
	token := func(t xml.Token) { err = cmp.Or(err, encoder.EncodeToken(t)) }
	element := func(name string, value any) {
		err = cmp.Or(err, encoder.EncodeElement(value, xml.StartElement{Name: xml.Name{Local: name}}))
	}
	document := xml.StartElement{Name: xml.Name{Space: "http://graphml.graphdrawing.org/xmlns", Local: "graphml"}}
	token(document)
	for _, name := range []string{"identifier", "name", "type"} {
		element("key", xmlKey{name, "node", name, "string"})
	}
	names := slices.Sorted(maps.Keys(d.types))
	for _, name := range names {
		element("key", xmlKey{name, "edge", name, d.types[name]})
	}
	directed := xml.Attr{Name: xml.Name{Local: "edgedefault"}, Value: "directed"}
	graph := xml.StartElement{Name: xml.Name{Local: "graph"}, Attr: []xml.Attr{directed}}
	token(graph)
	for _, e := range d.nodes {
		data := []xmlData{{"identifier", e.ID}, {"name", e.Label()}, {"type", e.Type}}
		element("node", xmlElement{ID: d.ids[e.ID], Data: data})
	}
	failure := n(func(link record.Link, attributes map[string]any) {
		edge := xmlElement{Source: d.ids[link.Head.ID], Target: d.ids[link.Tail.ID]}
		attributes = withRelation(link, attributes)
		for _, name := range names {
			if value, has := attributes[name]; has {
				edge.Data = append(edge.Data, xmlData{name, fmt.Sprint(value)})
			}
		}
		element("edge", edge)
	})
	token(graph.End())
	token(document.End())
	return cmp.Or(failure, err, encoder.Close())
}
