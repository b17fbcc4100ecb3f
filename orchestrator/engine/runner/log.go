package runner

import "fmt"

// logEnd is how many bytes are kept of the start of what a stage prints, and how many of its end.
const logEnd = 512 << 10

// stageLog is what a stage has printed, without the middle if that is much.
type stageLog struct {
	start, end []byte
	leftOut    int
}

// add gives the part of text that is sure to be kept.
func (l *stageLog) add(text string) (kept string) {
	kept = text[:min(len(text), logEnd-len(l.start))]
	l.start, l.end = append(l.start, kept...), append(l.end, text[len(kept):]...)
	if extra := len(l.end) - logEnd; extra > 0 {
		l.end, l.leftOut = l.end[extra:], l.leftOut+extra
	}
	return kept
}

// rest is what is kept beside all that add gave.
func (l *stageLog) rest() string {
	if l.leftOut == 0 {
		return string(l.end)
	}
	return fmt.Sprintf("\n[%d bytes are left out]\n%s", l.leftOut, l.end)
}

func (l *stageLog) String() string { return string(l.start) + l.rest() }
