package report

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/linklab/linklab/internal/text"
)

const ellipsis = "…"

// fit makes a name one line no wider than width. It cuts the middle, since names often differ at the end.
func fit(name string, style draw.TextStyle, width vg.Length) string {
	const longest = 120
	name = text.Line(name)
	letters := []rune(name)
	for keep := min(len(letters)-1, longest); keep > 1 && (len(name) > 4*longest || style.Width(name) > width); keep-- {
		name = string(letters[:keep-keep/3]) + ellipsis + string(letters[len(letters)-keep/3:])
	}
	return name
}

// labeller cuts the names of one drawing, and never two of them to the same label.
type labeller struct {
	names []string
	// owners has the name behind each label that was given out.
	owners map[string]string
}

func newLabeller(names []string) labeller {
	l := labeller{owners: map[string]string{}}
	for _, name := range names {
		l.names = append(l.names, text.Line(name))
		l.owners[text.Line(name)] = text.Line(name)
	}
	return l
}

// fit shows where a name differs from the others that its usual label could stand for.
func (l labeller) fit(name string, style draw.TextStyle, width vg.Length) string {
	name = text.Line(name)
	label := fit(name, style, width)
	if label == name {
		return label
	}
	start, end, _ := strings.Cut(label, ellipsis)
	letters, shared := []rune(name), 0
	for _, other := range l.names {
		if other != name && strings.HasPrefix(other, start) && strings.HasSuffix(other, end) {
			shared = max(shared, commonStart(letters, []rune(other)))
		}
	}
	const opening, context = 4, 3
	if shared > opening+context {
		label = cutEnd(string(letters[:opening])+ellipsis+string(letters[shared-context:]), style, width)
	}
	for n := 2; l.owners[label] != "" && l.owners[label] != name; n++ {
		mark := " #" + strconv.Itoa(n)
		label = fit(name, style, width-style.Width(mark)) + mark
	}
	l.owners[label] = name
	return label
}

func commonStart(a, b []rune) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func cutEnd(words string, style draw.TextStyle, width vg.Length) string {
	const longest = 120
	letters := []rune(words)
	for keep := min(len(letters)-1, longest); keep > 1 && (len(words) > 4*longest || style.Width(words) > width); keep-- {
		words = string(letters[:keep]) + ellipsis
	}
	return words
}

// wrap breaks words into lines no wider than width, at blanks where it can.
func wrap(words string, style draw.TextStyle, width vg.Length, mostLines int) (lines []string) {
	letters := []rune(text.Line(words))
	for len(lines) < mostLines-1 {
		end := 1
		for end < len(letters) && style.Width(string(letters[:end+1])) <= width {
			end++
		}
		if end >= len(letters) {
			break
		}
		before := slices.Clone(letters[:end+1])
		slices.Reverse(before)
		if blank := slices.Index(before, ' '); blank >= 0 && blank < end/2 {
			end -= blank
		}
		lines, letters = append(lines, string(letters[:end])), []rune(strings.TrimSpace(string(letters[end:])))
	}
	return append(lines, fit(string(letters), style, width))
}
