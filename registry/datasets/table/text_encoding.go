package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// ReadText hands use the file's content as UTF-8. The reader fails at the first bytes that are not valid in the
// file's encoding, with a problem that names their line.
func (f File) ReadText(use func(io.Reader) error) error {
	return f.decode(func(text io.Reader, replaced bool) error {
		return use(&validText{Reader: text, file: f, replaced: replaced})
	})
}

// decode also tells use whether U+FFFD stands for bytes that the decoder found invalid.
func (f File) decode(use func(text io.Reader, replaced bool) error) error {
	stated, err := f.statedEncoding()
	if err != nil {
		return err
	}
	return f.Read(func(content io.Reader) error {
		buffered := bufio.NewReader(content)
		start, err := buffered.Peek(1)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		// UTF-8 that starts in ASCII has no byte-order mark, and is spared the decoder's copies.
		if len(start) == 0 || stated == encoding.Nop && start[0] < utf8.RuneSelf {
			return use(buffered, false)
		}
		replaced := !f.Lenient && (stated != encoding.Nop || start[0] > utf8LastByte)
		return use(transform.NewReader(buffered, unicode.BOMOverride(stated.NewDecoder())), replaced)
	})
}

// utf8LastByte is the highest byte that UTF-8 uses. UTF-16's byte-order marks lie above it.
const utf8LastByte = 0xf4

// statedEncoding is [encoding.Nop] for UTF-8, whose decoder would replace invalid bytes.
func (f File) statedEncoding() (encoding.Encoding, error) {
	name := strings.NewReplacer("latin-", "latin", "_", "-", "-sig", "").Replace(strings.ToLower(f.Encoding))
	stated, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, f.Problem(0, "unknown `encoding` %q; give one such as utf-8, utf-16le, windows-1252, latin1 or gbk",
			f.Encoding)
	}
	if stated == unicode.UTF8 && !f.Lenient {
		return encoding.Nop, nil
	}
	return stated, nil
}

// validText fails where its text is not UTF-8.
type validText struct {
	io.Reader
	file File
	// replaced says that a decoder has put U+FFFD in place of invalid bytes.
	replaced bool
	// open has the first bytes of a character that the last read cut.
	open []byte
	// passed counts the valid bytes so far.
	passed int64
}

func (v *validText) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	text := p[:n]
	for len(v.open) > 0 && !utf8.FullRune(v.open) && len(text) > 0 {
		v.open, text = append(v.open, text[0]), text[1:]
	}
	if len(v.open) > 0 && !utf8.FullRune(v.open) && !errors.Is(err, io.EOF) {
		return n, err
	}
	whole := len(text)
	if !errors.Is(err, io.EOF) {
		whole = wholeRunes(text)
	}
	for _, part := range [][]byte{v.open, text[:whole]} {
		if !v.pass(part) {
			return 0, v.problem()
		}
	}
	v.open = append(v.open[:0], text[whole:]...)
	return n, err
}

// wholeRunes is the length of a text without the character that its end cuts, if there is one.
func wholeRunes(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

// pass counts the bytes up to the first invalid character, and reports whether there is none.
func (v *validText) pass(text []byte) bool {
	valid := len(text)
	if !utf8.Valid(text) || v.replaced && bytes.ContainsRune(text, utf8.RuneError) {
		for valid = 0; ; {
			r, size := utf8.DecodeRune(text[valid:])
			if r == utf8.RuneError && (size <= 1 || v.replaced) {
				break
			}
			valid += size
		}
	}
	v.passed += int64(valid)
	return valid == len(text)
}

// line reads the valid bytes again, to spare sound files the counting of their line ends.
func (v *validText) line() int {
	var ends lineEnds
	_ = v.file.decode(func(text io.Reader, _ bool) error { // these bytes have been read before
		_, err := io.CopyN(&ends, text, v.passed)
		return err
	})
	return 1 + cmp.Or(ends.feeds, ends.returns)
}

// lineEnds counts the line ends written to it, of which a file may have either kind or both.
type lineEnds struct{ feeds, returns int }

func (e *lineEnds) Write(text []byte) (int, error) {
	e.feeds += bytes.Count(text, []byte("\n"))
	e.returns += bytes.Count(text, []byte("\r"))
	return len(text), nil
}

func (v *validText) problem() error {
	line := v.line()
	message := "has bytes that are not valid in its `encoding`, " + cmp.Or(v.file.Encoding, "by default UTF-8")
	if v.file.Key == "" {
		return v.file.Problem(line, "%s; save it as UTF-8", message)
	}
	return v.file.Ask(line, message,
		advice.If("it is Latin-1, or from Windows in a Western language").Set("encoding", "windows-1252"),
		advice.If("it has another encoding, such as gbk or macintosh").Set("encoding", advice.Open("NAME")))
}
