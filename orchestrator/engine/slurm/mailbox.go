package slurm

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk"
)

// The files in a job's directory.
const (
	tasksFile   = "tasks.jsonl"   // from the driver
	updatesFile = "updates.jsonl" // from the job
	needsFile   = "needs.jsonl"   // for a later driver
	logFile     = "log"
	handleFile  = "submitted" // what sbatch printed
)

// pollInterval is how often each side looks at its mailbox.
const pollInterval = 100 * time.Millisecond

// mailbox is a file of JSON lines that one machine appends to and another reads. It is opened anew
// each time, as only that makes a network file system show what was written.
type mailbox[T any] struct {
	path string
	read int64
}

func (m *mailbox[T]) send(items []T) error {
	if len(items) == 0 {
		return nil
	}
	// A writer that was killed may have left half a line.
	lines := bytes.NewBufferString("\n")
	for _, item := range items {
		if err := json.NewEncoder(lines).Encode(item); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(m.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = lines.WriteTo(f)
	return errors.Join(err, f.Close())
}

// receive gives the whole lines that are new.
func (m *mailbox[T]) receive() (items []T) {
	f, err := os.Open(m.path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.NewSectionReader(f, m.read, math.MaxInt64-m.read))
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	m.read += int64(len(data))
	for line := range bytes.Lines(data) {
		var item T
		if json.Unmarshal(line, &item) == nil {
			items = append(items, item)
		}
	}
	return items
}

// update is what a job says of a task or, without a key, that it is alive and ready for tasks.
type update struct {
	Key     string `json:"key,omitempty"`
	Started bool   `json:"started,omitempty"`
	Ended   bool   `json:"ended,omitempty"`
	Error   string `json:"error,omitempty"`
	// Event is sent without its point's value, which JSON could not hold if it is not finite.
	Event *sdk.Event    `json:"event,omitempty"`
	Value number.Number `json:"value,omitempty"`
}

func updateOf(key string, event sdk.Event) update {
	u := update{Key: key, Event: &event}
	if p := event.Point; p != nil {
		u.Value, event.Point = number.Number(p.Value), &sdk.Point{Name: p.Name, Step: p.Step}
	}
	return u
}

func (u update) event() sdk.Event {
	if u.Event.Point != nil {
		u.Event.Point.Value = float64(u.Value)
	}
	return *u.Event
}
