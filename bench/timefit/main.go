// Timefit fits a built-in learner to a table in .npy files and scores another, for bench/learners.py.
//
//	timefit LEARNER PARAMS THREADS DIR
//
// DIR holds the folders train and test. It prints the seconds of both steps as JSON, and leaves the
// scores in test. The times include mapping the table and writing and reading the model.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/linklab/linklab/plugins/builtin"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: timefit LEARNER PARAMS THREADS DIR")
	}
	found := slices.IndexFunc(builtin.All, func(p sdk.Plugin) bool { return p.Name == os.Args[1] })
	if found < 0 {
		log.Fatalf("no learner is named %q", os.Args[1])
	}
	learner := builtin.All[found].New().(sdk.Learner)
	threads, err := strconv.Atoi(os.Args[3])
	if err := cmp.Or(err, json.Unmarshal([]byte(os.Args[2]), learner)); err != nil {
		log.Fatal(err)
	}
	if err := run(learner, threads, os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func run(learner sdk.Learner, threads int, dir string) error {
	train, test := npy.At(filepath.Join(dir, "train")), npy.At(filepath.Join(dir, "test"))
	call := sdk.Call{Model: &sdk.Model{Dir: npy.Create(filepath.Join(dir, "model"))}, Threads: threads}

	start := time.Now()
	fit := &sdk.LearnerFit{Call: call, Train: sdk.Examples{Labels: sdk.ReadLabels(train), Features: read(train)}, Seed: 1}
	if err := cmp.Or(train.Err(), learner.Fit(context.Background(), fit)); err != nil {
		return err
	}
	fitted := time.Now()
	features := read(test)
	pairs := sdk.Pairs{List: sdk.Triples{Head: make([]int32, features.Rows())}}
	scores, err := learner.Score(context.Background(), &sdk.LearnerQuery{Call: call, Pairs: pairs, Features: features})
	fmt.Printf("{\"fit\": %g, \"score\": %g}\n", fitted.Sub(start).Seconds(), time.Since(fitted).Seconds())

	sdk.WriteScores(test, scores)
	return cmp.Or(err, test.Err(), call.Model.Err())
}

func read(d *npy.Dir) sdk.Features {
	if d.Has("dense") {
		return sdk.Features{{Dense: new(sdk.ReadMatrix(d, "dense"))}}
	}
	m := &sdk.CSR{
		Start: npy.Read[int64](d, "start"), Index: npy.Read[int32](d, "index"), Value: npy.Read[float32](d, "value"),
	}
	d.ReadJSON("width", &m.Cols)
	return sdk.Features{{Sparse: m}}
}
