package table

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

// MaxLine is the longest line, in bytes.
const MaxLine = 16 << 20

// Chunks start small, as many files are, and double.
const firstChunk, largestChunk = 4 << 10, 128 << 10

// Stop, returned by a visitor, ends the reading without an error.
var Stop = errors.New("stop") //nolint:staticcheck // a signal, as fs.SkipAll is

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
		readErr = f.ReadBlocks(func(blocks *Blocks) error { return sendChunks(reading, blocks, chunks) })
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
	case errors.Is(readErr, ErrLongLine):
		return f.LongLine(s.number + 1)
	}
	return readErr
}

// sendChunks sends the text in blocks, each of which has its own memory.
func sendChunks(ctx context.Context, blocks *Blocks, chunks chan<- string) error {
	for size := firstChunk; ctx.Err() == nil; size = min(2*size, largestChunk) {
		chunk, err := blocks.Next(new([]byte), size)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case chunk != "":
			chunks <- chunk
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
