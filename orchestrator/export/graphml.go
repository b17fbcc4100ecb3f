package export

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/record"
)

// Network is a graph for Cytoscape and other readers of GraphML.
type Network struct {
	nodes map[string]string // their ids in the file, by identifier
	keys  map[string]string // the type of each attribute of edges
	graph xmlGraph
}

type xmlDocument struct {
	XMLName xml.Name `xml:"http://graphml.graphdrawing.org/xmlns graphml"`
	Keys    []xmlKey `xml:"key"`
	Graph   xmlGraph `xml:"graph"`
}

type xmlKey struct {
	ID   string `xml:"id,attr"`
	For  string `xml:"for,attr"`
	Name string `xml:"attr.name,attr"`
	Type string `xml:"attr.type,attr"`
}

type xmlGraph struct {
	Direction string       `xml:"edgedefault,attr"`
	Nodes     []xmlElement `xml:"node"`
	Edges     []xmlElement `xml:"edge"`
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

// NewNetwork returns an empty network.
func NewNetwork() *Network {
	return &Network{nodes: map[string]string{}, keys: map[string]string{}, graph: xmlGraph{Direction: "directed"}}
}

// Add adds an edge with attributes, which are texts, booleans, integers or numbers, and its nodes.
func (n *Network) Add(link record.Link, attributes map[string]any) {
	edge := xmlElement{Source: n.node(link.Head), Target: n.node(link.Tail)}
	attributes["interaction"], attributes["symmetric"] = link.Relation, link.Symmetric
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		switch attributes[name].(type) {
		case string:
			n.keys[name] = "string"
		case bool:
			n.keys[name] = "boolean"
		case int:
			n.keys[name] = "int"
		default:
			n.keys[name] = "double"
		}
		edge.Data = append(edge.Data, xmlData{name, fmt.Sprint(attributes[name])})
	}
	n.graph.Edges = append(n.graph.Edges, edge)
}

// node numbers the nodes, as GraphML allows few characters in an id.
func (n *Network) node(e record.Entity) string {
	if n.nodes[e.ID] == "" {
		n.nodes[e.ID] = fmt.Sprint("n", len(n.nodes))
		data := []xmlData{{"identifier", e.ID}, {"name", e.Label()}, {"type", e.Type}}
		n.graph.Nodes = append(n.graph.Nodes, xmlElement{ID: n.nodes[e.ID], Data: data})
	}
	return n.nodes[e.ID]
}

// Write writes the network as GraphML.
func (n *Network) Write(w io.Writer) error {
	document := xmlDocument{Graph: n.graph}
	for _, name := range []string{"identifier", "name", "type"} {
		document.Keys = append(document.Keys, xmlKey{name, "node", name, "string"})
	}
	for _, name := range slices.Sorted(maps.Keys(n.keys)) {
		document.Keys = append(document.Keys, xmlKey{name, "edge", name, n.keys[name]})
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return encoder.Encode(document)
}
