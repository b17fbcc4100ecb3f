package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

var errCheckpointLost = errors.New("the checkpoint that it resumed from was deleted or changed")

// checkpointKeeper takes the checkpoints of running work into the cache, each with the journal up to it.
type checkpointKeeper struct {
	store   *cache.Cache
	work    *Work
	journal *journalWriter
	// resumed is the checkpoint that the work began with, until it has saved one of its own.
	resumed *cache.Entry
}

// keepCheckpoints has work go on from the furthest checkpoint that it or an earlier stage has left.
func keepCheckpoints(store *cache.Cache, work *Work, journal *journalWriter) *checkpointKeeper {
	k := &checkpointKeeper{store: store, work: work, journal: journal}
	work.Checkpoints, work.Report = store.TempName(), k.report
	for _, key := range slices.Backward(k.keys()) {
		if k.resumed = store.Checkpoint(key); k.resumed != nil {
			work.Resume, journal.Journal = k.resumed.Dir, k.resumed.Journal
			journal.Kind = work.Kind
			journal.print(k.resumed.Log)
			break
		}
	}
	return k
}

func (k *checkpointKeeper) keys() []string { return append(slices.Clone(k.work.Earlier), k.work.Key) }

func (k *checkpointKeeper) report(event sdk.Event) {
	if event.Checkpoint == "" {
		k.journal.add(event)
	} else if err := k.commit(event.Checkpoint); err != nil {
		k.journal.add(sdk.Event{Log: fmt.Sprintf("a checkpoint could not be kept: %v", err)})
	}
}

func (k *checkpointKeeper) commit(name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q is no name within the folder for checkpoints", name)
	}
	dir := filepath.Join(k.work.Checkpoints, name)
	defer os.RemoveAll(dir)
	// What was learned from damaged inputs must not outlast the attempt.
	if err := k.work.VerifyInputs(); err != nil {
		return err
	}
	if err := k.store.CommitCheckpoint(k.work.Key, dir, k.journal.soFar()); err != nil {
		return err
	}
	k.resumed = nil
	k.drop(k.work.Earlier)
	return nil
}

// close takes how the work ended. After any failure the checkpoint stays, for the next attempt.
func (k *checkpointKeeper) close(err error) error {
	_ = os.RemoveAll(k.work.Checkpoints) // the cache clears its scratch space anyway
	if err != nil && k.resumed != nil && k.resumed.Verify() != nil {
		return errors.Join(errCheckpointLost, err)
	}
	if err == nil && !k.work.StopsEarly {
		k.drop(k.keys())
	}
	return err
}

func (k *checkpointKeeper) drop(keys []string) {
	for _, key := range keys {
		_ = k.store.DropCheckpoint(key) // one that stays is pruned in time
	}
}
