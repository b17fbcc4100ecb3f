package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// Powers of ten between -maxPower and maxPower are enough for any float32 with the digits of a float64.
const maxPower = 64

var powers = func() (powers [2*maxPower + 1]float64) {
	for i := range powers {
		powers[i] = math.Pow10(i - maxPower)
	}
	return powers
}()

// The masks on its index spare runSmall the checks of bounds.
var tens = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// Run reads the cells of a line into dst, for as long as they are plain numbers, several times as fast as strconv and
// with the same result. point is the decimal mark. Run gives the number of cells and of bytes that it took, with the
// delimiter after each: len(line)+1 if it took the last cell.
func Run(dst []float32, line string, delimiter, point byte) (cells, size int) {
	text := unsafe.Slice(unsafe.StringData(line), len(line))
	for cells < len(dst) && size < len(text) {
		count, length := runSmall(dst[cells:], text[size:], delimiter, point)
		cells, size = cells+count, size+length
		if cells == len(dst) {
			break
		}
		number, length := plain(text[size:], delimiter, point)
		if length == 0 {
			break
		}
		dst[cells] = number
		cells, size = cells+1, size+length
	}
	return cells, size
}

// runSmall is Run for most cells of a matrix: one digit, perhaps with decimals. It leaves the last bytes of the text,
// so that it need not look for its end.
func runSmall(dst []float32, text []byte, delimiter, point byte) (cells, size int) {
	const window = 32
	for ; cells < len(dst) && size < len(text)-window; cells++ {
		cell := (*[window]byte)(text[size:])
		whole := cell[0] - '0'
		if whole > 9 || cell[1] != point {
			if whole > 9 || cell[1] != delimiter {
				break
			}
			dst[cells] = float32(whole)
			size += 2
			continue
		}
		digits, count := leadingDigits(binary.LittleEndian.Uint64(cell[2:]))
		digits += uint64(whole) * tens[count&15]
		if count == 8 {
			more, added := leadingDigits(binary.LittleEndian.Uint64(cell[10:]))
			digits, count = digits*tens[added&15]+more, count+added
		}
		number := float64(int64(digits))
		if count == 16 {
			more, added := leadingDigits(binary.LittleEndian.Uint64(cell[18:]))
			number, count = number*powers[maxPower+added&15]+float64(int64(more)), count+added
		}
		number *= powers[maxPower-count&31]
		if cell[(2+count)&31] != delimiter || !roundsSafely(number) {
			break
		}
		dst[cells] = float32(number)
		size += 3 + count
	}
	return cells, size
}

// plain reads one number, and gives its length with the delimiter. That is 0 if it is no plain number.
func plain(text []byte, delimiter, point byte) (value float32, length int) {
	const mostWholeDigits = 18
	at, sign := 0, uint32(0)
	for text[at] == ' ' && at+1 < len(text) {
		at++
	}
	if text[at] == '-' {
		at, sign = at+1, 1<<31
	}
	start, whole := at, int64(0)
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		whole = 10*whole + int64(text[at]-'0')
	}
	if at == start || at-start > mostWholeDigits {
		return 0, 0
	}
	number, power := float64(whole), 0
	if at < len(text) && text[at] == point {
		at++
		for count := 8; count == 8; at += count {
			var digits uint64
			digits, count = leadingDigits(eightBytes(text, at))
			number = number*powers[maxPower+count] + float64(int64(digits))
			power -= count
		}
	}
	if at < len(text) && text[at] != delimiter {
		exponent, size := exponentOf(text[at:])
		at, power = at+size, power+exponent
	}
	if at < len(text) && text[at] != delimiter || power < -maxPower || power > maxPower {
		return 0, 0
	}
	number *= powers[maxPower+power]
	if !roundsSafely(number) {
		return 0, 0
	}
	return math.Float32frombits(math.Float32bits(float32(number)) | sign), at + 1
}

// eightBytes are those from a position on, with zeros past the end.
func eightBytes(text []byte, at int) (word uint64) {
	if at+8 <= len(text) {
		return binary.LittleEndian.Uint64(text[at:])
	}
	for i, b := range text[at:] {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// leadingDigits gives the value and the number of the digits that start eight bytes.
func leadingDigits(word uint64) (value uint64, count int) {
	const ones = 0x0101010101010101
	word ^= '0' * ones
	count = bits.TrailingZeros64((word+0x76*ones|word)&(0x80*ones)) >> 3
	word <<= uint(64 - 8*count)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, count
}

// exponentOf reads an exponent such as "e-05". Its length is 0 if the text starts with none.
func exponentOf(text []byte) (exponent, length int) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, 0
	}
	start := 1
	if text[1] == '-' || text[1] == '+' {
		start++
	}
	for length = start; length < min(len(text), start+3) && text[length]-'0' <= 9; length++ {
		exponent = 10*exponent + int(text[length]-'0')
	}
	if length == start {
		return 0, 0
	}
	if text[1] == '-' {
		return -exponent, length
	}
	return exponent, length
}

// roundsSafely reports whether a number that is off by a few of its last bits still gives the nearest float32. It
// does unless it lies almost halfway between two of them, or outside their normal range.
func roundsSafely(number float64) bool {
	const (
		dropped, margin = 29, 256
		least, most     = (1023 - 126) << 52, (1023 + 127) << 52
	)
	word := math.Float64bits(number)
	return word == 0 || word-least < most-least && (word-(1<<(dropped-1)-margin))&(1<<dropped-1) > 2*margin
}
