package host

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

const (
	keptOutput  = 64 << 10
	floodOutput = 64 << 20 // bytes in one call
	lastLines   = 20
	longestLine = 1000
)

// These stand between the cause of a plugin's failure and the last lines that it printed.
const (
	lastWordsBelow  = "its last words:\n"
	lastWordsBeside = "; " + lastWordsBelow
)

// output passes on what a plugin prints, and keeps its end.
type output struct {
	abort func(error)

	mu    sync.Mutex
	tail  []byte
	total int // bytes printed and reported in this call
	// listener is nil outside the calls that report. What is printed then, as at the start, waits for the next.
	listener func(string)
	unheard  []byte
}

func (o *output) listen(listener func(string)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.listener = listener
	if listener != nil && len(o.unheard) > 0 {
		listener(string(o.unheard))
		o.unheard = nil
	}
}

// appendToTail keeps at least the last keptOutput bytes.
func appendToTail(tail, p []byte) []byte {
	tail = append(tail, p...)
	if len(tail) > 2*keptOutput {
		return append(tail[:0], tail[len(tail)-keptOutput:]...)
	}
	return tail
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	o.tail = appendToTail(o.tail, p)
	if o.listener == nil {
		o.unheard = appendToTail(o.unheard, p)
	} else if len(p) > 0 {
		o.listener(string(p))
	}
	o.mu.Unlock()
	o.count(len(p))
	return len(p), nil
}

// count adds to the call's output, and returns the sum.
func (o *output) count(bytes int) int {
	o.mu.Lock()
	o.total += bytes
	total := o.total
	o.mu.Unlock()
	if total > floodOutput {
		o.abort(fmt.Errorf("it flooded its output with more than %d MiB", floodOutput>>20))
	}
	return total
}

func (o *output) reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tail, o.total = o.tail[:0], 0
}

// withLastWords adds to a failure what the plugin printed before it.
func (o *output) withLastWords(failure error) error {
	switch words := o.lastOutput(); {
	case words == "":
		return failure
	case strings.Contains(failure.Error(), "\n"): // a traceback
		return fmt.Errorf("%w\n%s%s", failure, lastWordsBelow, words)
	default:
		return fmt.Errorf("%w%s%s", failure, lastWordsBeside, words)
	}
}

// WithoutLastWords is the message of a plugin's failure, for a reader who has all that it printed.
func WithoutLastWords(failure error) string {
	cause, _, _ := strings.Cut(failure.Error(), lastWordsBeside)
	cause, _, _ = strings.Cut(cause, "\n"+lastWordsBelow)
	return cause
}

// lastOutput gives the last lines, without repeats, or, of a crash report, the first.
func (o *output) lastOutput() string {
	o.mu.Lock()
	tail := strings.TrimSpace(string(o.tail))
	o.mu.Unlock()
	if tail == "" {
		return ""
	}
	lines := slices.Compact(strings.Split(tail, "\n"))
	from := slices.IndexFunc(lines, crashReport.MatchString)
	if from < 0 {
		from = max(len(lines)-lastLines, 0)
	}
	kept := lines[from:min(from+lastLines, len(lines))]
	return "  " + strings.ReplaceAll(printable(strings.Join(kept, "\n")), "\n", "\n  ")
}

var crashReport = regexp.MustCompile(`^(panic|fatal error|Fatal Python error): `)

// printable shortens a plugin's lines, and escapes what a terminal would obey.
func printable(words string) string {
	lines := strings.Split(words, "\n")
	for i, line := range lines {
		if len(line) > longestLine {
			lines[i] = line[:longestLine] + "…"
		}
	}
	return text.Lines(strings.Join(lines, "\n"))
}

var handshakeLine = regexp.MustCompile(`1\|(\d+)\|unix\|[^|\n]+\|grpc\|?\r?\n`)

// handshakeFilter takes all that a plugin prints. It passes the handshake alone on to go-plugin,
// so that a library that prints as it loads does no harm.
type handshakeFilter struct {
	handshake *io.PipeReader
	pass      *io.PipeWriter
	rest      *output
	line      []byte
	done      bool
}

func newHandshakeFilter(rest *output) *handshakeFilter {
	f := &handshakeFilter{rest: rest}
	f.handshake, f.pass = io.Pipe()
	return f
}

func (f *handshakeFilter) Write(p []byte) (int, error) {
	if f.done {
		return f.rest.Write(p)
	}
	f.line = append(f.line, p...)
	match := handshakeLine.FindSubmatch(f.line)
	if match == nil {
		// An unfinished line may yet become the handshake.
		held := max(bytes.LastIndexByte(f.line, '\n')+1, len(f.line)-longestLine)
		_, err := f.rest.Write(f.line[:held])
		f.line = f.line[held:]
		return len(p), err
	}
	_, _ = f.rest.Write(bytes.Replace(f.line, match[0], nil, 1))
	f.done, f.line = true, nil
	version, _ := strconv.Atoi(string(match[1]))
	if err := negotiate(version); err != nil {
		f.rest.abort(err)
		return len(p), nil
	}
	_, err := f.pass.Write(match[0])
	return len(p), err
}

func (f *handshakeFilter) close() {
	_, _ = f.rest.Write(f.line)
	_ = f.pass.Close()
}

func negotiate(version int) error {
	switch {
	case version > wire.Version:
		return fmt.Errorf("it speaks protocol version %d, and this linklab only %d: upgrade linklab", version, wire.Version)
	case version < wire.Version:
		return fmt.Errorf("it speaks protocol version %d, and this linklab %d: upgrade the plugin's SDK",
			version, wire.Version)
	}
	return nil
}
