package protocol

import "github.com/linklab/linklab/registry/datasets"

// SkippingEmptySplits gives a resolved configuration whose repeats pass over the splits in which the cover leaves no
// test positive. Such a fold is left out, and any other such split is drawn again. If no split has a test positive,
// none is skipped, and [Make] says so.
func (c Config) SkippingEmptySplits(d *datasets.Dataset, seed int64) Config {
	// With more positives than this for each split, chance does not take them all.
	const fewPositives, leastSplits = 100, 20
	splits := max(c.Split.Repeats, leastSplits)
	coversRows := c.Split.Cover && (c.Split.Kind == KFold || c.Split.Kind.IsCold())
	if !coversRows || c.Task == Denoise || c.Graph == WithoutExamples || c.countPositives(d) > fewPositives*splits {
		return c
	}
	s, err := sourceOf(d, c)
	if err != nil || s.inDocuments {
		return c
	}
	tries := 2 * splits
	if c.Split.inFolds() {
		tries = c.Split.Repeats
	}
	var skipped []int
	found := 0
	for split := 0; split < tries && found < c.Split.Repeats; split++ {
		b := newFoldBuilder(s, c, Request{Seed: seed, Repeat: split})
		if err := b.splitter().split(b, b.positives); err != nil && b.test.cover != nil && len(b.test.positives) == 0 {
			skipped = append(skipped, split)
		} else {
			found++
		}
	}
	if found > 0 {
		c.Split.Skipped = skipped
	}
	return c
}

// inFolds reports whether the splits divide the positives among them, so that there are no further ones.
func (s Split) inFolds() bool { return s.Kind == KFold || s.Folds > 0 }

// ofRepeat gives the number of a repeat's split.
func (s Split) ofRepeat(repeat int) int {
	for _, skipped := range s.Skipped {
		if skipped <= repeat {
			repeat++
		}
	}
	return repeat
}

func (b *foldBuilder) noteSkipped() {
	switch s := b.config.Split; {
	case len(s.Skipped) == 0:
	case s.inFolds():
		b.notef("split.cover leaves no test positive in %d of the %d folds, so only the other %d are run",
			len(s.Skipped), s.Repeats, b.config.Repeats())
	default:
		b.notef("split.cover leaves no test positive in %d of the splits, so others are drawn in their place", len(s.Skipped))
	}
}
