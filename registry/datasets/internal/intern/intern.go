// Package intern numbers texts in the order in which they first come. It is made for millions of
// them: it holds no pointers, and a look-up touches two cache lines.
package intern

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/registry/datasets/internal/radix"
)

const (
	// A slot holds the upper bits of a text's hash and, below them, the start of its entry in words.
	startBits = 32
	startMask = 1<<startBits - 1
	word      = 8 // bytes. An entry is a word with its number and length, then the text, padded.
	// Batch is how many texts AddAll takes at a time.
	Batch = 1024
	ahead = 12 // texts whose memory is on its way
)

// Table is a set of numbered texts.
type Table struct {
	slots   []uint64 // 0 is empty; a text's home is given by the first bits of its hash
	shift   uint
	entries []byte
	starts  []uint32
}

// New is an empty table.
func New() *Table {
	const initialBits = 10
	return &Table{slots: make([]uint64, 1<<initialBits), shift: 64 - initialBits, entries: make([]byte, word)}
}

// Len is the number of texts.
func (t *Table) Len() int { return len(t.starts) }

// Text is the text with the given number.
func (t *Table) Text(number int32) string {
	_, text := t.entry(uint64(t.starts[number]))
	return text
}

func (t *Table) entry(start uint64) (number int32, text string) {
	head := t.entries[start*word:]
	both := binary.LittleEndian.Uint64(head)
	// Entries are never changed, so a text may share their memory.
	return int32(both), unsafe.String(unsafe.SliceData(head[word:]), both>>32)
}

// Add gives the number of text, which is Len if it is new.
func (t *Table) Add(text string) int32 { return t.add(text, xxh3.HashString(text)) }

// AddAll is Add for many texts. It is several times faster on a large table, as it asks for a
// text's slot, and then for its entry, some texts ahead of their use.
func (t *Table) AddAll(texts []string, numbers []int32) {
	for from := 0; from < len(texts); from += Batch {
		t.addBatch(texts[from:min(from+Batch, len(texts))], numbers[from:])
	}
}

func (t *Table) addBatch(texts []string, numbers []int32) {
	var hashes, slots [Batch]uint64
	for i := range len(texts) + 2*ahead {
		if i < len(texts) {
			hashes[i] = xxh3.HashString(texts[i])
			huge.Prefetch(t.slots[hashes[i]>>t.shift:][:1])
		}
		if i := i - ahead; i >= 0 && i < len(texts) {
			at := hashes[i] >> t.shift
			for t.slots[at] != 0 && (t.slots[at]^hashes[i])>>startBits != 0 {
				at = t.after(at)
			}
			slots[i] = t.slots[at]
			entry := t.entries[slots[i]&startMask*word:]
			huge.Prefetch(entry[:min(word+len(texts[i]), len(entry))])
		}
		if i := i - 2*ahead; i >= 0 {
			if number, found := t.entry(slots[i] & startMask); found == texts[i] && slots[i] != 0 {
				numbers[i] = number
			} else {
				numbers[i] = t.add(texts[i], hashes[i])
			}
		}
	}
}

// Texts yields the texts of some numbers, with their places in that list. It is quicker than Text for each.
func (t *Table) Texts(numbers []int32) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		last := len(numbers) - 1
		for i, number := range numbers {
			huge.Prefetch(t.starts[numbers[min(i+2*ahead, last)]:][:1])
			entry := t.entries[int(t.starts[numbers[min(i+ahead, last)]])*word:]
			huge.Prefetch(entry[:min(4*word, len(entry))])
			if !yield(i, t.Text(number)) {
				return
			}
		}
	}
}

func (t *Table) add(text string, hash uint64) int32 {
	at := hash >> t.shift
	for ; t.slots[at] != 0; at = t.after(at) {
		if slot := t.slots[at]; (slot^hash)>>startBits == 0 {
			if number, found := t.entry(slot & startMask); found == text {
				return number
			}
		}
	}
	number, start := len(t.starts), uint64(len(t.entries)/word)
	if size := 2*word + len(text); cap(t.entries)-len(t.entries) < size {
		t.entries = append(huge.Make[byte](0, 2*len(t.entries)+size), t.entries...)
	}
	t.entries = binary.LittleEndian.AppendUint64(t.entries, uint64(len(text))<<32|uint64(number))
	t.entries = append(t.entries, text...)
	t.entries = t.entries[:(len(t.entries)+word-1)/word*word]
	t.starts = append(t.starts, uint32(start))
	t.slots[at] = hash&^startMask | start
	if 2*len(t.starts) > len(t.slots) {
		t.grow()
	}
	return int32(number)
}

func (t *Table) after(at uint64) uint64 { return (at + 1) & uint64(len(t.slots)-1) }

func (t *Table) grow() {
	old := t.slots
	t.slots, t.shift = huge.Make[uint64](2*len(old), 2*len(old)), t.shift-1
	for _, slot := range old {
		if slot != 0 {
			at := slot >> t.shift
			for t.slots[at] != 0 {
				at = t.after(at)
			}
			t.slots[at] = slot
		}
	}
}

// Bytes is the memory that the texts take. It must stay below 32 GiB.
func (t *Table) Bytes() int { return len(t.entries) }

// Sorted lists the numbers in the order of their texts, and gives each number its place in that list.
func (t *Table) Sorted() (order, place []int32) {
	order, place = make([]int32, t.Len()), make([]int32, t.Len())
	for i := range order {
		order[i] = int32(i)
	}
	t.sort(new(radix.Sorter), order, make([]uint64, len(order)), 0)
	for i, number := range order {
		place[number] = int32(i)
	}
	return order, place
}

// sort orders texts that agree in their first depth bytes: by the next word, and then each run of ties.
func (t *Table) sort(sorter *radix.Sorter, order []int32, keys []uint64, depth int) {
	const few, deepest = 8, 256
	if len(order) <= few || depth > deepest {
		slices.SortFunc(order, func(a, b int32) int { return strings.Compare(t.Text(a), t.Text(b)) })
		return
	}
	for i, text := range t.Texts(order) {
		var next [word]byte
		copy(next[:], text[min(depth, len(text)):])
		keys[i] = binary.BigEndian.Uint64(next[:])
	}
	sorter.Sort(keys, order)
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && keys[to] == keys[from] {
			to++
		}
		if to-from > 1 {
			t.sort(sorter, order[from:to], keys[from:to], depth+word)
		}
	}
}
