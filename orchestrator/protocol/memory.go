package protocol

import (
	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	// LeastMemory is what linklab's own process may take under any budget.
	LeastMemory = 200_000_000
	// bytesPerNegative is what a drawn row takes at the peak of making its fold.
	bytesPerNegative = 64
)

// FoldMemory guesses what the negatives of a fold take, without making a split.
func (c Config) FoldMemory(d *datasets.Dataset) int64 {
	train := c.trainingPositives(d)
	return bytesPerNegative * int64(c.negativesFor(d, max(c.countPositives(d)-train, 0), c.examplesOf(train)))
}

// negativesFor counts the negatives that some held-out and some training positives get.
func (c Config) negativesFor(d *datasets.Dataset, heldOut, train int) int {
	wanted, pairs := c.Imbalance.Test.times(heldOut)+c.Imbalance.Train.times(train), 0
	for _, relation := range c.Targets(d.Schema) {
		if pairs < wanted {
			pairs += d.Fitting(relation).Count()
		}
	}
	return min(wanted, pairs)
}

// checkMemory refuses a fold that has its positives, before any negative is drawn.
func (b *foldBuilder) checkMemory() error {
	heldOut, train := len(b.valid.positives), 0
	if b.config.Task != Rank {
		heldOut += len(b.test.positives)
	}
	if b.wantsRows() {
		train = min(b.config.examplesOf(len(b.train.positives)), len(b.train.positives))
	}
	negatives := b.config.negativesFor(b.Dataset, heldOut, train)
	need := bytesPerNegative * int64(negatives)
	if b.request.Memory == 0 || need <= max(b.request.Memory, LeastMemory) {
		return nil
	}
	advice := "lower the ratio, or raise --memory"
	if b.config.Task != Rank && b.config.Negatives == TypedNegatives {
		advice = "lower the ratio, raise --memory, or set imbalance: all, which takes a bit for each pair"
	}
	return atKey("imbalance", "a fold with %s needs about %s of memory, and the budget is %s: %s",
		text.Count(negatives, "negative"), humanize.Bytes(uint64(need)), humanize.Bytes(uint64(b.request.Memory)), advice)
}
