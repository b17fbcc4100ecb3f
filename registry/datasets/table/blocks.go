package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unsafe"
)

// Blocks hands out a text in runs of whole lines, each of which ends in "\n" alone.
type Blocks struct {
	text io.Reader
	// rest is the start of a line that the last block cut.
	rest []byte
	done bool
}

// ErrLongLine says that a line is longer than MaxLine.
var ErrLongLine = errors.New("long line")

// LongLine is the problem of such a line.
func (f File) LongLine(line int) error {
	return f.Problem(line, "the line is longer than the limit of %d MiB; is this a text file?", MaxLine>>20)
}

// ReadBlocks hands use the file's text.
func (f File) ReadBlocks(use func(*Blocks) error) error {
	return f.ReadText(func(text io.Reader) error { return use(&Blocks{text: text}) })
}

// Next reads about size more bytes into buffer, which it enlarges if need be. The block, which may be empty, shares the
// buffer's memory. After the last one the error is io.EOF.
func (b *Blocks) Next(buffer *[]byte, size int) (string, error) {
	if b.done {
		return "", io.EOF
	}
	size = min(len(b.rest)+max(size, len(b.rest)), MaxLine+2)
	*buffer = slices.Grow((*buffer)[:0], size+1)
	block := (*buffer)[:size]
	n, err := io.ReadFull(b.text, block[copy(block, b.rest):])
	b.done = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !b.done {
		return "", err
	}
	block = block[:len(b.rest)+n]
	if b.done && len(block) > 0 {
		block = append(block, '\n')
	}
	// A "\r" at the very end waits for the "\n" that may follow it.
	end := wholeLines(bytes.TrimSuffix(block, []byte("\r")))
	b.rest = append(b.rest[:0], block[end:]...)
	if len(b.rest) > MaxLine {
		return "", ErrLongLine
	}
	lines := unifyLineEnds(block[:end])
	return unsafe.String(unsafe.SliceData(lines), len(lines)), nil
}

// wholeLines is the length of a text up to its last line end. Searching forwards is many times faster than backwards,
// which matters for long lines.
func wholeLines(text []byte) int {
	const stride = 512
	for end := len(text); end > 0; end -= stride {
		part := text[max(0, end-stride):end]
		if bytes.IndexByte(part, '\n') >= 0 || bytes.IndexByte(part, '\r') >= 0 {
			return bytes.LastIndexAny(text[:end], "\r\n") + 1
		}
	}
	return 0
}
