package report

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// unitPhrases say what a split held out, where that is more than single pairs.
var unitPhrases = map[protocol.Unit]string{
	protocol.HeadUnit:     "All positives of a held-out head were held out together.",
	protocol.TailUnit:     "All positives of a held-out tail were held out together.",
	protocol.NodeUnit:     "All positives of a held-out node, at either end, were held out together.",
	protocol.MomentUnit:   "The latest positives were held out.",
	protocol.DocumentUnit: "Whole documents were held out, and no test pair occurs in a training document.",
}

// describeSplit says what an entry's split held out.
func describeSplit(e *compare.Entry) (sentences []string) {
	say := func(holds bool, format string, args ...any) {
		if holds {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	s := e.Protocol.Split
	say(unitPhrases[e.Unit()] != "" && s.Kind != protocol.Inductive, "%s", unitPhrases[e.Unit()])
	say(s.Kind == protocol.Inductive, "The test nodes had no edge in the graph that methods were fitted on. About half "+
		"of their positives were tested, on a graph with their other edges.")
	say(s.Kind == protocol.Given && s.Inference, "Methods were fitted on the training graph, and scored the test pairs "+
		"on the given inference graph.")
	say(s.Kind == protocol.ColdBoth, "Both ends of a test pair were held out, and pairs with one such end were not used.")
	say(s.TestNodes != "",
		"The test nodes were those of %s; test negatives were made of them, and no training negative was.",
		filepath.Base(s.TestNodes))
	say(s.Folds > 0, "Each node was held out in one of the %d folds.", s.Folds)
	say(s.Groups != "", "The nodes of each group in %s were held out together.", filepath.Base(s.Groups))
	say(s.ValidFrom != "", "Validation positives date from %s on.", s.ValidFrom)
	say(s.TestFrom != "", "Test positives date from %s on.", s.TestFrom)
	return sentences
}
