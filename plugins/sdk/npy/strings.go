package npy

import (
	"bytes"
	"fmt"
	"slices"
)

// Strings is a list of texts in two arrays, so that millions of them map at once.
// The zero value is an empty list.
type Strings struct {
	Ends  []int64 // where each text ends in Bytes
	Bytes []byte
}

// StringsOf packs texts.
func StringsOf(texts ...string) Strings {
	var s Strings
	for _, text := range texts {
		s.Append(text)
	}
	return s
}

// Append adds a text.
func (s *Strings) Append(text string) {
	s.Bytes = append(s.Bytes, text...)
	s.Ends = append(s.Ends, int64(len(s.Bytes)))
}

// Len is the number of texts.
func (s Strings) Len() int { return len(s.Ends) }

// Equal reports whether two lists have the same texts in the same order.
func (s Strings) Equal(other Strings) bool {
	return slices.Equal(s.Ends, other.Ends) && bytes.Equal(s.Bytes, other.Bytes)
}

// At is a copy of text i.
func (s Strings) At(i int) string { return string(s.View(i)) }

// View is text i without a copy.
func (s Strings) View(i int) []byte {
	if i == 0 {
		return s.Bytes[:s.Ends[0]]
	}
	return s.Bytes[s.Ends[i-1]:s.Ends[i]]
}

// WriteStrings stores s as name.ends.npy and name.bytes.npy.
func WriteStrings(d *Dir, name string, s Strings) {
	Write(d, name+".ends", s.Ends)
	Write(d, name+".bytes", s.Bytes)
}

// ReadStrings maps what WriteStrings stored.
func ReadStrings(d *Dir, name string) Strings {
	s := Strings{Ends: Read[int64](d, name+".ends"), Bytes: Read[uint8](d, name+".bytes")}
	if n := s.Len(); n > 0 && (s.Ends[0] < 0 || s.Ends[n-1] != int64(len(s.Bytes)) || !slices.IsSorted(s.Ends)) {
		d.Fail(fmt.Errorf("%s: the ends do not fit the bytes", d.File(name)))
		return Strings{}
	}
	return s
}
