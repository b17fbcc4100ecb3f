package cache

import (
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"sync"

	"github.com/zeebo/xxh3"
)

// Hash digests a list of texts into 128 bits. XXH3 is not cryptographic, but whoever can write to a
// workspace needs no collision, and it checks gigabytes of features ten times faster than SHA-256.
func Hash(texts ...string) string {
	var joined []byte
	for _, text := range texts {
		joined = append(binary.AppendUvarint(joined, uint64(len(text))), text...)
	}
	return hexOf(xxh3.Hash128(joined))
}

func hexOf(sum xxh3.Uint128) string {
	bytes := sum.Bytes()
	return hex.EncodeToString(bytes[:])
}

var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

func sumFile(path string) (sum string, size int64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	hasher := xxh3.New()
	size, err = io.CopyBuffer(hasher, struct{ io.Reader }{f}, buffer[:]) // hides WriteTo, which would ignore the buffer
	return hexOf(hasher.Sum128()), size, err
}
