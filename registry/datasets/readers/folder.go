package readers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

// usualNames are what the file of each role is called, up to its first dot.
var usualNames = map[string][]string{
	roleEdges: {"edges", "triples", "kg"}, roleNodes: {"nodes"}, roleLabels: {"labels"},
	roleTrain: {"train", "train2id"}, roleValid: {"valid", "valid2id", "validation", "val", "dev"},
	roleTest: {"test", "test2id"}, roleInference: {"inference"},
	roleTrainNegatives: {"train_neg", "train_negatives"}, roleValidNegatives: {"valid_neg", "valid_negatives"},
	roleTestNegatives: {"test_neg", "test_negatives"},
}

// Discover is [SourceOf] that also takes a folder, whose files it tells by their names.
func Discover(nameOrPath string) (Source, error) {
	entries, err := os.ReadDir(nameOrPath)
	if err != nil || findEntry(nameOrPath) != nil {
		return SourceOf(nameOrPath), nil
	}
	var s Source
	for _, slot := range s.slots() {
		for _, entry := range entries {
			stem, _, _ := strings.Cut(strings.ToLower(entry.Name()), ".")
			if entry.IsDir() || !slices.Contains(usualNames[slot.role], stem) {
				continue
			}
			if *slot.inputs != nil {
				return s, problem.InFile(nameOrPath, 0, "has both %s and %s; name the file that is meant",
					filepath.Base((*slot.inputs)[0].File), entry.Name())
			}
			*slot.inputs = filesAt(filepath.Join(nameOrPath, entry.Name()))
		}
	}
	if s.Train != nil && s.Test != nil {
		s.Edges = nil
	}
	if s.Validate() != nil {
		return s, problem.InFile(nameOrPath, 0,
			"is a folder without files called edges.*, or train.* and test.*; name the file of edges")
	}
	return s, nil
}
