// Package app does the work of each command: a typed request goes in, and a typed result comes out.
// It knows nothing of how a request was typed, or of how its result is shown.
package app

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/progress"
)

// App answers requests in one workspace.
//
// It holds no state between calls: each opens the cache and starts the plugin processes that it needs, and has closed
// them when it returns. A call writes no result to Messages, and no file but through the guard on output paths or
// into the workspace. An error for which problem.Is holds is a mistake in the request or its files.
type App struct {
	// Workspace is the folder of the cache and the run records.
	Workspace string
	// Memory is the budget of each request, as a size such as 16GB. Empty means four fifths of the machine's.
	Memory string
	// Messages takes notes and progress, the latter as values if it is a [ProgressWriter].
	Messages io.Writer
	// Output takes a file whose name is StandardOutput.
	Output io.Writer
}

// Progress is the state of a request's stages at one moment.
type Progress = progress.Snapshot

// ProgressWriter takes progress in place of its text.
type ProgressWriter = progress.Writer

// Notef writes a line to Messages.
func (a *App) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(a.Messages, text.Lines(fmt.Sprintf(format, args...)))
}

// runsDir is the folder of the run records.
func (a *App) runsDir() string { return filepath.Join(a.Workspace, "runs") }
