package cli

import (
	"encoding/json"
	"io"
	"strings"
	"sync"

	"github.com/linklab/linklab/orchestrator/app"
)

// events writes notes, progress and the final error as lines of JSON, for a program that runs linklab.
type events struct {
	mu  sync.Mutex
	out io.Writer
}

// Write takes one note, which may have several lines.
func (e *events) Write(note []byte) (int, error) {
	return len(note), e.send(map[string]string{"note": strings.TrimSuffix(string(note), "\n")})
}

// Progress implements [app.ProgressWriter].
func (e *events) Progress(p app.Progress) { _ = e.send(p) }

func (e *events) send(event any) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return json.NewEncoder(e.out).Encode(event)
}

// fail gives the cause with which a command ends.
func (c *console) fail(cause string) {
	if e, ok := c.app.Messages.(*events); ok {
		_ = e.send(map[string]string{"error": cause})
		return
	}
	c.app.Notef("%s", cause)
}
