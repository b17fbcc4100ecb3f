package huge

import "golang.org/x/sys/unix"

// advise may fail: it is only a hint.
func advise(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
