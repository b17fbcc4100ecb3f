package stages

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The folders of a fold. Pairs and labels lie in different ones, so that a plugin which is
// handed the one is not handed the other. No plugin is handed the answers or the edits.
const (
	trainDir     = "train"
	validDir     = "valid"
	testDir      = "test" // the test rows and the matched negatives, as one sorted list
	poolDir      = "pool"
	answersDir   = "answers"
	editsDir     = "edits"
	matchedDir   = "valid-matched"
	turnedDir    = "turned"
	freeDir      = "free"
	labelsSuffix = "-labels"
	indexSuffix  = "-rows"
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
	args.Request.Memory = j.Budget
	fold, err := protocol.Make(dataset, args.Protocol, args.Request)
	if err != nil {
		return err
	}
	j.out("").WriteJSON("audit", fold.Audit)
	writeEdits(j.out(editsDir), fold.Edits)
	if fold.Inference != nil {
		writeEdits(j.out(inferenceEditsDir), *fold.Inference)
	}
	// The plan counts on all parts, so where there are fewer, they stand in for the others.
	for k := 0; fold.Parts != nil && k < args.Protocol.Parts; k++ {
		part := fold.Parts[k%len(fold.Parts)]
		writeEdits(j.out(partEditsDir(k)), part.Edits)
		j.writeRows(PartRows(k), part.Rows)
		j.writeCandidates(PartRows(k), part.Candidates)
	}
	j.writeCandidates(trainDir, fold.Candidates.Train)
	j.writeCandidates(validDir, fold.Candidates.Valid)
	j.writeCandidates(testDir, fold.Candidates.Test)
	j.writeRows(turnedDir, graph.Examples{Triples: fold.Turned})
	j.writeRows(freeDir, graph.Examples{Triples: fold.Free})
	answers := j.out(answersDir)
	fold.Test.Write(answers, "")
	graph.WriteLabels(answers, fold.Test.Labels)
	fold.Matched.Write(answers, "matched-")
	fold.Unmatched.Write(answers, "unmatched-")
	if fold.ValidMatched.Len() > 0 {
		fold.ValidMatched.Write(j.out(matchedDir), "matched-")
		fold.ValidUnmatched.Write(j.out(matchedDir), "unmatched-")
	}
	j.writeUnlisted(validDir, fold.UnlistedValid, fold.Audit.Unit)
	j.writeUnlisted(testDir, fold.UnlistedTest, fold.Audit.Unit)

	if fold.Pool.Len() > 0 {
		fold.Pool.Write(j.out(poolDir), "")
	}
	rows := map[string]graph.Examples{trainDir: fold.Train, validDir: fold.Valid}
	if args.Protocol.Task != protocol.Rank {
		rows[testRowsDir(args.Protocol)] = graph.Examples{Triples: graph.Union(fold.Test.Triples, fold.Matched)}
	}
	for dir, examples := range rows {
		j.writeRows(dir, examples)
		if fold.Pool.Len() > 0 && examples.Len() > 0 {
			index, err := positions(examples.Triples, fold.Pool)
			if err != nil {
				return err
			}
			block.WriteRowIndex(j.out(dir+indexSuffix), index)
		}
	}
	return nil
}

// writeCandidates puts the nodes among which some rows are ranked, if not among all, beside the turned positives.
func (j *job) writeCandidates(rows string, nodes []int32) {
	if nodes != nil {
		npy.Write(j.out(turnedDir), candidatesPrefix+rows, nodes)
	}
}

func (j *job) candidates(rows string) []int32 {
	if j.Inputs[turnedDir] == "" || !j.in(turnedDir).Has(candidatesPrefix+rows) {
		return nil
	}
	return npy.Read[int32](j.in(turnedDir), candidatesPrefix+rows)
}

const candidatesPrefix = "candidates."

// writeRows writes nothing if there are no rows, and the folder is then absent from later stages' inputs.
func (j *job) writeRows(dir string, rows graph.Examples) {
	if rows.Len() > 0 {
		rows.Write(j.out(dir), "")
	}
	if len(rows.Labels) > 0 {
		graph.WriteLabels(j.out(dir+labelsSuffix), rows.Labels)
	}
}

// withRows adds the pairs and the labels of some lists of a fold to the inputs.
func withRows(in inputs, fold *runner.Stage, dirs ...string) inputs {
	for _, dir := range dirs {
		in[dir], in[dir+labelsSuffix] = fold.Part(dir), fold.Part(dir+labelsSuffix)
	}
	return in
}

func (j *job) rows(dir string) graph.Examples {
	if j.Inputs[dir] == "" {
		return graph.Examples{}
	}
	return graph.Examples{Triples: graph.ReadTriples(j.in(dir), ""), Labels: graph.ReadLabels(j.in(dir + labelsSuffix))}
}

func readAnswers(d *npy.Dir) (test, matched graph.Examples) {
	test = graph.Examples{Triples: graph.ReadTriples(d, ""), Labels: graph.ReadLabels(d)}
	matched.Triples = graph.ReadTriples(d, "matched-")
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
	if edits.Absent != nil {
		npy.Write(d, "absent", edits.Absent)
	}
	if edits.Times != nil {
		npy.Write(d, "redated", edits.Times)
	}
}

func readEdits(d *npy.Dir) protocol.Edits {
	edits := protocol.Edits{Removed: npy.Read[int32](d, "removed"), Added: graph.ReadTriples(d, "")}
	if d.Has("weight") {
		edits.AddedWeights = npy.Read[float32](d, "weight")
	}
	if d.Has("reweighed") {
		edits.Weights = npy.Read[float32](d, "reweighed")
	}
	if d.Has("absent") {
		edits.Absent = npy.Read[int32](d, "absent")
	}
	if d.Has("redated") {
		edits.Times = npy.Read[float64](d, "redated")
	}
	return edits
}

// ReadAudit reads the audit of a fold stage's output.
func ReadAudit(fold *cache.Entry) (audit protocol.Audit, err error) {
	err = fold.ReadJSON("audit.json", &audit)
	return audit, err
}

// ReadFold maps the output of a fold stage, or the rows that [HardNegatives] makes, until release is called.
func ReadFold(entry *cache.Entry) (fold *protocol.Fold, release func() error, err error) {
	j := &job{Work: &runner.Work{Task: &runner.Task{Inputs: map[string]string{}}}}
	for _, file := range entry.Files {
		dir := filepath.Dir(file.Name)
		j.Inputs[dir] = entry.Path(dir)
	}
	fold = &protocol.Fold{Train: j.rows(trainDir), Valid: j.rows(validDir)}
	if entry.Kind == KindFold {
		test, matched := readAnswers(j.in(answersDir))
		fold.Edits = readEdits(j.in(editsDir))
		fold.Test, fold.Matched = test, matched.Triples
		err = entry.ReadJSON("audit.json", &fold.Audit)
		for k := range fold.Audit.Parts {
			fold.Parts = append(fold.Parts, protocol.Part{
				Rows: j.rows(PartRows(k)), Edits: readEdits(j.in(partEditsDir(k))),
			})
		}
	}
	return fold, j.dirs.close, errors.Join(err, j.dirs.err())
}
