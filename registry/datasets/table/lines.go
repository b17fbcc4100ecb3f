package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unsafe"
)

// MaxLine is the longest line, in bytes.
const MaxLine = 16 << 20

// Chunks start small, as many files are, and double.
const firstChunk, largestChunk = 4 << 10, 128 << 10

// Stop, returned by a visitor, ends the reading without an error.
var Stop = errors.New("stop") //nolint:staticcheck // a signal, as fs.SkipAll is

var errLongLine = errors.New("long line")

// Lines visits each line of a text file, with its number from 1 and without its end.
// A line shares memory with its neighbours: clone what is kept.
func (f File) Lines(ctx context.Context, visit func(number int, line string) error) error {
	return f.scan(ctx, func(s *scanner) error {
		for line, ok := s.next(); ok; line, ok = s.next() {
			if err := visit(s.number, line); err != nil {
				return err
			}
		}
		return nil
	})
}

// scan runs use while another goroutine unpacks and decodes the text ahead of it.
func (f File) scan(ctx context.Context, use func(*scanner) error) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	chunks := make(chan string, 4)
	var readErr error
	go func() {
		defer close(chunks)
		readErr = f.ReadText(func(text io.Reader) error { return cutChunks(reading, text, chunks) })
	}()
	s := &scanner{chunks: chunks}
	err := use(s)
	stop()
	for range chunks { // waits for the file to be closed
	}
	switch {
	case errors.Is(err, Stop):
		return nil
	case err != nil:
		return err
	case errors.Is(readErr, errLongLine):
		return f.Problem(s.number+1, "the line is longer than the limit of %d MiB; is this a text file?", MaxLine>>20)
	}
	return readErr
}

// cutChunks sends the text in runs of whole lines, each of which ends in "\n" alone.
func cutChunks(ctx context.Context, text io.Reader, chunks chan<- string) error {
	var rest []byte
	for size := firstChunk; ctx.Err() == nil; size = min(2*size, largestChunk) {
		buffer := make([]byte, min(len(rest)+max(size, len(rest)), MaxLine+2))
		n, err := io.ReadFull(text, buffer[copy(buffer, rest):])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		buffer = buffer[:len(rest)+n]
		if last && len(buffer) > 0 {
			buffer = append(buffer, '\n')
		}
		// A "\r" at the very end waits for the "\n" that may follow it.
		end := bytes.LastIndexAny(bytes.TrimSuffix(buffer, []byte("\r")), "\r\n") + 1
		rest = buffer[end:]
		if len(rest) > MaxLine {
			return errLongLine
		}
		if lines := unifyLineEnds(buffer[:end]); len(lines) > 0 {
			chunks <- unsafe.String(&lines[0], len(lines)) // nothing writes to these bytes again
		}
		if last {
			return nil
		}
	}
	return ctx.Err()
}

// unifyLineEnds turns "\r\n" and "\r" into "\n", in place.
func unifyLineEnds(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	unified := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		unified = append(unified, line...)
		if !found {
			return unified
		}
		unified = append(unified, '\n')
		text = bytes.TrimPrefix(rest, []byte("\n"))
	}
}

// scanner hands out lines.
type scanner struct {
	chunks <-chan string
	text   string // whole lines that are yet to come
	number int    // of the last line handed out
}

func (s *scanner) next() (string, bool) {
	if s.text == "" {
		s.text = <-s.chunks
		if s.text == "" {
			return "", false
		}
	}
	end := strings.IndexByte(s.text, '\n')
	line := s.text[:end]
	s.text = s.text[end+1:]
	s.number++
	return line, true
}

// ahead shows the coming lines: at least size bytes of them, if the file has as many.
func (s *scanner) ahead(size int) string {
	for len(s.text) < size {
		chunk, ok := <-s.chunks
		if !ok {
			break
		}
		s.text += chunk
	}
	return s.text
}
