package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/runner"
)

// standIns puts programs in place of Slurm's. Each prints the file NAME.out, and adds its arguments to NAME.args.
func standIns(t *testing.T) (answer func(name, text string), calls func(name string) []string) {
	dir := t.TempDir()
	for _, name := range []string{"sbatch", "squeue", "scancel"} {
		const script = "#!/bin/sh\necho \"$@\" >>\"$0.args\"\n[ ! -f \"$0.out\" ] || cat \"$0.out\"\n"
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o777))
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	answer = func(name, text string) {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name+".out"), []byte(text), 0o666))
	}
	return answer, func(name string) []string {
		args, _ := os.ReadFile(filepath.Join(dir, name+".args"))
		return slices.Collect(strings.Lines(string(args)))
	}
}

func TestAJobIsFoundBehindABannerAndOnItsOwnCluster(t *testing.T) {
	answer, calls := standIns(t)
	dir, notef := t.TempDir(), func(string, ...any) {}
	first := &Executor{dir: dir, options: Options{WholeNode: true}, notef: notef, dispatcher: newDispatcher()}
	answer("sbatch", "Welcome. Hours left:\n1200\n41;north\n")
	first.submit(runner.Needs{})
	j := first.jobs[0]
	if _, err := os.Stat(j.outbox.path); err != nil || j.handle != (handle{"41", "north"}) {
		t.Fatalf("the job is %+v, and its mailbox: %v", j.handle, err)
	}
	answer("squeue", "CLUSTER: north\n"+j.name+" 41 RUNNING\n"+j.name+" 41 REVOKED\n")
	second := &Executor{dir: dir, notef: notef, dispatcher: newDispatcher()}
	testkit.Must(t, second.attach())
	testkit.Must(t, scancel(second.jobs))
	for name, want := range map[string]string{
		"sbatch": "--mem=0", "squeue": "--clusters=north --user=", "scancel": "--clusters=north --quiet 41",
	} {
		if got := calls(name); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s got %q", name, got)
		}
	}
}

func TestSlurmIsAskedOnlyAboutSilentJobs(t *testing.T) {
	answer, calls := standIns(t)
	var notes []string
	e := &Executor{dir: t.TempDir(), dispatcher: newDispatcher()}
	e.notef = func(format string, _ ...any) { notes = append(notes, format) }
	e.submit(runner.Needs{})
	j, longAgo := e.jobs[0], time.Now().Add(-time.Hour)
	j.heard = longAgo
	testkit.Must(t, j.outbox.send([]update{{}}))
	e.checkJobs()
	if got := calls("squeue"); len(got) > 0 {
		t.Fatalf("a job that is alive was asked about: %q", got)
	}
	answer("squeue", j.name+" 7 COMPLETING\n")
	j.heard = longAgo
	e.checkJobs()
	e.lastSqueue = time.Now().Add(-mostSqueueInterval / 2)
	e.checkJobs()
	if got := calls("squeue"); len(got) != 1 || len(e.jobs) != 1 {
		t.Fatalf("after a long silence there are %d jobs and the questions %q", len(e.jobs), got)
	}
	j.completing, e.lastSqueue = longAgo, longAgo
	e.checkJobs()
	if len(e.jobs) > 0 || len(notes) != 1 || !strings.Contains(notes[0], "stuck") {
		t.Errorf("a stuck job leaves %d jobs and the notes %q", len(e.jobs), notes)
	}
}
