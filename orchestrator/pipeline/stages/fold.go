package stages

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The parts of a fold. Pairs and labels lie in different directories, so that a plugin which is
// handed the one is not handed the other. No plugin is handed the answers or the edits.
const (
	partTrain   = "train"
	partValid   = "valid"
	partTest    = "test" // the test rows and the matched negatives, as one sorted list
	partPool    = "pool"
	partAnswers = "answers"
	partEdits   = "edits"
	partTurned  = "turned"
	labelsOf    = "-labels"
	poolRowsOf  = "-rows"
)

type foldArgs struct {
	Protocol protocol.Config
	Request  protocol.Request
}

// Fold makes one repeat's rows, and the edits that give its graph.
func Fold(dataset *runner.Stage, config protocol.Config, request protocol.Request) *runner.Stage {
	s := newStage(KindFold, "", foldArgs{config.ForFold(), request}, datasetInputs(dataset))
	s.OnDriver = true
	return s
}

func (j *job) makeFold(_ context.Context, args foldArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	fold, err := protocol.Make(dataset, args.Protocol, args.Request)
	if err != nil {
		return err
	}
	j.out("").WriteJSON("audit", fold.Audit)
	writeEdits(j.out(partEdits), fold.Edits)
	// The plan counts on all parts, so where there are fewer, they stand in for the others.
	for k := 0; fold.Parts != nil && k < args.Protocol.Parts; k++ {
		part := fold.Parts[k%len(fold.Parts)]
		writeEdits(j.out(partEditsOf(k)), part.Edits)
		j.writeRows(PartRows(k), part.Rows)
	}
	j.writeRows(partTurned, sdk.Examples{Triples: fold.Turned})
	answers := j.out(partAnswers)
	fold.Test.Write(answers, "")
	sdk.WriteLabels(answers, fold.Test.Labels)
	fold.Matched.Write(answers, "matched-")
	fold.Unmatched.Write(answers, "unmatched-")

	if fold.Pool.Len() > 0 {
		fold.Pool.Write(j.out(partPool), "")
	}
	rows := map[string]sdk.Examples{partTrain: fold.Train, partValid: fold.Valid}
	if args.Protocol.Task != protocol.Rank {
		rows[partTest] = sdk.Examples{Triples: sdk.Union(fold.Test.Triples, fold.Matched)}
	}
	for part, examples := range rows {
		j.writeRows(part, examples)
		if fold.Pool.Len() > 0 && examples.Len() > 0 {
			index, err := positions(examples.Triples, fold.Pool)
			if err != nil {
				return err
			}
			sdk.WriteRowIndex(j.out(part+poolRowsOf), index)
		}
	}
	return nil
}

// writeRows writes nothing if there are no rows, and the part is then absent from later stages' inputs.
func (j *job) writeRows(part string, rows sdk.Examples) {
	if rows.Len() > 0 {
		rows.Write(j.out(part), "")
	}
	if len(rows.Labels) > 0 {
		sdk.WriteLabels(j.out(part+labelsOf), rows.Labels)
	}
}

// withRows adds the pairs and the labels of some parts of a fold to the inputs.
func withRows(in inputs, fold *runner.Stage, parts ...string) inputs {
	for _, part := range parts {
		in[part], in[part+labelsOf] = fold.Part(part), fold.Part(part+labelsOf)
	}
	return in
}

func (j *job) rows(part string) sdk.Examples {
	if j.Inputs[part] == "" {
		return sdk.Examples{}
	}
	return sdk.Examples{Triples: sdk.ReadTriples(j.in(part), ""), Labels: sdk.ReadLabels(j.in(part + labelsOf))}
}

func readAnswers(d *npy.Dir) (test, matched sdk.Examples) {
	test = sdk.Examples{Triples: sdk.ReadTriples(d, ""), Labels: sdk.ReadLabels(d)}
	matched.Triples = sdk.ReadTriples(d, "matched-")
	matched.Labels = make([]uint8, matched.Len())
	return test, matched
}

func writeEdits(d *npy.Dir, edits protocol.Edits) {
	npy.Write(d, "removed", edits.Removed)
	edits.Added.Write(d, "")
	if edits.AddedWeights != nil {
		npy.Write(d, "weight", edits.AddedWeights)
	}
	if edits.Weights != nil {
		npy.Write(d, "reweighed", edits.Weights)
	}
}

func readEdits(d *npy.Dir) protocol.Edits {
	edits := protocol.Edits{Removed: npy.Read[int32](d, "removed"), Added: sdk.ReadTriples(d, "")}
	if d.Has("weight") {
		edits.AddedWeights = npy.Read[float32](d, "weight")
	}
	if d.Has("reweighed") {
		edits.Weights = npy.Read[float32](d, "reweighed")
	}
	return edits
}

// ReadAudit reads the audit of a fold stage's output, and the digest of its test rows.
func ReadAudit(fold *cache.Entry) (audit protocol.Audit, rows string, err error) {
	err = fold.ReadJSON("audit.json", &audit)
	return audit, fold.Digest(partAnswers), err
}

// ReadFold maps the output of a fold stage, or the rows of a rivals stage, until release is called.
func ReadFold(entry *cache.Entry) (fold *protocol.Fold, release func() error, err error) {
	j := &job{Work: &runner.Work{Task: &runner.Task{Inputs: map[string]string{}}}}
	for _, file := range entry.Files {
		part := filepath.Dir(file.Name)
		j.Inputs[part] = entry.Path(part)
	}
	fold = &protocol.Fold{Train: j.rows(partTrain), Valid: j.rows(partValid)}
	if entry.Kind == KindFold {
		test, matched := readAnswers(j.in(partAnswers))
		fold.Edits, fold.Test, fold.Matched = readEdits(j.in(partEdits)), test, matched.Triples
		err = entry.ReadJSON("audit.json", &fold.Audit)
		for k := range fold.Audit.Parts {
			fold.Parts = append(fold.Parts, protocol.Part{Rows: j.rows(PartRows(k)), Edits: readEdits(j.in(partEditsOf(k)))})
		}
	}
	return fold, j.dirs.close, errors.Join(err, j.dirs.err())
}
