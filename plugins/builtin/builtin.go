// Package builtin lists the plugins that the linklab binary serves itself.
package builtin

import (
	"github.com/linklab/linklab/plugins/extractors/attributes"
	"github.com/linklab/linklab/plugins/extractors/cell"
	"github.com/linklab/linklab/plugins/extractors/heuristics"
	"github.com/linklab/linklab/plugins/extractors/kge"
	"github.com/linklab/linklab/plugins/extractors/kronrls"
	"github.com/linklab/linklab/plugins/extractors/netgan"
	"github.com/linklab/linklab/plugins/extractors/nrlmf"
	"github.com/linklab/linklab/plugins/extractors/pathnet"
	"github.com/linklab/linklab/plugins/extractors/paths"
	"github.com/linklab/linklab/plugins/extractors/rules"
	"github.com/linklab/linklab/plugins/extractors/sdne"
	"github.com/linklab/linklab/plugins/extractors/skipgram"
	"github.com/linklab/linklab/plugins/learners/cascade"
	"github.com/linklab/linklab/plugins/learners/logistic"
	"github.com/linklab/linklab/plugins/learners/trees"
	"github.com/linklab/linklab/plugins/sdk"
)

// All are the built-in plugins.
var All = []sdk.Plugin{
	// Extractors that count.
	paths.Plugin,
	heuristics.Degree,
	heuristics.Neighbors,
	heuristics.RWR,
	rules.Plugin,

	// An extractor that learns which paths matter.
	pathnet.Plugin,

	// Extractors that use what is known about nodes.
	attributes.Plugin,

	// Extractors that embed triples.
	kge.TransE,
	kge.TransH,
	kge.TransR,
	kge.TranSparse,
	kge.DistMult,
	kge.ComplEx,
	kge.RotatE,

	// Extractors that embed or generate a plain graph.
	skipgram.DeepWalk,
	skipgram.Node2Vec,
	skipgram.Line,
	sdne.Plugin,
	cell.Plugin,
	netgan.Plugin,

	// Extractors that complete a relation's matrix from the similarities of its nodes.
	kronrls.Plugin,
	nrlmf.Plugin,

	// Learners.
	logistic.Plugin,
	trees.Tree,
	trees.Forest,
	trees.Boost,
	cascade.Plugin,
}
