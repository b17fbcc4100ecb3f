package adapter

import (
	"encoding/json"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Asked is all that a method will be asked about in one repeat, without labels. With it a program is run once, and a
// file of scores is checked as a whole.
type Asked struct {
	// Pairs are sorted and canonical, unless they are queries.
	Pairs graph.Triples `json:"-"`
	// Needed are the queries that a ranking must have a list for. Only a mistake shows one of them.
	Needed graph.Triples `json:"-"`
	// Linked are the held-out links that the graph has too, as a given split may. They are asked like any other.
	Linked graph.Triples `json:"-"`
	// Ranked says that the scores only rank candidates, so that the best few of each query will do.
	Ranked bool
	// Whole says that the list has all candidates of every query.
	Whole bool
	// Queries says that the pairs are too many, so that each item is a query: its sought end is Open.
	Queries bool
}

// Open is the sought end of a query.
const Open = -1

// Write stores the list in d.
func (a Asked) Write(d *npy.Dir) {
	d.WriteJSON("asked", a)
	a.Pairs.Write(d, "")
	a.Needed.Write(d, "needed.")
	a.Linked.Write(d, "linked.")
}

// ReadAsked maps what [Asked.Write] stored.
func ReadAsked(d *npy.Dir) (a Asked) {
	d.ReadJSON("asked", &a)
	a.Pairs = graph.ReadTriples(d, "")
	a.Needed, a.Linked = graph.ReadTriples(d, "needed."), graph.ReadTriples(d, "linked.")
	return a
}

// askedParam cannot be the name of a placeholder.
const askedParam = "linklab:asked"

// WithAsked adds the folder of the list to the params of a Fit. It is no part of the protocol, since no plugin's Fit
// is to see held-out pairs.
func WithAsked(params, dir string) string {
	values := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(params), &values) // the spec wrote an object
	values[askedParam], _ = json.Marshal(dir)
	text, _ := json.Marshal(values)
	return string(text)
}
