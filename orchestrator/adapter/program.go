package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/datasets/table"
	"github.com/linklab/linklab/registry/plugins"
)

// program is the command of a `run` step, with the params of one call.
type program struct {
	words []string
	// prints is where the host reads what a plugin prints.
	prints *os.File
	// stamps are those of the files that the words may name, from when the host took their checksums.
	stamps map[string]string
	params map[string]json.RawMessage
}

func newProgram(words []string, prints *os.File) program {
	p := program{words: words, prints: prints, stamps: map[string]string{}}
	for _, word := range words {
		_, value, _ := strings.Cut(word, "=")
		p.stamps[word], p.stamps[value] = stampOf(word), stampOf(value)
	}
	return p
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// UnmarshalJSON takes any params: the spec has held them to the placeholders.
func (p *program) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &p.params) }

func (p *program) names(placeholder string) bool {
	return slices.Contains(plugins.Placeholders(p.words), placeholder)
}

func (p *program) param(name string) string { return plugins.Argument(p.params[name]) }

// Estimate refuses a program that is not there, before anything is trained.
func (p *program) Estimate(sdk.Size) (int64, error) {
	name := plugins.Fill(p.words[0], p.param)
	if _, err := exec.LookPath(name); err != nil {
		return 0, fmt.Errorf("the program %q cannot be started: %w; the first item of `run` is the program, "+
			"and each argument is an item of its own", name, errors.Unwrap(err))
	}
	return 0, nil
}

// request is what one run of the program is given.
type request struct {
	sdk.Call
	graph *sdk.Graph
	seed  uint64
	asked Asked
	// mostBytes is the size above which its result counts as a flood.
	mostBytes int64
}

// run starts the program, and lends the file that it wrote to read.
func (p *program) run(ctx context.Context, r request, read func(table.File) error) error {
	return r.WithScratch(func(dir string) error {
		edges, pairs, out := filepath.Join(dir, "edges.tsv"), filepath.Join(dir, "pairs.tsv"), filepath.Join(dir, "out")
		if err := errors.Join(WriteGraph(edges, r.graph), r.asked.WriteTSV(pairs, r.graph.Schema)); err != nil {
			return err
		}
		own := map[string]string{
			plugins.EdgesPlaceholder: edges, plugins.PairsPlaceholder: pairs, plugins.OutPlaceholder: out,
			plugins.SeedPlaceholder: strconv.FormatUint(r.seed%(1<<31), 10), // R and NumPy take no larger seed
		}
		var args []string
		for _, word := range p.words {
			args = append(args, plugins.Fill(word, func(name string) string {
				if value, ok := own[name]; ok {
					return value
				}
				return p.param(name)
			}))
		}
		if err := p.execute(ctx, args, out, r.mostBytes); err != nil {
			return err
		}
		err := read(table.File{Path: out})
		if mistake, ok := errors.AsType[*problem.Problem](err); ok {
			mistake.File = "{out}" // the file itself is gone by the time that anyone reads this
		}
		return err
	})
}

func (p *program) execute(ctx context.Context, args []string, out string, mostBytes int64) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, p.prints, p.prints
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, wire.Handshake.MagicCookieKey+"=")
	})
	flood := fmt.Errorf("the program flooded {out} with more than %s", humanize.IBytes(uint64(mostBytes)))
	go func() {
		for sizeOf(out) <= mostBytes {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
		}
		stop(flood)
	}()
	err := cmd.Run()
	switch {
	case sizeOf(out) > mostBytes:
		return flood
	case err != nil:
		return describeExit(err)
	case sizeOf(out) == 0:
		return errors.New("the program ended without writing anything to {out}")
	}
	return p.checkUnchanged()
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func describeExit(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return fmt.Errorf("the program cannot be started: %w", err)
	}
	switch status := exit.Sys().(syscall.WaitStatus); {
	case !status.Signaled():
		return fmt.Errorf("the program exited with status %d", status.ExitStatus())
	case status.Signal() == syscall.SIGKILL:
		return errors.New("the program was killed, perhaps for lack of memory")
	default:
		return fmt.Errorf("the program crashed (%v)", status.Signal())
	}
}

// checkUnchanged keeps the result of an edited script from being cached as that of the old one.
func (p *program) checkUnchanged() error {
	for _, path := range slices.Sorted(maps.Keys(p.stamps)) {
		if stampOf(path) != p.stamps[path] {
			return fmt.Errorf("%s changed during the run; run again or, if the program writes it, "+
				"give it a name such as {out}.log, so that each trial has its own", path)
		}
	}
	return nil
}
